from proofgrove.engine.session.session import Session
from proofgrove.engine.session.workspace import Workspace
from proofgrove.engine.settings import Settings
from proofgrove.engine.source.text import Source
from tests.support import EASY, QuietHost


async def test_the_errors_of_an_overtaken_text_are_dropped(lean_file):
    broken = Source(f"example : 1 = 2 := by omega\n{EASY}")
    session = Session(Workspace(Settings(), QuietHost()), lambda _: None)
    try:
        file = await session.load(lean_file(broken.text), broken)
        await session.find_errors(file)
        assert [fault.place.line for fault in file.errors] == [1]
        file.errors, file.document.source = [], Source(f"import Std.Data.HashMap\n{EASY}")
        await file.document.holes()
        await session.find_errors(file)
        assert (file.errors, file.is_busy) == ([], False)
    finally:
        await session.aclose()
