"""Programs that tests need, from the PATH, or else from conda-forge into the cache."""

import asyncio
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import rattler
from filelock import FileLock

from proofgrove.engine.runtime.folders import cache_folder

FOLDER = cache_folder() / "tests"


def program(name, package):
    async def install():
        machine = rattler.VirtualPackage.detect()
        records = await rattler.solve(["conda-forge"], [package], virtual_packages=machine)
        await rattler.install(records, FOLDER / name, show_progress=False)

    path = Path(shutil.which(name) or FOLDER / name / "bin" / name)
    with FileLock(FOLDER / f"{name}.lock"), ThreadPoolExecutor() as apart:
        if not path.exists():
            apart.submit(asyncio.run, install()).result()
    return path
