"""Read two moves from the keyboard, and print who wins."""


def main() -> None:
    """Ask for two moves, then print "rock wins", "paper wins", "scissors wins" or "tie"."""
    print("The referee is not written yet.")


if __name__ == "__main__":
    main()
