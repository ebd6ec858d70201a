"""The lines of requirements.txt that fix the version of each library that decides a score.

A version that cannot be installed would stop a student altogether. So each line has a marker that
limits it to the Pythons and systems where that version should install. Elsewhere, pip chooses.
"""

from __future__ import annotations

import platform
import re
import sys
from collections.abc import Iterator, Sequence
from importlib import metadata

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

from grader.model.fingerprint import GRADER, PYTHON, deciding_versions

_ON_EVERY_SYSTEM = ("hypothesis",)  # it has compiled code, but the grader cannot run without it
_CI_SYSTEM = ("linux", "x86_64")  # Gradescope and GitHub
_OLDEST_PYTHON = "3.11"


def pins(requirements: Sequence[str]) -> Iterator[str]:
    wanted = {canonicalize_name(each.name): each for each in map(Requirement, requirements)}
    for name, version in deciding_versions(requirements).items():
        own = wanted.get(canonicalize_name(name))
        if name in (PYTHON, GRADER) or (own and own.url):
            continue
        conditions = [f"({own.marker})"] if own and own.marker else []
        conditions += _where_it_installs(name)
        # A local part, as in 2.1.0+cpu, names a build that the usual index does not have.
        pin = f"{name}=={Version(version).public}"
        yield f"{pin}; {' and '.join(conditions)}" if conditions else pin


def _where_it_installs(name: str) -> Iterator[str]:
    library = metadata.distribution(name)
    pythons = ",".join(library.metadata.get_all("Requires-Python", []))
    for each in sorted(SpecifierSet(pythons), key=str):
        if not (each.operator == ">=" and Version(each.version) <= Version(_OLDEST_PYTHON)):
            yield f'python_full_version {each.operator} "{each.version}"'
    if re.search(r"(?m)^Tag: .*-none-any$", library.read_text("WHEEL") or ""):
        return
    # Compiled code is built for the Pythons that existed at the time, which the library lists.
    classifiers = "\n".join(library.metadata.get_all("Classifier", []))
    listed = map(int, re.findall(r"(?m)Python :: 3\.(\d+)$", classifiers))
    minors = [*listed, sys.version_info.minor]
    yield f'python_version >= "3.{min(minors)}" and python_version <= "3.{max(minors)}"'
    if name not in _ON_EVERY_SYSTEM:
        systems = dict.fromkeys([(sys.platform, platform.machine()), _CI_SYSTEM])
        each_system = (f'sys_platform == "{s}" and platform_machine == "{m}"' for s, m in systems)
        yield f"({' or '.join(each_system)})"
