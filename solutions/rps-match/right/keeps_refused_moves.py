"""A namedtuple, plain attributes, and submitted moves that survive a refused round."""

from collections import namedtuple

Round = namedtuple("Round", "first second outcome")


class HumanPlayer:
    def __init__(self, name):
        self.name = name
        self.waiting = []

    def submit(self, move):
        self.waiting = [move]

    def choose(self, opponent_history):
        if not self.waiting:
            raise RuntimeError("no move")
        return self.waiting[0]


class ComputerPlayer:
    def __init__(self, name, strategy):
        self.name = name
        self.choose = strategy.choose


class Match:
    def __init__(self, rules, first, second, best_of):
        if best_of < 1 or best_of % 2 != 1:
            raise ValueError(best_of)
        self.rules, self.players, self.best_of = rules, [first, second], best_of
        self.rounds, self.score, self.over, self.winner = (), (0, 0), False, None

    def play_round(self):
        if self.over:
            raise RuntimeError("over")
        b = self.players[1].choose([r[0] for r in self.rounds])
        a = self.players[0].choose([r[1] for r in self.rounds])
        if a not in self.rules.moves or b not in self.rules.moves:
            raise ValueError("not a move")
        self.rounds = (*self.rounds, Round(a, b, self.rules.outcome(a, b)))
        self.score = tuple(sum(r.outcome == o for r in self.rounds) for o in ("win", "lose"))
        for player, wins in zip(self.players, self.score, strict=True):
            if isinstance(player, HumanPlayer):
                player.waiting = []
            if wins > self.best_of / 2:
                self.over, self.winner = True, player.name
        return self.rounds[-1]
