"""Reading a dialogue, and comparing a program with it."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.model import backends
from grader.model.dialogues import Leniency
from grader.model.dialogues.judging import hold
from grader.model.dialogues.matching import first_difference
from grader.model.dialogues.reading import Line, read_dialogues
from grader.util.errors import CourseError

STRICT, LENIENT = Leniency(), Leniency(ignore_case=True, tolerance=0.01)


def difference(expected, printed, leniency=STRICT):
    return first_difference(list(map(Line, expected.split("\n"))), printed, leniency)


@pytest.mark.parametrize(
    ("expected", "printed", "leniency"),
    [
        ("a b\nc", "\n a\n\tb  c \n", STRICT),
        ("", " \n", STRICT),
        ("...", "", STRICT),
        ("a\n...\nb", "a b", STRICT),
        ("...\nb", "b a b", STRICT),
        ("Hello, ...!", "Hello, you two!", STRICT),
        ("a\n...", "a and more", STRICT),
        ("Total: $3.14", "total: $3.15", LENIENT),
        ("...\n2 m\n...", "1 m 2.001 m 3 m", LENIENT),
    ],
)
def test_these_match(expected, printed, leniency):
    assert difference(expected, printed, leniency) is None


@pytest.mark.parametrize(
    ("expected", "printed", "leniency", "word"),
    [
        ("Change: 5", "change: 5", STRICT, "capital"),
        ("Change: 5", "Change: 5.0", STRICT, "number"),
        ("Change: 5\n...", "Change: 50", STRICT, "number"),
        ("5", "-5", LENIENT, "number"),
        ("3.14", "3.16", LENIENT, "number"),
        ("1", "1." + "0" * 198 + "e999", LENIENT, "number"),
        ("...\n5", "15", STRICT, "missing"),
        ("...\n5", "15", LENIENT, "missing"),
        ("...\nb", "b a", STRICT, "more than"),
        ("a\nb\nc", "a\nc", STRICT, "'b' is missing"),
        ("a\nb", "a", STRICT, "'b' is missing"),
        ("a\nb", "a\ndebug\nb", STRICT, "more than"),
        ("", "a", STRICT, "more than"),
        ("Coin: 5", "Coin:5", STRICT, "space"),
        ("Hello, ...!", "Hello, you.", STRICT, "differs"),
    ],
)
def test_these_differ(expected, printed, leniency, word):
    assert word in difference(expected, printed, leniency).sentence


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text("aA1.-e \n", max_size=8), st.text("aA1.-e \n", max_size=8))
def test_literal_lines_match_exactly_the_same_words(expected, printed):
    found = first_difference([Line(expected, is_literal=True)], printed, STRICT)
    assert (found is None) == (expected.split() == printed.split())


def test_a_backslash_makes_a_line_literal():
    text = "# T\n$ python a.py 'b c'\n\\# x\n\\> ...\n>\n> y \n> \\ z \n(exit 2)"
    (found,) = read_dialogues("f", text.encode("utf-16"), ["a.py"])
    assert (found.command, found.typed, found.exit_status) == (["a.py", "b c"], ["", "y", " z "], 2)
    assert found.printed == [[Line("# x", True), Line("> ...", True)], [], [], []]


texts = st.text("a é#$>\\(.", max_size=6)
turns = st.lists(st.tuples(texts, texts), max_size=3)


@settings(max_examples=50)
@given(turns, st.none() | st.integers(0, 255), st.sampled_from(["\n", "\r\n", "\n\n  "]))
def test_any_conversation_can_be_written_with_backslashes(turns, status, newline):
    lines = [line for printed, typed in turns for line in (f"\\{printed}", f"> \\{typed}")]
    ending = "(waits)" if status is None else f"(exit {status})"
    text = newline.join(["# T", "$ a.py", *lines, ending])
    (found,) = read_dialogues("f", text.encode("utf-8-sig"), ["a.py"])
    assert found.printed == [*([Line(printed.strip(), True)] for printed, _ in turns), []]
    assert (found.typed, found.exit_status) == ([typed for _, typed in turns], status)


@given(st.lists(texts | st.sampled_from(["# U", "$ a.py", "$ '", "(waits)", "(exit 999)"])))
def test_any_file_is_read_or_refused_at_one_of_its_lines(lines):
    lines = ["# T", "$ a.py", *lines]
    try:
        found = read_dialogues("f", "\n".join(lines).encode(), ["a.py"])
    except CourseError as error:
        assert 2 < int(re.match(r"f line (\d+): ", str(error))[1]) <= len(lines)
    else:
        assert len(found) == sum(line.lstrip().startswith("#") for line in lines)
        assert all(len(each.printed) == len(each.typed) + 1 for each in found)


@given(st.lists(st.sampled_from(["a", "b", "ab", "..."]), max_size=5), st.text("ab ", max_size=8))
def test_dots_between_words_stand_for_any_words(expected, printed):
    pattern = "".join("(.* )?" if word == "..." else f"{word} " for word in expected)
    matches = re.fullmatch(pattern, "".join(f"{word} " for word in printed.split()))
    assert (difference(" ".join(expected), printed) is None) == bool(matches)


@given(st.integers(-500, 500), st.integers(-3, 3))
def test_the_tolerance_is_exact_at_its_edge(cents, error):
    expected, printed = (f"Total: {each / 100:.2f}" for each in (cents, cents + error))
    assert (difference(expected, printed, LENIENT) is None) == (abs(error) <= 1)


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("", 1),
        ("$ a.py", 1),
        ("# T", 1),
        ("#\n$ a.py", 1),
        ("# T\nHello", 2),
        ("# T\n$ b.py", 2),
        ("# T\n$ a.py 'x", 2),
        ("# T\n$ a.py\n$ a.py", 3),
        ("# T\n$ a.py\n(wait)", 3),
        ("# T\n$ a.py\n(exit 256)", 3),
        ("# T\n$ a.py\n(waits)\nmore", 4),
        ("# T\n$ a.py\n# T\n$ a.py", 3),
    ],
)
def test_a_mistake_names_its_line(text, line):
    with pytest.raises(CourseError, match=f"^f line {line}: "):
        read_dialogues("f", text.encode(), ["a.py"])


@pytest.mark.parametrize(
    ("lines", "program", "word"),
    [
        ("A\n> 1\nB", "input('A'); input('A')", "question that was not expected"),
        ("A\n> 1\nB", "input('A'); input('B')", "question that was not expected"),
        ("A\n> 1\nA\n(waits)", "input('A')", "should have asked"),
        ("A\n> 1\n> 2", "input('A')", "should have asked"),
        ("A\nB\n> 1", "input('A')", "'B' is missing"),
        ("A", "print('A'); exit(3)", "exit status"),
    ],
)
def test_a_conversation_fails_where_it_first_goes_wrong(
    tmp_path, monkeypatch, lines, program, word
):
    (tmp_path / "a.py").write_text(program)
    monkeypatch.chdir(tmp_path)
    (dialogue,) = read_dialogues("f", f"# T\n$ a.py\n{lines}".encode(), ["a.py"])
    with pytest.raises(backends.Mismatch, match=word):
        hold(dialogue, STRICT)
