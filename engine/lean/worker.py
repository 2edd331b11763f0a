"""The requests that the engine makes of Lean."""

import asyncio
import contextlib
import time
from collections.abc import AsyncGenerator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from proofgrove.engine.lean import protocol
from proofgrove.engine.lean.caches import store_index
from proofgrove.engine.lean.formulas import Formulas
from proofgrove.engine.lean.process import Process, WorkerDied
from proofgrove.engine.lean.project import FileSetup
from proofgrove.engine.lean.protocol import Envelope, HoleReport
from proofgrove.engine.lean.results import Fault, Limits, Premise, Result, State, Step
from proofgrove.engine.lean.schemes import Case, PrincipleUse, Schemes
from proofgrove.engine.lean.shape import Shape
from proofgrove.engine.lean.supervisor import RequestFailed, Supervisor
from proofgrove.engine.lean.terms import (
    Record,
    Row,
    Spelling,
    filled,
    placeholders,
    read_with_terms,
)
from proofgrove.engine.lean.testing import Conjectures, Effort, TestReport, Wanted
from proofgrove.engine.lean.theory import Theory
from proofgrove.engine.source.script import Script, Span, script_of
from proofgrove.engine.source.text import Edit, Place, Source

_answers = msgspec.json.Decoder(protocol.Answer)


