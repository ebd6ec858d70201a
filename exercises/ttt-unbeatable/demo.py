"""Play against your own `best_move`. You are X; `grade play ttt-unbeatable O` makes you O."""

import sys
from itertools import cycle, islice

from tictactoe import winner
from ttt_terminal import ask_cell, draw
from unbeatable import best_move


def ask_program(cells: list[str]) -> int:
    board = tuple(cells)
    cell = best_move(board)
    if cell not in [number for number, mark in enumerate(board) if mark == " "]:
        sys.exit(f"Your best_move({board}) returned {cell!r}, which is not an empty cell.")
    return int(cell)


def main() -> None:
    human = " ".join(sys.argv[1:]).upper() or "X"
    if human not in ("X", "O"):
        sys.exit("Choose a side: grade play ttt-unbeatable X, or grade play ttt-unbeatable O")
    print(f"You are {human}, against your own program. X starts.")
    cells = [" "] * 9
    for player in islice(cycle("XO"), 9):
        if player == human:
            draw(cells)
            cell = ask_cell(cells, f"Where do you put your {human}? ")
        else:
            cell = ask_program(cells)
            print(f"Your program takes cell {cell}.")
        cells[cell] = player
        if winner(cells):
            break
    draw(cells)
    if winner(cells) == human:
        print("You win, so your program is not unbeatable yet. Run the checks to learn more.")
    else:
        print("Your program wins." if winner(cells) else "A draw.")


if __name__ == "__main__":
    main()
