"""The commands that a student uses in a workspace.

Users notice a slow start, so each command imports what it needs only when it runs.
"""

from __future__ import annotations

from pathlib import Path

import click

from grader.cli import options
from grader.util import terminal


@click.command("start")
@click.argument("folder", metavar="DIR", type=options.PATH)
@options.course
def start(folder: Path, course: Path | None) -> int:
    """Make a workspace in DIR, with a folder for each exercise.

    Run this command again to add new exercises and restore deleted files. It never changes what
    you wrote.
    """
    from grader.util.stored import print_note
    from grader.util.text import plural
    from grader.workspace.starting import make_workspace

    started = make_workspace(folder, course)
    for exercise in started.course.exercises:
        if exercise.fault:
            print_note(f"{exercise.name} was left out. The course is at fault: {exercise.fault}")
    if started.is_new:
        first = started.exercises[0]
        lines = [
            f"Made a workspace in {folder.resolve()}, with "
            f"{plural(len(started.exercises), 'exercise')}. To begin:",
            "",
            *([] if folder.resolve() == Path.cwd() else [f"  {terminal.cd_command(folder)}"]),
            "  grade show     # read the first lesson",
            f"  grade watch    # grade {first.name}/{first.files[0]} whenever you save it",
        ]
    elif started.written:
        lines = [f"Added or updated {plural(len(started.written), 'file')} from the course:"]
        lines += [*(f"  {name}" for name in started.written), "Your own work was not touched."]
    else:
        lines = [f"The workspace in {folder.resolve()} is up to date. Nothing was changed."]
    terminal.say(*lines)
    return 0


@click.command("list")
@options.course
def list_(course: Path | None) -> int:
    """List the exercises, with your progress and what comes next."""
    from grader.model.locate import MAKE_A_WORKSPACE, locate_own_work
    from grader.workspace import listing
    from grader.workspace.progress import ProgressStore, next_up

    location = locate_own_work(course)
    lines = [terminal.style(location.course.title, bold=True), ""]
    if location.workspace:
        progress = ProgressStore(location).load()
        upcoming = next_up(progress)
        rows = listing.in_parts(location.course.exercises, listing.rows(progress, upcoming))
        lines += [*rows, "", *listing.summary(progress, upcoming)]
    else:
        lines += [*listing.titles(location.course.exercises), "", MAKE_A_WORKSPACE]
    terminal.say(*lines)
    return 0


@click.command("show")
@options.exercise
@options.course
def show(name: str | None, course: Path | None) -> int:
    """Show an exercise's lesson.

    Without EXERCISE, this uses the exercise whose folder you are in, or the first unsolved one.
    """
    from grader.model.locate import MAKE_A_WORKSPACE, locate_own_work
    from grader.workspace.choosing import choose, files_from_here
    from grader.workspace.reading import page, render_lesson

    location = locate_own_work(course)
    exercise = choose(location, name)
    ending = MAKE_A_WORKSPACE
    if location.workspace:
        ending = f"Write your answer in {files_from_here(location, exercise)}."
    page(render_lesson(exercise))
    terminal.say("", ending)
    return 0


@click.command("hint")
@options.exercise
@options.course
def hint(name: str | None, course: Path | None) -> int:
    """Show one more hint.

    Without EXERCISE, this uses the exercise whose folder you are in, or the first unsolved one.
    """
    from grader.model.locate import locate_own_work
    from grader.workspace.choosing import choose
    from grader.workspace.hints import Hints, render_hints
    from grader.workspace.wrapping import wrap

    location = locate_own_work(course)
    exercise = choose(location, name)
    count = Hints(location).reveal(exercise)
    lines = [render_hints(exercise, count)]
    if count < len(exercise.hints):
        lines.append(f"For another hint, run: grade hint {exercise.name}")
    elif count:
        lines.append(f"That was the last hint for {exercise.name}.")
    terminal.say(wrap("\n\n".join(lines)))
    return 0


