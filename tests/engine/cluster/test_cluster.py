"""A real Ray cluster on loopback: the head, and a second node."""

import asyncio
import contextlib
import json
import os
import secrets
import signal
import socket
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import psutil
import pytest

from proofgrove.engine.cluster.context import NodeContext
from proofgrove.engine.cluster.dispatcher import Dispatcher, NodeLost, open_dispatcher
from proofgrove.engine.cluster.filling import fill_on
from proofgrove.engine.problems.sets import theorems_of
from proofgrove.engine.runtime.folders import cache_folder, state_folder
from proofgrove.engine.session.filling.budget import Budget
from proofgrove.engine.session.filling.file import FillContext
from proofgrove.engine.session.filling.filler import files_to_fill
from proofgrove.engine.session.filling.report import Observer
from proofgrove.engine.session.filling.request import Request
from proofgrove.engine.session.workspace import Workspace
from proofgrove.engine.settings import Settings
from proofgrove.training.context import TrainingContext
from proofgrove.training.corpus import Corpus
from proofgrove.training.extract import extract
from proofgrove.training.folder import Folder, Plan
from proofgrove.training.recipe import load_recipe
from proofgrove.training.reward import rewards
from proofgrove.training.tasks import SearchTask
from tests.endings import skip_searches_for
from tests.support import EASY, HARD, ROOT, QuietHost, proofgrove, start_proofgrove, wait_until
from tests.training.support import write_project


def kill(node):
    for process in [node, *node.children(recursive=True)] if node.is_running() else ():
        with contextlib.suppress(psutil.NoSuchProcess):
            process.send_signal(signal.SIGKILL)


def is_running_lean(node):
    with contextlib.suppress(psutil.NoSuchProcess):
        return any(p.name().startswith("proofgrove-w") for p in node.children(recursive=True))
    return False


@pytest.fixture
def cluster(monkeypatch):
    """Gives the address, and the second node's process."""
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # Keeps Ray on loopback.
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("RAY_AUTH_TOKEN", secrets.token_hex())
    with tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as scratch:
        monkeypatch.setenv("RAY_TMPDIR", scratch)
        # Without this file a head asks cloud providers' metadata services where it runs.
        Path(scratch, "ray_bootstrap_config.yaml").write_text("provider: {type: local}")
        environment = os.environ | {"HOME": scratch, "XDG_CACHE_HOME": str(cache_folder().parent)}
        command, pipe = [sys.executable, "-m", "tests.ray_cluster"], subprocess.PIPE
        with psutil.Popen(
            command, stdin=pipe, stdout=pipe, text=True, env=environment, cwd=ROOT
        ) as head:
            try:
                address, second = head.stdout.readline().split()
                assert address.startswith("127.0.0.1:")
                yield address, psutil.Process(int(second))
            finally:
                kill(head)


