"""The rps-arena population, thresholds, pictures and demo."""

import os
import random
import subprocess
import sys
from statistics import fmean
from xml.etree import ElementTree

import pytest
from support import numbers_in
from support.course_modules import import_folders, load_module

population = load_module("exercises/rps-arena/hidden/population.py", "rps-arena")
sparring = load_module("exercises/rps-arena/sparring.py", "rps-arena")
charts = load_module("exercises/_shared/rps_charts.py", "rps-arena")


def bot_class(path):
    return load_module(path, "rps-arena").Bot


def mean_return(path):
    return fmean(population.held_out_returns(bot_class(path)).values())


@pytest.mark.slow
@pytest.mark.parametrize("secret", ["one", "two", "three"])
def test_thresholds_separate_the_answers(secret, monkeypatch):
    monkeypatch.setenv("GRADER_SECRET", secret)
    start, full = population.POINTS_START, population.FULL_POINTS
    assert mean_return("exercises/rps-arena/bot.py") < start
    for name in ["frequency_counter", "ignores_own_move", "remembers_one_throw"]:
        assert start < mean_return(f"solutions/rps-arena/wrong/{name}.py") < full
    for name in ["markov", "plain_lists"]:
        assert mean_return(f"solutions/rps-arena/right/{name}.py") >= full


def test_matches_depend_on_the_secret_alone(monkeypatch):
    def returns(secret):
        monkeypatch.setenv("GRADER_SECRET", secret)
        return population.held_out_returns(bot_class("exercises/rps-arena/bot.py"))

    assert returns("one") == returns("one") != returns("two")


def test_a_bot_short_of_full_points_misses_some_par():
    assert fmean(par for _, par in population.POPULATION.values()) >= population.FULL_POINTS


def test_reference_outwits_the_lessons_bot():
    reference = bot_class("solutions/rps-arena/bot.py")(random.Random(1))
    markov = bot_class("solutions/rps-arena/right/markov.py")(random.Random(2))
    assert sparring.match_return(sparring.play_match(reference, markov)) > 300


@pytest.mark.parametrize("garbage", [None, "Rock", 0, ["rock"], "rock" * 1000])
def test_referee_names_an_illegal_move(garbage):
    with pytest.raises(sparring.IllegalMove, match=r"On throw 2, choose\('paper'\)") as caught:
        sparring.play_match(sparring.Cycle("rock", garbage), sparring.Cycle("paper"))
    assert len(str(caught.value)) < 200


def test_pictures_fit_a_terminal_and_are_well_formed():
    extremes = dict(zip(population.POPULATION, [1000, -1000, 0] * 4, strict=True))
    for text, svg in [
        charts.returns_chart(extremes, 1000),
        charts.match_chart([("rock", "paper")] * 1000, [-1] * 1000),
    ]:
        assert text.isascii()
        assert max(map(len, text.splitlines())) <= 72
        assert ElementTree.fromstring(svg).get("viewBox")


def run_demo(folder, move, typed):
    (folder / "bot.py").write_text(
        f"class Bot:\n def __init__(self, rng): pass\n def choose(self, last): return {move!r}\n"
    )
    return subprocess.run(
        [sys.executable, "-B", "-m", "demo"],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(import_folders("rps-arena"))},
        input=typed,
        capture_output=True,
        text=True,
    )


def test_demo_asks_again_and_keeps_score(tmp_path):
    done = run_demo(tmp_path, "rock", "banana\n\n Paper \npprs\nq\n")
    assert done.stdout.count("Type r, p or s, or q to stop.") == 2
    assert numbers_in(done.stdout.splitlines()[-1]) == [3, 1, 1]  # won, tied and lost


def test_demo_explains_an_illegal_move(tmp_path):
    done = run_demo(tmp_path, None, "")
    assert done.returncode == 1
    assert done.stderr.startswith("On throw 1, choose(None) returned None")


def test_a_bot_gets_the_returns_that_the_first_release_gave_it(monkeypatch):
    monkeypatch.delenv("GRADER_SECRET", raising=False)
    bot = bot_class("solutions/rps-arena/wrong/frequency_counter.py")
    returns = list(population.held_out_returns(bot).values())
    assert returns == [998, 616, 273, -114, 720, -315, -16, -49, 129, 126, -206, -352]