@click.command("watch")
@options.exercise
@options.course
@options.isolation
def watch(name: str | None, course: Path | None, isolation: str) -> int:
    """Grade an exercise each time you save.

    Without EXERCISE, this uses the exercise whose folder you are in, or the first unsolved one.

    Keys: e to explain the failure, h for a hint, s for the lesson, n for the next exercise, l for
    the list, q to quit. If the text does not fit, Space and the arrow keys scroll it.
    """
    from grader.model.locate import locate
    from grader.workspace.choosing import choose
    from grader.workspace.watch import loop

    location = locate(course)
    location.require_workspace("watch")
    loop.watch(location, choose(location, name), isolation)
    return 0


@click.command("play", context_settings={"ignore_unknown_options": True})
@options.exercise
@click.argument("args", metavar="[ARGS]...", nargs=-1, type=click.UNPROCESSED)
@click.option(
    "--submission",
    type=options.PATH,
    help="Play with this folder or file instead of your workspace's.",
)
@options.course
def play(
    name: str | None, args: tuple[str, ...], submission: Path | None, course: Path | None
) -> int:
    """Try your code in the exercise's game or demo. Any ARGS are passed to the demo.

    The code runs like any other program of yours, with no sandbox and no limits.
    """
    from grader.model.locate import locate
    from grader.workspace.choosing import choose
    from grader.workspace.playing import play_demo

    location = locate(course)
    if submission is None and not Path.cwd().is_relative_to(location.course.root):
        location.require_workspace("play")
    ending = play_demo(location, choose(location, name), submission or location.submission, args)
    if ending.message:
        terminal.say(ending.message)
    return ending.exit_status


@click.command("reset")
@options.exercise
@options.yes
@options.course
def reset(name: str | None, yes: bool, course: Path | None) -> int:
    """Start an exercise again. A copy of your files is kept in .grade/backups/."""
    from grader.model.locate import locate
    from grader.workspace.choosing import agrees, choose_exactly, from_here
    from grader.workspace.resetting import changed_files, reset_files

    location = locate(course)
    workspace = location.require_workspace("reset")
    exercise = choose_exactly(location, name, "reset")
    changed = changed_files(exercise, workspace)
    if not changed:
        terminal.say(f"{exercise.name} is already as it was at the start.")
        return 0
    files = " and ".join(from_here(path) for path in changed)
    if not (yes or agrees(f"Start again with {files}? A copy of your work will be kept.")):
        terminal.say("Nothing was changed.")
        return 1
    lines = [
        f"Your copy is in {from_here(copy)}" for copy in reset_files(changed, exercise, workspace)
    ]
    terminal.say(f"Reset {files}.", *lines)
    return 0


@click.command("solution")
@options.exercise
@options.yes
@options.course
def solution(name: str | None, yes: bool, course: Path | None) -> int:
    """Show the author's answer, if the course includes it.

    This asks you first, unless you have solved the exercise.
    """
    from grader.model.locate import locate_own_work
    from grader.util.errors import UsageError
    from grader.util.text import decode
    from grader.workspace.choosing import agrees, choose_exactly
    from grader.workspace.progress import ProgressStore, Stage
    from grader.workspace.reading import render_code

    location = locate_own_work(course)
    exercise = choose_exactly(location, name, "solution")
    files = [file for file in exercise.files if (exercise.solution / file).is_file()]
    if not files:
        raise UsageError(
            f"This course comes without an answer to {exercise.name}. "
            f"Try: grade hint {exercise.name}"
        )
    is_solved = any(
        each.exercise == exercise and each.stage is Stage.SOLVED
        for each in ProgressStore(location).load()
    )
    question = f"You have not solved {exercise.name} yet. Show the answer anyway?"
    if not (is_solved or yes or agrees(question)):
        terminal.say("The answer was not shown. For a little help, try `grade hint`.")
        return 1
    shown = [render_code(file, decode((exercise.solution / file).read_bytes())) for file in files]
    terminal.write_verbatim("\n\n".join(shown) + "\n")  # `say` would alter a line such as "::2]"
    return 0
