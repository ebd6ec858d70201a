"""Match the students in a download with the people on a roster, without guessing."""

from __future__ import annotations

import html
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from grader.classroom import exports
from grader.classroom.roster import Person, Roster
from grader.model.course import Exercise
from grader.submissions.download import Download, read_download
from grader.submissions.layouts import Layout
from grader.submissions.students import Student, labelled
from grader.submissions.submission import Submission
from grader.util.spreadsheet import plain_id, unguarded
from grader.util.text import plural

_NOTHING = partial(Submission, {}, None, "Nothing was handed in.")
_ANONYMOUS = (
    "The download is anonymous, so the roster was not used. Canvas cannot import grades for an "
    "anonymous assignment. Enter the scores from grades.csv in SpeedGrader. Or turn off anonymous "
    "grading, and then download the submissions and export the gradebook again."
)


class Enrolment(NamedTuple):
    """Everybody who gets a row in the gradebook."""

    students: list[Student]  # everybody, with or without work
    people: dict[str, Person]  # the roster's row, by student key
    warnings: list[str]


def enrol(download: Download, roster: Roster | None, exercises: Sequence[Exercise]) -> Enrolment:
    if roster is None:
        return Enrolment(download.students, {}, download.warnings)
    if download.is_anonymous:  # no row can be paired, so nobody on the roster gets a 0
        return Enrolment(download.students, {}, [*download.warnings, _ANONYMOUS])
    index = _Index(roster, _fillers(download, exercises))
    claims: dict[int, list[Student]] = {}
    in_teams: set[int] = set()
    students = []
    doubts = list(download.warnings)  # about work that may be that of anybody who has none

    def leave_unpaired(student: Student, why: str) -> None:
        students.append(student._replace(notes=(*student.notes, why)))
        doubts.append(f"{student.source}: {why}")

    for student in download.students:
        team = index.team(student, download.layout)
        places = team or index.find(student, download.layout)
        if team:
            in_teams.update(team)
            notes = (*student.notes, f"group work ({student.name})")
            for place in team:
                key = f"{student.key}/{roster.people[place].id or place}"
                claims.setdefault(place, []).append(student._replace(key=key, notes=notes))
        elif len(places) == 1:
            claims.setdefault(places[0], []).append(student)
        else:
            fits = f"fits {plural(len(places), 'row')} of the roster; add the id to its name"
            leave_unpaired(student, fits if places else "not on the roster")

    unread = _unread(download, index)
    people = {}
    for place, person in enumerate(roster.people):
        theirs = claims.get(place, [])
        if len(theirs) > 1:
            for student in theirs:
                leave_unpaired(student, f"one of {len(theirs)} submissions that fit {person.name}")
        key = f"roster:{person.id or f'{person.name}/{place}'}"
        absence = "more than one submission fits; none was chosen" if theirs else "no submission"
        if not theirs and place in unread:
            absence += f"; {unread[place]} is not code or a zip, so it was not graded"
        student = theirs[0] if len(theirs) == 1 else Student(key, "", _NOTHING, notes=(absence,))
        if student.source and place not in in_teams and _may_be_a_group(student, person, download):
            why = f"handed in as {student.name}; if that is a group, its other members have no work"
            student = student._replace(notes=(*student.notes, why))
            doubts.append(f"{student.source}: {why}")
        if person.is_draft and student.source:
            student = student._replace(notes=(*student.notes, "a draft, which was never submitted"))
        late = student.late or (person.late if student.source else bool(person.late))
        students.append(student._replace(name=person.name, id=person.id or student.id, late=late))
        people[student.key] = person
    lone = _lone_members(students, people)
    for at, student in enumerate(students):
        if student.key in people and not student.source:
            is_in_doubt = bool(doubts) or people[student.key].group in lone
            students[at] = student._replace(is_in_doubt=is_in_doubt)
    doubts += [
        f"{student.source}: the only work from the group {group}, but it has one member's name; "
        "if it is the group's work, give it the group's name"
        for group, student in lone.items()
    ]
    return Enrolment(labelled(students), people, [*roster.warnings(), *doubts])


def _lone_members(students: Sequence[Student], people: Mapping[str, Person]) -> dict[str, Student]:
    """Find the groups in which only one of several members has work, and return that member."""
    members: dict[str, list[Student]] = {}
    for student in students:
        if (person := people.get(student.key)) and person.group:
            members.setdefault(person.group, []).append(student)
    with_work = {group: [s for s in own if s.source] for group, own in members.items() if own[1:]}
    return {group: found[0] for group, found in with_work.items() if len(found) == 1}


def read_named(
    roster: Roster,
    path: Path,
    exercises: Sequence[Exercise],
    *,
    others: Sequence[Exercise],
    skip: Sequence[Path],
) -> Download:
    """Read a download, and give its students the names that the roster has for them."""
    ids = {person.id for person in roster.people}
    download = read_download(path, exercises, others=others, skip=[*skip, roster.path], ids=ids)
    enrolment = enrol(download, roster, exercises)
    students = [student for student in enrolment.students if student.source]
    return download._replace(students=students, warnings=list(enrolment.warnings))


