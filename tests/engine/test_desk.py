from proofgrove.engine.desk import Desk
from proofgrove.engine.edit.source import Source
from proofgrove.engine.settings import Settings
from proofgrove.engine.workspace import Workspace
from tests.support import EASY, QuietHost


async def test_the_errors_of_an_overtaken_text_are_dropped(lean_file):
    broken = Source(f"example : 1 = 2 := by omega\n{EASY}")
    desk = Desk(Workspace(Settings(), QuietHost()), lambda _: None)
    try:
        file = await desk.load(lean_file(broken.text), broken)
        await desk.find_errors(file)
        assert [fault.place.line for fault in file.errors] == [1]
        file.errors, file.document.source = [], Source(f"import Std.Data.HashMap\n{EASY}")
        await file.document.holes()
        await desk.find_errors(file)
        assert (file.errors, file.is_busy) == ([], False)
    finally:
        await desk.aclose()
