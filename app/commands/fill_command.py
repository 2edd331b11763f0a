"""`proofgrove fill`."""

import contextlib
import functools
import math
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from proofgrove.app.fill_workspace import FillWorkspace
from proofgrove.app.progress import JsonProgress, ReadableProgress
from proofgrove.app.terminal import Terminal, run_until_signal
from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.session.filling.budget import Budget
from proofgrove.engine.session.filling.file import FillContext
from proofgrove.engine.session.filling.filler import Filler, files_to_fill
from proofgrove.engine.session.filling.report import FileReport
from proofgrove.engine.session.filling.request import Request
from proofgrove.engine.settings import Settings


async def _fill(context: FillContext, paths: Sequence[Path], ray: str | None) -> list[FileReport]:
    files = files_to_fill(context, paths)
    if ray:
        from proofgrove.engine.cluster.dispatcher import open_dispatcher
        from proofgrove.engine.cluster.filling import fill_on

        async with open_dispatcher(context.workspace, ray) as dispatcher:
            return await fill_on(dispatcher, context, files)
    async with contextlib.aclosing(context.workspace):
        await Filler(context, files).fill()
    return [file.report for file in files]


def run(arguments: Namespace, settings: Settings) -> int:
    request = Request(
        hole=arguments.hole,
        line=arguments.line,
        declaration=arguments.decl,
        write=arguments.write,
        conditional=arguments.conditional,
        skeleton=arguments.skeleton,
    )
    # A file's settings stay as they were when the run began.
    look_up = functools.cache(arguments.configuration.settings_for)
    with Terminal() as terminal:
        progress = (JsonProgress if arguments.json else ReadableProgress)(terminal, request)
        workspace = FillWorkspace(settings, terminal, lambda path: look_up(path.resolve()))
        budget = Budget(arguments.total_time or math.inf)
        shared = FillContext(workspace, request, progress, budget)
        reports = run_until_signal(_fill(shared, arguments.paths, arguments.ray))
        has_match = any(report.entries for report in reports)
        has_failed = any(report.errors for report in reports)
        is_unreached = any(report.unreached for report in reports)
        for report in reports if request.is_selective and has_match else ():
            report.unread = report.unread if report.entries else []
        progress.conclude(reports)
        if request.is_selective and not (has_match or has_failed or is_unreached):
            raise ProofgroveError(
                "No sorry matches --hole, --line and --decl as given.",
                "`proofgrove holes FILE` lists the sorries of a file.",
            )
        progress.summarise(reports)
    if has_failed:
        return 2
    return 0 if all(report.is_complete for report in reports) else 1
