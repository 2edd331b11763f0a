"""Pausing, stepping and steering the search of the chosen hole."""

from collections.abc import Iterator, Mapping
from typing import ClassVar

import msgspec
from textual import work
from textual.binding import BindingType
from textual.content import Content

from proofgrove.app.tui.breakpoints import ADVICE, Breakpoint, parse_breakpoints
from proofgrove.app.tui.components.dialogs import Form, Prompt
from proofgrove.app.tui.components.inspector import text
from proofgrove.app.tui.rows import Row
from proofgrove.app.tui.viewer import Viewer, key
from proofgrove.engine import events
from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.model.pool import check_choice
from proofgrove.engine.session.job import Job
from proofgrove.engine.session.session import Session, TrackedHole
from proofgrove.engine.settings import Settings, check_setting

_FIELDS = {
    "search": "auto, rmaxts, veritas or sample",
    "timeout": "seconds for each hole",
    "generations": "for each tree; 0 is no limit",
    "model": "a name, a folder, or none",
    "model-url": "an OpenAI-compatible server",
    "profile": "by default the model's own",
    "builtin": "true or false",
}


class Debugger(Viewer):
    BINDINGS: ClassVar[list[BindingType]] = [
        key("space", "pause", "Pause", "Pause or resume; paused time is free", show=True),
        key(
            "n", "step(False)", "Step", "Step one phase: select, propose, check, update", show=True
        ),
        key("m", "step(True)", "Expansion", "Step one whole expansion"),
        key("b", "breakpoints", "Breakpoints", "Set breakpoints"),
        key("t", "tactic", "Tactic", "Type a tactic at this node", show=True),
        key("h", "hint", "Hint", "Give a lemma, a tactic, or words for the model"),
        key("f", "focus_node", "Focus", "Search only below this node, or everywhere again"),
        key("x", "prune", "Prune", "Try nothing more at or below this node"),
        key("o", "options", "Options", "Switch the search, the model or the budget"),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.tracked: TrackedHole | None = None
        self._options: dict[str, object] = {}
        """What the user has changed in the form. It holds for every file."""
        self._breakpoints: list[Breakpoint] = []
        self._starts_paused: TrackedHole | None = None
        session.listener = self._heard

    def search(self, tracked: TrackedHole, *, paused: bool = False) -> None:
        """Here a search is wanted for its tree, so a remembered proof does not stand in for it."""
        settings = self._settings_for(tracked, self._options)
        hint = tracked.job.settings.hint if tracked.job else settings.hint
        self._starts_paused = tracked if paused else None
        self.session.search(tracked, settings.but(remember=False, hint=hint))

    def _settings_for(self, tracked: TrackedHole | None, options: Mapping[str, object]) -> Settings:
        workspace = self.session.workspace
        own = workspace.settings_for(tracked.file.path) if tracked else workspace.settings
        return msgspec.convert({**msgspec.to_builtins(own), **options}, Settings, strict=False)

    def _heard(self, tracked: TrackedHole, event: events.AnyEvent) -> None:
        job = tracked.job
        if isinstance(event, events.Notice):
            self.tell(event.text)
        if job is None or not tracked.is_searching:
            return
        job.stepper.on_wait = self._mark_stale
        if isinstance(event, events.SearchSet) and tracked is self._starts_paused:
            self._starts_paused = None
            job.stepper.pause()
        if job.stepper.is_paused:
            self.is_stale = True
        elif hit := next((b for b in self._breakpoints if b.is_hit(event, tracked.history)), None):
            job.stepper.pause()
            self.is_stale = True
            self.tell(f"Paused at the breakpoint `{hit.text}`.")

    @property
    def _live_job(self) -> Job | None:
        return self.tracked.job if self.tracked and self.tracked.is_searching else None

    def status_parts(self) -> Iterator[Content]:
        if job := self._live_job:
            phase = job.stepper.next_phase
            paused = f"⏸ paused{f' before {phase}' if phase else ''}"
            yield (
                text(paused, "bold $text-warning") if job.stepper.is_paused else text("◐ searching")
            )
            if job.expander.frontier.focus:
                yield text(f"focused on `{job.expander.frontier.focus.step[:20]}`")
        yield from super().status_parts()

    def action_pause(self) -> None:
        if job := self._live_job:
            job.stepper.resume() if job.stepper.is_paused else job.stepper.pause()
            self.redraw()

    def action_step(self, whole_expansion: bool) -> None:
        job = self._live_job
        if job and job.stepper.is_paused:
            job.stepper.step(whole_expansion=whole_expansion)
        elif job:
            job.stepper.pause()
        elif self.tracked:
            self.search(self.tracked, paused=True)
        self.action_live()

    def _mark_stale(self) -> None:
        self.is_stale = True

    @work
    async def action_breakpoints(self) -> None:
        current = "; ".join(point.text for point in self._breakpoints)
        answer = await self.push_screen_wait(Prompt("Breakpoints", ADVICE, current))
        try:
            self._breakpoints = self._breakpoints if answer is None else parse_breakpoints(answer)
        except ProofgroveError as error:
            self.tell(str(error), is_bad=True)

    async def _steered(self) -> Job | None:
        """The chosen hole's job, running or paused. One that is not under way starts paused."""
        tracked = self.tracked
        if tracked and not tracked.is_searching:
            self.search(tracked, paused=True)
            await self.session.started(tracked)
        return self._live_job

    def _chosen_node(self) -> int:
        """Read before any dialog opens, as the cursor follows the search meanwhile."""
        row, tracked = self.proof_tree.row, self.tracked
        is_current = tracked and tracked.job and not tracked.job.is_settled
        self.proof_tree.is_following = False
        return row.node.added.node if row and is_current else 0

    @work
    async def action_tactic(self) -> None:
        node, tracked = self._chosen_node(), self.tracked
        advice = r"It runs on this node's goals. \to gives →, \< gives ⟨, and so on."
        tactic = await self.push_screen_wait(Prompt("Tactic", advice)) if tracked else None
        if not (tactic and tracked and (job := await self._steered())):
            return
        attempt = await job.try_at(node, tactic)
        self.show_history(tracked.history)
        self.redraw()
        if attempt.reached and not job.is_settled:
            self.proof_tree.go_to(Row(tracked.history.nodes[attempt.reached.number]))
        self.proof_tree.is_following = job.is_settled
        if attempt.fault:
            self.tell(attempt.fault.message[:400], is_bad=True)

    @work
    async def action_hint(self) -> None:
        advice = "Lemma names or a tactic to try first, or words for the model."
        hint = await self.push_screen_wait(Prompt("Hint", advice)) if self.tracked else None
        was_running = self._live_job is not None
        if hint and (job := await self._steered()):
            job.reconfigure(job.settings.but(hint=(*job.settings.hint, hint)))
            if not was_running:
                job.stepper.resume()

    @work
    async def action_focus_node(self) -> None:
        node = self._chosen_node()
        if job := await self._steered():
            expander = job.expander
            chosen = expander.forest.nodes[node]
            expander.frontier.focus_on(
                chosen if chosen is not expander.frontier.focus and chosen.goals else None
            )
            self.is_stale = True

    def action_prune(self) -> None:
        node, job = self._chosen_node(), self.tracked.job if self.tracked else None
        if job and job.expander.forest.nodes[node].parent:
            job.expander.frontier.close(job.expander.forest.nodes[node], "pruned by you")
            self.is_stale = True
        else:
            self.tell("Choose a node below the root to prune. Escape stops the whole search.")

    @work
    async def action_options(self) -> None:
        current = msgspec.to_builtins(self._settings_for(self.tracked, self._options))
        shown = {n: ("" if current[n] is None else str(current[n]), s) for n, s in _FIELDS.items()}
        answers = await self.push_screen_wait(Form("Options", shown))
        if answers is None:
            return
        options, defaults = dict(self._options), msgspec.to_builtins(Settings())
        for name, answer in answers.items():
            if answer != shown[name][0]:
                try:
                    check_setting(name, answer or defaults[name], "the form")
                    options[name] = answer or defaults[name]
                except ProofgroveError as error:
                    self.tell(error.cause, is_bad=True)
                    if name == "model-url":
                        return  # Without its server, a served model's name would be run here.
        settings = self._settings_for(self.tracked, options)
        try:
            check_choice(settings)
        except ProofgroveError as error:
            self.tell(error.cause, is_bad=True)
            return
        self._options = options
        if job := self._live_job:
            job.reconfigure(settings.but(remember=False, hint=job.settings.hint))
