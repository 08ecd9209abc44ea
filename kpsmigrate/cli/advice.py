"""What `apply` says last: whether a compiler has seen the files that it wrote, and if not, what to run."""

import os
import shlex
import sys
from enum import Enum, auto
from pathlib import Path

from kpsmigrate.cli.undo import undo_command
from kpsmigrate.workspace.project import Project

_DATABASE = "compile_commands.json"
_USUAL_PLACES = ("", "*/", "build/*/", "out/*/", "out/build/*/")


class Compiled(Enum):
    """How much of the project's own changed code a proof covered."""

    NOTHING = auto()
    SOME = auto()
    ALL = auto()


def last_word(compiled: Compiled, project: Project) -> str:
    if compiled is Compiled.ALL:
        return "Your own files were compiled, and passed."
    if compiled is Compiled.SOME:
        return "Some of your own files were compiled, and passed. No compile covered the places listed above."
    root = project.root
    found = (path for place in _USUAL_PLACES for path in sorted(root.glob(place + _DATABASE)))
    database = project.compile_commands or next(filter(Path.is_file, found), None)
    if database is None:
        return "Your own files were not compiled."
    option = f"--compile-commands {shlex.quote(os.path.relpath(database))}"
    again = shlex.join(word for word in sys.argv[1:] if word != "--no-verify")
    command = f"{undo_command(root)} && kpsmigrate {again} {option}"
    return f"Your own files were not compiled. This compiles and compares them: {command}"
