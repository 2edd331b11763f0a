"""The engine's progress, notices and questions, shown on the screen."""

import asyncio

from proofgrove.app.tui.components import styled
from proofgrove.app.tui.components.dialogs import Page
from proofgrove.app.tui.search_screen import SearchScreen


class ScreenHost:
    def __init__(self, screen: SearchScreen) -> None:
        self._screen = screen

    def status(self, text: str) -> None:
        self._screen.model.show_activity(text)

    def notice(self, text: str) -> None:
        self._screen.show_notice(text)

    async def confirm(self, question: str) -> bool:
        answer = asyncio.Future[bool | None]()
        page = Page("Proofgrove", styled.text(question), "Go ahead?")
        self._screen.app.push_screen(page, answer.set_result)
        return bool(await answer)
