"""Takes the user's symbols out of a goal one layer at a time, by their lemmas or instances."""

from collections.abc import Iterator, Mapping, Sequence

from proofgrove.engine.builtin.candidate import Candidate
from proofgrove.engine.builtin.goal import GoalView
from proofgrove.engine.builtin.logic import type_head
from proofgrove.engine.builtin.rules.definitions import SOURCE
from proofgrove.engine.builtin.vocabulary import Vocabulary, listed
from proofgrove.engine.lean.theory import OwnLemma

_STEP = 0.005
_MOST_LAYERS = 4
_EXTENSIONALITY = {"Set": ("Set.ext_iff", "Set.subset_def"), "Finset": ("Finset.ext_iff",)}
_MIRRORS = {"GE.ge": "ge_iff_le", "GT.gt": "gt_iff_lt"}


def _by_lemmas(
    goal: GoalView, words: Vocabulary, lemmas: Sequence[OwnLemma], share: float
) -> Iterator[Candidate]:
    names = [lemma.name for lemma in lemmas]
    mirrors = [lemma for head, lemma in _MIRRORS.items() if goal.target.find(head)]
    place = " at *" * bool(goal.facts)
    yield Candidate(f"simp only{listed(mirrors, names)}{place}", SOURCE, 0.7 * share, _STEP, 0.9)
    yield Candidate(f"simp_all{listed(names)}", SOURCE, 0.4 * share, 0.03, 0.7)
    yield Candidate(f"grind{listed(names)}", SOURCE, 0.3 * share, 0.05, 0)
    if any(lemma.premises for lemma in lemmas):
        text = f"simp only{listed(['*'], names, words.for_conditions_of(lemmas))}"
        yield Candidate(text, SOURCE, 0.6 * share, 0.02, 0.9)


def _by_layers(goal: GoalView, words: Vocabulary) -> Iterator[Candidate]:
    """To restate a lower layer too may lose the lemmas that were about to apply."""
    layers = words.layers()
    for depth, layer in enumerate(layers[:_MOST_LAYERS]):
        upper = [lemma for each in layers[: depth + 1] for lemma in each]
        yield from (each.scaled(0.8**depth) for each in _by_lemmas(goal, words, upper, 1))
        if depth:
            yield from (each.scaled(0.6) for each in _by_lemmas(goal, words, layer, 0.5))
        for lemma in layer if layer[1:] else ():
            text = f"simp only [{lemma.name}]{' at *' * bool(goal.facts)}"
            yield Candidate(text, SOURCE, 0.3 * 0.7**depth, _STEP, 0.6)


def _by_members(goal: GoalView, words: Vocabulary) -> Iterator[Candidate]:
    """Automation makes little of an equation between sets that is assumed or denied."""
    claims = [*(fact.type for fact in goal.facts), *goal.target.find("Ne", "Not", "Iff", "Exists")]
    sides = (left for claim in claims for left, _ in claim.pairs("Eq", "Ne"))
    kinds = {type_head(side) for side in sides}
    names = [name for kind in sorted(kinds) for name in _EXTENSIONALITY.get(kind, ())]
    # `@[ext]` gives its lemmas this name.
    own = (lemma for lemma in words.theory.lemmas if lemma.name.endswith("ext_iff"))
    names += [lemma.name for lemma in own if kinds.intersection(lemma.symbols)]
    if names:
        layers = (lemma.name for layer in words.layers()[:1] for lemma in layer)
        step = f"simp_all{listed(names[:_MOST_LAYERS], layers)}"
        yield Candidate(f"{step} <;> grind", SOURCE, 0.4, 0.1, 0)
        yield Candidate(step, SOURCE, 0.3, 0.03, 0.7)


def bare_instances(goal: GoalView, words: Vocabulary) -> list[str]:
    """Those of the user's that few lemmas speak of yet, so that what they say is needed."""
    own = (each.full_name for each in words.of_kind("instance"))
    bare = (name for name in own if not (words.is_explained(name) or words.restatements(name)))
    return [name for name in bare if name in goal.shape.symbols]


def _without_methods(goal: GoalView, words: Vocabulary) -> Iterator[Candidate]:
    """A class of the user's may be no more than notation for what its instance names."""
    methods = (each for each in words.of_kind("method") if each.full_name in goal.shape.symbols)
    bare = listed(each.name for each in methods if not words.restatements(each.full_name))
    if bare and words.of_kind("instance"):
        yield Candidate(f"simp only{bare}{' at *' * bool(goal.facts)}", SOURCE, 0.7, _STEP, 1.1)


def without_notation(restated: Mapping[str, str]) -> Iterator[Candidate]:
    if steps := [f"change {text}{name and f' at {name}'}" for name, text in restated.items()]:
        yield Candidate("; ".join(steps), SOURCE, 0.7, _STEP, 0.9)


def candidates(goal: GoalView, words: Vocabulary) -> Iterator[Candidate]:
    yield from _by_layers(goal, words)
    yield from _by_members(goal, words)
    yield from _without_methods(goal, words)
