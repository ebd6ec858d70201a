"""Confine the student's process: resource limits wherever they exist, and on Linux a sandbox."""


class Unavailable(Exception):
    """This machine lacks something that the sandbox needs. The text says what."""
