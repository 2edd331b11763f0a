"""`proofgrove replay`."""

from argparse import Namespace

from proofgrove.app.export import export_page
from proofgrove.app.terminal import run_interface
from proofgrove.app.tui.replay import ReplayApp
from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.recording.history import History
from proofgrove.engine.recording.trace import TraceReader, recent_traces
from proofgrove.engine.settings import Settings

_LISTED = 100


def run(arguments: Namespace, _: Settings) -> int:
    paths = [arguments.trace] if arguments.trace else recent_traces()[:_LISTED]
    if not paths:
        raise ProofgroveError("No search has been recorded yet.", "Run `proofgrove fill FILE`.")
    if not arguments.html:
        return run_interface(ReplayApp(paths))
    history = History()
    history.extend(TraceReader(paths[0]).read())
    export_page(history, arguments.html)
    return 0
