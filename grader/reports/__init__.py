"""Reports: each is a function from a `Report` to text."""

# Each is a module here with `render(report) -> str`, imported only when it is asked for.
FORMATS = ("text", "json", "html", "junit", "github", "gradescope", "classroom50")
