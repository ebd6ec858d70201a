"""Play connect four against your own best_move. `grade play connect-four O` lets it start."""

import sys

from connect_four import best_move
from grid import EMPTY, Board, drop, legal_moves, show, turn, winner


def human_move(board: Board) -> int:
    choices = [str(column) for column in legal_moves(board)]
    while (answer := input(f"Your column, {turn(board)}: ").strip()) not in choices:
        print(f"Please type one of {', '.join(choices)}.")
    return int(answer)


def computer_move(board: Board) -> int:
    column = best_move(board)
    if column not in legal_moves(board):
        sys.exit(f"best_move returned {column!r}, but should return one of {legal_moves(board)}.")
    print(f"Your program plays column {column}.")
    return int(column)


def main() -> None:
    human = " ".join(sys.argv[1:]).upper() or "X"
    if human not in ("X", "O"):
        sys.exit("Choose X to start or O to go second, as in: grade play connect-four O")
    print(f"You are {human}. Four in a line wins.")
    board = EMPTY
    while not winner(board) and legal_moves(board):
        if turn(board) == human:
            print(f"\n{show(board)}")
            board = drop(board, human_move(board))
        else:
            board = drop(board, computer_move(board))
    print(f"\n{show(board)}")
    print({human: "You win!", None: "A draw."}.get(winner(board), "Your program wins."))


if __name__ == "__main__":
    main()
