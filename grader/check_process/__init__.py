"""The trusted process: it collects an exercise's checks with pytest and runs them on a student.

`host` takes jobs from the engine, `collection` and `plan` find the checks, `runner` runs them, and
`explain` words a failure. `imports`, `patches` and `guards` make the student's code look local.
"""
