"""Runs a command. Each command's module is imported only when it runs."""

import importlib
import sys
from collections.abc import Sequence
from pathlib import Path

from proofgrove.app.grammar import build_parser
from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.runtime.display import printable
from proofgrove.engine.runtime.failures import explained
from proofgrove.engine.settings import Settings

_INTERRUPTED = 130
_BROKEN_PIPE = 141


def _complain(problem: str) -> None:
    print(f"proofgrove: {printable(problem)}", file=sys.stderr)


def _refuse_misspelling(word: str, commands: list[str]) -> None:
    import difflib

    if not Path(word).exists() and (near := difflib.get_close_matches(word, commands, 1, 0.7)):
        raise ProofgroveError(f"`{word}` is no command and no file.", f"Did you mean `{near[0]}`?")


def _run(words: list[str]) -> int:
    parser, commands = build_parser()
    if not words or words[0] not in (*commands, "-h", "--help", "--version"):
        _refuse_misspelling(words[0] if words else ".", commands)
        words = ["open", *words]
    arguments = parser.parse_args(words)
    if arguments.version:
        print("proofgrove", importlib.import_module("importlib.metadata").version("proofgrove"))
        return 0
    flags = arguments.flags = {
        name.removeprefix("setting:"): value
        for name, value in vars(arguments).items()
        if name.startswith("setting:") and value is not None
    }
    place = arguments.paths[0] if "paths" in arguments else arguments.opened or arguments.path
    settings = Settings()
    # The language server reports bad settings to the editor, and carries on.
    if arguments.command not in ("lsp", "completion"):
        from proofgrove.engine.session.configuration import Configuration

        takes_folders = arguments.command in ("fill", "open")
        configuration = Configuration(flags, _complain, is_strict=True, searches=takes_folders)
        settings = configuration.settings_for(None if takes_folders else place)
        arguments.configuration = configuration
    module = importlib.import_module(f"proofgrove.app.commands.{arguments.command}_command")
    status: int = module.run(arguments, settings)
    return status


def main(words: Sequence[str] | None = None) -> int:
    try:
        return _run(list(sys.argv[1:] if words is None else words))
    except ProofgroveError as error:
        _complain(str(error))
        return 2
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        sys.stdout = None
        return _BROKEN_PIPE
    except OSError as error:
        _complain(str(explained(error)))
        return 2
