"""What the arguments that a build gives to `lean` mean for the worker, which takes none."""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from proofgrove.engine.errors import ProofgroveError


@dataclass(frozen=True)
class Arguments:
    options: dict[str, str]
    plugins: list[str]
    dynlibs: list[str]
    error_kinds: list[str]
    stack_kilobytes: int

    def applied_to(self, module: dict[str, Any]) -> dict[str, Any]:
        """As in `lean`, a `ModuleSetup` loads its libraries last, and its options win."""
        plugins = [
            {"path": path, "initFn": function} if function else path
            for path, _, function in (plugin.partition("=") for plugin in self.plugins)
        ]
        return module | {
            "options": self.options | module["options"],
            "plugins": plugins + module["plugins"],
            "dynlibs": self.dynlibs + module["dynlibs"],
        }


def _option(assignment: str) -> tuple[str, str]:
    name, value = assignment.split("=", 1)
    return name, value


def parse_arguments(words: Sequence[str]) -> Arguments:
    parser = argparse.ArgumentParser(add_help=False, exit_on_error=False)
    many: dict[str, Any] = {"action": "append", "default": []}
    parser.add_argument("-D", dest="options", type=_option, **many)
    parser.add_argument(
        "-T", "--timeout", dest="options", type=lambda n: ("weak.timeout", n), **many
    )
    parser.add_argument("-p", "--plugin", dest="plugins", **many)
    parser.add_argument("-l", "--load-dynlib", dest="dynlibs", **many)
    parser.add_argument("-E", "--error", dest="error_kinds", **many)
    parser.add_argument("-s", "--tstack", dest="stack_kilobytes", type=int, default=0)
    try:
        found, _ = parser.parse_known_args(words)
    except argparse.ArgumentError as error:
        raise ProofgroveError(
            f"The lakefile gives `lean` a bad argument {error.argument_name}: {' '.join(words)}",
            "Mend `moreLeanArgs` or `weakLeanArgs`.",
        ) from error
    return Arguments(
        dict(found.options), found.plugins, found.dynlibs, found.error_kinds, found.stack_kilobytes
    )
