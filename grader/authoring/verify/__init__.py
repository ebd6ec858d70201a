"""`grade verify`: test that a course's checks pass right answers and catch wrong ones.

Start reading at `steps.py`. Each step adds *findings* to an exercise's *verification*. A finding is
a fault, which the instructor must fix, or a warning, or a note. A *mutant* is a reference answer
with one small change, and a *survivor* is a mutant that passes every check.
"""
