"""Make a student's workspace, and help the student to work in it.

A *workspace* is the student's own folder, with a subfolder for each exercise. A *stub* is the
unfinished file that the student starts from, and a *given file* is a support file that comes with
it. *Progress* says which *stage* each exercise is at, such as not started or solved. A *demo* is an
exercise's `demo.py`, which uses the student's code in a game.
"""
