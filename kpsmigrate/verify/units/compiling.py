"""One unit's compiles on a stage: in one go, or in two steps with the preprocessed text in between."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from kpsmigrate.verify.coverage import Probe
from kpsmigrate.verify.sides import Side
from kpsmigrate.verify.stage import Stage
from kpsmigrate.verify.units.reach import Candidate
from kpsmigrate.verify.units.running import (
    CompileError,
    list_dependencies,
    read_dependencies,
    read_output,
    run,
)
from kpsmigrate.verify.verdicts import Mark

_STEP = re.compile(r"^#\$ (.*)$", re.M)
_ASSIGNMENT = re.compile(r"(\w+)=(.*)")
_PREPROCESSING = re.compile(r' -E .* -o "([^"]+\.ii)"\s*$')


class Compiler:
    def __init__(self, stage: Stage, candidate: Candidate) -> None:
        self._stage = stage
        self._command = candidate.command.moved(stage.place)
        self._real_source = os.path.realpath(candidate.unit.source)
        self._source = stage.place(candidate.unit.source)
        self._object = f"{stage.scratch}/unit.o"
        # The real paths of what it read, on the stage or not.
        self.probed: set[str] = set()
        self.compiled: set[str] = set()

    def compile(self, side: Side) -> bytes:
        command, rule = self._command, f"{self._stage.scratch}/unit.d"
        self._stage.show(side)
        words = [*command.program, *command.flags, *command.object_options, "-MD", "-MF", rule]
        # With this, ccache takes the stage's paths as relative, and so knows the unit again on another stage.
        run(
            [*words, self._source, "-o", self._object], command.directory, {"CCACHE_BASEDIR": self._stage.top}
        )
        self.compiled.update(map(os.path.realpath, read_dependencies(rule, command.directory)))
        return read_output(self._object)

    def marks_met(self, probe: Probe, source_text: bytes) -> set[Mark]:
        """Each mark that the preprocessor meets makes it include an empty file of that number."""
        folder = Path(self._stage.scratch, "kpsmigrate-marks")
        folder.mkdir()
        for number in range(len(probe.marks)):
            (folder / str(number)).touch()
        ending = os.fsencode(probe.ending(lambda number: f"#include <kpsmigrate-marks/{number}>"))
        text = probe.texts.get(self._real_source, source_text) + ending
        self._stage.show(Side.AFTER, probe.texts | {self._real_source: text})
        paths, _ = list_dependencies(
            self._command, self._source, self._stage.scratch, "-w", f"-I{folder.parent}"
        )
        found = set(map(os.path.realpath, paths))
        self.probed = {path for path in found if Path(path).parent != folder}
        return {mark for number, mark in enumerate(probe.marks) if f"{folder}/{number}" in found}

    def preprocess(self, side: Side, *options: str) -> list[bytes]:
        """A text for each pass: nvcc makes one for the host and one for each architecture."""
        self._stage.show(side)
        command = self._command
        if command.nvcc:
            steps, settings = self._nvcc_steps(*options, "-Xcompiler=-w")
            for step, _ in _preprocessing(steps):
                run(["sh", "-c", step], command.directory, settings)
            return [read_output(output) for _, output in _preprocessing(steps)]
        words = [*command.program, *command.flags, "-w", *options, "-E", self._source, "-o", self._object]
        run(words, command.directory)
        return [read_output(self._object)]

    def finish(self, texts: list[bytes]) -> bytes:
        """The object for texts such as `preprocess` gives."""
        command = self._command
        if command.nvcc:
            steps, settings = self._nvcc_steps("-w")
            outputs = dict(_preprocessing(steps))
            for output, text in zip(outputs.values(), texts, strict=True):
                Path(output).write_bytes(text)
            for step in steps:
                if step not in outputs:
                    run(["sh", "-c", step], command.directory, settings)
        else:
            is_c = command.suffix == ".c" and "++" not in "".join((command.program[-1], *command.flags))
            source = Path(self._stage.scratch, "unit.i" if is_c else "unit.ii")
            source.write_bytes(texts[0])
            words = [*command.program, *command.flags, *command.object_options, "-w", "-x", "none"]
            run([*words, str(source), "-o", self._object], command.directory)
        return read_output(self._object)

    def _nvcc_steps(self, *options: str) -> tuple[list[str], dict[str, str]]:
        """nvcc takes no preprocessed input, but it lists the shell commands that it would run."""
        command = self._command
        assert command.nvcc
        keeping = ("--dryrun", "--keep", "--keep-dir", self._stage.scratch)
        flags = (*command.flags, *command.object_options, *options, *keeping)
        lines = _STEP.findall(
            run([command.nvcc, *flags, self._source, "-o", self._object], command.directory)
        )
        settings = {match[1]: match[2] for line in lines if (match := _ASSIGNMENT.match(line))}
        steps = [line for line in lines if not _ASSIGNMENT.match(line) and not line.startswith("rm ")]
        if not any(_preprocessing(steps)):
            raise CompileError("nvcc lists no preprocessing step")
        return steps, settings


def _preprocessing(steps: list[str]) -> Iterator[tuple[str, str]]:
    return ((step, match[1]) for step in steps if (match := _PREPROCESSING.search(step)))
