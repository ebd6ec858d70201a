"""Which files a site gets for running Python, and from where. pip is not run."""

import json

import pytest
from support import write_files

from grader.site import runtime
from grader.util.errors import UsageError

FOLDER = f"pyodide-{runtime.VERSION}/"
COMPILED = {
    "pandas": {"file_name": "pandas.whl", "depends": ["NumPy"]},
    "numpy": {"file_name": "numpy.whl", "depends": []},
    "scipy": {"file_name": "scipy.whl", "depends": []},
}


@pytest.fixture(autouse=True)
def fetched(tmp_path, monkeypatch):
    """Record what pip is asked for. It has a wheel of everything that is not compiled."""
    asked = []

    def fetch(requirement, *options):
        asked.append(requirement)
        if requirement.lower().startswith((*COMPILED, "torch")):
            raise runtime._NotFetched("No wheel.")
        return {f"{requirement.partition('=')[0]}.whl": b"a wheel"}

    monkeypatch.setattr(runtime, "_fetch", fetch)
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / "cache")
    return asked


@pytest.fixture
def folder(tmp_path):
    lock = json.dumps({"info": {"abi_version": runtime._ABI}, "packages": COMPILED})
    files = dict.fromkeys([*runtime._CORE, "pandas.whl", "numpy.whl"], "")
    return write_files(tmp_path / "pyodide", files | {"pyodide-lock.json": lock})


def test_a_folder_gives_a_site_that_needs_no_other_host(folder):
    found = runtime.gather(str(folder), ["Pandas>=2", "tabulate"])
    assert found.address == FOLDER and f"{FOLDER}pyodide{found.suffix}" in found.files
    assert {f"{FOLDER}pandas.whl", f"{FOLDER}numpy.whl"} <= found.files.keys()
    assert [each for each in found.packages if each not in found.files] == ["pandas"]
    assert "wheels/tabulate.whl" in found.packages


def test_an_address_is_only_written_down_and_a_wheel_is_fetched_once(fetched):
    first = runtime.gather("http://127.0.0.1/pyodide", ["tabulate"])
    assert (first.address, first.suffix) == ("http://127.0.0.1/pyodide/", ".mjs")
    assert sorted(first.files) == sorted(first.packages)
    fetched.clear()
    assert runtime.gather(None, ["tabulate"]) == first._replace(address=runtime.CDN)
    assert fetched == []


@pytest.mark.parametrize(
    ("changes", "needed", "fact"),
    [
        ({}, ["torch"], "torch"),
        ({}, ["scipy"], "scipy.*--pyodide"),
        ({"pyodide-lock.json": '{"info": {"abi_version": "2024_0"}}'}, [], "npm install"),
        ({"pyodide-lock.json": '{"info": '}, [], "pyodide-lock.json"),
    ],
)
def test_a_site_that_could_not_start_is_refused(folder, changes, needed, fact):
    with pytest.raises(UsageError, match=fact):
        runtime.gather(str(write_files(folder, changes)), needed)
