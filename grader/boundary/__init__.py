"""The boundary between the checks and the student's code, which runs in another process.

The rest of `grader` uses `launch.Launcher`, `student.Student` and the records in `outcomes`.
The modules here fall into three groups:

- both processes: `plain`, `packing`, `references`, `proxies`, `peer`;
- the trusted process: `student`, `link`, `policy`, `watchdog`, `launch`, `box`, `problems`;
- the student's process: `guest/`, confined by `confine/`.

Nothing is imported here, so that the student's process never loads the trusted group.
"""