def _unread(download: Download, index: _Index) -> dict[int, str]:
    """Find the rows that a file such as ada.pdf is named after."""
    unread = {}
    for name in download.strays if download.layout == Layout.PLAIN else ():
        places = index.find(Student("", name.rpartition(".")[0], _NOTHING), Layout.PLAIN)
        if len(places) == 1:
            unread[places[0]] = name
    return unread


def _may_be_a_group(student: Student, person: Person, download: Download) -> bool:
    """A platform names a student's own work after the student, and after nothing else."""
    if download.layout == Layout.CANVAS:
        return squashed(student.name) not in spellings(person.name)
    if download.layout != Layout.BRIGHTSPACE or squashed(student.name) in spellings(person.name):
        return False
    codes = (person.id, *person.aliases)
    own = set(_words(" ".join([person.name, *codes])))
    others = [word for word in student.name.split() if not set(_words(word)) <= own]
    if " - " in student.name:
        return bool(others)
    # A word with a digit may be a username that the roster lacks.
    return person.name not in codes and not all(map(_has_digit, others))


class _Index:
    """A roster's rows, by each way in which a download may name them."""

    def __init__(self, roster: Roster, fillers: set[str]) -> None:
        self._roster, self._fillers = roster, fillers
        # These exports hold the school's own ids, as a plain roster does.
        self._kind = Layout.PLAIN if roster.kind in exports.KINDS else roster.kind
        people = roster.people
        self._ids = _places([plain_id(person.id)] for person in people)
        self._aliases = _places(_aliases(person) for person in people)
        self._exact_names = _places([person.name.casefold()] for person in people)
        self._names = _places(spellings(person.name) for person in people)
        self._group_names = _groups(roster)
        self._groups = _places(_folder_names(group) for group in self._group_names)
        self._squashed_groups = _places([squashed(group)] for group in self._group_names)

    def team(self, student: Student, layout: Layout) -> list[int]:
        """Return the members of the team. If two teams fit, return nobody."""
        places = []
        if layout == Layout.MOODLE:
            places = self._groups.get(_as_a_folder(student.name), [])
        elif layout in (Layout.CANVAS, Layout.BLACKBOARD, Layout.BRIGHTSPACE):
            places = self._named_group(student, layout)
        elif layout == Layout.PLAIN and not self.find(student, layout):
            places = self._squashed_groups.get(squashed(student.name), [])
        return places if len({self._group_names[place] for place in places}) == 1 else []

    def _named_group(self, student: Student, layout: Layout) -> list[int]:
        """The download may also name whoever handed the work in, who must then be a member."""
        whole, start = squashed(student.name), squashed(student.name.rpartition(" - ")[0])
        members = self._squashed_groups.get(whole) or self._squashed_groups.get(start, [])
        if not members or whole in self._names:
            return []
        return members if set(self.find(student, layout)) <= set(members) else []

    def find(self, student: Student, layout: Layout) -> list[int]:
        """Return the matching rows, using the most reliable kind of match that finds any."""
        return next(filter(None, self._candidates(student, layout)), [])

    def _candidates(self, student: Student, layout: Layout) -> Iterator[list[int]]:
        kind, name = self._kind, student.name
        numbered = self._ids.get(plain_id(student.id), [])
        if layout == kind == Layout.CANVAS:
            yield numbered
            return
        if layout == kind == Layout.MOODLE:
            # A team's number may equal a participant's by chance, so the name must agree too.
            yield [place for place in numbered if self._is_called(place, f"{name} {student.id}")]
            return
        if layout == Layout.BLACKBOARD:  # the id is a username, which nobody else has
            yield self._aliases.get(plain_id(student.id)) or self._identified(student.id)
            if self._roster.kind == Layout.BLACKBOARD:
                return
        if layout == Layout.BRIGHTSPACE:
            yield self._with_a_login(name)
        yield self._aliases.get(plain_id(student.email), [])
        if layout == Layout.GRADESCOPE:
            yield self._aliases.get(plain_id(student.id), [])
        yield numbered if kind == Layout.PLAIN and layout == Layout.GRADESCOPE else []
        # Canvas's and Moodle's own numbers may equal somebody else's student id.
        yield [place for place in numbered if self._is_called(place, name)]
        if layout == Layout.PLAIN:
            yield self._identified(name)
        for places in (self._exact_names.get(name.casefold()), self._names.get(squashed(name))):
            yield [place for place in places or () if not self._is_other(place, student, layout)]
        yield numbered if kind == Layout.PLAIN and layout == Layout.CANVAS else []
        if layout in (Layout.PLAIN, Layout.BRIGHTSPACE):
            yield from self._by_pieces(re.split(r"[-_\s]+", name))

    def _with_a_login(self, name: str) -> list[int]:
        """Some Brightspace sites put the username beside the name, which then only has to fit."""
        words = [word.strip("(),") for word in name.split()]
        return sorted(
            {
                place
                for at, word in enumerate(words)
                for place in self._identified(word)
                if self._is_called(place, " ".join(words[:at] + words[at + 1 :]))
                or (_has_digit(word) and self._roster.people[place].name in self._codes(place))
            }
        )

    def _codes(self, place: int) -> tuple[str, ...]:
        """A person is called by one of these if the roster has no names."""
        person = self._roster.people[place]
        return person.id, *person.aliases

    def _by_pieces(self, words: list[str]) -> Iterator[list[int]]:
        """Read hw1-ada, ada_board or Ada Byron 0042, trying the longest pieces first."""
        ids = {place for word in words for place in self._identified(word)}
        for size in range(len(words) - 1, 0, -1):
            fitting: set[int] = set()
            named: set[int] = set()
            for at in range(len(words) - size + 1):
                piece, rest = "-".join(words[at : at + size]), words[:at] + words[at + size :]
                # A short number is more likely a version, as in ada-2, than an id.
                is_short_number = piece.isdigit() and len(piece) < 4
                # Ada Byron King is not Ada Byron.
                is_whole = all(_has_digit(w) or set(_words(w)) <= self._fillers for w in rest)
                if is_whole:
                    named.update(self._names.get(squashed(piece), ()))
                if (is_whole or _has_digit(piece)) and not is_short_number:
                    fitting.update(self._identified(piece))
            fitting |= named
            # An id tells namesakes apart. It cannot overrule a name, as it may be mistyped.
            is_consistent = not named or bool(named & ids)
            yield sorted((fitting & ids or fitting) if is_consistent else fitting)

    def _identified(self, text: str) -> list[int]:
        ids = self._ids.get(plain_id(text), []) if self._roster.kind != Layout.MOODLE else []
        return ids or self._aliases.get(plain_id(text), [])

    def _is_called(self, place: int, name: str) -> bool:
        theirs, words = self._roster.people[place].name, set(_words(name))
        is_within = any(set(_words(form)) <= words for form in (theirs, _as_a_folder(theirs)))
        return is_within or squashed(name) in spellings(theirs)

    def _is_other(self, place: int, student: Student, layout: Layout) -> bool:
        """Return whether this is another person, with the same name but a different id."""
        are_comparable = layout == Layout.GRADESCOPE and self._kind == Layout.PLAIN
        return are_comparable and bool(student.id and self._roster.people[place].id)


