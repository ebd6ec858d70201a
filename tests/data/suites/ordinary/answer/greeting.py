WRONG = False

name = input("Name? ")
print(f"Hello, {name.lower() if WRONG else name}!")
