"""Notice a check that reads some state of its own process, and means that of the student's."""

from __future__ import annotations

import functools
import sys
import threading
from contextlib import suppress
from types import CodeType, ModuleType
from typing import Any

from grader.check_process.callers import names_in, parts_of
from grader.check_process.names import StudentNames
from grader.remote import library_state
from grader.util.import_hooks import after_import

_PYPLOT = "matplotlib.pyplot"
# Functions that tell nothing about the student's code, whatever that code has done.
_READERS = {
    _PYPLOT: "gca gcf gci get_fignums get_figlabels fignum_exists savefig xlim ylim xticks yticks",
    "turtle": "pos position xcor ycor heading isdown getscreen getcanvas turtles",
    "tracemalloc": "get_traced_memory take_snapshot",
    "time": "process_time process_time_ns thread_time thread_time_ns",
    "threading": "active_count enumerate",
    "gc": "get_objects",
    "sys": "settrace setprofile",
}
DIFFERS = "The check and the student's code run in two processes, and `{}` differs between them."
# The two processes share these things only in part, so a failure may be the boundary's doing.
_PARTLY_SHARED = frozenset(
    {"seed", "setstate", "localcontext", "argv", "modules", "traceback", "flags", "FunctionType"}
    | {"assertLogs", "warns", "catch_warnings", "assert_has_calls"}
)
_PARTLY_SHARED_FIXTURES = frozenset({"capfd", "caplog", "recwarn"})


def refuse_readers(names: StudentNames) -> None:
    def guard(module: ModuleType, name: str) -> None:
        function = getattr(module, name)

        @functools.wraps(function)
        def guarded(*args: Any, **kwargs: Any) -> Any:
            student = names.student
            if (
                student
                and (student.log.used or module is sys)  # a tracer is set before the use
                and names.course.is_course_file(sys._getframe(1).f_code.co_filename)
                and not (module.__name__ == _PYPLOT and _has_own_plot(module))
            ):
                names.refuse(
                    f"`{module.__name__}.{name}` sees only the check's own process, and the "
                    "student's code runs in another one."
                )
            return function(*args, **kwargs)

        guarded.__module__ = module.__name__
        setattr(module, name, guarded)

    def guard_all(module: ModuleType) -> None:
        for name in _READERS[module.__name__].split():
            guard(module, name)

    for module_name in _READERS:
        after_import(module_name, guard_all)


def notice_threads(names: StudentNames) -> None:
    """Tell the log when a check starts a thread, since threads take turns on the connection."""
    start = threading.Thread.start

    @functools.wraps(start)
    def noticed(thread: threading.Thread) -> None:
        if names.student and names.course.current_place():
            names.student.log.meet_the_boundary(
                "Only one thread of a guarded check can be in your code."
            )
        start(thread)

    threading.Thread.start = noticed  # type: ignore[method-assign, assignment]


def _has_own_plot(pyplot: Any) -> bool:
    return bool(pyplot.get_fignums() and pyplot.gcf().axes)


def explain_failure(names: StudentNames, check: CodeType) -> None:
    """Tell the log if a failed check has read some state in which the two processes differ."""
    student = names.student
    assert student
    texts = (each for part in parts_of(check) for each in part.co_consts if type(each) is str)
    words = names_in(check) | ({"pyplot"} if _PYPLOT in sys.modules else set())
    words |= set(texts) if words & {"environ", "getenv"} else set()
    if words & _PARTLY_SHARED or _PARTLY_SHARED_FIXTURES.intersection(check.co_varnames):
        student.log.used_objects = True
    given = tuple(names.given_modules)
    here = library_state.describe(given if words & _names_for(given) else ())
    if not student.is_running or words.isdisjoint({*here, "environ", "getenv", "pyplot"}):
        return
    with suppress(Exception):
        there = student.run("library state", given)
        for word in sorted(words & there.keys()):
            is_state = word in here or word == "pyplot" or word.isupper()
            if is_state and here.get(word) != there[word]:
                student.log.meet_the_boundary(DIFFERS.format(word))


def _names_for(modules: tuple[str, ...]) -> set[str]:
    """Return the names by which a check reaches these modules or their classes."""
    loaded = (vars(sys.modules[module]) for module in modules if module in sys.modules)
    classes = {name for names in loaded for name, each in names.items() if type(each) is type}
    return classes | {module.rpartition(".")[2] for module in modules}
