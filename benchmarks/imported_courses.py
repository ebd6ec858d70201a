"""Does an imported course give the scores of the tool that it was written for, and how quickly?

    python benchmarks/imported_courses.py --scratch DIR [--copies N] [--cores N]
        [--nbgrader nbgrader/docs/source/user_guide] [--otter docs/tutorial] [--exercism TRACK]

Each path is in a checkout of that project. The tools run the sample notebooks with your rights.
"""

import argparse
import json
import shutil
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from pathlib import Path

from peers import environments
from peers.environments import BenchmarkError
from peers.graders import Command
from peers.notebooks import NBGRADER_SCORE, OTTER_RUNNER
from peers.trials import GRADERS, Bench
from peers.workloads import write


class Comparison:
    """One assignment, graded by `grade class` and by its own tool, with the same libraries."""

    def __init__(self, tool, options):
        self.tool, self.options = tool, options
        self.folder = options.scratch / "imported" / tool
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir(parents=True)
        packages = (*GRADERS[tool].packages, *options.libraries)
        self.peer = environments.with_packages(options.scratch, f"{tool}-imported", *packages)
        self.class_folder = self.folder / "class"

    def hand_in(self, samples):
        """`samples` is {name: {path: file}}. Return the students, who hand in copies of those."""
        students = {}
        for copy in range(self.options.copies):
            for sample, files in samples.items():
                students[student := f"{sample}-{copy}"] = sample
                for name, file in files.items():
                    (path := self.class_folder / student / name).parent.mkdir(
                        parents=True, exist_ok=True
                    )
                    shutil.copyfile(file, path)
                    if name.endswith(".ipynb"):  # so that no two submissions are the same
                        notebook = json.loads(path.read_bytes())
                        cell = {
                            "cell_type": "code",
                            "metadata": {},
                            "source": f"copy_number = {copy}",
                        }
                        notebook["cells"].append(cell | {"outputs": [], "execution_count": None})
                        path.write_text(json.dumps(notebook))
        return students

    def time(self, environment, commands):
        return Bench(environment, self.folder, self.options.cores, False).run(*commands)

    def report(self, source, students, theirs, their_cost):
        ours, course, out = self.options.ours, self.folder / "course", self.folder / "out"
        ours.python("-m", "grader", "import", source, "--course", course, at=self.folder)
        arguments = ["class", self.class_folder, "--course", course, "--out", out]
        arguments += ["--jobs", str(self.options.cores), "--isolation", "sandbox"]
        command = Command([ours.program("grade"), *arguments], self.folder, self.folder / "grade")
        our_cost, rows, differences = self.time(ours, [command]), {}, 0
        for student, sample in students.items():
            score = json.loads((out / "reports" / f"{student}.json").read_text())["score"]
            rows[sample, round(theirs[student], 4), round(score, 4)] = None
            differences += abs(score - theirs[student]) > 1e-4
        print(f"\n{self.tool} {self.peer.version(self.tool)}, {len(students)} submissions")
        for sample, their_score, score in rows:
            print(f"  {sample:<22} {self.tool} {their_score:<7g} kata-grader {score:g}")
        print(f"  {differences} scores differ")
        for kind, unit in (("wall", "clock"), ("cpu", "CPU")):
            their, our = (getattr(cost, kind) / len(students) for cost in (their_cost, our_cost))
            print(
                f"  {unit} time of one: {their:.2f} s against {our:.2f} s, ratio {their / our:.1f}"
            )


def compare_nbgrader(guide, options):
    comparison = Comparison("nbgrader", options)
    samples = {
        folder.name: {f"ps1/{file.name}": file for file in (folder / "ps1").iterdir()}
        for folder in sorted((guide / "submitted").iterdir())
    }
    students, released = comparison.hand_in(samples), comparison.folder / "released"
    shutil.copytree(guide / "source" / "ps1", released / "source" / "ps1")
    comparison.peer.python("-m", "nbgrader", "generate_assignment", "ps1", at=released)
    courses = {}  # one for each core, so that none waits for another's gradebook
    for number, student in enumerate(students):
        course = courses[student] = comparison.folder / f"course-{number % options.cores}"
        if not course.exists():
            shutil.copytree(released, course)
        shutil.copytree(comparison.class_folder / student, course / "submitted" / student)
    program = comparison.peer.program("nbgrader")
    commands = [Command([program, "autograde", "ps1"], c, c) for c in set(courses.values())]
    cost, scores = comparison.time(comparison.peer, commands), {}
    for student, course in courses.items():
        with closing(sqlite3.connect(course / "gradebook.db")) as gradebook:
            (scores[student],) = gradebook.execute(NBGRADER_SCORE, [student]).fetchone()
    comparison.report(guide / "source" / "ps1", students, scores, cost)