def _fillers(download: Download, exercises: Sequence[Exercise]) -> set[str]:
    """Return the words in the entries' names that describe the work and not its author."""
    uses = Counter(word for student in download.students for word in set(_words(student.name)))
    shared = {word for word, count in uses.items() if count > max(len(download.students) / 2, 1)}
    named = " ".join(name for each in exercises for name in (each.name, *each.files))
    return shared | set(_words(f"{named} assignment final homework hw late submission"))


def _groups(roster: Roster) -> list[str]:
    """Return each person's group. In an unknown language, it can only be just before the grade."""
    sheet = roster.worksheet
    if sheet and not sheet.language and sheet.grade and sheet.grade > 3:
        return [person.cells[sheet.grade - 1] for person in roster.people]
    return [person.group for person in roster.people]


def _folder_names(group: str) -> list[str]:
    """Moodle escapes a group's name as HTML first, so "A & B" may become "A amp; B"."""
    return [_as_a_folder(form) for form in (group, html.escape(group, quote=False))]


def _as_a_folder(name: str) -> str:
    """Moodle drops some punctuation from a name when it makes a folder: O'Two becomes OTwo."""
    return unguarded(re.sub(r"""[&<>"`|':\\/]""", "", name).replace("_", " "))


def _has_digit(word: str) -> bool:
    return any(map(str.isdigit, word))


def _places(keys_by_row: Iterable[Iterable[str]]) -> dict[str, list[int]]:
    places: dict[str, list[int]] = {}
    for place, keys in enumerate(keys_by_row):
        for key in set(keys) - {""}:
            places.setdefault(key, []).append(place)
    return places


def _aliases(person: Person) -> Sequence[str]:
    return [plain_id(part) for alias in person.aliases for part in (alias, alias.partition("@")[0])]


def _words(name: str) -> list[str]:
    letters = unicodedata.normalize("NFKD", name.casefold())
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return re.findall(r"[^\W\d_]+|\d+", plain)


def squashed(name: str) -> str:
    return "".join(_words(name))


def spellings(name: str) -> set[str]:
    """Ada Byron may be adabyron or byronada."""
    words = _words(name)
    return {"".join(words[turn:] + words[:turn]) for turn in range(len(words))} | {"".join(words)}
