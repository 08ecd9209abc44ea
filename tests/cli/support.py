"""Running the command line in this process, and git beside it."""

import os
import pty
import subprocess
from contextlib import suppress
from typing import NamedTuple

from tests.harness import write_files

RULES = """
    [[rule]]
    id = "move"
    kind = "name"
    from = "old::Add"
    to = "fresh::Sum"
"""
GIT_ENVIRONMENT = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    **{f"GIT_{who}_{what}": "test" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")},
}


class Run(NamedTuple):
    status: int
    output: bytes
    err: str

    @property
    def out(self):
        return self.output.decode()


def git(folder, *arguments, **keywords):
    environment = os.environ | GIT_ENVIRONMENT
    command = ["git", *arguments]
    return subprocess.run(
        command, cwd=folder, env=environment, check=True, capture_output=True, **keywords
    ).stdout


def commit(root, files):
    write_files(root, files)
    git(root, "init", "--quiet", "--initial-branch=main")
    git(root, "add", "--all", "--force")
    git(root, "commit", "--quiet", "--message=files")


def on_a_terminal(command, **keywords):
    """The exit status, and both streams as a terminal gets them."""
    screen, device = pty.openpty()
    with subprocess.Popen(command, stdout=device, stderr=device, **keywords) as process:
        os.close(device)
        shown = b""
        with suppress(OSError):  # how Linux ends a terminal's output
            while chunk := os.read(screen, 65536):
                shown += chunk
    os.close(screen)
    return process.returncode, shown.decode()
