import pytest

from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.source import disk
from proofgrove.engine.source.text import Source


def test_a_write_keeps_symlinks_and_permissions(tmp_path):
    target, link = tmp_path / "Target.lean", tmp_path / "Link.lean"
    target.write_text("old")
    target.chmod(0o640)
    link.symlink_to(target)
    assert disk.replace_source(link, Source("old"), Source("new\r\n𝔸"))
    assert link.is_symlink()
    assert (target.read_bytes(), target.stat().st_mode & 0o777) == ("new\r\n𝔸".encode(), 0o640)
    assert sorted(tmp_path.iterdir()) == [link, target]


def test_another_hard_link_keeps_the_old_text(lean_file, tmp_path):
    path, link = lean_file("old"), tmp_path / "Link.lean"
    link.hardlink_to(path)
    assert disk.replace_source(path, Source("old"), Source("new"))
    assert (path.read_text(), link.read_text()) == ("new", "old")


def test_a_write_never_covers_another_edit(lean_file):
    path = lean_file("the user's")
    assert not disk.replace_source(path, Source("old"), Source("new"))
    assert path.read_text() == "the user's"


def test_an_oversized_file_is_refused_unread(lean_file):
    path = lean_file("")
    with path.open("wb") as file:
        file.truncate(disk.SIZE_LIMIT + 1)
    with pytest.raises(ProofgroveError, match="limit of 16 MB"):
        disk.read_source(path)
