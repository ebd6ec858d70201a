"""Confine the student's process: resource limits wherever they exist, and on Linux a sandbox."""

# Options of prctl(2).
PR_SET_PDEATHSIG = 1
PR_SET_NO_NEW_PRIVS = 38


class Unavailable(Exception):
    """This machine lacks something that the sandbox needs. The text says what."""
