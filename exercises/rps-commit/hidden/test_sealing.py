"""Secrets are gathered in fixtures and judged in fixed words, so that the same mistake gets the
same message whichever secrets it happened to make."""

import hashlib
import random
import re

import pytest
from commitment import commit, verify
from rps_oracle import FIVE

from grader import attach_picture

MOVES = (*FIVE, "well")
SECRETS = ("5f" * 16, "00c0ffee" * 8, "9A" * 20)
SAMPLE_SIZE = 120


def digest(move, secret):
    return hashlib.sha256(f"{secret}:{move}".encode()).hexdigest()


def checked_commit(move):
    pair = commit(move)
    is_pair = isinstance(pair, tuple | list) and len(pair) == 2
    if not is_pair or not all(isinstance(part, str) for part in pair):
        pytest.fail(f"commit({move!r}) should return two strings, but it returned {pair!r}.")
    return pair


@pytest.fixture(scope="module")
def sample():
    """Rows of (move, commitment, secret)."""
    return [(move, *checked_commit(move)) for move in MOVES * (SAMPLE_SIZE // len(MOVES))]


@pytest.mark.weight(3)
@pytest.mark.requires("test_returns_a_pair")
def test_commitment_is_the_digest(sample):
    """The commitment is the SHA-256 hex digest of the secret, a colon and the move"""
    for move, commitment, secret in sample:
        if commitment == digest(move, secret):
            continue
        rows = {"secret": secret, "got": commitment, "wanted": digest(move, secret)}
        lines = (f"{label:7}{ascii(text)[1:-1][:65]}" for label, text in rows.items())
        attach_picture("The secret, your commitment and the right one", "\n".join(lines))
        if secret == digest(move, commitment):
            pytest.fail(f"commit({move!r}) returned (secret, commitment), in that order.")
        pytest.fail(
            f"The commitment from commit({move!r}) is not the digest of f'{{secret}}:{move}'."
        )


@pytest.mark.weight(2)
@pytest.mark.requires("test_secret_is_long")
def test_secret_is_fresh(sample):
    """Every call makes a new secret, with at least 32 random hex digits"""
    secrets = [secret.lower() for _, _, secret in sample]
    if len(set(secrets)) < len(secrets):
        pytest.fail("Two calls of commit returned the same secret.")
    for secret in secrets:
        if not re.fullmatch("[0-9a-f]{32,}", secret):
            pytest.fail(
                f"commit returned the secret {secret!r}, which is not 32 or more hex digits."
            )
    # A counter or a clock never repeats, but most of its digits hardly change.
    places = zip(*map(reversed, secrets), strict=False)
    if sum(len(set(digits)) >= 8 for digits in places) < 32:
        pytest.fail(f"In {len(secrets)} calls, fewer than 32 of the secret's digits looked random.")


@pytest.fixture(scope="module")
def secrets_after_seeding():
    secrets = []
    for _ in range(2):
        random.seed(0)
        secrets.append(checked_commit("rock")[1])
    return secrets


@pytest.mark.requires("test_secret_is_fresh")
def test_secret_is_unpredictable(secrets_after_seeding):
    """The secret does not come from the module random, which can be predicted"""
    first, second = secrets_after_seeding
    if first == second:
        pytest.fail("After random.seed(0), commit('rock') returns the same secret each time.")


def assert_verdict(commitment, move, secret, expected):
    assert verify(commitment, move, secret) == expected


@pytest.mark.weight(3)
@pytest.mark.requires("test_verify_example")
def test_verify_every_move():
    """verify returns True for the committed move, and False for every other move"""
    for secret in SECRETS:
        for sealed in MOVES:
            for move in MOVES:
                assert_verdict(digest(sealed, secret), move, secret, move == sealed)


@pytest.mark.weight(2)
@pytest.mark.requires("test_verify_every_move")
def test_verify_tampering():
    """verify returns False if the secret or any part of the commitment is changed"""
    secret = SECRETS[0]
    commitment = digest("rock", secret)
    for other in SECRETS[1], secret[:-1], secret + "0", "":
        assert_verdict(commitment, "rock", other, False)
    for other in "", commitment[:32], commitment + "0", "banana":
        assert_verdict(other, "rock", secret, False)
    for i, digit in enumerate(commitment):
        other = commitment[:i] + ("1" if digit == "0" else "0") + commitment[i + 1 :]
        assert_verdict(other, "rock", secret, False)