def compare_otter(tutorial, options):
    comparison = Comparison("otter-grader", options)
    folder, peer = comparison.folder, comparison.peer
    notebooks = sorted((tutorial / "submissions" / "ipynbs").glob("*.ipynb"))
    students = comparison.hand_in({file.stem: {file.name: file} for file in notebooks})
    for name in ("demo.ipynb", "requirements.txt"):
        shutil.copyfile(tutorial / name, folder / name)
    assign = ["assign", "demo.ipynb", "dist", "--no-pdfs", "--no-run-tests"]
    peer.python("-m", "otter", *assign, at=folder)
    autograder = _without_pdf(next(folder.glob("dist/autograder/*.zip")), folder / "autograder.zip")
    shutil.copytree(comparison.class_folder, folder / "theirs")
    files = {student: next((folder / "theirs" / student).iterdir()) for student in students}
    runner = write(folder / "run_otter.py", OTTER_RUNNER.replace(" / results.possible", ""))
    parts = (list(files.values())[core :: options.cores] for core in range(options.cores))
    commands = [
        Command([peer.program("python"), runner, autograder, *part], folder, folder / f"otter-{n}")
        for n, part in enumerate(parts)
    ]
    cost = comparison.time(peer, commands)
    scores = {name: float(file.with_name("share.txt").read_text()) for name, file in files.items()}
    comparison.report(tutorial / "demo.ipynb", students, scores, cost)


def _without_pdf(source, target):
    """The tutorial also exports each submission as a PDF, which is no part of grading it."""
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        for name in old.namelist():
            content = old.read(name)
            if name == "otter_config.json":
                content = json.dumps(json.loads(content) | {"pdf": False})
            new.writestr(name, content)
    return target


def import_track(track, options):
    course = options.scratch / "imported" / "exercism"
    shutil.rmtree(course, ignore_errors=True)

    def grade(*arguments):
        command = [options.ours.program("grade"), *arguments, "--course", course]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode not in (0, 1):
            raise BenchmarkError(done.stdout + done.stderr)
        return done.stdout

    write(course.with_suffix(".log"), printed := grade("import", track))
    report = json.loads(grade("run", "--submission", course / "solutions", "--json"))
    print(f"\nExercism's track. {printed.splitlines()[-1]} The output is in {course}.log")
    for kind in ("practice", "concept"):
        own = [e for e in report["exercises"] if (track / "exercises" / kind / e["name"]).is_dir()]
        short = [each["name"] for each in own if not each["score"] == each["max_score"] > 0]
        checks = [check for each in own for check in each["checks"]]
        direct = [each["name"] for each in own if any(c["direct"] for c in each["checks"])]
        print(
            f"  {kind}: {len(own) - len(short)} of {len(own)} at full marks, {len(checks)} checks"
        )
        print(f"    not at full marks: {', '.join(short) or 'none'}")
        print(f"    direct: {', '.join(direct) or 'none'}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    runs = {"nbgrader": compare_nbgrader, "otter": compare_otter, "exercism": import_track}
    for name in runs:
        parser.add_argument(f"--{name}", type=lambda text: Path(text).resolve())
    parser.add_argument("--scratch", type=lambda text: Path(text).resolve(), required=True)
    parser.add_argument("--copies", type=int, default=1, help="hand in each sample this often")
    parser.add_argument("--cores", type=int, default=1)
    parser.add_argument("--libraries", nargs="+", default=["numpy", "pandas", "matplotlib"])
    options = parser.parse_args()
    options.scratch.mkdir(parents=True, exist_ok=True)
    options.ours = environments.with_fresh_wheel(options.scratch)
    options.ours.pip("install", *options.libraries)
    for name, run in runs.items():
        if path := getattr(options, name):
            run(path, options)
            sys.stdout.flush()


if __name__ == "__main__":
    main()
