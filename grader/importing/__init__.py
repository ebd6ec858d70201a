"""`grade import`: turn material that was written for another tool into ordinary exercises.

`recognising` chooses a reader. Each reader returns drafts, which are whole exercises in memory, and
only `saving` writes to the course. The readers are `exercism`, `suites/` for folders of tests, and
`notebooks/` for nbgrader and Otter. `helpers/` has small modules that imported checks may need.
"""
