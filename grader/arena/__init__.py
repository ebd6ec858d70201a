"""Play every bot in a class against every other. The exercise's `hidden/arena.py` has the rules.

    run ─► tournament ─► grading.referees ─► a match of two bots, each in a confined process
               └─► standings ─► publish: the leaderboard, its page and the replays

A *bot* is a student's program. An *entrant* is a student with a bot, and an *absentee* has none.
A *match* is one call of the exercise's `play`, and a *seat* is the first or second place in it.
A *pairing* is all the matches of two bots. A *share* is a bot's fraction of a match's points.
"""
