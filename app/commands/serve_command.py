"""`proofgrove serve`."""

from argparse import Namespace

from proofgrove.app.terminal import Terminal, run_until_signal
from proofgrove.app.vllm_server import DEFAULT_MODEL, serve
from proofgrove.engine.settings import Settings


def run(arguments: Namespace, settings: Settings) -> int:
    model = arguments.name or settings.model or DEFAULT_MODEL
    with Terminal() as terminal:
        try:
            run_until_signal(serve(model, settings.profile, arguments.port, terminal))
        except KeyboardInterrupt:
            terminal.notice("Stopped.")
    return 0
