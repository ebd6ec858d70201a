import pytest


@pytest.fixture
def typing(monkeypatch):
    def type_in(*lines):
        answers = iter(lines)
        monkeypatch.setattr("builtins.input", lambda prompt="": next(answers))

    return type_in
