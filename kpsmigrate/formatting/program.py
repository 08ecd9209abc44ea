"""Finding and running clang-format."""

import os
import shutil
import subprocess
from collections.abc import Iterable

from kpsmigrate.errors import UserError
from kpsmigrate.formatting.lines import Lines
from kpsmigrate.project import Project

_STYLE_FILES = (".clang-format", "_clang-format")


def find_program(project: Project) -> str | None:
    configured = project.clang_format
    if configured is None:
        return shutil.which("clang-format")
    found = shutil.which(project.root / configured if os.path.dirname(configured) else configured)
    if found is None:
        raise UserError(
            f"kpsmigrate.toml: `clang-format` names {configured!r}, which is not a program here. "
            "Install it, correct the setting, or pass --no-format."
        )
    return os.path.abspath(found)


class Styles:
    """Finds the style file that governs a folder, upward and past the root as clang-format does."""

    def __init__(self) -> None:
        self._found: dict[str, str | None] = {}

    def governing(self, folder: str) -> str | None:
        if folder not in self._found:
            candidates = (os.path.join(folder, name) for name in _STYLE_FILES)
            parent = os.path.dirname(folder)
            own = next(filter(os.path.isfile, candidates), None)
            self._found[folder] = own or (self.governing(parent) if parent != folder else None)
        return self._found[folder]


def format_lines(program: str, location: str, data: bytes, lines: Iterable[Lines]) -> bytes:
    """What `clang-format --lines` makes of `data` if it were the file at `location`."""
    return run(program, location, [f"--lines={first}:{last}" for first, last in lines], data) or data


def run(program: str, location: str, options: list[str], data: bytes = b"") -> bytes:
    """The program's output. It is empty for a file that the user's configuration leaves out."""
    command = [program, "--style=file", f"--assume-filename={location}", *options]
    try:
        done = subprocess.run(command, input=data, capture_output=True, check=False)
    except OSError as error:
        raise UserError(
            f"{program}: cannot be run: {error.strerror}. Mend it, or pass --no-format."
        ) from error
    if done.returncode == 0:
        return done.stdout
    if b"do(es) not support" in done.stderr:  # the style file is for other languages only
        return b""
    complaint = "\n".join(done.stderr.decode(errors="replace").splitlines()[:6])
    raise UserError(
        f"clang-format failed on {location}. Correct its style file, set `clang-format` in kpsmigrate.toml "
        f"to the version that the project uses, or pass --no-format.\n{complaint}"
    )
