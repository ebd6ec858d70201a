"""A digest that changes whenever a result could change, so that results can be reused."""

from __future__ import annotations

import hashlib
import os

from msgspec import structs

import grader
from grader.model import visibility
from grader.model.course import Exercise
from grader.model.visibility import Audience
from grader.util.digests import digest


def checks_digest(exercise: Exercise, secret: str) -> str:
    """Digest the exercise's settings, checks and helpers, the secret and the grader's version.

    The stubs are left out, because a person who works in the course's own folder edits them.
    """
    settings = structs.replace(exercise, directory="", hints=())
    own = visibility.exercise_files(exercise, Audience.CHECKS)
    shared = visibility.shared_files(exercise.course_root, Audience.CHECKS)
    # The digest may be stored where others can read it. A slow hash makes the secret hard to guess.
    key = hashlib.pbkdf2_hmac("sha256", os.fsencode(secret), b"grade", 20_000) if secret else b""
    return digest(grader.__version__, settings, own, shared, key)
