"""The commands of `grade`. A command reads its arguments, calls a feature and prints the result.

`main.py` has the table of commands. A command's function returns the exit status.
"""
