"""The ridge simulator reproduces its recorded figures, and held-out courses expose overfitting."""

import json
import random
from xml.etree import ElementTree

import pytest
from support.course_modules import ROOT, load_module

ridge = load_module("exercises/ridge-runner/ridge.py", "ridge-runner")
report = load_module("exercises/_shared/ridge_report.py", "ridge-runner")
held_out = load_module("exercises/ridge-runner/hidden/held_out_courses.py", "ridge-runner")
stub = load_module("exercises/ridge-runner/policy.py", "ridge-runner").policy
reference = load_module("solutions/ridge-runner/policy.py", "ridge-runner").policy

RECORDED = json.loads((ROOT / "tests/data/ridge.json").read_text())


def reacting(distance=0, steps=0):
    def policy(seen):
        if seen["distance"] is None or seen["distance"] > distance + steps * seen["speed"]:
            return "run"
        return "duck" if seen["kind"] == "branch" else "jump"

    return policy


POLICIES = {
    "always run": lambda seen: "run",
    "always jump": lambda seen: "jump",
    "always duck": lambda seen: "duck",
    "react at distance <= 1.5": reacting(1.5),
    "react at distance <= 2": reacting(2),
    "react at distance <= 2.5": reacting(2.5),
    "react at distance <= 3": reacting(3),
    "react at distance <= 1.5 * speed": reacting(steps=1.5),
    "react at distance <= 2.5 * speed": reacting(steps=2.5),
}


def runs_of(policy, seeds=range(1, 21)):
    return [ridge.trace_course(policy, seed) for seed in seeds]


@pytest.mark.parametrize("seed", RECORDED["courses"])
def test_recorded_courses(seed):
    assert list(map(list, ridge.make_course(int(seed)))) == RECORDED["courses"][seed]


@pytest.mark.slow
@pytest.mark.parametrize("name", RECORDED["distances"])
def test_recorded_distances(name):
    distances = [ridge.run_course(POLICIES[name], seed) for seed in range(1, 41)]
    assert distances == RECORDED["distances"][name]


def test_what_the_policy_sees():
    calls = []
    ridge.run_course(lambda seen: calls.append(seen) or reference(seen), 1)
    assert RECORDED["seen_on_seed_1_reacting_at_1.5_speed"] == {
        "calls": len(calls),
        "first": calls[0],
        "hundredth": calls[99],
        "last": calls[-1],
    }


def test_the_stub_scores_61_25_and_61_95():
    assert ridge.score(stub) == 61.25
    assert ridge.score(stub, range(21, 41)) == 61.95


@pytest.mark.parametrize("answer", [None, "JUMP", 1, ["jump"]])
def test_any_other_answer_runs(answer):
    assert ridge.score(lambda seen: answer) == 61.25
    assert "counts as 'run'" in report.describe(ridge.trace_course(lambda seen: answer, 1))


def test_points_start_above_always_running_and_rise_with_the_distance():
    policies = [stub, POLICIES["always jump"], reacting(1.5), reacting(2), reference]
    shares = [report.share_of_points(runs_of(policy)) for policy in policies]
    assert shares == sorted(set(shares))
    assert (shares[0], shares[-1]) == (0, 1)


@pytest.mark.slow
@pytest.mark.parametrize("secret", ["", "autumn", "spring", "0", "clé"])
def test_the_overfitted_policy_falls_under_every_secret(secret, monkeypatch):
    monkeypatch.setenv("GRADER_SECRET", secret)
    seeds = held_out.choose_seeds()
    assert seeds[:20] == held_out.held_out_seeds("ridge-runner 0", 20)
    assert set().union(*map(held_out.rare_cases, seeds)) == held_out.RARE_CASES
    assert {ridge.run_course(reacting(2.5), seed) for seed in seeds} == {50, 1000}
    assert ridge.score(reference, seeds) == 1000


def test_held_out_courses_vary_with_the_secret(monkeypatch):
    monkeypatch.setenv("GRADER_SECRET", "autumn")
    autumn = held_out.choose_seeds()
    monkeypatch.setenv("GRADER_SECRET", "spring")
    assert set(autumn).isdisjoint(held_out.choose_seeds())


def test_a_fall_is_described():
    assert report.describe(ridge.trace_course(reacting(2.5), 31)).splitlines() == [
        "The runner hit the branch at 50, at speed 1.07. "
        "The duck ended before the end of the branch.",
        "Your policy last saw {'distance': 2.41, 'kind': 'branch', 'width': 3, 'speed': 1.071}",
        "and returned 'duck'.",
    ]


def test_any_fall_can_be_drawn():
    rng = random.Random(1)

    def erratic(seen):
        return rng.choice(["jump", "duck", "run"]) if rng.random() < 0.1 else reference(seen)

    falls = [run for run in runs_of(erratic) + runs_of(reacting(2)) + runs_of(stub) if run.hit]
    assert len(falls) > 40
    for run in falls:
        text = report.as_text(run)
        assert text.isascii()
        assert text.count("X") == 3  # on the bar, in the close-up and in the legend
        assert max(map(len, text.splitlines())) <= 72
        caption = f"Close up: the {run.hit.kind} at {run.distance}"
        assert caption in ElementTree.fromstring(report.as_svg(run)).itertext()
