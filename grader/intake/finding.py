"""Choose, from a submission's files, those that answer one exercise."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Collection

from grader.course import Exercise
from grader.intake.notebook import notebook_code
from grader.intake.submission import Refused, Submission
from grader.limits import MIB, NOTEBOOK_BYTES, SOURCE_BYTES
from grader.sources import Sources
from grader.text import decode

_NOT_TEXT = {
    b"%PDF": "a PDF",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"GIF8": "a picture",
    b"PK\x03\x04": "a zip or a Word document",
    b"\xd0\xcf\x11\xe0": "a Word document",
    b"{\\rtf": "a rich text document",
}
# Folders of a course, for when `exercises/` or `solutions/` is the submission.
_NEVER_THE_STUDENTS = frozenset({"hidden"})
_OTHER_ANSWERS = frozenset({"right", "wrong"})


def find_sources(
    submission: Submission,
    exercise: Exercise,
    *,
    alone: bool = False,
    others: Collection[Exercise] = (),
) -> Sources:
    """`alone` says that no other exercise is being graded. `others` are the course's exercises."""
    finder = _Finder(submission, exercise, alone and len(exercise.files) == 1, others)
    for file in exercise.files:
        try:
            finder.take(file)
        except Refused as refusal:
            finder.absent[file] = str(refusal)
    try:
        finder.take_helpers()
    except Refused as refusal:
        return Sources(absent=dict.fromkeys(exercise.files, str(refusal)))
    return Sources(finder.files, finder.origins, finder.cells, finder.absent, finder.notes)


class _Finder:
    def __init__(
        self,
        submission: Submission,
        exercise: Exercise,
        any_name: bool,
        others: Collection[Exercise],
    ) -> None:
        self.files: dict[str, bytes] = {}
        self.origins: dict[str, str] = {}
        self.cells: dict[str, list[tuple[int, int]]] = {}
        self.absent: dict[str, str] = {}
        self.notes: list[str] = []
        self._submission, self._exercise, self._any_name = submission, exercise, any_name
        self._taken_names = {posixpath.basename(f) for f in (*exercise.files, *exercise.given)}
        self._taken_names |= {posixpath.basename(f) for other in others for f in other.files}
        foreign = {other.name for other in others} - {exercise.name} | _NEVER_THE_STUDENTS
        self._paths = [
            path for path in submission.files if foreign.isdisjoint(path.split("/")[:-1])
        ]

    def take(self, file: str) -> None:
        if self._submission.refusal:
            raise Refused(self._submission.refusal)
        path = self._choose(file)
        data = self._read(path)
        if file.endswith(".py"):
            if path.lower().endswith(".ipynb"):
                code, self.cells[file] = notebook_code(path, data)
                _require_size(f"The code in {path}", len(code), SOURCE_BYTES)
            else:
                code = _python_text(path, data)
            if not code.strip() and (self._exercise.folder / file).read_bytes().strip():
                self.cells.pop(file, None)
                raise Refused(f"{path} is empty. Save your work, and try again.")
            data = code.encode()
        self.files[file], self.origins[file] = data, path
        if posixpath.basename(path) != posixpath.basename(file):
            self.notes.append(f"{path} was graded as {file}")

    def take_helpers(self) -> None:
        """Bring along what lies beside the student's files and is named in their text."""
        if not self.origins:
            return
        file, origin = next(iter(self.origins.items()))
        top = "".join(f"{part}/" for part in origin.split("/")[: -len(file.split("/"))])
        own_folders = {name.split("/")[0] for name in self._exercise.files if "/" in name}
        waiting: dict[str, list[str]] = {}
        for path in self._paths:
            name = path.removeprefix(top)
            is_known = name in (*self._exercise.files, *self._exercise.given)
            if path.startswith(top) and not is_known and path not in self.origins.values():
                head, _, rest = name.partition("/")
                if not (rest and head in _OTHER_ANSWERS):
                    waiting.setdefault(head, []).append(path)
        unread = [data for name, data in self.files.items() if name.endswith(".py")]
        while unread and waiting:
            text = unread.pop().decode()
            for head in [h for h in waiting if h in own_folders or _is_named(h, text)]:
                for path in waiting.pop(head):
                    name, data = path.removeprefix(top), self._read(path)
                    if name.endswith(".py"):
                        data = _decode_python(data).encode()
                        unread.append(data)
                    self.files[name] = data

    def _choose(self, file: str) -> str:
        expected, single = f"{self._exercise.name}/{file}", self._submission.single
        name = posixpath.basename(file)
        paths = [single] if single else self._paths
        if single and len(self._exercise.files) > 1 and file in self._paths:
            return file
        free = [p for p in paths if posixpath.basename(p) not in self._taken_names]
        ranks: tuple[Callable[[], list[str]], ...] = (
            lambda: [p for p in paths if p == expected],
            lambda: [p for p in paths if f"/{p}".endswith(f"/{expected}")],
            lambda: [p for p in paths if p == file],
            lambda: [p for p in paths if f"/{p}".endswith(f"/{file}")],
            lambda: [p for p in paths if posixpath.basename(p) == name and self._is_unique(name)],
            lambda: [p for p in free if _is_nearly(posixpath.basename(p), name)],
            lambda: self._of_any_name([single] if single else free) if name.endswith(".py") else [],
        )
        for rank in ranks:
            if candidates := rank():
                return self._only(file, candidates)
        seen = ", ".join(paths[:5]) + (", ..." if paths[5:] else "")
        holds = f"holds {seen}" if seen else "is empty"
        raise Refused(
            f"There is no {file} in the submission, which {holds}. Save it as {expected}."
        )

    def _is_unique(self, name: str) -> bool:
        """A package's `__init__.py`, say, is known only by its folder."""
        same = [file for file in self._exercise.files if posixpath.basename(file) == name]
        return len(same) == 1 and not name.startswith("__")

    def _of_any_name(self, paths: list[str]) -> list[str]:
        code = [p for p in paths if p.lower().endswith((".py", ".ipynb"))]
        if not self._submission.single:
            code = [
                p for p in code if not re.match(r"test_|conftest|demo\.", posixpath.basename(p))
            ]
        notebooks = [p for p in code if p.lower().endswith(".ipynb")]
        if self._any_name and len(code) == 1:
            return code
        return [p for p in notebooks if self._any_name or self._exercise.name in p.split("/")]

    def _only(self, file: str, candidates: list[str]) -> str:
        in_own_folder = [p for p in candidates if self._exercise.name in p.split("/")]
        candidates = in_own_folder or candidates
        if len(candidates) > 1 and len({self._read(path) for path in candidates[:50]}) > 1:
            raise Refused(
                f"More than one file could be {file}: {', '.join(candidates[:6])}. Keep only the "
                f"one that you mean, or save it as {self._exercise.name}/{file}."
            )
        return candidates[0]

    def _read(self, path: str) -> bytes:
        file = self._submission.files[path]
        if path.lower().endswith((".py", ".py.txt", ".ipynb")):
            is_notebook = path.lower().endswith(".ipynb")
            _require_size(path, file.size, NOTEBOOK_BYTES if is_notebook else SOURCE_BYTES)
        else:
            _require_size(path, file.size, NOTEBOOK_BYTES)
        try:
            return file.read()
        except OSError as error:
            raise Refused(f"{path} cannot be read ({error.strerror}).") from None


