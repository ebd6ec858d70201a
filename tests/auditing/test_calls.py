"""Which new calls an audit makes, and when two effects differ."""

from random import Random

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from grader.auditing.checks import check_for
from grader.auditing.comparing import Leniency, results_differ
from grader.auditing.shapes import Shape, as_code
from grader.auditing.subjects import Call, Subject
from grader.model.probes import Effect, Ending, Heard
from grader.running.student.many_calls import spell


def new_arguments(*calls):
    subject = Subject([Heard("work", "f", repr((each, {})), False, False) for each in calls], [])
    found = subject.new_calls(go_outside=False)
    assert len(found) >= 20
    assert found == subject.new_calls(go_outside=False)
    return [each.values for call in found for each in (call, *subject.smaller(call))]


@pytest.mark.slow
def test_sorted_input_stays_sorted_and_no_number_is_smaller():
    found = new_arguments((3, [1, 5, 10]), (7, [2, 4]), (42, []))
    assert all(items == sorted(items) and x >= 3 for x, items in found)
    assert any(len(set(items)) < len(items) for _, items in found)


@pytest.mark.slow
def test_records_keep_their_fields_and_names_are_not_misspelt():
    people = [("Ann", 30), ("Bo", 19), ("Cy", 25)]
    for name, rows in new_arguments(("Ann", people), ("Bo", people[:2])):
        assert {name, *(row[0] for row in rows)} <= {"Ann", "Bo", "Cy"}
        assert all(list(map(type, row)) == [str, int] for row in rows)


@pytest.mark.slow
def test_players_take_turns_and_a_graph_stays_closed():
    boards = ["    ", "X   ", " X  ", "XO  ", "O X ", "XOX ", " XXO", "OXXO", "  OX"]
    for (board,) in new_arguments(*((tuple(each),) for each in boards)):
        assert len(board) == 4 and board.count("X") - board.count("O") in (0, 1)
    for (graph,) in new_arguments(({1: [2], 2: []},), ({1: [3, 2], 2: [1], 3: [3]},)):
        assert all(each in graph for neighbours in graph.values() for each in neighbours)


@pytest.mark.slow
def test_a_number_that_no_float_can_hold_is_left_as_it_is():
    found = new_arguments((3, 0.5), (40, 2.5), (10**400, 1.5))
    assert {n for n, _ in found if n > 10**9} <= {10**400}


@pytest.mark.parametrize(
    ("expected", "got", "differs"),
    [
        ("[0.3]", "[0.30000000000000004]", False),
        ("0.3", "0.301", True),
        ("0.0", "1e-12", False),
        ("[1]", "(1,)", True),
        ("1", "not a literal (", True),
    ],
)
def test_results(expected, got, differs):
    effects = Effect(Ending.RETURNED, expected), Effect(Ending.RETURNED, got)
    assert results_differ(*effects, Leniency()) == differs


simple = st.none() | st.booleans() | st.integers(-9, 9) | st.floats(allow_nan=False) | st.text()
values = st.recursive(
    simple | st.frozensets(st.integers()) | st.sets(st.text(max_size=2)),
    lambda inner: st.lists(inner) | st.tuples(inner) | st.dictionaries(st.integers(), inner),
    max_leaves=4,
)


@pytest.mark.slow
@given(values, values)
@example(set(range(150)), frozenset())
def test_a_written_check_passes_exactly_if_the_audit_sees_no_difference(expected, got):
    effects = [Effect(Ending.RETURNED, spell(each)) for each in (expected, got)]
    _, (statement,) = check_for(Call.of("work", "f", [], []), effects[0], Leniency(), False)

    def passes(result):
        names = {"f": lambda: result, "pytest": pytest, "inf": float("inf")}
        return eval(statement.removeprefix("assert "), names)

    assert passes(expected)
    assert passes(got) != results_differ(*effects, Leniency())


@settings(max_examples=40)
@given(st.lists(st.tuples(values, values), min_size=1, max_size=4))
def test_a_shape_fits_its_own_calls_and_varying_one_leaves_it_alone(calls):
    shape, written = Shape(calls, []), list(map(as_code, calls))
    for call in calls:
        assert eval(as_code(call), {"inf": float("inf")}) == call
        assert shape.departures(call) == set()
        first, again = (shape.vary(call, Random(1), []) for _ in range(2))
        assert as_code(first) == as_code(again) and len(first) == len(call)
        assert all([*map(type, each)] == [*map(type, call)] for each in shape.smaller(call))
    assert list(map(as_code, calls)) == written
