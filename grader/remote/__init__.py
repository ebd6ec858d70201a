"""The boundary between the checks and the student's code, which runs in another process.

Its interface is `launch.Launcher`, `student.Student` and the records in `outcomes`. Its modules:

- in both processes: `plain` and `packing` (values), `references`, `proxies`, `mirrors` and `views`
  (objects), and `connection` (the conversation);
- in the trusted one: `student`, `link`, `gate` and `policy` (the conversation), `launch`,
  `processes`, `box` and `watchdog` (the process), `relays`, `introspection` and `problems`;
- in the student's: `end/`, confined by `confine/`.

Nothing is imported here, so that the student's process never loads the trusted modules.
"""
