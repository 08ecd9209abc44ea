"""Following a page as its reader would: saving its files, and typing its commands at a terminal."""

import os
import re
import sysconfig
from pathlib import Path

from tests.cli.support import GIT_ENVIRONMENT, on_a_terminal
from tests.harness import write_files

DOCS = Path(__file__).parents[2] / "docs"
_BLOCK = re.compile(r"(?:^`(?P<path>\S+)`:\n\n)?^```(?P<language>\w+)\n(?P<text>.*?)^```$", re.M | re.S)


def blocks(page):
    return [match.groupdict() for match in _BLOCK.finditer((DOCS / page).read_text())]


def shell(script, folder, **environment):
    """The exit status and what a plain terminal shows, with no spaces at the ends of lines."""
    environment = {
        "PATH": os.pathsep.join((sysconfig.get_path("scripts"), os.environ["PATH"])),
        "TERM": "dumb",
        "XDG_CACHE_HOME": str(folder.parent / "cache"),
        **GIT_ENVIRONMENT,
        **environment,
    }
    status, shown = on_a_terminal(["sh", "-c", script], cwd=folder, env=os.environ | environment)
    return status, re.sub(r" *\r\n", "\n", shown)


def follow(page, folder):
    """In a session, `...` stands for any text. A command must succeed unless `echo $?` follows it."""
    typed = []
    for block in blocks(page):
        if block["path"]:
            write_files(folder, {block["path"]: block["text"]})
        elif block["language"] == "console":
            for command, output, status in _steps(block["text"]):
                ended, shown = shell(command, folder)
                pattern = ".*".join(map(re.escape, re.split(r"^\.\.\.\n|\.\.\.", output, flags=re.M)))
                assert re.fullmatch(pattern, shown, re.S), f"$ {command}\n{shown}"
                assert ended == int(status or 0), command
                typed.append(command)
    return typed


def _steps(session):
    return re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)(?:\$ echo \$\?\n(\d+)\n)?", session, re.M)