@pytest.mark.timeout(600)
async def test_all_kinds_of_work_spread_and_a_killed_node_loses_none(cluster, tmp_path, lean_file):
    address, doomed = cluster
    project = write_project(tmp_path / "project", files=4, theorems=2)
    folder = Folder(tmp_path / "out", Plan(load_recipe("paper"), sources=(str(project),)))
    async with open_dispatcher(Workspace(Settings(), QuietHost()), address) as dispatcher:
        assert (await extract(TrainingContext(folder, dispatcher, address)))["proofs"] == 6
        corpus = Corpus(folder.root)
        assert (
            await rewards(dispatcher, folder, corpus, corpus.train, ["omega", "rfl"] * 3)
            == [1, 0] * 3
        )
        tasks = [SearchTask(unit, Settings()) for unit, _ in corpus.by_unit(corpus.train)]
        assert [len(found.examples) async for found in dispatcher.run(tasks, searching=True)] == [
            2
        ] * 3
    options = "--split", "all", "--methods", "auto", "--out", tmp_path / "bench", "--json"
    [summary] = proofgrove("bench", project, *options, "--ray", address).records
    assert (summary["proved"], summary["stated"]) == (8, 8)
    wait_until(lambda: not is_running_lean(doomed))

    files = [lean_file(EASY, f"open/F{number}.lean") for number in range(6)]
    files.append(lean_file(EASY.replace("easy", "secret"), "open/private/A.lean"))
    lean_file("trace = false", "open/private/proofgrove.toml")
    lean_file(f"import Not.There\n{EASY}", "open/Bad.lean")
    with start_proofgrove("fill", tmp_path / "open", "--write", "--json", "--ray", address) as run:
        wait_until(lambda: is_running_lean(doomed))
        kill(doomed)
        output, errors = run.communicate()
    records = [json.loads(line) for line in output.splitlines()]
    assert "A node was lost" in errors
    assert sorted((r["file"], r["status"], r["written"]) for r in records) == [
        (str(file), "proved", True) for file in files
    ]
    assert not any("sorry" in file.read_text() for file in files)
    assert (run.returncode, "imports of Bad.lean" in errors) == (2, True)
    traces = "".join(trace.read_text() for trace in state_folder().glob("traces/*"))
    assert ("F5.lean" in traces, "secret" in traces) == (True, False)


async def test_files_that_wait_for_a_node_get_their_turn(lean_file, tmp_path, monkeypatch):
    skip_searches_for("hard", monkeypatch)
    lean_file(HARD, "A.lean")
    easy = lean_file(EASY, "B.lean")
    workspace = Workspace(Settings(timeout=9000), QuietHost())
    await workspace.worker_program(await workspace.toolchain(tmp_path))
    run = FillContext(workspace, Request(write=True), Observer(), Budget(1000))
    async with open_dispatcher(workspace, None) as dispatcher:
        reports = await fill_on(dispatcher, run, files_to_fill(run, [tmp_path]))
    statuses = {r.path.name: [entry.outcome.status for entry in r.entries] for r in reports}
    assert statuses == {"A.lean": ["open"], "B.lean": ["proved"]}
    assert "sorry" not in easy.read_text()


def test_a_dead_address_is_refused(lean_file):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        ran = proofgrove("fill", lean_file(EASY), "--ray", f"127.0.0.1:{unheard.getsockname()[1]}")
    assert (ran.status, "Cannot join a Ray cluster" in ran.errors) == (2, True)


@dataclass(frozen=True)
class NumberedTask:
    file: str
    number: int


@dataclass(eq=False)
class FailingNode:
    lifetime: int
    cores: int = 2

    async def run(self, task):
        await asyncio.sleep(task.number % 3 / 1000)
        self.lifetime -= 1
        if self.lifetime < 0:
            raise NodeLost
        return task, self


@pytest.mark.parametrize("lifetimes", [(99, 99, 99), (0, 99), (7, 3, 99), (20, 99, 1)])
async def test_a_file_stays_with_its_node_and_each_task_ends_once(lifetimes):
    nodes = list(map(FailingNode, lifetimes))
    dispatcher = Dispatcher(NodeContext(Workspace(Settings(), QuietHost())), lambda: nodes)
    tasks = [NumberedTask(str(number % 7), number) for number in range(60)]
    results = [result async for result in dispatcher.run(tasks, searching=False)]
    assert sorted(task.number for task, _ in results) == list(range(60))
    homes = {(task.file, node) for task, node in results if node.lifetime >= 0}
    assert len(homes) == len(dict(homes))


async def test_a_node_keeps_the_files_that_it_used_last(lean_file):
    units = [theorems_of(lean_file(EASY, f"F{number}.lean")) for number in range(5)]
    async with contextlib.aclosing(NodeContext(Workspace(Settings(), QuietHost()))) as node:

        async def document_of(number):
            async with node.opened(units[number]) as document:
                return document

        first, second, *_ = [await document_of(number) for number in (0, 1, 2, 0, 3, 4)]
        assert await document_of(0) is first
        assert await document_of(1) is not second
