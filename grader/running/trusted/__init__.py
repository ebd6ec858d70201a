"""The trusted processes. `grade` starts this code and never imports it.

A *job* asks for one student's answer to be graded. A *fault* is a mistake in the course, and never
becomes a student's zero.

- `host` takes jobs from the engine, and `launchers` starts its fork servers.
- `collection` finds an exercise's checks, and gives each to the runner of its kind.
- `prober` has a call traced, or a changed program tried, for `grade explain`.
- `referee` plays the arena's matches.
"""
