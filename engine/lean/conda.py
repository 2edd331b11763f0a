"""Installs conda-forge's Lean into the user's cache."""

from pathlib import Path

from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.runtime.folders import cache_folder


def _prefix(version: str) -> Path:
    return cache_folder() / "toolchains" / version


def installed_lean(version: str) -> Path | None:
    """The `lean` of a finished installation."""
    prefix = _prefix(version)
    return prefix / "bin" / "lean" if (prefix / ".complete").exists() else None


async def install_lean(version: str) -> Path:
    import rattler
    from filelock import AsyncFileLock

    prefix = _prefix(version)
    prefix.parent.mkdir(parents=True, exist_ok=True)
    async with AsyncFileLock(f"{prefix}.lock"):
        if not installed_lean(version):
            try:
                records = await rattler.solve(
                    ["conda-forge"],
                    [f"lean4=={version}"],
                    virtual_packages=rattler.VirtualPackage.detect(),
                )
                await rattler.install(records, prefix, show_progress=True)
            except Exception as error:  # rattler's errors share no narrower base class
                raise ProofgroveError(
                    f"Lean {version} could not be installed from conda-forge: {error}",
                    "Check the connection and the free disk space, or install Lean with elan.",
                ) from error
            (prefix / ".complete").touch()
    return prefix / "bin" / "lean"
