"""How the engine reaches the user while it sets Lean up."""

from typing import Protocol


class Host(Protocol):
    """Each interface supplies one."""

    def status(self, text: str) -> None:
        """Shows what is going on, in place of the last status."""

    def notice(self, text: str) -> None:
        """Tells the user something that must stay visible."""

    async def confirm(self, question: str) -> bool:
        """Asks for consent. Where nobody can answer, the answer is no."""


class Unattended:
    """For work that nobody watches."""

    def status(self, text: str) -> None:
        pass

    def notice(self, text: str) -> None:
        pass

    async def confirm(self, question: str) -> bool:
        return False
