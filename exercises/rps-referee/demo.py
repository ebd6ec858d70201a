"""Run your script, with you at the keyboard."""

import runpy

if __name__ == "__main__":
    print("Your program is running. Also try capital letters, spaces and typing mistakes.")
    runpy.run_module("referee", run_name="__main__")
