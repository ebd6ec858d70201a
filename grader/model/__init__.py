"""The data that the rest of the grader shares, and the rules for reading it from a course.

A *course* is a folder of *exercises*. An exercise has *stubs*, which the student fills in, and
*checks*, which are visible or hidden. A student works in a *workspace*, and hands in a
*submission*. The part of a submission that belongs to one exercise is its *sources*.

Running a check gives an *outcome*, which has a *status*. Scoring turns outcomes into *results*,
and the results of one submission make a *report*.
"""
