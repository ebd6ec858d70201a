"""Each check finds exactly its files, and their copies never use up the student's space."""

import os
import shutil
from pathlib import Path

import pytest
from support import grade_json, make_course, write_files

from grader.checking.check_folders import CheckFolders
from grader.util.files import contents

FILES = {"work.py": b"x = 1\n", "data/table.csv": b"1,2\n", "data/empty": b""}
CHANGES = {
    "same-size": lambda folder: (folder / "data/table.csv").write_bytes(b"3,4\n"),
    "new-file": lambda folder: (folder / "data/more").touch(),
    "new-folder": lambda folder: (folder / "more").mkdir(),
    "removed-file": lambda folder: (folder / "work.py").unlink(),
    "removed-folder": shutil.rmtree,
}


def test_an_unchanged_folder_is_used_again(tmp_path):
    folders = CheckFolders(str(tmp_path))
    assert folders.next(FILES) == folders.next(dict(FILES)) != folders.next(FILES | {"a": b""})


@pytest.mark.parametrize("change", CHANGES)
def test_no_change_reaches_the_next_check(tmp_path, change):
    folders = CheckFolders(str(tmp_path))
    CHANGES[change](Path(folders.next(FILES)))
    folder = Path(folders.next(FILES))
    assert (dict(contents(folder)), sorted(os.listdir(folder))) == (FILES, ["data", "work.py"])


def test_what_a_check_wrote_and_its_files_stay_for_a_shared_fixture(tmp_path):
    folders = CheckFolders(str(tmp_path))
    first = write_files(folders.next(FILES), {"made.txt": b"a"})
    folders.next(FILES)
    assert dict(contents(first)) == FILES | {"made.txt": b"a"}


@pytest.mark.slow
@pytest.mark.parametrize("settings", ["", "direct = true"], ids=["guarded", "direct"])
def test_many_checks_with_a_large_given_file_do_not_fill_the_folder(tmp_path, settings):
    checks = """
        import shutil, pytest, work
        @pytest.mark.parametrize("n", range(40))
        def test_it(n, tmp_path):
            shutil.copyfile("table.bin", tmp_path / "copy")
            assert work.leave(n) == ["table.bin", "work.py"]
    """
    answer = """
        import os, time
        def leave(n):
            found = sorted(os.listdir())
            open("output.txt", "w").close() if n % 8 else os.chdir("..")
            time.sleep(0.3 if n == 39 else 0)  # the space is measured only now and then
            return found
    """
    files = {"test_it.py": checks, "table.bin": bytes(10 * 2**20)}
    make_course(tmp_path, files, f'given = ["table.bin"]\n{settings}')
    write_files(tmp_path / "solutions/task", {"work.py": answer})
    report = grade_json("--course", tmp_path, "--submission", tmp_path / "solutions")
    assert report["score"] == 10, report
