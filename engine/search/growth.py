"""Adds the steps that worked to the tree, and remembers where a draft can be taken up again."""

from proofgrove.engine import events
from proofgrove.engine.lean.results import Result, State, Step, printed
from proofgrove.engine.search.move import Move
from proofgrove.engine.search.segments import segments_of
from proofgrove.engine.search.tree import Code, Forest, Node


class TreeBuilder:
    def __init__(self, given: frozenset[str], emit: events.Listener, *, repairs: bool) -> None:
        self.forest = Forest()
        self.gaps: dict[Node, list[Code]] = {}
        """Nested goals at which drafts broke off, with the rest of each draft."""
        self._given = given
        self._emit = emit
        self._repairs = repairs
        self._by_code: dict[tuple[int, str], Node] = {}
        """For each tree, the nodes outside nested blocks, by the code that leads to them."""

    def plant(self, state: State) -> Node:
        """Starts another independent tree."""
        root = self.forest.plant(state)
        self._by_code[root.tree, ""] = root
        self._emit(events.NodeAdded(root.number, None, "", printed(root.goals), ""))
        return root

    def starting_point(self, node: Node, move: Move) -> tuple[Node, Code, str]:
        """A continuation runs from the last state on its way that lies in no nested block."""
        if move.continues is None:
            return node, node.codes[0], move.text
        whole = move.continues.before + move.text
        cut = len(move.continues.before) + 1
        while True:
            cut = whole.rfind("\n", 0, max(cut - 1, 0)) + 1
            start = self._by_code.get((node.tree, whole[:cut]))
            if start and not (cut and whole[cut : cut + 1] == " "):
                return start, Code(whole[:cut]), whole[cut:]

    def insert(self, start: Node, code: Code, move: Move, result: Result) -> dict[Step, Node]:
        """Adds a result's valid steps, as a path from `start`."""
        path: dict[Step, Node] = {}
        parent, block, weight = start, None, move.weight
        cited = [step.stop for step in result.steps if not self._given.issuperset(step.depends)]
        for segment in segments_of(result):
            step, whole = segment.step, code.around(segment.code)
            node, is_new = self.forest.grow(
                parent,
                segment.label,
                step.state,
                whole,
                nested=start.nested or step.block_stop is not None,
                same_block=step.block_stop == block,
                conditional=start.conditional or any(stop <= step.stop for stop in cited),
                weight=weight,
            )
            if segment.is_gap and self._repairs:
                self.gaps.setdefault(node, []).append(whole)
            if node.goals and not node.nested:
                self._by_code[node.tree, whole.before] = node
            link = node.number, parent.number, segment.label
            if is_new:
                self._emit(events.NodeAdded(*link, printed(node.goals), move.source, move.retry_of))
                weight = 1.0
            elif parent not in (node, node.parent):
                self._emit(events.NodeMerged(*link))
            path[step] = parent = node
            block = step.block_stop
        for node in parent.lineage() if move.is_draft else ():
            node.in_draft = True
        return path
