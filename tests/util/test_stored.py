"""JSON files with a format number."""

import pytest

from grader.util import stored


class Note(stored.Stored):
    text: str


def test_a_saved_record_reads_back(tmp_path):
    stored.save(tmp_path / "a.json", Note("Café"))
    assert stored.load(tmp_path / "a.json", Note) == Note("Café")


def test_a_missing_file_is_none(tmp_path):
    assert stored.load(tmp_path / "a.json", Note) is None


@pytest.mark.parametrize("content", [b"", b"\xff\x00{", b"[]", b'{"format": 1, "text": 3}'])
def test_a_damaged_file_is_recognised(tmp_path, content):
    (tmp_path / "a.json").write_bytes(content)
    with pytest.raises(stored.Damaged):
        stored.load(tmp_path / "a.json", Note)


def test_a_state_file_of_a_newer_format_is_not_overwritten(tmp_path):
    (tmp_path / "a.json").write_text('{"format": 2}')
    state = stored.StateFile(tmp_path, "a")
    state.write(state.read(int) | {"x": 1})
    assert (tmp_path / "a.json").read_text() == '{"format": 2}'


def test_a_damaged_state_file_is_mentioned_once(tmp_path):
    (tmp_path / "a.json").write_text("{")
    notes = []
    state = stored.StateFile(tmp_path, "a", note=notes.append)
    assert (state.read(int), state.read(int), len(notes)) == ({}, {}, 1)
