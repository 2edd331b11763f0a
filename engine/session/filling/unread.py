"""The sorries that are no holes, named by their lines in the file as it was read."""

from proofgrove.engine.session.document import Document
from proofgrove.engine.source.text import Source


async def unread_in_file(document: Document, original: Source) -> list[str]:
    """The working text is already elaborated, so the original is asked only for its lines."""
    unread = await document.unread_sorries()
    has_moved = document.source.end.line != original.end.line
    return await _unread_in(document, original.text) if unread and has_moved else unread


async def unread_between(document: Document, original: Source, start: int, stop: int) -> list[str]:
    """The offsets are those of whole commands. Nothing below them is elaborated."""
    unread = await _unread_in(document, original.text[:stop])
    above = await _unread_in(document, original.text[:start]) if unread else []
    return [message for message in unread if message not in above]


async def _unread_in(document: Document, text: str) -> list[str]:
    working, document.source = document.source, Source(text)
    try:
        return await document.unread_sorries()
    finally:
        document.source = working
