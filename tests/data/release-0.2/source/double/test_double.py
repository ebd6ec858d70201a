from double import double


def test_two():
    assert double(3) == 6
