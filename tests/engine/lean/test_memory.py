"""The memory limit bounds all workers together."""

import asyncio
import contextlib
import ctypes
import mmap
import sys
from types import SimpleNamespace

import psutil
import pytest

from proofgrove.engine.lean import memory
from proofgrove.engine.lean.results import Limits
from proofgrove.engine.session.workspace import Workspace
from proofgrove.engine.settings import Settings
from proofgrove.engine.source.disk import read_source
from tests.support import PATIENCE, QuietHost, eventually

GOAL = "example : True := by\n  sorry\n"


@pytest.fixture
async def open_files(lean_file, monkeypatch):
    """Each worker counts as 1 GB, whatever this Lean needs."""
    real = memory.private_bytes
    monkeypatch.setattr(
        memory, "private_bytes", lambda p: (1 << 30) * bool(real(p) and p.name() != "bwrap")
    )
    async with contextlib.AsyncExitStack() as stack:

        async def open_them(count, gigabytes):
            workspace = Workspace(Settings(memory=gigabytes, threads=1), QuietHost())
            paths = [lean_file(GOAL, f"File{number}.lean") for number in range(count)]
            opened = [await workspace.open(path, read_source(path)) for path in paths]
            return [await stack.enter_async_context(document) for document in opened]

        yield open_them


def running(documents):
    processes = [document.worker._process for document in documents]
    return [bool(process and not process.death) for process in processes]


async def test_the_least_recently_used_worker_goes_and_comes_back(open_files):
    documents = first, second, third = await open_files(3, 2.5)
    await first.holes()
    [hole] = await second.holes()
    await first.holes()
    await third.holes()
    await eventually(lambda: running(documents) == [True, False, True])
    assert (await second.worker.run_one(hole.state, "trivial", Limits(10))).closes
    await eventually(lambda: running(documents) == [False, True, True])


async def test_busy_workers_take_turns_and_no_tactic_is_blamed(open_files):
    async def prove(document):
        [hole] = await document.holes()
        return (await document.worker.run_one(hole.state, "sleep 600; trivial", Limits(30))).closes

    documents = await open_files(3, 1.5)
    async with asyncio.timeout(PATIENCE):
        assert await asyncio.gather(*map(prove, documents)) == [True] * 3
    await eventually(lambda: sum(running(documents)) == 1)


def test_a_mapped_file_does_not_count(tmp_path):
    size, file = 64 << 20, tmp_path / "Import.olean"
    file.write_bytes(bytes(size))
    before = memory.private_bytes(psutil.Process())
    with file.open("rb") as stream, mmap.mmap(stream.fileno(), 0, prot=mmap.PROT_READ) as mapped:
        assert mapped.find(b"x") == -1
        assert memory.private_bytes(psutil.Process()) - before < size // 2
        copy = mapped[:]
        assert memory.private_bytes(psutil.Process()) - before > len(copy) // 2


def test_macos_is_asked_for_the_footprint(monkeypatch):
    def proc_pid_rusage(pid, flavor, usage):
        """`rusage_info_v0` is 96 bytes long. The resident size is at 64, the footprint at 72."""
        assert (pid, flavor, ctypes.sizeof(usage._obj)) == (7, 0, 96)
        ctypes.cast(usage, ctypes.POINTER(ctypes.c_uint64 * 12)).contents[8:10] = [5000, 300]

    library = SimpleNamespace(proc_pid_rusage=proc_pid_rusage)
    monkeypatch.setattr(memory, "_system_library", lambda: library)
    monkeypatch.setattr(sys, "platform", "darwin")
    assert memory.private_bytes(SimpleNamespace(pid=7)) == 300
