"""Pausing, stepping and steering the search of the selected sorry."""

from proofgrove.app.tui.components.dialogs import Prompt
from proofgrove.app.tui.project.searches import Searches
from proofgrove.app.tui.project.selection import Selection
from proofgrove.app.tui.search_screen import SearchScreen
from proofgrove.engine.session.job import Job

_TACTIC_ADVICE = r"It runs on this node's goals. \to gives →, \< gives ⟨, and so on."
_HINT_ADVICE = "Lemma names or a tactic to try first, or words for the model."


class Steering:
    def __init__(self, screen: SearchScreen, selection: Selection, searches: Searches) -> None:
        self._screen = screen
        self._model = screen.model
        self._selection = selection
        self._searches = searches

    def toggle_pause(self) -> None:
        if job := self._selection.running_job:
            job.stepper.resume() if job.stepper.is_paused else job.stepper.pause()
            self._screen.redraw()

    def step(self, *, whole_expansion: bool) -> None:
        job = self._selection.running_job
        if job and job.stepper.is_paused:
            job.stepper.step(whole_expansion=whole_expansion)
        elif job:
            job.stepper.pause()
        elif sorry := self._selection.sorry:
            self._searches.start(sorry, paused=True)
        self._screen.action_follow()

    async def try_tactic(self) -> None:
        node, sorry = self._hold_node(), self._selection.sorry
        tactic = await self._ask("Tactic", _TACTIC_ADVICE)
        if not (tactic and sorry and (job := await self._started_job())):
            return
        attempt = await job.try_at(node, tactic)
        self._screen.redraw()
        if self._selection.sorry is sorry:
            if attempt.reached and not job.is_settled:
                self._screen.go_to_node(attempt.reached.number)
            self._model.cursor.is_following = job.is_settled
        if attempt.fault:
            self._screen.show_error(attempt.fault.message[:400])

    async def add_hint(self) -> None:
        hint = await self._ask("Hint", _HINT_ADVICE)
        was_running = self._selection.running_job is not None
        if hint and (job := await self._started_job()):
            job.reconfigure(job.settings.but(hint=(*job.settings.hint, hint)))
            if not was_running:
                job.stepper.resume()

    async def toggle_focus(self) -> None:
        node = self._hold_node()
        if job := await self._started_job():
            frontier, chosen = job.expander.frontier, job.expander.forest.nodes[node]
            frontier.focus_on(chosen if chosen is not frontier.focus and chosen.goals else None)
            self._model.mark_changed()

    def prune(self) -> None:
        node, sorry = self._hold_node(), self._selection.sorry
        job = sorry.job if sorry else None
        if job and job.expander.forest.nodes[node].parent:
            job.expander.frontier.close(job.expander.forest.nodes[node], "pruned by you")
            self._model.mark_changed()
        else:
            self._screen.show_notice(
                "Choose a node below the root to prune. Escape stops the whole search."
            )

    async def _ask(self, title: str, advice: str) -> str | None:
        if self._selection.sorry is None:
            return None
        return await self._screen.app.push_screen_wait(Prompt(title, advice))

    async def _started_job(self) -> Job | None:
        """The selected sorry's job. One that is not under way starts paused."""
        sorry = self._selection.sorry
        if sorry and not sorry.is_searching:
            self._searches.start(sorry, paused=True)
            await self._selection.session.started(sorry)
        return self._selection.running_job

    def _hold_node(self) -> int:
        """Stops the cursor, and gives its node. A search that will start afresh has only a root."""
        cursor, sorry = self._model.cursor, self._selection.sorry
        can_go_on = sorry and sorry.job and not sorry.job.is_settled
        cursor.is_following = False
        return cursor.row.node.added.node if cursor.row and can_go_on else 0
