"""What runs in the page's worker, under Pyodide. It has no threads, processes or timers.

- `requests` does what the page asks for.
- `engine` runs the checks, with the runner of direct checks, and `limits` stops endless code.
- `debugger` steps through a failing call, and `demo` plays an exercise's game.
"""
