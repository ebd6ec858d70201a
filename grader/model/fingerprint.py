"""Digests that change whenever a result might, so that results can be kept and reused."""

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
    """Cover the exercise's settings, checks and helpers, the secret and the grader's version.

    Not the stubs: in a course's own folder, they are what somebody is editing.
    """
    settings = structs.replace(exercise, directory="", hints=())
    own = visibility.exercise_files(exercise, Audience.CHECKS)
    shared = visibility.shared_files(exercise.course_root, Audience.CHECKS)
    # Stretched, because a digest may be stored where the secret must not be guessed from it.
    key = hashlib.pbkdf2_hmac("sha256", os.fsencode(secret), b"grade", 20_000) if secret else b""
    return digest(grader.__version__, settings, own, shared, key)
