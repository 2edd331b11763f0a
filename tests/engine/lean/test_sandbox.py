import pytest

from proofgrove.engine.lean.sandbox import sandbox_command


@pytest.mark.skipif(not sandbox_command(), reason="bubblewrap does not work on this machine")
async def test_the_worker_can_write_no_file_and_has_no_network(open_text, tmp_path):
    document = await open_text("""
        #eval IO.FS.writeFile "written" ""
        #eval (do throw (IO.userError (← IO.FS.readFile "/proc/self/net/dev")) : IO Unit)
    """)
    writing, interfaces = await document.errors(document.source)
    assert "read-only" in writing.message.lower()
    assert not (tmp_path / "written").exists()
    assert [line.split(":")[0].strip() for line in interfaces.message.splitlines()[2:]] in (
        [],
        ["lo"],
    )
