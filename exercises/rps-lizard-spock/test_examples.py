import lizard_spock
import pytest
from lizard_spock import play


def test_what_loses_to_spock():
    """loses_to["spock"] is the set of moves that Spock beats"""
    loses_to = lizard_spock.loses_to
    if not hasattr(loses_to, "keys"):
        pytest.fail(f"loses_to should be a dictionary, but it is {loses_to!r}.")
    if "spock" not in loses_to:
        pytest.fail("loses_to has no key 'spock'.")
    if loses_to["spock"] != {"scissors", "rock"}:
        found = loses_to["spock"]
        shown = f"the set of {sorted(found, key=str)}" if isinstance(found, set) else repr(found)
        pytest.fail(f"loses_to['spock'] should be the set of ['rock', 'scissors'], not {shown}.")


def test_names_the_winner():
    """play returns the winning move, followed by "wins" """
    assert play("lizard", "spock") == "lizard wins"
    assert play("rock", "spock") == "spock wins"


@pytest.mark.requires("test_names_the_winner")
def test_lizard_ties_with_lizard():
    """Lizard against lizard is a tie"""
    assert play("lizard", "lizard") == "tie"
