from itertools import product

import pytest
from game_rules import CLASSIC, LIZARD_SPOCK
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from match import HumanPlayer, Match
from rps_scorer import Scorer

pytestmark = pytest.mark.requires("test_one_round")

WIN, LOSE, DRAW = ("paper", "rock"), ("rock", "paper"), ("scissors", "scissors")


@pytest.mark.weight(2)
def test_rounds_and_score():
    """Each match has its own rounds and score, and a draw does not change the score"""
    one, other = Scorer(99), Scorer(99)
    for a, b in product(CLASSIC.moves, repeat=2):
        one.play(a, b)
        one.check_rounds()
        one.check_score()
    other.check_rounds()
    other.check_score()


@pytest.mark.weight(3)
@pytest.mark.requires("test_rounds_and_score")
def test_the_end():
    """A match is over, and has a winner, exactly when a player has best_of // 2 + 1 wins"""
    for best_of in 3, 1, 5, 7:
        for pattern in [WIN], [LOSE], [WIN, LOSE], [LOSE, WIN], [DRAW, DRAW, LOSE, WIN, WIN]:
            scorer = Scorer(best_of)
            scorer.check_end()
            while not scorer.over:
                scorer.play(*pattern[len(scorer.rounds) % len(pattern)])
                scorer.check_end()


def test_round_is_immutable():
    """A Round cannot be changed"""
    played = Scorer(3).play(*WIN)
    for name, value in ("first", "scissors"), ("second", "scissors"), ("outcome", "lose"):
        try:
            setattr(played, name, value)
        except Exception:
            continue
        pytest.fail(f"Changing a Round's .{name} should raise an exception, but it did not.")


@pytest.mark.weight(2)
def test_histories():
    """Each player is shown the opponent's earlier moves, and never the current one"""
    scorer = Scorer(9)
    for moves in WIN, LOSE, DRAW, ("rock", "scissors"):
        scorer.play(*moves)
        scorer.check_histories()


@pytest.mark.requires("test_the_end")
def test_five_moves():
    """A match follows the given rules, also in a game with five moves"""
    scorer = Scorer(21, humans=(True, False), five=True)
    for a, b in product(LIZARD_SPOCK.moves, repeat=2):
        scorer.play(a, b)
    scorer.play("spock", "lizard")
    scorer.check_all()


@pytest.mark.requires("test_rounds_and_score")
def test_bad_best_of():
    """An even, zero or negative best_of raises ValueError"""
    for best_of in 2, 4, 10, 0, -1, -2, -3:
        first, second = HumanPlayer("First"), HumanPlayer("Second")
        with pytest.raises(ValueError):
            Match(CLASSIC, first, second, best_of)


@pytest.mark.requires("test_the_end")
def test_non_move():
    """A wrong move raises ValueError and changes nothing, and the match can continue"""
    for humans in (False, False), (True, True):
        for moves in ("banana", "rock"), ("rock", "lizard"), ("banana", "banana"):
            scorer = Scorer(5, humans)
            scorer.play(*WIN)
            scorer.refuse(ValueError, *moves)
            scorer.check_all()
            scorer.play(*LOSE)
            scorer.check_all()


@pytest.mark.requires("test_the_end")
def test_human_must_submit():
    """If a human submits no move, play_round raises RuntimeError and changes nothing"""
    for moves in (None, "rock"), ("rock", None):
        for humans in [move is None for move in moves], (True, True):
            scorer = Scorer(5, humans)
            for _ in range(2):
                scorer.refuse(RuntimeError, *moves)
                scorer.check_all()
                scorer.play(*WIN)


@pytest.mark.requires("test_the_end")
def test_no_round_after_the_end():
    """A round after the end raises RuntimeError and changes nothing"""
    for moves in WIN, LOSE:
        scorer = Scorer(3)
        scorer.play(*moves)
        scorer.play(*moves)
        scorer.refuse(RuntimeError, *DRAW)
        scorer.check_all()


class AnyMatch(RuleBasedStateMachine):
    """Good and refused rounds in any order, between any two kinds of player."""

    @initialize(
        best_of=st.sampled_from([3, 1, 5, 9]),
        humans=st.tuples(st.booleans(), st.booleans()),
        five=st.booleans(),
    )
    def start(self, best_of, humans, five):
        self.scorer = Scorer(best_of, humans, five)
        # After a refusal, a human may or may not still hold a move.
        self.nothing_submitted = True

    @rule(a=st.integers(0, 4), b=st.integers(0, 4))
    def play(self, a, b):
        moves = self.scorer.rules.moves
        pair = moves[a % len(moves)], moves[b % len(moves)]
        if self.scorer.over:
            self.scorer.refuse(RuntimeError, *pair)
        else:
            self.scorer.play(*pair)
            self.scorer.check_histories()
            self.nothing_submitted = True

    @precondition(lambda self: not self.scorer.over)
    @rule(pair=st.sampled_from([("banana", "rock"), ("rock", "banana")]))
    def play_a_non_move(self, pair):
        self.scorer.refuse(ValueError, *pair)
        self.nothing_submitted = False

    @precondition(lambda self: self.nothing_submitted and any(self.scorer.humans))
    @rule()
    def forget_to_submit(self):
        self.scorer.refuse(RuntimeError, None, None)

    @invariant()
    def agrees_with_the_record(self):
        self.scorer.check_all()


@pytest.mark.weight(2)
@pytest.mark.requires(
    "test_histories",
    "test_five_moves",
    "test_non_move",
    "test_human_must_submit",
    "test_no_round_after_the_end",
)
def test_any_match():
    """A match stays correct when normal and refused rounds come in any order"""
    run_state_machine_as_test(AnyMatch, settings=settings(max_examples=20, stateful_step_count=10))
