"""The instructor's tools: start an exercise, verify a course, and release it.

A *stub* is the unfinished file that students complete, and the *reference answer* is the
instructor's own solution. To *release* a course is to make a *handout*, which is the students'
copy, or an *autograder*, which is a zip for Gradescope. Each is first tried as a *trial copy*: a
temporary course with only the files that will be released.

`starter/` has the templates of `grade new`, and `scripts/` has those of `grade release`.
"""
