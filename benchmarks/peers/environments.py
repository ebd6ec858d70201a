"""One virtual environment for each grader, kept in the scratch folder between runs."""

import os
import subprocess
import sys
import tempfile
import tomllib
from dataclasses import dataclass
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
PROGRAMS = Path(__file__).resolve().parent / "programs"


class BenchmarkError(Exception):
    """Something went wrong that would make the figures meaningless."""


@dataclass(frozen=True)
class Environment:
    folder: Path

    def program(self, name: str) -> str:
        return str(self.folder / "bin" / name)

    def python(self, *arguments: str | Path, at: Path = PROJECT) -> str:
        command = [self.program("python"), "-I", *map(str, arguments)]
        variables = os.environ | {"PATH": f"{self.folder / 'bin'}:{os.environ['PATH']}"}
        done = subprocess.run(command, cwd=at, env=variables, capture_output=True, text=True)
        if done.returncode:
            raise BenchmarkError(f"{' '.join(command)} failed:\n{done.stdout}{done.stderr}")
        return done.stdout.strip()

    def pip(self, *arguments: str | Path) -> None:
        self.python("-m", "pip", "--quiet", "--disable-pip-version-check", *arguments)

    def version(self, distribution: str) -> str:
        code = f"import importlib.metadata as m; print(m.version({distribution!r}))"
        return self.python("-c", code)


def with_packages(scratch: Path, name: str, *packages: str) -> Environment:
    """Return an environment that holds just these packages, made now unless it is there."""
    environment = Environment(scratch / "environments" / name)
    receipt, wanted = environment.folder / "receipt.txt", "\n".join([sys.version, *packages])
    if not receipt.exists() or receipt.read_text() != wanted:
        print(f"Making the environment for {name}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", "--clear", environment.folder], check=True)
        environment.pip("install", *packages)
        receipt.write_text(wanted)
    return environment


def with_fresh_wheel(scratch: Path) -> Environment:
    """Return an environment with kata-grader, from a wheel of the working tree as it is now."""
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text())
    builder = with_packages(scratch, "builder", *project["build-system"]["requires"])
    environment = with_packages(scratch, "kata-grader", *project["project"]["dependencies"])
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        builder.python("-m", "hatchling", "build", "--target", "wheel", "--directory", folder)
        (wheel,) = Path(folder).glob("*.whl")
        environment.pip("install", "--force-reinstall", "--no-deps", wheel)
    return environment
