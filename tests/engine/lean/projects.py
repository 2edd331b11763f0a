import subprocess

from proofgrove.engine.lean.project import set_up
from tests.support import QuietHost


def lake(toolchain, folder, *words):
    command = [toolchain.program("lake"), *words]
    ran = subprocess.run(
        command, cwd=folder, env=toolchain.environment(), capture_output=True, check=False
    )
    assert ran.returncode == 0, ran.stdout + ran.stderr


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


async def set_up_file(path, toolchain, host=None, *, build=False):
    return await set_up(path, path, None, toolchain, host or QuietHost(), build=build)
