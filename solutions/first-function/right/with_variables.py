def markers_left(pile, taken):
    pile -= taken
    return pile


def announce(move):
    text = f"{move} wins"
    print(text)
    return text
