import json
from pathlib import Path

from proofgrove.engine.lean import caches

TEXT = "import Std\nexample (l : List Nat) : l.reverse.length = l.length := sorry"


async def test_a_stored_index_is_read_and_a_damaged_one_is_built_again(
    open_text, tmp_path, monkeypatch
):
    monkeypatch.setattr(caches, "cache_folder", lambda: tmp_path)

    async def premises():
        document = await open_text(TEXT)
        [hole] = await document.holes()
        found = await document.worker.premises(hole.state, 20)
        await document.worker.store_index()
        return [premise.full_name for premise in found]

    built = await premises()
    [file] = Path(tmp_path, "indexes").iterdir()
    assert built[0] == "List.length_reverse"
    assert await premises() == built
    stored = json.loads(file.read_bytes())
    stored["names"][stored["names"].index(built[0])] = "Nat.le_refl"
    file.write_text(json.dumps(stored, ensure_ascii=False))
    assert await premises() == ["Nat.le_refl", *built[1:]]
    file.write_text("{")
    assert await premises() == built
    assert json.loads(file.read_bytes())["names"]
