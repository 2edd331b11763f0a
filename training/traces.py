"""The proofs that the user's own searches found."""

import contextlib
from collections.abc import Iterator

from proofgrove.engine import events
from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.recording.trace import TraceReader, recent_traces
from proofgrove.engine.source.text import Place, Source
from proofgrove.training.examples import Example


def traced_proofs() -> Iterator[tuple[str, Example]]:
    """Each with the file that it was found in."""
    for path in recent_traces():
        heard: list[events.AnyEvent] = []
        with contextlib.suppress(ProofgroveError):
            heard = TraceReader(path).read()
        match heard:
            case [
                events.SearchStarted(goals=[goal]) as start,
                *_,
                events.SearchEnded("proved") as end,
            ]:
                place = Place(start.line - start.excerpt_line + 1, start.column)
                above = start.excerpt[: Source(start.excerpt).offset(place)]
                yield start.file, Example(start.declaration, goal, "trace", end.proof, above=above)
