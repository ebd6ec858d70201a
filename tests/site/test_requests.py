"""What the page gets for its requests. This Python stands in for the browser's."""

import json
import subprocess
import sys
import zipfile
from base64 import b64encode

import pytest
from support import make_course

from grader.authoring.public_course import public_course
from grader.authoring.releasing import proved_copy
from grader.model.course import load_course
from grader.site.runtime import Runtime
from grader.site.writing import write_site
from grader.util.archives import zipped

pytestmark = pytest.mark.slow

# The engine takes over its process's signals and chance, so it gets a process of its own.
WORKER = """
import json, sys
from grader.site.browser.requests import Requests
answer = Requests(sys.argv[1], lambda kind, text: None, lambda: None).answer
asked = json.load(sys.stdin).items()
print(json.dumps({name: json.loads(answer(a, json.dumps(r))) for name, (a, r) in asked}))
"""
STUB, RIGHT, WRONG = (
    f"def double(n):\n    {n}\n" for n in ("pass", "return n * 2", "return n + 2")
)
CHECKS = """
    from work import double
    def test_two(): assert double(2) == 4
    def test_three(): assert double(3) == 6
"""
HELPED = {"work.py": "from mine import double  # é\n", "mine.py": RIGHT}


def work(files, action="run"):
    return action, {"work": {"task": files}}


def upload(name, data):
    return "unpack", {"name": name, "data": b64encode(data).decode()}


def in_a_zip(files, encoding="utf-8"):
    return zipped({f"task/{name}": text.encode(encoding) for name, text in files.items()})


REQUESTS = {  # one worker serves them all, in this order
    "helped": work(HELPED),
    "helper is gone": work({"work.py": HELPED["work.py"]}),
    "wrong": work({"work.py": WRONG}),
    "explained": work({"work.py": WRONG}, "explain"),
    "syntax": work({"work.py": "\ndef double(n)\n"}),
    "stub": work({"work.py": STUB}),
    "zip": upload("submission.zip", in_a_zip(HELPED | {"picture.png": "\0"})),
    "zip in UTF-16": upload("submission.zip", in_a_zip({"work.py": f"# é\n{RIGHT}"}, "utf-16")),
    "zip of stubs": upload("submission.zip", in_a_zip({"work.py": STUB})),
    "zip of a renamed file": upload("submission.zip", in_a_zip({"old.txt": "My notes"})),
    "half a zip": upload("submission.zip", in_a_zip(HELPED)[:60]),
}


@pytest.fixture(scope="module")
def replies(tmp_path_factory):
    top = tmp_path_factory.mktemp("requests")
    course = load_course(make_course(top / "course", {"work.py": STUB, "test_it.py": CHECKS}))
    with proved_copy(public_course(course, course.exercises), course) as public:
        write_site(public, top / "site", Runtime({}, "", "", []))
    with zipfile.ZipFile(next(top.glob("site/*/course.zip"))) as archive:
        archive.extractall(top / "unpacked")
    command = [sys.executable, "-c", WORKER, top / "unpacked"]
    done = subprocess.run(command, input=json.dumps(REQUESTS), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_no_run_leaves_anything_for_the_next_one(replies):
    results = [replies[name]["result"] for name in ("helped", "helper is gone", "wrong", "stub")]
    assert [each["score"] for each in results] == [10, 0, 5, 0]
    assert [each["started"] for each in results] == [True, True, True, False]


def test_the_editor_is_told_the_line_and_never_the_fix(replies):
    assert [replies[name]["line"] for name in ("syntax", "explained")] == [["work.py", 2]] * 2
    assert replies["explained"]["result"] == replies["wrong"]["result"]
    assert "n + 2" in replies["explained"]["html"] and "n * 2" not in str(replies["explained"])


@pytest.mark.parametrize(
    ("name", "loaded"),
    [
        ("zip", {"task": HELPED}),
        ("zip in UTF-16", {"task": {"work.py": f"# é\n{RIGHT}"}}),
        ("zip of stubs", {}),  # they must not replace what the browser has saved
        ("zip of a renamed file", {"task": {"old.txt": "My notes"}}),
    ],
)
def test_a_zip_gives_back_the_students_own_texts(replies, name, loaded):
    assert replies[name] == {"work": loaded, "error": None}


def test_a_damaged_zip_loads_nothing_and_is_named(replies):
    reply = replies["half a zip"]
    assert not reply.get("work")
    assert "submission.zip" in reply["error"] and "/submission.zip" not in reply["error"]
