"""A goal's subterms, from the table of `ProofgroveWorker/Terms.lean`, and their text."""

import contextlib
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import TypeVar

import msgspec

Row = tuple[str, str, str, bool, int | None, tuple[int, ...], tuple[int, bool] | None]
Record = TypeVar("Record")
Spelling = dict[str, str] | None
_PLACEHOLDER = re.compile("\ue000([0-9]+)([a-z]+)\ue001")


class Term:
    """A term without its notation. Within one goal, equal terms are one object.

    - `head` is a constant's full name, `∀`, `fun`, `Prop`, `Sort`, or else empty.
    - `arguments` are the explicit ones. A function that is no constant comes first among them, and
      `∀` and `fun` have their domain and their body.
    - `name` is that of a variable which a tactic can cite. `literal` is `25` or `25e-1`.
    - `is_closed` is false where it has a variable that is bound around it.
    - `bound` is the variable of a `∀` or a `fun`, and `is_explicit` tells how it is bound.
    - A sort has no `type`. Deep in a very large goal, a term has neither that nor arguments.
    """

    __match_args__ = ("head", "arguments")

    def __init__(self, row: Row, earlier: Sequence["Term"]) -> None:
        self.head, self.name, self.literal, self.is_closed, type_, arguments, binder = row
        self.number = len(earlier)
        self.type = None if type_ is None else earlier[type_]
        self.arguments = tuple(earlier[number] for number in arguments)
        self.bound: Term | None = earlier[binder[0]] if binder else None
        self.is_explicit = bool(binder and binder[1])
        self.value = int(self.literal) if self.literal.isdigit() else None

    def __format__(self, place: str) -> str:
        """A placeholder for `Worker.spell`. The place is `argument`, `operand` or `bare`."""
        return self.name or f"\ue000{self.number}{place or 'argument'}\ue001"

    @cached_property
    def subterms(self) -> list["Term"]:
        """Itself and all within it, each once, from left to right."""
        found: dict[Term, None] = {}
        waiting = [self]
        while waiting:
            if (term := waiting.pop()) not in found:
                found[term] = None
                waiting += reversed(term.arguments)
        return list(found)

    @property
    def numerals(self) -> list[int]:
        return sorted({term.value for term in self.subterms if term.value is not None})

    def find(self, *heads: str) -> list["Term"]:
        return [term for term in self.subterms if term.head in heads]

    def pairs(self, *heads: str) -> list[tuple["Term", ...]]:
        """The two arguments of each use of these operators or relations."""
        return [term.arguments for term in self.find(*heads) if len(term.arguments) == 2]


def read_with_terms(rows: Iterable[Row], record: msgspec.Raw, kind: type[Record]) -> Record:
    """Decodes a record that names terms by their numbers in the table."""
    terms: list[Term] = []
    for row in rows:
        terms.append(Term(row, terms))
    return msgspec.json.decode(record, type=kind, dec_hook=lambda _, number: terms[number])


def placeholders(texts: Sequence[str]) -> list[int]:
    return sorted({int(number) for text in texts for number, _ in _PLACEHOLDER.findall(text)})


def filled(text: str, spellings: Mapping[int, Mapping[str, str]]) -> str | None:
    """None if one of its terms has no text, as when it holds an inaccessible variable."""
    with contextlib.suppress(KeyError):
        return _PLACEHOLDER.sub(lambda match: spellings[int(match[1])][match[2]], text)
    return None
