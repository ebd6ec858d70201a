"""The trusted process, which collects an exercise's checks and runs them on a student's code.

`grade` starts this code and never imports it. The student's code runs in another process.

A *job* asks for one student's answer to be graded. The *plan* lists the checks in running order.
A *placeholder* stands for a name that a check imports before there is any student. A *fault* is
a mistake in the course, and never becomes a student's zero.

`host` takes jobs from the engine, `collection` and `plan` find the checks, and `runner` runs
them. `imports`, `binding` and `patches` make the student's code look local. `connection` talks
to the student's process, and `referee` plays the arena's matches.
"""
