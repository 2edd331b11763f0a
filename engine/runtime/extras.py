"""Imports what only one of Proofgrove's extras installs."""

import importlib
from types import ModuleType

from proofgrove.engine.errors import ProofgroveError


def how_to_install(extra: str) -> str:
    return f'Install the extra `{extra}`: run `pip install ".[{extra}]"` in Proofgrove\'s folder.'


def import_extra(module: str, extra: str, purpose: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ProofgroveError(f"{purpose} needs {error.name}.", how_to_install(extra)) from error
