"""Running a compiler, and asking it what it reads."""

import os
import re
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from kpsmigrate.core.errors import UserError
from kpsmigrate.verify.diagnostics import first_error
from kpsmigrate.verify.units.commands import Command

_SETTINGS = {
    "LC_ALL": "C",
    "SOURCE_DATE_EPOCH": "0",  # fixes __DATE__ and __TIME__
    # ccache's shortcuts do not notice a new header that hides an old one.
    "CCACHE_NODIRECT": "1",
    "CCACHE_NODEPEND": "1",
    "CCACHE_NOHASHDIR": "1",  # or a line table would tie each result to one stage
}
_MAKE_WORD = re.compile(r"(?:\\[ #]|\S)+")


class CompileError(Exception):
    """Reads as the first error. `output` is all that the compiler printed."""

    def __init__(self, output: str) -> None:
        super().__init__(first_error(output))
        self.output = output


def run(words: Sequence[str], directory: str, settings: Mapping[str, str] = {}) -> str:
    """What the program printed."""
    environment = {**os.environ, **_SETTINGS, "PWD": directory, **settings}
    try:
        process = subprocess.run(
            words,
            cwd=directory,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
    except OSError as error:
        raise UserError(
            f"{words[0]} cannot be run in {directory}: {error.strerror}. Install the project's compilers, "
            "and write compile_commands.json on this machine."
        ) from error
    output = os.fsdecode(process.stdout)
    if process.returncode:
        raise CompileError(output.strip() or f"{words[0]} ended with status {process.returncode}")
    return output


def list_dependencies(command: Command, source: str, scratch: str, *options: str) -> tuple[list[str], str]:
    """The files that preprocessing reads, in every pass, and what the compiler printed."""
    rule = f"{scratch}/dependencies.d"
    paths, output = [], ""
    for each in command, *command.device_passes():
        output += run([*each.program, *each.flags, *options, "-M", "-MF", rule, source], each.directory)
        paths += read_dependencies(rule, each.directory)
    return paths, output


def read_dependencies(rule: str, directory: str) -> list[str]:
    text = os.fsdecode(read_output(rule)).replace("\\\n", " ")
    words = _MAKE_WORD.findall(re.split(r":\s", text, maxsplit=1)[-1].partition("\n")[0])
    paths = (re.sub(r"\\([ #])|\$(\$)", r"\1\2", word) for word in words if word != os.devnull)
    return [os.path.join(directory, path) for path in paths]


def read_output(path: str) -> bytes:
    """Takes the file away, so that it cannot pass for the output of a later command."""
    try:
        data = Path(path).read_bytes()
    except OSError as error:
        raise CompileError(f"the command wrote no {os.path.basename(path)}") from error
    os.unlink(path)
    return data
