"""The parts of `compare.py`, which times kata-grader beside its peers.

workloads -> graders, notebooks -> trials -> rows -> tables. `environments` installs the graders,
and `programs/` holds the scripts that run inside those environments.
"""
