"""Slow libraries are imported once, and that changes nothing for a student."""

import subprocess
import sys

import pytest
from support import checks_of, grade_json, make_course, write_files
from support.sources import code, notebook

WORK = """
    import sys
    was_loaded = "numpy" in sys.modules, "pandas" in sys.modules
    import tempfile
    import numpy
    tempfile.TemporaryFile().close()
    drawn = float(numpy.random.random())
"""
CHECK = """
    import hw

    def test_it(record_property):
        record_property("drawn", hw.drawn)
        record_property("numpy", int(hw.was_loaded[0]))
        assert not hw.was_loaded[1]
"""


@pytest.mark.slow
def test_the_stub_decides_and_the_random_numbers_stay_the_same(tmp_path):
    for name, stub in {"plain": "x = 1", "slow": "import numpy"}.items():
        files = {"hw.ipynb": notebook(code(stub)), "test_it.py": CHECK}
        make_course(tmp_path / "course", files, name=name, student_files=["hw.ipynb"])
        write_files(tmp_path, {f"student/{name}/hw.ipynb": notebook(code(WORK))})
    report = grade_json("--course", "course", "--submission", "student", cwd=tmp_path)
    assert [checks_of(report, n)["test_it"]["status"] for n in (0, 1)] == ["passed"] * 2
    plain, slow = (exercise["metrics"] for exercise in report["exercises"])
    assert (plain["numpy"], slow["numpy"]) == (0, 1) and plain["drawn"] == slow["drawn"]


LOADED = "import sys\ndef loaded():\n    return 'chardet' in sys.modules\n"
ASKS = """
    import sys
    from work import *

    def test_it(record_property):
        record_property("checks", int("chardet" in sys.modules))
        record_property("answer", int(loaded()))
"""


@pytest.mark.slow
def test_only_checks_that_read_text_pay_for_the_decoder(tmp_path):
    stub, reads = LOADED.encode("utf-16"), "    from grader import read_source\n"
    kinds = {
        "a": ("", ""),
        "b": ("", "direct = true"),
        "c": (reads, ""),
        "d": (reads, "direct = true"),
    }
    for name, (more, settings) in kinds.items():
        make_course(tmp_path, {"work.py": stub, "test_it.py": more + ASKS}, settings, name)
    found = [tuple(each["metrics"].values()) for each in grade_json(cwd=tmp_path)["exercises"]]
    assert found == [(0, 0), (0, 0), (1, 0), (1, 1)]


def test_a_host_can_start_its_fork_servers_before_it_has_imported_pytest():
    program = "import sys, grader.running.trusted.host; sys.exit('pytest' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
