"""One run of `grade similar`, from the download to the files that it writes."""

from __future__ import annotations

import shutil
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from grader.grading import answers
from grader.model.course import Course, Exercise
from grader.model.notebooks import is_notebook
from grader.model.sources import Sources
from grader.reports import pages
from grader.similarity.ranking import Ranking
from grader.submissions.download import Download, read_download
from grader.submissions.finding import find_sources
from grader.submissions.students import Student
from grader.submissions.submission import open_submission
from grader.util.errors import CourseError, UsageError
from grader.util.files import ANOTHER_OUT, cannot_write, write_atomically
from grader.util.fragments import Fragment, fragments
from grader.util.spreadsheet import Verbatim, to_csv
from grader.util.terminal import ShowProgress
from grader.util.updating import publish

SHEET, PAGE, PAIR_PAGES = "similar.csv", "similar.html", "similar-pairs"
CAUTION = (
    "Similarity is a reason to look, and not proof of copying. Short tasks have few natural "
    "answers, and students who follow the same lesson often write the same code."
)
_COLUMNS = ("student_a", "student_b", "exercise", "score")
_PAIRS_PER_EXERCISE = 1000
_PAIRS_SHOWN = 100
_LINES_SHOWN = 2000


class Work(NamedTuple):
    """One student's answer to one exercise."""

    student: Student
    sources: Sources
    fragments: frozenset[Fragment]  # without those of the stub


class Pair(NamedTuple):
    """Two answers to one exercise, and the rare fragments that they share."""

    score: float
    exercise: str
    first: Work
    second: Work
    ranking: Ranking


class Comparison(NamedTuple):
    """What a run found."""

    download: Download
    pairs: list[Pair]  # the most alike first
    unread: list[str]  # why some work could not be compared

    @property
    def warnings(self) -> list[str]:
        return [*self.download.warnings, *(f"Not compared: {cause}" for cause in self.unread)]


def compare_class(
    course: Course,
    exercises: Sequence[Exercise],
    submissions: Path,
    out: Path,
    show: ShowProgress,
    earlier: Sequence[Path] = (),
    read: Callable[..., Download] = read_download,
) -> Comparison:
    """`read` can stand in for `read_download`, to give the students other names."""
    if fault := next(filter(None, (exercise.fault for exercise in exercises)), None):
        raise CourseError(fault)
    if out.resolve() == submissions.resolve():
        raise UsageError(f"--out {out} would mix the results with the submissions. Choose another.")
    skip = [out, course.root, *earlier]
    download = read(submissions, exercises, others=course.exercises, skip=skip)
    comparison, students = Comparison(download, [], []), _one_for_each_submission(download)
    before = {path: _earlier(path, course, exercises, [out, submissions]) for path in earlier}
    unused = dict.fromkeys(earlier)
    for done, exercise in enumerate(exercises):
        show(done / len(exercises), exercise.name)
        about = course, exercise, len(exercises) == 1, comparison.unread
        works = list(_works(students, *about))
        count = len(works)
        for path, authors in before.items():
            if found := list(_works(authors, *about)):
                works += found
                unused.pop(path, None)
        ranking = Ranking([work.fragments for work in works])
        comparison.pairs.extend(
            Pair(score, exercise.name, works[first], works[second], ranking)
            for score, first, second in ranking.best(_PAIRS_PER_EXERCISE, among=count)
        )
    for path in unused:
        raise UsageError(
            f"--earlier {path} holds no answer to these exercises. Name a download, or the folder "
            "or the file of one solution."
        )
    comparison.pairs.sort(key=lambda pair: -pair.score)
    try:
        _publish(comparison, course.title, out)
    except OSError as error:
        raise cannot_write(out, error, ANOTHER_OUT) from None
    return comparison


def _one_for_each_submission(download: Download) -> list[Student]:
    """The members of a group share one submission, which is not a copy of itself."""
    firsts = {each.source: each for each in reversed(download.students) if each.source}
    return list(firsts.values())[::-1]


def _earlier(
    path: Path, course: Course, exercises: Sequence[Exercise], skip: list[Path]
) -> list[Student]:
    """Read an earlier class, or else one solution."""
    if path.resolve() in map(Path.resolve, skip):
        raise UsageError(f"--earlier {path} is the class itself, or --out. Name other work.")
    try:
        download = read_download(path, exercises, others=course.exercises, skip=skip)
    except UsageError:
        solution = open_submission(path)
        return [Student("", path.name, lambda: solution, label=f"earlier: {path.as_posix()}")]
    students = _one_for_each_submission(download)
    return [each._replace(label=f"earlier: {path.as_posix()}/{each.label}") for each in students]


def _works(
    students: list[Student], course: Course, exercise: Exercise, alone: bool, unread: list[str]
) -> Iterator[Work]:
    stubs = _texts(answers.stub(exercise).sources)
    handed_out = fragments(stubs | exercise.read(exercise.given)).keys()
    for student in students:
        sources = find_sources(student.open(), exercise, alone=alone, others=course.exercises)
        if sources.unreadable:
            unread.append(f"{student.label}, {exercise.name}: {sources.unreadable}")
        elif sources.origins:
            yield Work(student, sources, frozenset(fragments(_texts(sources)).keys() - handed_out))


def _texts(sources: Sources) -> dict[str, bytes]:
    return {file: text for file, text in sources.answer.items() if not is_notebook(file)}


def _publish(comparison: Comparison, title: str, out: Path) -> None:
    rows = [
        (pair.first.student.label, pair.second.student.label, pair.exercise, round(pair.score, 3))
        for pair in comparison.pairs
    ]
    sheet = to_csv([list(map(Verbatim, _COLUMNS)), *rows])
    comparison.download.warnings.extend(publish(out, {SHEET: sheet}, "similar"))
    shutil.rmtree(out / PAIR_PAGES, ignore_errors=True)
    shown = comparison.pairs[:_PAIRS_SHOWN]
    for rank, pair in enumerate(shown, 1):
        shared = set(filter(pair.ranking.is_rare, pair.first.fragments & pair.second.fragments))
        page = pages.render(
            "similar_pair.html",
            title=f"{pair.first.student.label} and {pair.second.student.label}",
            assignment=title,
            pair=pair,
            sides=[(work, list(_listings(work, shared))) for work in (pair.first, pair.second)],
            rank=rank,
            count=len(shown),
            home=PAGE,
            caution=CAUTION,
        )
        write_atomically(out / PAIR_PAGES / f"{rank}.html", page)
    page = pages.render(
        "similar.html",
        title=f"Similar submissions: {title}",
        pairs=shown,
        total=len(comparison.pairs),
        warnings=comparison.warnings,
        folder=PAIR_PAGES,
        sheet=SHEET,
        caution=CAUTION,
    )
    write_atomically(out / PAGE, page)


def _listings(work: Work, shared: set[Fragment]) -> Iterator[tuple[str, list[tuple[str, bool]]]]:
    """Yield each file's path and its lines. A line is marked if it holds a shared fragment."""
    texts = _texts(work.sources)
    places = fragments(texts)
    marked = {line for fragment in shared for line in places[fragment]}
    for file, text in texts.items():
        lines = text.decode(errors="replace").rstrip().split("\n")
        shown = [(line, (file, n) in marked) for n, line in enumerate(lines[:_LINES_SHOWN], 1)]
        rest = [("... (the rest is too long to show)", False)] if lines[_LINES_SHOWN:] else []
        yield work.sources.path_in_submission(file), shown + rest
