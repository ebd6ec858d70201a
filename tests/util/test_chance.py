"""Identical files get identical scores, whichever side draws from a global generator."""

import pytest
from support import checks_of, grade_json, make_course, write_files

from grader.grading.referees import Referees
from grader.model.course import load_course
from grader.model.matches import Bot, MatchRequest
from grader.model.sources import Sources

pytestmark = pytest.mark.slow

ANSWER = """
    import random

    ON_IMPORT = random.random()

    def draw(): return random.random()

    def draw_with_numpy():
        import numpy  # after the check has begun
        return float(numpy.random.rand())

    def waste(): return [random.random() for _ in range(%d)]

    if __name__ == "__main__":
        print(random.random())
"""
CHECKS = """
    import random, pytest, work
    from grader import run_script

    COLLECTED = random.random()

    def test_waste(): work.waste()

    @pytest.mark.parametrize("case", [1, 2])
    def test_draws(case, record_property):
        def record(name, value): record_property(f"case {case}: {name}", value)
        record("answer with NumPy", work.draw_with_numpy())
        import numpy
        record("check with NumPy", numpy.random.rand())
        record("answer", work.draw())
        record("check", random.random())
        for run in ("script", "script again"):
            record(run, float(run_script("work.py").output))

    def test_loading(record_property):
        record_property("collection", COLLECTED)
        record_property("import", work.ON_IMPORT)
"""


@pytest.mark.parametrize("direct", ["false", "true"])
def test_every_draw_is_the_same_in_each_run(tmp_path, direct):
    course = make_course(tmp_path / "course", {"test_it.py": CHECKS}, f"direct = {direct}")
    runs = []
    for wasted in (0, 7):  # what an earlier check draws must not matter
        work = write_files(tmp_path / "work", {"work.py": ANSWER % wasted})
        report = grade_json("--course", course, "--submission", work)
        assert report["score"] == 10, [c["message"] for c in checks_of(report).values()]
        runs.append(report["exercises"][0]["metrics"])
    assert runs[0] == runs[1]
    draws = [draw for name, draw in runs[0].items() if name.startswith("case")]
    assert len(set(draws)) == 12


def test_a_match_and_its_bots_are_seeded_too(tmp_path):
    match = """
        import numpy
        def play(first, second, rng):
            return first.draw(), second.draw() + numpy.random.rand()
    """
    course = load_course(make_course(tmp_path, {"hidden/arena.py": match}))
    code = b"import numpy\ndef draw(): return float(numpy.random.rand())"
    with Referees(course, course.exercises[0], isolation="auto", jobs=1) as referees:
        bot = referees.try_import(Bot(Sources({"work.py": code}, {"work.py": "work.py"})))
        one, again, other = (referees.play(MatchRequest((bot, bot), seed=n)) for n in (1, 1, 2))
    assert one.share(0) == again.share(0) != other.share(0)