def _require_size(what: str, size: int, limit: int) -> None:
    if size > limit:
        raise Refused(f"{what} is over the limit of {limit // MIB} MiB for such a file. Trim it.")


def _is_nearly(found: str, name: str) -> bool:
    """Board.py, board (1).py, board-2.py, board.py.txt, jane_board.py and board.ipynb are near."""
    stem, suffix = map(re.escape, posixpath.splitext(name.lower()))
    endings = rf"{suffix}(\.txt|{suffix})?" + (r"|\.ipynb" if name.endswith(".py") else "")
    is_a_test = re.match(r"test_|.*_test\.", found.lower())
    pattern = rf"(.*[\W_])?{stem.replace('_', '[-_ ]?')}(\d+|[\W_].*)?({endings})"
    return not is_a_test and re.fullmatch(pattern, found.lower()) is not None


def _is_named(entry: str, text: str) -> bool:
    word = entry.removesuffix(".py")
    return word in text and re.search(rf"(?<!\w){re.escape(word)}(?!\w)", text) is not None


def _python_text(path: str, data: bytes) -> str:
    kind = next((kind for start, kind in _NOT_TEXT.items() if data.startswith(start)), None)
    text = _decode_python(data)
    if kind or "\0" in text:
        raise Refused(f"{path} is {kind or 'not text'}, not Python. Save your code as plain text.")
    return text


def _decode_python(data: bytes) -> str:
    declared = re.match(rb"(?:[^\n]*\n)??[ \t]*#[^\n]*?coding[:=][ \t]*([-\w.]+)", data)
    try:
        data.decode()
    except UnicodeDecodeError:
        if declared:
            try:
                return decode(data.decode(declared[1].decode()).encode())
            except (LookupError, ValueError):
                pass
    return decode(data)
