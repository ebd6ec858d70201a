"""`grade watch`: grade an exercise each time the student saves it.

An *attempt* is one saved version of the student's files. Background threads *post* an *event* when
a key is pressed, a file is saved or an attempt is graded. One loop handles the events in turn, and
draws the *screen*.
"""
