"""Run your script, with you at the keyboard."""

import runpy

if __name__ == "__main__":
    print("Your referee is listening. Try capitals, spaces and typos too.")
    runpy.run_module("referee", run_name="__main__")
