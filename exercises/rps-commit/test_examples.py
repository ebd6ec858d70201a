import re

import pytest
from commitment import commit, verify

SECRET = "0123456789abcdef0123456789abcdef"
SEALED_ROCK = "2ec0b0f0d2e3c21af56327fc183ba7bab2f8e3d7d34ba929c5d1fb80617bd17f"


@pytest.fixture(scope="module")
def pairs():
    return {move: commit(move) for move in ("rock", "paper")}


def test_returns_a_pair(pairs):
    """commit returns two strings, and different moves get different commitments"""
    for move, pair in pairs.items():
        is_pair = isinstance(pair, tuple | list) and len(pair) == 2
        if not is_pair or not all(isinstance(part, str) for part in pair):
            pytest.fail(f"commit({move!r}) should return two strings, but it returned {pair!r}.")
    if pairs["rock"][0] == pairs["paper"][0]:
        pytest.fail("commit('rock') and commit('paper') returned the same commitment.")


@pytest.mark.requires("test_returns_a_pair")
def test_secret_is_long(pairs):
    """The secret is at least 32 hex digits"""
    _, secret = pairs["rock"]
    if len(secret) < 32:
        pytest.fail(f"The secret from commit('rock') has {len(secret)} characters, not 32 or more.")
    if not re.fullmatch("[0-9a-fA-F]+", secret):
        pytest.fail(
            f"The secret from commit('rock') is {secret!r}, but only hex digits are allowed."
        )


def test_verify_example():
    """verify accepts the move that was committed, and no other move"""
    for move, expected in ("rock", True), ("paper", False):
        assert verify(SEALED_ROCK, move, SECRET) == expected
