"""`proofgrove [FILE|FOLDER]`."""

from argparse import Namespace

from proofgrove.app.terminal import Terminal, require_terminal, run_interface, run_until_signal
from proofgrove.app.tui.project.app import ProjectApp
from proofgrove.engine.session.configuration import Configuration
from proofgrove.engine.session.workspace import Workspace
from proofgrove.engine.settings import Settings
from proofgrove.engine.source.disk import read_source


def run(arguments: Namespace, settings: Settings) -> int:
    path = arguments.opened
    if path and not path.is_dir():
        read_source(path)
    require_terminal()
    with Terminal() as terminal:
        # Once the interface runs, it is the host, and no mistake in a file of settings ends it.
        configuration = Configuration(arguments.flags, lambda text: workspace.host.notice(text))
        workspace: Workspace = Workspace(settings, terminal, configuration.settings_for)
        # An installation draws its own progress bars, so it comes before the interface.
        run_until_signal(workspace.toolchain(path or arguments.path))
    return run_interface(ProjectApp(path, workspace))
