"""The user's own definitions, predicates and lemmas that bear on one goal."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import cached_property

from proofgrove.engine.builtin.goal import GoalView
from proofgrove.engine.builtin.relevance import relevant_lemmas
from proofgrove.engine.lean.theory import OwnLemma, OwnSymbol, Theory

_MOST_DEFINITIONS = 16
_EXPLAINED = 3
"""With this many lemmas about it, a symbol is used through them."""
_WELL_KNOWN = 6
_MOST_RESTATEMENTS, _MOST_CLOSURES = 6, 8
_FOLDABLE = ("plain", "abbreviation", "instance")
_BY_CASES = ("recursive", "predicate")


def listed(*groups: Iterable[str]) -> str:
    """A tactic's list of lemmas with the blank before it, or nothing if there are none."""
    names = ", ".join(dict.fromkeys(name for group in groups for name in group))
    return names and f" [{names}]"


def _depths(start: Iterable[str], uses: Callable[[str, int], Iterable[str]]) -> dict[str, int]:
    """All that the symbols use in turn, nearest first, with the number of steps to each."""
    depths = dict.fromkeys(start, 0)
    reached = list(depths)
    for name in reached:
        for used in uses(name, depths[name]):
            if used not in depths:
                depths[used] = depths[name] + 1
                reached.append(used)
    return depths


class Vocabulary:
    """Each list has first what is nearest to the goal.

    A definition that has lemmas of its own stays folded until it stands in the goal, unless `deep`.
    """

    def __init__(self, theory: Theory, goal: GoalView, *, deep: bool = False) -> None:
        known = {symbol.full_name: symbol for symbol in theory.symbols}
        self.theory = theory
        general = (lemma for lemma in theory.lemmas if lemma.is_general)
        self._users = Counter(symbol for lemma in general for symbol in lemma.symbols)

        def is_open(name: str, depth: int) -> bool:
            kind = known[name].kind if name in known else None
            is_explained = self.is_explained(name) and not deep
            is_folded = kind in ("type", "other") or (depth > 0 and kind in _FOLDABLE)
            return kind is not None and not (is_explained and is_folded)

        def uses(name: str, depth: int) -> Iterable[str]:
            used = known[name].uses if is_open(name, depth) else ()
            if used and known[name].kind == "instance" and not deep and self.restatements(name):
                return [each for each in used if each in known and known[each].kind in _BY_CASES]
            return used

        def unfolds_to(name: str, depth: int) -> Iterable[str]:
            return () if name in known and known[name].kind == "predicate" else uses(name, depth)

        self.depths = _depths(goal.shape.symbols, uses)
        self.symbols = [known[name] for name, depth in self.depths.items() if is_open(name, depth)]
        self._behind_definitions = _depths(goal.shape.symbols, unfolds_to)
        self.predicates = self.of_kind("predicate")
        definitions = self.of_kind("plain", "recursive", "looping", "abbreviation")
        self.definitions = definitions[:_MOST_DEFINITIONS]

    def layers(self) -> list[list[OwnLemma]]:
        """The restatements of each of the goal's symbols, the latest declared first."""
        own = (each for each in self.theory.symbols if self.depths.get(each.full_name) == 0)
        found = (self.restatements(s.full_name) for s in sorted(own, key=lambda s: -s.position))
        return [group[:_MOST_RESTATEMENTS] for group in found if group]

    def for_conditions_of(self, lemmas: Iterable[OwnLemma]) -> list[str]:
        """The lemmas that say what the user's predicates in their premises are closed under."""
        wanted = {head for lemma in lemmas for head in lemma.premises if head in self._users}
        found = (each for each in self.theory.lemmas if each.conclusion in wanted)
        return [each.name for each in found if wanted.issuperset(each.premises)][:_MOST_CLOSURES]

    @cached_property
    def through_lemmas(self) -> list[str]:
        """The functions, each replaced by its lemmas if it has some. Empty if none has."""
        functions = {each.full_name: each for each in self.definitions}
        lemmas = {name: self.restatements(name)[:_MOST_RESTATEMENTS] for name in functions}

        def uses(name: str, _: int) -> Iterable[str]:
            if lemmas.get(name):
                return (symbol for lemma in lemmas[name] for symbol in lemma.symbols)
            return functions[name].uses if name in functions else ()

        start = (name for name, depth in self.depths.items() if depth == 0)
        reached = [name for name in _depths(start, uses) if name in functions]
        kept = (functions[name] for name in reached if not lemmas[name])
        names = [each.name for each in kept if each.kind in ("plain", "recursive")]
        cited = [lemma.name for name in reached for lemma in lemmas[name]]
        return [*names, *cited] if cited else []

    def is_well_known(self, name: str) -> bool:
        """Whether so many lemmas speak of it that few proofs look inside it any more."""
        return self._users[name] >= _WELL_KNOWN

    def lemmas_about(self, name: str) -> int:
        return self._users[name]

    def is_explained(self, name: str) -> bool:
        return self._users[name] >= _EXPLAINED

    def restatements(self, name: str) -> list[OwnLemma]:
        """The lemmas that rewrite the symbol into earlier ones, the first to be stated first."""
        return [lemma for lemma in reversed(self.theory.lemmas) if lemma.restates == name]

    def of_kind(self, *kinds: str) -> list[OwnSymbol]:
        return [symbol for symbol in self.symbols if symbol.kind in kinds]

    @property
    def for_simp(self) -> list[str]:
        """`simp` does not look into the constructors of a predicate."""
        reached = (each for each in self.definitions if each.full_name in self._behind_definitions)
        return [each.name for each in reached if each.kind != "looping"]

    @property
    def functions(self) -> list[str]:
        """`grind` unfolds an abbreviation by itself, and objects to its name."""
        own = [each.name for each in self.definitions if each.kind != "abbreviation"]
        return [*own, *(name for each in self.definitions for name in each.wrappers)]

    @property
    def for_grind(self) -> list[str]:
        return [*self.functions, *(predicate.name for predicate in self.predicates)]

    @property
    def sealed(self) -> list[str]:
        """The plain definitions in the goal that the user's lemmas are likely to have replaced."""
        plain = self.of_kind("plain", "abbreviation")
        return [each.name for each in plain if self.is_well_known(each.full_name)]

    @property
    def openness(self) -> float:
        """What unfolding all is worth."""
        return 0.5 if self.sealed else 1.0

    @property
    def for_grind_forwards(self) -> list[str]:
        """With the constructors of the predicates, but not their inversion, which can blow up."""
        predicates = [predicate.name for predicate in self.predicates]
        return [f"intro {name}" if name in predicates else name for name in self.for_grind]

    @property
    def grind_seconds(self) -> float:
        """What `grind` may be given. Where it inverts no predicate, it ends by itself in time."""
        return 0.0 if self.predicates else 4.0

    @property
    def constructors(self) -> list[str]:
        return [name for predicate in self.predicates for name in predicate.constructors]

    def nearest_lemmas(self, count: int) -> list[str]:
        """For `grind`, which is to use those with premises forwards."""
        return ["→ " * lemma.is_forward + lemma.name for lemma in self.lemmas[:count]]

    @cached_property
    def lemmas(self) -> list[OwnLemma]:
        defined = {each.full_name for each in (*self.definitions, *self.predicates)}
        return relevant_lemmas(self.theory.lemmas, self.depths, defined)
