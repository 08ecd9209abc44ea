"""A git repository whose work tree is changed and then verified."""

import json
import shutil
from importlib.util import find_spec
from typing import NamedTuple

import pytest

from tests.cli.support import commit
from tests.harness import _EDIT, write_files

needs_nvrtc = pytest.mark.skipif(not find_spec("cuda"), reason="NVRTC does not exist for this platform")


def needs(*programs):
    return pytest.mark.skipif(not all(map(shutil.which, programs)), reason=f"needs {', '.join(programs)}")


class Outcome(NamedTuple):
    status: int
    report: dict

    @property
    def verdicts(self):
        return {kernel["name"]: kernel["verdict"] for kernel in self.report["kernels"]}

    @property
    def uncovered(self):
        return [f"{gap['path']}:{gap['line']} {gap['condition']}".strip() for gap in self.report["uncovered"]]

    @property
    def details(self):
        kernels = self.report["kernels"]
        return "\n".join(entry["detail"] for kernel in kernels for entry in kernel["differences"])

    def __getitem__(self, name):
        return next(kernel for kernel in self.report["kernels"] if kernel["name"] == name)


class Workspace:
    def __init__(self, root, cli):
        self.root, self.cli = root, cli

    def write(self, files):
        write_files(self.root, files)

    def commit(self, files):
        commit(self.root, files)

    def edit(self, path, old, new):
        text = (self.root / path).read_text()
        assert old in text
        (self.root / path).write_text(text.replace(old, new))

    def describe_build(self, *sources, compiler="g++", flags="-O2", folder="build"):
        """Writes compile_commands.json as CMake would, and returns the options that name it."""
        directory = self.root / folder
        directory.mkdir(exist_ok=True)
        entries = [
            {
                "directory": str(directory),
                "file": str(self.root / source),
                "command": f"{compiler} -I'{self.root}' {flags} -o {number}.o -c '{self.root / source}'",
            }
            for number, source in enumerate(sources)
        ]
        (directory / "compile_commands.json").write_text(json.dumps(entries))
        return "--compile-commands", directory / "compile_commands.json"

    def write_database(self, commands, folder="build"):
        """`commands` has the text of each, with its file. They run in the root."""
        entries = [{"directory": str(self.root), "file": file, "command": text} for file, text in commands]
        self.write({f"{folder}/compile_commands.json": json.dumps(entries)})
        return "--compile-commands", self.root / folder

    def verify_change(self, marked, *options, **build):
        """`«old→new»` marks the edits in the files. Each .cc file is a unit."""
        self.commit_marked(marked)
        units = [path for path in marked if path.endswith((".cc", ".cu"))]
        return self.verify("--base", "HEAD", *self.describe_build(*units, **build), *options)

    def commit_marked(self, marked):
        before, after = (
            {path: _EDIT.sub(side, text) for path, text in marked.items()} for side in (r"\1", r"\2")
        )
        self.commit(before)
        self.write(after)

    def verify(self, *arguments):
        run = self.cli("verify", "--format", "json", *arguments)
        assert run.status != 2, run.err
        return Outcome(run.status, json.loads(run.out))

    def verify_suite(self, *arguments):
        """The work tree against HEAD, for one architecture and with no GPU."""
        return self.verify(
            "--base", "HEAD", "--suite", "suite.toml", "--arch", "90", "--gpu", "off", *arguments
        )

    def snapshot(self):
        paths = (path for path in self.root.rglob("*") if path.is_file() and ".git" not in path.parts)
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in paths}


def manifest(*kernels, head=""):
    """Each kernel is a name, a source, an entry and perhaps more lines."""
    tables = (
        "\n".join((f'[[kernel]]\nname = "{name}"\nsource = "{source}"\nentry = "{entry}"', *more))
        for name, source, entry, *more in kernels
    )
    return "\n".join((head, *tables, ""))
