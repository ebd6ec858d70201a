"""A difference between two values is said in a whole sentence."""

import pytest

from grader.explain.differences import difference


@pytest.mark.parametrize(
    ("expected", "got", "sentence"),
    [
        ([2], [1], "The first item should be 2, but it is 1."),
        ((0, 2), (0, 1), "The item at index 1 should be 2, but it is 1."),
        ({"a": 2}, {"a": 1}, "The value for the key 'a' should be 2, but it is 1."),
        ("a b", "a-b", "The character at index 1 should be space (' '), but it is '-'."),
    ],
)
def test_the_place_of_a_difference_is_named(expected, got, sentence):
    assert difference(expected, got) == sentence
