"""A round robin of a class's bots. The exercise supplies the match, in `hidden/arena.py`.

    entrants ─► tournament ─► referees ─► referee ─► match ─► two seats, each a confined process
                    └─► standings ─► publish: the leaderboard, the page and the replays

A *match* is one call of the exercise's `play`. A *pairing* is all the matches of two bots.
"""
