"""JSON schemas of outside formats, written from their documentation."""


def _record(required, optional=None, closed=True):
    return {
        "type": "object",
        "required": list(required),
        "properties": required | (optional or {}),
        "additionalProperties": not closed,
    }


def _list(item, **rules):
    return {"type": "array", "items": item, **rules}


_TEXT, _NUMBER = {"type": "string"}, {"type": "number"}
_NAME, _COUNT = {"type": "string", "minLength": 1}, {"type": "integer", "minimum": 0}
_FORMAT = {"enum": ["text", "simple_format", "html", "md", "ansi"]}
_VISIBILITY = {"enum": ["visible", "hidden", "after_due_date", "after_published"]}
_SHOWN = {
    "output": _TEXT,
    "output_format": _FORMAT,
    "visibility": _VISIBILITY,
    "extra_data": {"type": "object"},
}

GRADESCOPE = _record(
    {},
    {
        **_SHOWN,
        "score": _NUMBER,
        "execution_time": _NUMBER,
        "test_output_format": _FORMAT,
        "test_name_format": _FORMAT,
        "stdout_visibility": _VISIBILITY,
        "tests": _list(
            _record(
                {"name": _NAME, "score": _NUMBER},
                {
                    **_SHOWN,
                    "max_score": _NUMBER,
                    "status": {"enum": ["passed", "failed"]},
                    "name_format": _FORMAT,
                    "number": _TEXT,
                    "tags": _list(_TEXT),
                },
            )
        ),
        "leaderboard": _list(
            _record(
                {"name": _NAME, "value": {"type": ["number", "string"]}},
                {"order": {"enum": ["asc", "desc"]}},
            )
        ),
    },
) | {"anyOf": [{"required": ["score"]}, {"required": ["tests"]}]}

_MARKS = {"score": _COUNT, "max-score": _COUNT}
CLASSROOM50 = _record(
    {
        "schema": {"const": "classroom50/result/v1"},
        **dict.fromkeys(("classroom", "assignment", "owner", "commit", "release", "review"), _NAME),
        "assignment_type": {"enum": ["individual", "group", "team"]},
        "submission": {"type": "string", "pattern": "^submit/"},
        "datetime": {"type": "string", "pattern": r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$"},
        **_MARKS,
        "tests": _list(
            _record({"test-name": _NAME, "passed": {"type": "boolean"}, **_MARKS}, closed=False),
            minItems=1,  # none would read as success
        ),
    }
)
CLASSROOM50_ENVIRONMENT = {
    "CLASSROOM": "cs1",
    "ASSIGNMENT": "hw1",
    "ASSIGNMENT_TYPE": "individual",
    "OWNER": "student-01",
    "SUBMISSION_TAG": "submit/2026-10-01T12-00-00Z-abc1234",
    "COMMIT_URL": "https://example.org/commit",
    "RELEASE_URL": "https://example.org/release",
    "REVIEW_URL": "https://example.org/review",
}
