def with_tax(amount):
    return amount * 2
