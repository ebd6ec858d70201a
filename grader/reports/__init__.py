"""Turn a `Report` into text for a person, a CI system or a grading service.

A *format* is one kind of report, such as `html`. A *destination* is a format and the place where
it goes. A run that *stopped* ended before it had a `Report`. A *fault* is a problem in the course
or the grader, and no report may show it as the student's zero.
"""

# Each format is a module here with `render(report) -> str`. It is imported only when needed.
FORMATS = ("text", "json", "html", "junit", "github", "gradescope", "classroom50", "prairielearn")
