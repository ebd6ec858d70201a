"""One loop at the top level, with prompts that mention the results."""

print("Type two moves. I will say whether it is a tie or, say, paper wins")
moves = []
while len(moves) < 2:
    print("Move", len(moves) + 1)
    word = input().lower().strip()
    if word == "rock" or word == "paper" or word == "scissors":
        moves.append(word)

if moves[0] == moves[1]:
    print("It is a tie")
elif "rock" not in moves:
    print("Result: scissors wins")
elif "paper" not in moves:
    print("Result: rock wins")
else:
    print("Result: paper wins")
