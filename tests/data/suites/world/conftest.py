import pytest

pytest_plugins = ["typing_plugin"]


@pytest.fixture
def clock():
    from world import Clock

    return Clock()
