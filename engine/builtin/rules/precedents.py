"""Learns from the proofs of similar theorems, above the hole and in imported sources."""

import itertools
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from proofgrove.engine.builtin.candidate import Candidate
from proofgrove.engine.builtin.rules.analogy import TOKEN, Analogy, words_of
from proofgrove.engine.lean.protocol import NameKind
from proofgrove.engine.source.names import DOTTED_NAME
from proofgrove.engine.source.outline import Command

_CONSIDERED = 400
_LONGEST_PROOF = 2000
_NEARNESS = 0.3
"""What standing just above the hole adds to a likeness that runs from 0 to 1."""


@dataclass(frozen=True)
class Precedent:
    analogy: Analogy
    likeness: float


def _features(command: Command) -> set[str]:
    tokens = TOKEN.findall(command.signature.partition(command.name)[2])
    shape = ["v" if len(token) < 3 and token[0].isalpha() else token for token in tokens]
    words = words_of(command.name)
    return {
        *tokens,
        *map(" ".join, zip(shape, shape[1:], shape[2:], strict=False)),
        *(f"{mark}{word}" for word in words for mark in "_#"),
        *map("_".join, itertools.pairwise(words)),
    }


def most_like(
    own: Command, above: Sequence[Command], imported: Sequence[Command], count: int
) -> list[Precedent]:
    """By the cosine of their rare features, and by nearness."""
    local = above[::-1][:_CONSIDERED]
    features = {command: _features(command) for command in (own, *local, *imported)}
    users = Counter(feature for found in features.values() for feature in found)
    weights = {feature: math.log(1 + len(features) / n) ** 2 for feature, n in users.items()}

    def mass(found: Iterable[str]) -> float:
        return math.fsum(map(weights.__getitem__, found))

    def likeness(command: Command) -> float:
        shared = mass(features[command] & features[own])
        return shared / math.sqrt(mass(features[command]) * mass(features[own]))

    scored = [(likeness(c) + _NEARNESS / (1 + distance / 2), c) for distance, c in enumerate(local)]
    scored += [(0.8 * likeness(command), command) for command in imported]
    scored.sort(key=lambda pair: -pair[0])
    usable = [(score, c) for score, c in scored if 0 < len(c.script) < _LONGEST_PROOF]
    return [Precedent(Analogy(c, own), s) for s, c in usable if "sorry" not in c.script][:count]


def names_in(precedents: Iterable[Precedent]) -> list[str]:
    """Every name whose meaning `Usage.record` needs to know."""
    names: dict[str, None] = {}
    for precedent in precedents:
        for name in dict.fromkeys(DOTTED_NAME.findall(precedent.analogy.old.script)):
            others = (precedent.analogy.renamed(name, swaps) for swaps in (False, True))
            names |= dict.fromkeys([name, name.rpartition(".")[0], *others])
    return [name for name in names if len(name) > 2]


def steps_of(script: str) -> Iterator[str]:
    """The single tactics of a script, at any depth, each on one line."""
    pending = ""
    for line in script.split("\n"):
        pending = f"{pending} {line.strip()}".strip()
        if sum(map(pending.count, "([⟨{")) > sum(map(pending.count, ")]⟩}")):
            continue
        text, pending = re.sub(r"^([·.] +|(\||case |next )[^=]*=> *(by )?)+", "", pending), ""
        for step in re.split(r"(?:<;>|;)(?![^(\[⟨]*[)\]⟩])", text):
            step = step.strip().removesuffix(" with")
            if step and not step.endswith((" by", ":=", "=>")):
                yield step
            if inner := re.search(r"\bby (\w[^()⟨⟩]*?)(?:[)⟩]|$)", step):
                yield inner[1]


class Scores(dict[str, float]):
    """How much speaks for each entry, where 1 is one close precedent."""

    def __missing__(self, _: str) -> float:
        return 0.0

    def best(self, count: int) -> list[tuple[str, float]]:
        return sorted(self.items(), key=lambda entry: -entry[1])[:count]


@dataclass
class Usage:
    """The steps, lemmas and definitions that the precedents use."""

    steps: Scores = field(default_factory=Scores)
    lemmas: Scores = field(default_factory=Scores)
    definitions: Scores = field(default_factory=Scores)
    _backward: Scores = field(default_factory=Scores)

    def as_used(self, name: str) -> str:
        """The lemma in the direction in which the precedents rewrite with it."""
        return f"← {name}" if self._backward[name] > 0 else name

    def record(self, found: Sequence[Precedent], kinds: Mapping[str, NameKind]) -> list[Candidate]:
        """Counts what the precedents use, and returns their proofs reworded for the hole."""
        proofs = []
        for rank, precedent in enumerate(found):
            analogy, weight = precedent.analogy, precedent.likeness / (1 + rank) ** 0.6
            reworded = (analogy.script(swaps, kinds.get) for swaps in (False, True))
            versions = list(dict.fromkeys([*reworded, analogy.old.script]))
            for position, script in enumerate(versions):
                share = weight * (1.0 if position == 0 else 0.5)
                cost = 0.02 + 0.01 * script.count("\n") + 0.1 * ("grind" in script)
                chance = min(0.6 * share, 0.6)
                proof = Candidate(script, "precedent", chance, cost, is_draft=True)
                proofs.append(replace(proof, is_borrowed=True))
                for step in dict.fromkeys(steps_of(script)):
                    self.steps[step] += share
                for name in dict.fromkeys(DOTTED_NAME.findall(script)):
                    stem = name if kinds.get(name) else name.rpartition(".")[0]
                    if kinds.get(stem) == "theorem":
                        self.lemmas[stem] += share
                        self._backward[stem] += share if f"← {stem}" in script else -share
                    elif kinds.get(name) == "definition" and _is_unfolded(name, script):
                        self.definitions[name] += share
            self.lemmas[analogy.old.full_name] += weight / 2
        return proofs


def _is_unfolded(name: str, script: str) -> bool:
    return re.search(rf"(unfold |\[|, ){re.escape(name)}(?=[,\]\n]|$)", script) is not None
