"""The columns of a gradebook stay where they are."""

import pytest
from support import make_course, write_files
from support.class_runs import grade_class, read_csv

RUBRIC = '[[rubric]]\nname = "Good"\npoints = 1\n'


@pytest.mark.slow
def test_reordering_the_course_moves_the_columns_of_a_new_gradebook_only(tmp_path):
    for name in ("a", "b"):
        make_course(tmp_path / "course", {}, RUBRIC, name, [f"{name}.md"])
        write_files(tmp_path, {f"course/exercises/{name}/{name}.md": "Write here."})
    write_files(tmp_path, {"download/student-01/a.md": "Yes."})
    grade_class(tmp_path)
    settings = 'format = 1\ntitle = "A course"\norder = ["b", "a"]\n'
    write_files(tmp_path, {"course/exercises/course.toml": settings})
    for out, order in (("out", ["a", "b"]), ("new", ["b", "a"])):
        grade_class(tmp_path, out=out)
        (row,) = read_csv(tmp_path / out / "grades.csv")
        assert (list(row)[-2:], row["a"], row["b"]) == (order, "", "0")
