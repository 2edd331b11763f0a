"""`proofgrove bench`."""

import contextlib
import dataclasses
import statistics
import sys
from argparse import Namespace
from collections.abc import Sequence

from rich.table import Table

from proofgrove.app.bench_results import open_results
from proofgrove.app.plot import plot
from proofgrove.app.rendering import plain
from proofgrove.app.terminal import Terminal, run_until_signal
from proofgrove.engine.bench.report import EARLY_SECONDS, Summary, summarise
from proofgrove.engine.bench.runner import CONDITIONAL, METHODS, REFUTED, BenchTask, Record
from proofgrove.engine.cluster.dispatcher import open_dispatcher
from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.model.pool import check_choice, timeout_of
from proofgrove.engine.problems.published import draw_statements, published_units, read_statements
from proofgrove.engine.problems.sets import Split, Unit, sample_sources
from proofgrove.engine.problems.sorries import sample_sorries
from proofgrove.engine.runtime.display import counted
from proofgrove.engine.runtime.journal import Journal
from proofgrove.engine.session.workspace import Workspace
from proofgrove.engine.settings import Settings
from proofgrove.engine.source.disk import read_source

_SAMPLE = 100
_PER_FILE = 3


def _units(arguments: Namespace, seed: int) -> list[Unit]:
    paths, count, per_file = arguments.paths, arguments.count, arguments.per_file
    is_published = arguments.statements or paths[0].suffix == ".jsonl"
    if arguments.sorries and is_published:
        raise ProofgroveError(
            "--sorries takes Lean files, and not a published set.", "Leave out --sorries."
        )
    split: Split = arguments.split or ("all" if arguments.sorries else "test")
    if arguments.sorries:
        units = sample_sorries(paths, split, count, per_file, seed)
    elif is_published:
        names = read_source(arguments.names).text.split() if arguments.names else []
        stated = [read_statements(path, split, names) for path in paths]
        drawn = [s for found in stated for s in draw_statements(found, count or sys.maxsize, seed)]
        units = published_units(drawn, arguments.project, arguments.imports or [])
    else:
        units = sample_sources(paths, split, count or _SAMPLE, per_file or _PER_FILE, seed)
    if units:
        return units
    kind = "sorry" if arguments.sorries else "theorem"
    if split != "all":
        raise ProofgroveError(f"No {kind} was found in that split.", "Try --split all.")
    raise ProofgroveError(f"No {kind} was found.", f"Name files in which a {kind} stands.")


def _apart(summary: Summary) -> dict[str, int]:
    """The problems that are settled, but not proved."""
    counts = {CONDITIONAL: summary.conditional, REFUTED: summary.refuted}
    return {name: count for name, count in counts.items() if count}


def _tally(summary: Summary) -> str:
    apart = "".join(f" + {count} {name}" for name, count in _apart(summary).items())
    return f"{summary.method} {summary.proved}/{summary.stated}{apart}"


async def _run(
    workspace: Workspace,
    units: Sequence[Unit],
    methods: Sequence[str],
    journal: Journal[Record],
    ray: str | None,
) -> None:
    done = {(record.problem, record.method) for record in journal.records}
    tasks = []
    for unit in units:
        left = [(p, m) for p in unit.problems for m in methods if (p.name, m) not in done]
        if left:
            wanted = [method for method in methods if any(m == method for _, m in left)]
            tasks.append(BenchTask(unit.only({p for p, _ in left}), wanted, workspace.settings))
    number = len(units) - len(tasks)
    async with (
        open_dispatcher(workspace, ray) as dispatcher,
        contextlib.aclosing(dispatcher.run(tasks, searching=True)) as results,
    ):
        async for records in results:
            journal.add([r for r in records if (r.problem, r.method) not in done])
            number += 1
            tally = map(_tally, summarise(journal.records))
            workspace.host.notice(f"[{number}/{len(units)}] {', '.join(tally)}")


def _table(summaries: Sequence[Summary]) -> Table:
    columns = "method", "proved", "95% interval", f"in {EARLY_SECONDS} s", "only it", "median s"
    table = Table(*columns, "Lean calls", "failures", box=None)
    for summary in summaries:
        low, high = summary.interval
        failures = (item for item in summary.failures.items() if item[0] not in _apart(summary))
        table.add_row(
            summary.method,
            f"{summary.proved}/{summary.stated} {summary.proved / (summary.stated or 1):.0%}",
            f"{low:.0%}–{high:.0%}",
            str(summary.proved_early),
            str(summary.unique),
            f"{statistics.median(summary.times):.2f}" if summary.times else "–",
            f"{summary.checks:,}",
            ", ".join(f"{count} {name}" for name, count in failures),
        )
    return table


def run(arguments: Namespace, settings: Settings) -> int:
    units = _units(arguments, settings.seed or 0)
    check_choice(settings)
    methods, seconds = arguments.methods or METHODS, timeout_of(settings)
    unshown = ("api_key", "chat_key", "model_url", "chat_url", "search", "build", "install_lean")
    chosen = {
        n: v
        for n in settings.__struct_fields__
        if (v := getattr(settings, n)) != getattr(Settings(), n)
    }
    conditions = {name: value for name, value in chosen.items() if name not in unshown}
    journal = open_results(
        arguments.out, {**conditions, "timeout": seconds, "imports": arguments.imports}
    )
    with Terminal() as terminal:
        workspace = Workspace(settings, terminal)
        run_until_signal(_run(workspace, units, methods, journal, arguments.ray))
        names = {problem.name for unit in units for problem in unit.problems}
        summaries = summarise(
            [r for r in journal.records if r.problem in names and r.method in methods]
        )
        (arguments.out / "plot.svg").write_text(plot(summaries, seconds), "utf-8")
        if arguments.json:
            for summary in summaries:
                terminal.record(**dataclasses.asdict(summary))
            return 0
        terminal.show(_table(summaries))
        for summary in filter(_apart, summaries):
            apart = " and ".join(f"{count} {name}" for name, count in _apart(summary).items())
            terminal.show(plain(f"Beside those that {summary.method} proved: {apart}."))
        if unstated := summaries[0].unstated:
            left_out = (
                f"{counted(unstated, 'sorry')} with an error, with no goal, or for data"
                if arguments.sorries
                else f"{counted(unstated, 'statement')} that Lean rejects"
            )
            terminal.show(plain(f"Left out: {left_out}."))
        terminal.show(plain(f"The records and plot.svg are in {arguments.out}."))
    return 0
