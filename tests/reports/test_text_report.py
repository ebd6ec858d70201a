"""The text report stays short when a test has many cases, and never shows a fault as a zero."""

import pytest
from support import make_course, write_files
from support.cases import grade_cleanly

pytestmark = pytest.mark.slow

CHECKS = """
    import pytest, work

    @pytest.mark.parametrize("number", range(60))
    def test_doubles(number):
        "It doubles"
        assert work.double(number) == 2 * number

    @pytest.mark.requires("test_doubles")
    @pytest.mark.parametrize("number", range(9))
    def test_later(number):
        "It goes on"
        work.double(number)
"""


def test_many_cases_share_a_line_and_a_fault_is_not_graded(tmp_path):
    course = make_course(tmp_path / "course", {"test_it.py": CHECKS})
    make_course(course, {"test_it.py": "import no_such_module"}, name="broken")
    answer = "double = lambda number: 2 * min(number, 19)"
    work = write_files(tmp_path / "work", {"task/work.py": answer, "broken/work.py": answer})
    lines = [line.strip() for line in grade_cleanly(course, work)["text"].splitlines()]
    for line in (
        "broken: A task  not graded",
        "passed   It doubles  (20 cases)",
        "FAILED   It doubles [20]",
        "FAILED   It doubles  (37 cases)",
        "blocked  It goes on  (9 cases)",
        "Fix the failures above. Then the next 37 will be explained.",
    ):
        assert line in lines, "\n".join(lines)
    assert sum("Waits for" in line for line in lines) == 1
