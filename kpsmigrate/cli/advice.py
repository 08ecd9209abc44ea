"""What to run next when `apply` has written files that no compiler has seen."""

import os
import shlex
import sys
from pathlib import Path

from kpsmigrate.cli.undo import undo_command
from kpsmigrate.workspace.project import Project

_DATABASE = "compile_commands.json"
_USUAL_PLACES = ("", "*/", "build/*/", "out/*/", "out/build/*/")


def not_compiled(project: Project) -> str:
    root = project.root
    found = (path for place in _USUAL_PLACES for path in sorted(root.glob(place + _DATABASE)))
    database = project.compile_commands or next(filter(Path.is_file, found), None)
    if database is None:
        return "Your own files were not compiled."
    option = f"--compile-commands {shlex.quote(os.path.relpath(database))}"
    again = shlex.join(word for word in sys.argv[1:] if word != "--no-verify")
    command = f"{undo_command(root)} && kpsmigrate {again} {option}"
    return f"Your own files were not compiled. This compiles and compares them: {command}"
