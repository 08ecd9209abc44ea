"""Finding and running clang-format."""

import os
import shutil
import subprocess

from kpsmigrate.core.errors import UserError
from kpsmigrate.workspace.project import Project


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


def run(program: str, location: str, options: list[str], data: bytes = b"") -> bytes:
    """Format `data` as if it were the file at `location`. Empty if the configuration leaves that file out."""
    command = [program, f"--assume-filename={location}", *options]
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
