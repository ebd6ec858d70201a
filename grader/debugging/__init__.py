"""Explain a failing check: step through its call, and look for the faulty line.

These modules start no process and no thread, so they also work in a browser.

- `code` is one parsed cell or file, and `Edit` is a small change to it.
- `expression_edits` and `statement_edits` list the changes that often repair a beginner's mistake.
- `edits` gathers those for a whole program, and applies one.
- `search` chooses which changed programs to try.
- `explaining` turns a recording and a fix into an `Explanation`.

`debugger` runs the student's code for them in confined processes, and decides who may see what.
"""
