"""Imports what only one of Proofgrove's extras installs."""

import importlib
from types import ModuleType

from proofgrove.engine.errors import ProofgroveError


def import_extra(module: str, extra: str, purpose: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ProofgroveError(
            f"{purpose} needs {error.name}.", f"Install Proofgrove with the extra `{extra}`."
        ) from error
