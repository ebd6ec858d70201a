"""Load a file of the bundled course as a module, to test it in this process."""

import importlib.util
import sys
from pathlib import Path
from unittest import mock

ROOT = Path(__file__).parents[2]


def import_folders(exercise):
    exercises = ROOT / "exercises"
    folders = [exercise, f"{exercise}/hidden", "_shared", "_shared/hidden"]
    return [str(exercises / folder) for folder in folders]


def load_module(path, exercise):
    """Import `path` (relative to the project) with what the checks of `exercise` can import."""
    spec = importlib.util.spec_from_file_location(Path(path).stem, ROOT / path)
    module = importlib.util.module_from_spec(spec)
    before = set(sys.modules)
    with mock.patch.object(sys, "path", import_folders(exercise) + sys.path):
        sys.modules[spec.name] = module
        spec.loader.exec_module(module)
    # Exercises reuse module names, so none of theirs may stay behind.
    for name in set(sys.modules) - before:
        file = getattr(sys.modules[name], "__file__", None) or ""
        if file.startswith((str(ROOT / "exercises"), str(ROOT / "solutions"))):
            del sys.modules[name]
    return module
