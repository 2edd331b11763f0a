"""`proofgrove completion`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import shtab

from proofgrove.app.grammar import build_parser
from proofgrove.engine.settings import Settings


def _mark_paths(parser: ArgumentParser) -> None:
    for action in parser._actions:
        if action.type is Path:
            vars(action)["complete"] = shtab.FILE
        for below in action.choices.values() if isinstance(action.choices, dict) else ():
            _mark_paths(below)


def run(arguments: Namespace, _: Settings) -> int:
    parser = build_parser()[0]
    _mark_paths(parser)
    print(shtab.complete(parser, arguments.shell))
    return 0
