"""The proof tree: one node for each tactic state, with every known way to reach it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from proofgrove.engine.lean.results import Goal, Goals, State
from proofgrove.engine.source.layout import hang


@dataclass(frozen=True, slots=True)
class Code:
    """A partial proof, with a gap where the next tactic goes."""

    before: str = ""
    after: str = ""
    """What follows the nested block that holds the gap."""

    @property
    def column(self) -> int:
        return len(self.before) - self.before.rfind("\n") - 1

    def around(self, inner: "Code") -> "Code":
        """The code with `inner` in its gap."""
        turn = "\n" + " " * self.column
        return Code(
            self.before + inner.before.replace("\n", turn),
            inner.after.replace("\n", turn) + self.after,
        )

    def ending(self, script: str) -> str:
        """What follows `before` once `script` closes the gap."""
        return hang(script, self.column) + self.after


@dataclass(eq=False, slots=True)
class Node:
    number: int
    parent: "Node | None"
    step: str
    state: State
    goals: Goals
    """In a nested block, only the goals of that block."""
    codes: list[Code]
    """Distinct, and never empty."""
    nested: bool = False
    conditional: bool = False
    """The way here cites an unproved lemma."""
    in_draft: bool = False
    """A model's proof has passed through here."""
    weight: float = 1.0
    """That of the likeliest move which led here from the parent."""
    tree: int = 0
    depth: int = 0
    serves: tuple["Node", ...] = ()
    """The ancestors whose first goal is still being worked on here."""
    children: list["Node"] = field(default_factory=list)
    closed: str = ""
    """Why nothing more is tried here or below. Once set, it stays."""

    def lineage(self) -> Iterator["Node"]:
        """The node, then each ancestor up to the root."""
        node: Node | None = self
        while node:
            yield node
            node = node.parent

    def enclosing_steps(self) -> Iterator[str]:
        """The steps that have made its first goal, the latest first."""
        return (node.step for node in self.lineage() if node.parent in self.serves)

    def descendants(self) -> Iterator["Node"]:
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending.extend(node.children)


def descend(
    node: Node, ranked: Callable[[Node], Iterable[Node]], can_expand: Callable[[Node], bool]
) -> Node | None:
    """Follows the best choice that leads to a node which can be expanded.

    `ranked` orders a node's children and the node itself, which stands for stopping there.
    """
    pending = [(node, False)]
    while pending:
        node, stops = pending.pop()
        if stops and can_expand(node):
            return node
        if not stops and not node.closed:
            pending += reversed([(choice, choice is node) for choice in ranked(node)])
    return None


class Forest:
    """Independent trees for one hole. Within a tree, no two nodes with goals have equal states."""

    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self.roots: list[Node] = []
        self.reweighed: list[Node] = []
        """Those that a likelier step has reached again."""
        self._by_state: dict[tuple[int, bool, bool, Goals], Node] = {}
        self._by_goal: dict[Goal, list[Node]] = {}

    def plant(self, state: State) -> Node:
        root = Node(len(self.nodes), None, "", state, state.goals, [Code()], tree=len(self.roots))
        self.roots.append(root)
        return self._add(root)

    def grow(
        self,
        parent: Node,
        step: str,
        state: State,
        code: Code,
        *,
        nested: bool,
        same_block: bool,
        conditional: bool,
        weight: float,
    ) -> tuple[Node, bool]:
        """The node for a state that a step from `parent` reached, and whether it is new."""
        goals = state.goals
        known = self.find(parent.tree, nested, conditional, goals)
        if known:
            if code not in known.codes:
                known.codes.append(code)
            if known.parent is parent and weight > known.weight:
                known.weight = weight
                self.reweighed.append(known)
            return known, False
        serves = tuple(
            above
            for above in (*parent.serves, parent)
            if (nested and not above.nested)
            or ((same_block or not above.nested) and len(above.goals) <= len(goals))
        )
        node = Node(
            len(self.nodes),
            parent,
            step,
            state,
            goals,
            [code],
            nested=nested,
            conditional=conditional,
            weight=weight,
            tree=parent.tree,
            depth=parent.depth + 1,
            serves=serves,
        )
        parent.children.append(node)
        return self._add(node), True

    def find(self, tree: int, nested: bool, conditional: bool, goals: Goals) -> Node | None:
        """A state reached outright serves for a conditional way to it too."""
        outright = self._by_state.get((tree, nested, False, goals))
        return outright or self._by_state.get((tree, nested, conditional, goals))

    def facing(self, goal: Goal) -> list[Node]:
        """The nodes whose first goal it is."""
        return self._by_goal.get(goal, [])

    def _add(self, node: Node) -> Node:
        self.nodes.append(node)
        if node.goals:
            self._by_state[node.tree, node.nested, node.conditional, node.goals] = node
            self._by_goal.setdefault(node.goals[0], []).append(node)
        return node
