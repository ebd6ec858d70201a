"""The threaded map."""

import threading

import pytest

from grader.util.parallel import as_finished, threaded_map


def test_results_keep_the_order_of_the_items():
    second_is_done = threading.Event()

    def work(number):
        assert number or second_is_done.wait(30)
        return number

    assert threaded_map(work, [0, 1], 2, lambda *_: second_is_done.set()) == [0, 1]


@pytest.mark.parametrize("threads", [1, 2])
def test_an_error_reaches_the_caller(threads):
    with pytest.raises(ValueError):
        threaded_map(int, ["1", "x"], threads)


def test_progress_counts_the_finished_items():
    shown = []
    threaded_map(str, [1, 2], 2, lambda *progress: shown.append(progress), "files")
    assert shown == [(0.5, "1 of 2 files"), (1, "2 of 2 files")]


def test_only_a_few_items_are_started_early():
    items = iter(range(100))
    next(as_finished(str, items, 2))
    assert next(items) <= 8
