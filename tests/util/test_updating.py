"""Updating files never loses an edit, unless the caller asks for that."""

import pytest

from grader.util.updating import IfEdited, Updater, keep_copy


def files_after(folder, edit, content, if_edited):
    digests = {}
    Updater(folder, digests).update("a.txt", b"old\n", IfEdited.KEEP)
    (folder / "a.txt").write_bytes(edit)
    (folder / ".keep").touch()
    Updater(folder, digests).update("a.txt", content, if_edited)
    return {path.name: path.read_bytes() for path in folder.glob("*.txt")}


@pytest.mark.parametrize(
    ("edit", "content", "if_edited", "files"),
    [
        (b"old\n", b"new", IfEdited.KEEP, {"a.txt": b"new"}),
        (b"old\r\n", b"new", IfEdited.KEEP, {"a.txt": b"new"}),
        (b"old\n", None, IfEdited.KEEP, {}),
        (b"mine", b"new", IfEdited.KEEP, {"a.txt": b"mine"}),
        (b"mine", None, IfEdited.KEEP, {"a.txt": b"mine"}),
        (b"mine", b"new", IfEdited.COPY_AND_REPLACE, {"a.txt": b"new", "a.copy-1.txt": b"mine"}),
        (b"mine", None, IfEdited.COPY_AND_REPLACE, {"a.copy-1.txt": b"mine"}),
        (b"mine", b"new", IfEdited.REPLACE, {"a.txt": b"new"}),
    ],
)
def test_what_an_update_leaves(tmp_path, edit, content, if_edited, files):
    assert files_after(tmp_path, edit, content, if_edited) == files


def test_a_file_that_the_grader_never_wrote_counts_as_edited(tmp_path):
    (tmp_path / "a.txt").write_text("mine")
    updater = Updater(tmp_path, {})
    updater.update("a.txt", b"new", IfEdited.KEEP)
    assert (updater.kept, updater.written) == (["a.txt"], [])


def test_a_copy_never_replaces_a_different_copy(tmp_path):
    names = []
    for text in ("one", "two", "one"):
        (tmp_path / "a.txt").write_text(text)
        names.append(keep_copy(tmp_path / "a.txt").name)
    assert names == ["a.copy-1.txt", "a.copy-2.txt", "a.copy-1.txt"]
