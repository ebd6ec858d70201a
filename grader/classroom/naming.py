"""Find the student whom a row of one of the instructor's own files names."""

from __future__ import annotations

from collections.abc import Sequence

from grader.submissions.students import Student
from grader.util.errors import UsageError, nearest
from grader.util.spreadsheet import plain_id


class StudentIndex:
    """The students, by each way in which a row may name them."""

    def __init__(self, students: Sequence[Student]) -> None:
        self._students = students
        self._by_id: dict[str, list[Student]] = {}
        self._by_name: dict[str, list[Student]] = {}
        for student in students:
            self._by_id.setdefault(plain_id(student.id), []).append(student)
            for name in _names(student):
                self._by_name.setdefault(name, []).append(student)

    def find(self, name: str, id: str) -> Student:
        if not (name or id):
            raise UsageError("it names no student. Copy the name or the id from grades.csv.")
        fitting = (
            self._by_id.get(plain_id(id), []) if id else self._by_name.get(name.casefold(), [])
        )
        if name:
            exact = [s for s in fitting if name in (s.name, s.label)]
            fitting = exact or [s for s in fitting if name.casefold() in _names(s)]
        if len(fitting) == 1:
            return fitting[0]
        who = " with ".join(filter(None, (name and repr(name), id and f"the id {id}")))
        if fitting:
            labels = ", ".join(student.label for student in fitting[:4])
            raise UsageError(f"{who} fits more than one student. Write one of these: {labels}.")
        near = nearest(name, [student.name for student in self._students])
        advice = f"Did you mean {near!r}?" if near and near != name else "Copy it from grades.csv."
        raise UsageError(f"no student fits {who}. {advice}")


def _names(student: Student) -> set[str]:
    return {name.casefold() for name in (student.name, student.label, student.id)}
