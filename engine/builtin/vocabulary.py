"""The user's own definitions, predicates and lemmas that bear on one goal."""

from collections import Counter
from collections.abc import Iterable, Mapping

from proofgrove.engine.builtin.goal import GoalView
from proofgrove.engine.lean.theory import OwnLemma, OwnSymbol, Theory

_MOST_DEFINITIONS = 16
_PER_LEVEL = 0.6
"""What is left of a symbol's bearing on the goal with each definition that lies between them."""


def listed(*groups: Iterable[str]) -> str:
    """A tactic's list of lemmas with the blank before it, or nothing if there are none."""
    names = ", ".join(dict.fromkeys(name for group in groups for name in group))
    return names and f" [{names}]"


def _depths(start: Iterable[str], known: Mapping[str, OwnSymbol]) -> dict[str, int]:
    """All that the symbols use in turn, nearest first, with the number of steps to each."""
    depths = dict.fromkeys(start, 0)
    reached = list(depths)
    for name in reached:
        for used in known[name].uses if name in known else ():
            if used not in depths:
                depths[used] = depths[name] + 1
                reached.append(used)
    return depths


class Vocabulary:
    """Each list has first what is nearest to the goal."""

    def __init__(self, theory: Theory, goal: GoalView) -> None:
        known = {symbol.full_name: symbol for symbol in theory.symbols}
        self.theory = theory
        self.depths = _depths(goal.shape.symbols, known)
        self.symbols = [known[name] for name in self.depths if name in known]
        unfoldable = {name: each for name, each in known.items() if each.kind != "predicate"}
        self._behind_definitions = _depths(goal.shape.symbols, unfoldable)
        self.predicates = self.of_kind("predicate")
        definitions = self.of_kind("plain", "recursive", "looping", "abbreviation")
        self.definitions = definitions[:_MOST_DEFINITIONS]
        self.lemmas = self._relevant_lemmas()

    def of_kind(self, *kinds: str) -> list[OwnSymbol]:
        return [symbol for symbol in self.symbols if symbol.kind in kinds]

    @property
    def for_simp(self) -> list[str]:
        """`simp` does not look into the constructors of a predicate."""
        reached = (each for each in self.definitions if each.full_name in self._behind_definitions)
        return [each.name for each in reached if each.kind != "looping"]

    @property
    def for_grind(self) -> list[str]:
        """`grind` unfolds an abbreviation by itself, and objects to its name."""
        functions = [each for each in self.definitions if each.kind != "abbreviation"]
        return [symbol.name for symbol in (*functions, *self.predicates)]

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

    def _relevant_lemmas(self) -> list[OwnLemma]:
        """A lemma gains by the rare symbols that it shares, and loses by those that are foreign."""
        lemmas = [lemma for lemma in self.theory.lemmas if not lemma.principle_for]
        users = Counter(symbol for lemma in lemmas for symbol in lemma.symbols)

        defined = {each.full_name for each in (*self.definitions, *self.predicates)}

        def relevance(distance: int, lemma: OwnLemma) -> float:
            shared = [symbol for symbol in lemma.symbols if symbol in self.depths]
            gain = sum(
                _PER_LEVEL ** self.depths[s] / users[s] ** 0.5 * (1 if s in defined else 0.5)
                for s in shared
            )
            foreign = len(lemma.symbols) - len(shared)
            nearness = 1 + 2 / (2 + distance)
            # One that relates two functions says what their definitions do not.
            novelty = 1.5 if len(defined.intersection(shared)) > 1 else 1
            use = (1 if lemma.is_general else 0.2) * (0.8 if lemma.is_unproved else 1)
            return gain * nearness * 0.25**foreign * novelty * use

        scores = {lemma: relevance(distance, lemma) for distance, lemma in enumerate(lemmas)}
        return sorted((each for each in lemmas if scores[each] > 0.02), key=lambda e: -scores[e])
