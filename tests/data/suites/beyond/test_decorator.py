from garage import rounded


@rounded
def half(number):
    return number / 2


def test_a_decorator_at_import():
    assert half(8.2) == 4
