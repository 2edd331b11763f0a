"""Hands a search's events to the trace and to the interface."""

from proofgrove.engine import events
from proofgrove.engine.model.redaction import Redactor
from proofgrove.engine.recording.trace import TraceWriter
from proofgrove.engine.runtime.clock import Clock


class Publisher:
    """Each event gets the search's time, and loses the secrets that `redactor` knows of."""

    def __init__(
        self, clock: Clock, trace: TraceWriter | None, listener: events.Listener | None
    ) -> None:
        self.redactor = Redactor()
        self._clock = clock
        self._trace = trace
        self._listener = listener

    def emit(self, event: events.AnyEvent) -> None:
        event.time = self._clock.elapsed
        event = self.redactor.event(event)
        if self._trace:
            self._trace.add(event)
        if self._listener:
            self._listener(event)
