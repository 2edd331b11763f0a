"""Proofs from LeanDojo: its Benchmark 4 exports, and repositories that it has traced."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.runtime.extras import import_extra
from proofgrove.engine.source.layout import hang, unhang
from proofgrove.training.examples import Example, Tactic


class _Traced(msgspec.Struct):
    tactic: str
    state_before: str
    state_after: str


class _Theorem(msgspec.Struct):
    full_name: str
    file_path: str
    traced_tactics: list[_Traced]
    statement: str = ""


def _goals(state: str) -> tuple[str, ...]:
    return () if state.strip() == "no goals" else tuple(state.strip().split("\n\n"))


class _Assembly:
    """Puts a proof together from a flat list, which holds nested tactics too and may lack `·`."""

    def __init__(self, traced: Sequence[_Traced]) -> None:
        self.proof = ""
        self.tactics: list[Tactic] = []
        self._unused = list(traced)

    def prove(self, goals: tuple[str, ...], margin: int) -> bool:
        while goals:
            step = next((t for t in self._unused if _goals(t.state_before) == goals), None)
            if step is None and len(goals) == 1:
                return False
            self.proof += " " * margin * self.proof.endswith("\n")
            if step is None:
                self.proof += "· "
                if not self.prove(goals[:1], margin + 2):
                    return False
                goals = goals[1:]
                continue
            self._unused.remove(step)
            text = unhang(step.tactic, margin + 2)
            start = len(self.proof)
            after = _goals(step.state_after)
            self.proof += f"{hang(text, margin)}\n"
            resumes = (len(self.proof), margin) if after else None
            self.tactics.append(Tactic(text, start, goals, after, resumes))
            goals = after
        return True


def _example(theorem: _Theorem) -> Example | None:
    goals = _goals(theorem.traced_tactics[0].state_before) if theorem.traced_tactics else ()
    assembly = _Assembly(theorem.traced_tactics)
    if len(goals) != 1 or not assembly.prove(goals, 0) or "sorry" in assembly.proof:
        return None
    above = f"theorem {theorem.full_name} {theorem.statement}:= by\n  "
    proof, tactics = assembly.proof.rstrip(), tuple(assembly.tactics)
    return Example(theorem.full_name, goals[0], "leandojo", proof, tactics, above=above)


def _exported(file: Path) -> list[_Theorem]:
    if file.stem in ("test", "val"):
        raise ProofgroveError(f"{file} is a benchmark's held-out split.", "Name its train.json.")
    try:
        return msgspec.json.decode(file.read_bytes(), type=list[_Theorem])
    except (OSError, ValueError) as error:
        raise ProofgroveError(
            f"Cannot read {file}: {error}.", "Name the train.json of a LeanDojo Benchmark 4 export."
        ) from error


def _traced(root: Path, files: Sequence[Path]) -> Iterator[_Theorem]:
    """`TracedRepo.load_from_disk` would ask GitHub about the repository, as a token makes it do."""
    os.environ["GITHUB_ACCESS_TOKEN"] = ""
    dojo = import_extra("lean_dojo", "leandojo", f"Reading {root}")
    for file in files:
        try:
            traced = dojo.TracedFile.from_xml(root, file, None)
        except (AssertionError, OSError, SyntaxError, ValueError, KeyError) as error:
            raise ProofgroveError(
                f"LeanDojo cannot read {file}, or its source has changed.", "Trace it again."
            ) from error
        traced.traced_repo = dojo.TracedRepo(None, {}, root, [traced], None)
        for theorem in traced.get_traced_theorems():
            steps = theorem.get_traced_tactics() if theorem.has_tactic_proof() else []
            tactics = [_Traced(step.tactic, step.state_before, step.state_after) for step in steps]
            statement = theorem.get_theorem_statement().split(maxsplit=2)[-1].removesuffix(":=")
            yield _Theorem(theorem.theorem.full_name, str(traced.path), tactics, statement)


def leandojo_proofs(path: Path) -> Iterator[tuple[str, Example]]:
    """Each with its file. `path` is an export, its train.json, or a traced repository."""
    files = [path / "train.json", path / "random" / "train.json"] if path.is_dir() else [path]
    export = next(filter(Path.exists, files), None)
    traces = [] if export else sorted((path / ".lake" / "build").rglob("*.trace.xml"))
    if not (export or traces):
        raise ProofgroveError(
            f"{path} holds nothing from LeanDojo.",
            "Name a Benchmark 4 export, or a traced repository.",
        )
    for theorem in _exported(export) if export else _traced(path, traces):
        if example := _example(theorem):
            yield theorem.file_path, example
