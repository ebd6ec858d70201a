"""The student's Match, played in step with an independent record of what it should say."""

import pytest
from game_rules import CLASSIC, LIZARD_SPOCK
from match import ComputerPlayer, HumanPlayer, Match
from rps_oracle import FIVE, outcome

NAMES = ("First", "Second")


class Puppet:
    """A strategy that plays the move it is told to, and notes each history that it is shown."""

    def __init__(self):
        self.move = "rock"
        self._shown = []

    def choose(self, history):
        self._shown.append(list(history))
        return self.move

    def __repr__(self):
        return "<a strategy>"


def fields(played):
    return tuple(getattr(played, name, None) for name in ("first", "second", "outcome"))


class Scorer:
    """`humans` says, for each of the two seats, whether a HumanPlayer sits there."""

    def __init__(self, best_of, humans=(False, False), five=False):
        self.best_of, self.humans = best_of, humans
        self.rules = LIZARD_SPOCK if five else CLASSIC
        self.puppets = Puppet(), Puppet()
        self.players = [
            HumanPlayer(name) if human else ComputerPlayer(name, puppet)
            for name, human, puppet in zip(NAMES, humans, self.puppets, strict=True)
        ]
        self.match = Match(self.rules, *self.players, best_of)
        self.rounds = []
        self.events = []

    @property
    def story(self):
        return f"best_of is {self.best_of}. Rounds so far: {'; '.join(self.events) or 'none'}."

    @property
    def score(self):
        outcomes = [result for _, _, result in self.rounds]
        return outcomes.count("win"), outcomes.count("lose")

    @property
    def over(self):
        return 2 * max(self.score) > self.best_of

    def prepare(self, *moves):
        """Make each player ready to choose their move. None submits nothing."""
        for seat, move in enumerate(moves):
            self.puppets[seat]._shown.clear()
            if move is not None and self.humans[seat]:
                self.players[seat].submit(move)
            elif move is not None:
                self.puppets[seat].move = move

    def play(self, a, b):
        self.prepare(a, b)
        self.events.append(f"{a} against {b}")
        self.rounds.append((a, b, outcome(FIVE, a, b)))
        played = self.match.play_round()
        assert fields(played) == self.rounds[-1], f"{self.story} This is the last Round."
        return played

    def refuse(self, error, a, b):
        self.prepare(a, b)
        self.events.append(f"{a or 'no move'} against {b or 'no move'} (refused)")
        with pytest.raises(error):
            self.match.play_round()

    def check_rounds(self):
        rounds = self.match.rounds
        if not isinstance(rounds, tuple):
            pytest.fail(f".rounds should be a tuple, not {type(rounds).__name__}.")
        got = [fields(played) for played in rounds]
        assert got == self.rounds, f"{self.story} These are the moves and outcomes in .rounds."

    def check_score(self):
        assert self.match.score == self.score, self.story

    def check_end(self):
        winner = NAMES[self.score.index(max(self.score))] if self.over else None
        assert self.match.over == self.over, self.story
        assert self.match.winner == winner, self.story

    def check_all(self):
        self.check_rounds()
        self.check_score()
        self.check_end()

    def check_histories(self):
        """Check what the strategies were shown during the latest round."""
        for seat, puppet in enumerate(self.puppets):
            if self.humans[seat]:
                continue
            player = f"the {NAMES[seat].lower()} player"
            if len(puppet._shown) != 1:
                pytest.fail(f"In one round, {player} was asked {len(puppet._shown)} times.")
            expected = [played[1 - seat] for played in self.rounds[:-1]]
            if puppet._shown[0] != expected:
                pytest.fail(
                    f"{self.story}\nIn that last round, {player} should have been shown "
                    f"{expected}, but was shown {puppet._shown[0]}."
                )
