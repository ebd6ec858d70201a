"""The code that runs in the student's process. The trusted process does not rely on its honesty.

- `fork_server` is a clean process that forks one student's process for each request, on Linux.
- `main` sets the new process up, and `student_end` then answers the requests of the checks.
- `loader` imports the student's files, and `script` runs one of them as a whole program.
- `streams` carries printed text, warnings, log records and input between the two processes.

The student's code can read everything here, so this package must never import a module that loads
a course or holds a secret. `grader.remote` explains proxies, mirrors, views and handles.
"""
