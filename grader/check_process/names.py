"""Look up, for a check, the names that the student's files define."""

from __future__ import annotations

from typing import Any, NoReturn

from grader.check_process.connection.log import student_trace
from grader.check_process.connection.student_code import StudentCode
from grader.check_process.stubs import stub_names
from grader.explain.abort import Abort
from grader.explain.course_lines import CourseLines
from grader.model.course import Exercise
from grader.model.sources import module_name
from grader.model.statuses import Status
from grader.util.errors import CourseError, nearest


class StudentNames:
    """The student's modules for one exercise. While checks are collected, `student` is None."""

    def __init__(self, exercise: Exercise) -> None:
        self.exercise = exercise
        self.course = CourseLines(exercise.folder)
        self.student: StudentCode | None = None
        self.faults: list[str] = []  # refusals during collection
        self.student_modules = {module_name(f): f for f in exercise.files if f.endswith(".py")}
        self.given_modules = {module_name(f) for f in exercise.given if f.endswith(".py")}
        self.copies: dict[int, tuple[str, Any]] = {}  # dicts read from a module, by id

    def look_up(self, module: str, name: str, *, optional: bool = False) -> Any:
        """Return the student's value for a name.

        A missing name aborts the check. If `optional` is true, it raises AttributeError instead.
        """
        student = self.student
        if student is None:
            self.refuse(
                f"`{name}` is used while the checks are being collected, when there is no "
                "student's code yet. Outside a test it may only be stored: move this use into a "
                "test or a fixture (or, for Hypothesis, into st.deferred or st.data)."
            )
        proxy = student.module(module)
        try:
            value = getattr(proxy, name)
        except AttributeError as error:
            if optional or student_trace(error):
                raise AttributeError(f"module {module!r} has no attribute {name!r}") from None
            raise student.log.aborted(self._missing(student, module, name, dir(proxy))) from None
        if type(value) is dict:
            self.copies[id(value)] = f"{module}.{name}", value
        return value

    def _missing(self, student: StudentCode, module: str, name: str, defined: list[str]) -> Abort:
        file = self.student_modules[module]
        if problems := [problem for problem in student.problems if problem.file == file]:
            # A syntax error is the real cause, even if it is in a file that this one imports.
            cause = next((p for p in student.problems if p.is_syntax), problems[0])
            return Abort(Status.ERROR, cause.message, cause.trace)
        expected = stub_names(self.exercise.folder / file)
        message = f"{file} has no {expected.get(name, 'name')} `{name}`"
        others = [n for n in defined if type(n) is str and n not in expected and n[:2] != "__"]
        near = nearest(name, (other[:100] for other in others[:2000]))
        return Abort(
            Status.MISSING, f"{message}; did you mean `{near}`?" if near else f"{message}."
        )

    def refuse(self, message: str) -> NoReturn:
        """Report a fault in the course. The fault counts even if the check catches the error."""
        if place := self.course.current_place():
            message = f"{place}: {message}"
        if self.student:
            raise self.student.log.aborted(Abort(Status.FAULT, message))
        self.faults.append(message)
        raise CourseError(message)