class Worker(Supervisor):
    def __init__(
        self, program: Path, setup: FileSetup, text: str, *, threads: int, memory_limit: int
    ) -> None:
        super().__init__(program, setup, text, threads=threads, memory_limit=memory_limit)
        self._has_stored_index = False
        self.has_library_search = False
        self._quarantine = asyncio.Lock()
        self._culprits: dict[str, Result] = {}

    async def holes(
        self, text: str, start: Place, stop: Place, rejected: Sequence[str] = ()
    ) -> list[tuple[HoleReport, State | None]]:
        """The holes that begin between two places. Nothing after `stop` is elaborated.

        They are as they would be if a sorry failed on the goals in `rejected`.
        """

        async def remake(place: Place) -> State | None:
            return next((s for _, s in await self.holes(text, place, place, rejected)), None)

        process, reports = await self._call(
            "holes", list[HoleReport], text=text, start=start, stop=stop, rejected=rejected
        )
        return [
            (hole, self._state(process, hole.state, hole.goals, partial(remake, hole.start)))
            if hole.state is not None
            else (hole, None)
            for hole in reports
        ]

    async def errors(self, text: str, start: Place, stop: Place) -> list[Fault]:
        """Lean's errors in the commands between two places."""
        return (await self._call("errors", list[Fault], text=text, start=start, stop=stop))[1]

    async def unseen_sorries(self, text: str, stop: Place) -> list[Place]:
        """Those that are no token. It reads past `stop` if an import may hide one in a macro."""
        return (await self._call("unseen", list[Place], text=text, start=stop, stop=stop))[1]

    async def oldest_command(self) -> tuple[int, float] | None:
        """The line of the command that has been under way longest, and its seconds so far."""
        _, found = await self._call("oldest", list[tuple[int, int]])
        return next(((line, millis / 1000) for line, millis in found), None)

    async def check(
        self, source: Source, hole: Place, edit: Edit, seconds: float, *, skeleton: bool
    ) -> protocol.FillReport:
        """Elaborates the hole's command with an edit of its token, and of blanks before that."""
        fields = {"text": source.text, "start": hole, "stop": hole, "fill": edit.text}
        fields |= {"blanks": source.offset(hole) - edit.start, "skeleton": skeleton}
        try:
            call = self._call("check", protocol.FillReport, None, millis=_millis(seconds), **fields)
            return (await call)[1]
        except RequestFailed as failure:
            return protocol.FillReport(protocol.Audit(Fault("crash", failure.cause)))

    async def shape(self, state: State) -> Shape:
        return await self._with_terms("shape", Shape, state)

    async def formulas(self, state: State, lemmas: Sequence[str] = ()) -> Formulas:
        """Of the first goal, and of those of the named theorems that are in scope."""
        return await self._with_terms("formulas", Formulas, state, lemmas=lemmas)

    async def _with_terms(self, op: str, kind: type[Record], state: State, **fields: Any) -> Record:
        _, (rows, record) = await self._call(op, tuple[list[Row], msgspec.Raw], state, **fields)
        return read_with_terms(rows, record, kind)

    async def unused_facts(self, start: State, end: State) -> list[str]:
        """The needless `have`s in the proof of one state's first goal that led to the other."""
        with contextlib.suppress(WorkerDied):
            number = (await self._locate(start)).number
            return (await self._call("unused", list[str], end, start=number))[1]
        return []

    async def theory(self, state: State) -> Theory:
        return (await self._call("theory", Theory, state))[1]

    async def schemes(self, state: State) -> Schemes:
        return (await self._call("schemes", Schemes, state))[1]

    async def cases(self, state: State, name: str, use: PrincipleUse) -> list[Case]:
        """Those of a principle, or of a function's. None if there is no such thing in scope."""
        return (await self._call("cases", list[Case], state, name=name, use=use))[1]

    async def without_notation(self, state: State, instances: Sequence[str]) -> dict[str, str]:
        """What hypotheses, and under no name the target, say once the instances are unfolded."""
        kind = list[tuple[str, str]]
        return dict((await self._call("notation", kind, state, instances=instances))[1])

    async def spell(self, state: State, texts: Sequence[str]) -> list[str | None]:
        """Writes out the terms of the state's shape that were formatted into the texts."""
        spellings: list[Spelling] = []
        if numbers := placeholders(texts):
            with contextlib.suppress(RequestFailed):
                _, spellings = await self._call("spell", list[Spelling], state, terms=numbers)
        found = {n: spelling for n, spelling in zip(numbers, spellings, strict=False) if spelling}
        return [filled(text, found) for text in texts]

    async def premises(
        self,
        state: State,
        count: int,
        *,
        depth: int = 0,
        favoured: Sequence[str] = (),
        statements: bool = False,
    ) -> list[Premise]:
        """The `count` best theorems, the favoured, and those of the best `depth` that fit."""
        fields = {"count": count, "depth": depth, "favoured": favoured, "statements": statements}
        return (await self._call("premises", list[Premise], state, **fields))[1]

    async def store_index(self) -> None:
        """Keeps the index of the imports for later runs, if it was slow to build."""
        if not self._has_stored_index:
            self._has_stored_index = True
            _, wanted = await self._call("index", list[msgspec.Raw])
            if wanted:
                key = int(msgspec.json.decode(wanted[0]))
                await asyncio.to_thread(store_index, self._index_stem, key, bytes(wanted[1]))

    async def prepare_library_search(self, state: State) -> None:
        """Returns once `exact?` has indexed the imports. The work goes on if this is cancelled."""
        with contextlib.suppress(RequestFailed):
            _, self.has_library_search = await self._call("librarySearch", bool, state)

    async def kinds(self, state: State, names: Sequence[str]) -> dict[str, protocol.NameKind]:
        _, kinds = await self._call("kinds", list[protocol.NameKind], state, names=names)
        return dict(zip(names, kinds, strict=True))

    async def resembling(self, state: State, name: str, count: int) -> list[str]:
        """The theorems in scope whose names are most like one that Lean does not know."""
        return (await self._call("resembling", list[str], state, name=name, count=count))[1]

    async def parses(self, state: State, candidates: Sequence[str]) -> list[bool]:
        return (await self._call("parses", list[bool], state, candidates=candidates))[1]

    async def script_of(self, state: State, text: str) -> Script:
        """A valid script's steps, as Lean's parser finds them with the notation at that state."""
        return script_of(Source(text), (await self._call("spans", list[Span], state, text=text))[1])

    async def audit(self, state: State) -> protocol.Audit:
        """Sends the proof that led to a state without goals through the kernel."""
        return (await self._call("audit", protocol.Audit, state))[1]

    async def test(
        self, state: State, effort: Effort, position: int = 0, *, denied: bool = False
    ) -> TestReport:
        """Tries one of the state's goals on small values, or else the opposite of its target."""
        fields = {"position": position, "denied": denied, **msgspec.structs.asdict(effort)}
        return (await self._call("test", TestReport, state, **fields))[1]

    async def conjectures(self, state: State, wanted: Wanted, known: Sequence[str]) -> Conjectures:
        """For the first goal. What has one of the `known` keys is passed over."""
        return (await self._call("conjecture", Conjectures, state, wanted=wanted, known=known))[1]

    async def negate(self, state: State) -> State:
        """The negation of the first goal, hypotheses and all."""
        process, negation = await self._call("negate", protocol.Negation, state)
        return self._state(process, negation.state, (negation.goal,), partial(self.negate, state))

    async def run(
        self, state: State, candidates: Sequence[str], limits: Limits
    ) -> AsyncGenerator[Result]:
        """Gives one result for each candidate, as it finishes. Closing cancels the rest."""
        waiting = list(candidates)
        while waiting:
            sent, start = list(waiting), time.monotonic()
            try:
                async with contextlib.aclosing(self._batch(state, sent, limits)) as results:
                    async for result in results:
                        waiting.remove(result.candidate)
                        yield result
            except WorkerDied as death:
                for index in death.stuck or ():
                    if sent[index] in waiting:
                        waiting.remove(sent[index])
                        yield self._fatal(sent[index], Fault("timeout", "ran out of time"), start)
                if death.stuck is None:
                    for candidate in waiting:
                        yield await self._run_suspect(state, candidate, limits)
                    return
            except RequestFailed as failure:
                for candidate in waiting:
                    yield Result(candidate, fault=Fault("crash", failure.cause))
                return

    async def run_one(self, state: State, candidate: str, limits: Limits) -> Result:
        [result] = [result async for result in self.run(state, [candidate], limits)]
        return result

    async def _run_suspect(self, state: State, candidate: str, limits: Limits) -> Result:
        """Runs a candidate that was under way in a crash alone, unless it has caused one before."""
        with contextlib.suppress(WorkerDied, RequestFailed):
            await self._locate(state)
        async with self._quarantine:
            if candidate in self._culprits:
                return self._culprits[candidate]
            while True:
                start = time.monotonic()
                try:
                    [result] = [r async for r in self._batch(state, [candidate], limits)]
                    return result
                except WorkerDied as death:
                    # A worker that makes room for another blames no candidate.
                    if death.stuck != ():
                        fault = Fault("crash", f"the worker died: {death}")
                        return self._fatal(candidate, fault, start)
                except RequestFailed as failure:
                    return Result(candidate, fault=Fault("crash", failure.cause))

    def _fatal(self, candidate: str, fault: Fault, start: float) -> Result:
        """A candidate that ends the process is charged for the restart too."""
        seconds = time.monotonic() - start + self._load_seconds
        result = self._culprits[candidate] = Result(candidate, fault=fault, seconds=seconds)
        return result

    async def _batch(
        self, state: State, candidates: Sequence[str], limits: Limits
    ) -> AsyncGenerator[Result]:
        ref = await self._locate(state)
        process = ref.process
        arrivals: asyncio.Queue[Result | Exception] = asyncio.Queue()
        unanswered = len(candidates)

        # Answers that come after a cancellation still pass here, so their states are freed.
        def listen(reply: Envelope | WorkerDied) -> None:
            nonlocal unanswered
            if isinstance(reply, WorkerDied) or reply.error is not None:
                unanswered = 0
                arrivals.put_nowait(
                    reply if isinstance(reply, WorkerDied) else RequestFailed(reply.error or "")
                )
            else:
                unanswered -= 1
                answer = _answers.decode(reply.value)
                candidate = candidates[answer.index]
                arrivals.put_nowait(self._result(process, state, candidate, answer, limits))
            if not unanswered:
                process.forget(request)

        request = process.request(
            "run",
            listen,
            state=ref.number,
            candidates=candidates,
            heartbeats=limits.heartbeats,
            millis=_millis(limits.seconds),
            nested=limits.nested,
        )
        try:
            for _ in candidates:
                arrival = await arrivals.get()
                if isinstance(arrival, Exception):
                    raise arrival
                yield arrival
        finally:
            if unanswered:
                process.tell("cancel", request)

    def _result(
        self, process: Process, base: State, text: str, answer: protocol.Answer, limits: Limits
    ) -> Result:
        async def remake(index: int, needed: str) -> State | None:
            result = await self.run_one(base, needed, replace(limits, seconds=2 * limits.seconds))
            return result.steps[index].state if index < len(result.steps) else None

        offset = Source(text).offset
        steps = []
        for index, step in enumerate(answer.steps):
            start, stop = offset(step.start), offset(step.stop)
            block_stop = offset(step.block_stop) if step.block_stop else None
            replay = partial(remake, index, text if block_stop else text[:stop])
            state = self._state(process, step.state, step.goals, replay)
            steps.append(Step(start, stop, state, step.depends, block_stop))
        return Result(text, tuple(steps), answer.fault, answer.suggestions, answer.micros / 1e6)


def _millis(seconds: float) -> int:
    return max(round(seconds * 1000), 1)
