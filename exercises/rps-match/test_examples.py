import pytest
from game_rules import CLASSIC
from match import ComputerPlayer, HumanPlayer, Match


class AlwaysRock:
    def choose(self, history):
        return "rock"

    def __repr__(self):
        return "AlwaysRock()"


class Copycat:
    """A strategy that opens with rock, then repeats the opponent's latest move."""

    def choose(self, history):
        return history[-1] if history else "rock"

    def __repr__(self):
        return "Copycat()"


def test_human_player():
    """A HumanPlayer has a name, and chooses the move that was submitted last"""
    player = HumanPlayer("You")
    assert player.name == "You"
    player.submit("rock")
    assert player.choose([]) == "rock"
    player.submit("scissors")
    player.submit("paper")
    assert player.choose(["scissors"]) == "paper"


def test_computer_player():
    """A ComputerPlayer has a name, and returns the move that its strategy chooses"""
    player = ComputerPlayer("Robot", Copycat())
    assert player.name == "Robot"
    assert player.choose([]) == "rock"
    assert player.choose(["scissors", "paper"]) == "paper"


@pytest.mark.requires("test_human_player", "test_computer_player")
def test_one_round():
    """play_round returns both moves, and the outcome for the first player"""
    for move, outcome in ("paper", "win"), ("scissors", "lose"):
        you = HumanPlayer("You")
        match = Match(CLASSIC, you, ComputerPlayer("Robot", AlwaysRock()), 3)
        you.submit(move)
        played = match.play_round()
        if not all(hasattr(played, name) for name in ("first", "second", "outcome")):
            pytest.fail("play_round() should return a Round with .first, .second and .outcome.")
        assert played.first == move
        assert played.second == "rock"
        assert played.outcome == outcome


@pytest.mark.requires("test_one_round")
def test_best_of_three():
    """A player with two wins is the winner of a best-of-3 match"""
    you = HumanPlayer("You")
    match = Match(CLASSIC, you, ComputerPlayer("Robot", AlwaysRock()), 3)
    for move in "paper", "scissors", "paper":
        you.submit(move)
        match.play_round()
    assert match.score == (2, 1), "You won, lost and won."
    assert match.winner == "You", "You won, lost and won."
