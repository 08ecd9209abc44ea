"""One unit's compiles on a stage: in one go, or in two steps with the preprocessed text in between."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from kpsmigrate.verify.coverage import Probe
from kpsmigrate.verify.sides import Side
from kpsmigrate.verify.stage import Stage
from kpsmigrate.verify.units.pairing import Recipe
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
        self.stage, self._closure = stage, candidate.closure
        self._recipes = [
            Recipe(stage.place(source), command.moved(stage.place)) for source, command in candidate.recipes
        ]
        self._real_source = os.path.realpath(candidate.recipes[Side.AFTER].source)
        self._object = f"{stage.scratch}/unit.o"
        # The real paths of what it read, on the stage or not.
        self.probed: set[str] = set()
        self.compiled: set[str] = set()

    @property
    def read(self) -> set[str]:
        return set(map(self.stage.original, self.probed | self.compiled))

    @property
    def skipped(self) -> set[str]:
        """What only the probe read. A compile by clang does not list what it reads for a GPU."""
        return set() if self._recipes[Side.AFTER].command.is_clang_cuda else self.probed - self.compiled

    @property
    def stayed_in_closure(self) -> bool:
        return self.read <= self._closure.real_paths

    def compile(self, side: Side, is_optimised: bool = True) -> bytes:
        (source, command), rule = self._recipes[side], f"{self.stage.scratch}/unit.d"
        command = command if is_optimised else command.unoptimised()
        self.stage.show(side)
        words = [*command.start, *command.object_options, "-MD", "-MF", rule]
        # With this, ccache takes the stage's paths as relative, and so knows the unit again on another stage.
        run([*words, source, "-o", self._object], command.directory, {"CCACHE_BASEDIR": self.stage.top})
        self.compiled.update(map(os.path.realpath, read_dependencies(rule, command.directory)))
        return read_output(self._object)

    def marks_met(self, probe: Probe, source_text: bytes) -> set[Mark]:
        """Each mark that the preprocessor meets makes it include an empty file of that number."""
        folder = Path(self.stage.scratch, "kpsmigrate-marks")
        folder.mkdir()
        for number in range(len(probe.marks)):
            (folder / str(number)).touch()
        ending = os.fsencode(probe.ending(lambda number: f"#include <kpsmigrate-marks/{number}>"))
        text = probe.texts.get(self._real_source, source_text) + ending
        self.stage.show(Side.AFTER, probe.texts | {self._real_source: text})
        source, command = self._recipes[Side.AFTER]
        paths, _ = list_dependencies(command, source, self.stage.scratch, "-w", f"-I{folder.parent}")
        found = set(map(os.path.realpath, paths))
        self.probed = {path for path in found if Path(path).parent != folder}
        return {mark for number, mark in enumerate(probe.marks) if f"{folder}/{number}" in found}

    def preprocess(self, side: Side, *options: str) -> list[bytes]:
        """A text for each pass: nvcc makes one for the host and one for each architecture."""
        self.stage.show(side)
        source, command = self._recipes[side]
        if command.is_clang_cuda:
            raise CompileError("clang cannot put the preprocessed texts of a CUDA unit together again")
        if command.nvcc:
            steps, settings = self._nvcc_steps(side, *options, "-Xcompiler=-w")
            for step, _ in _preprocessing(steps):
                run(["sh", "-c", step], command.directory, settings)
            return [read_output(output) for _, output in _preprocessing(steps)]
        words = [*command.program, *command.flags, "-w", *options, "-E", source, "-o", self._object]
        run(words, command.directory)
        return [read_output(self._object)]

    def finish(self, side: Side, texts: list[bytes]) -> bytes:
        """The object for texts such as `preprocess` gives."""
        command = self._recipes[side].command
        if command.nvcc:
            steps, settings = self._nvcc_steps(side, "-w")
            outputs = dict(_preprocessing(steps))
            for output, text in zip(outputs.values(), texts, strict=True):
                Path(output).write_bytes(text)
            for step in steps:
                if step not in outputs:
                    run(["sh", "-c", step], command.directory, settings)
        else:
            is_c = command.suffix == ".c" and "++" not in "".join((command.program[-1], *command.flags))
            source = Path(self.stage.scratch, "unit.i" if is_c else "unit.ii")
            source.write_bytes(texts[0])
            words = [*command.program, *command.flags, *command.object_options, "-w", "-x", "none"]
            run([*words, str(source), "-o", self._object], command.directory)
        return read_output(self._object)

    def _nvcc_steps(self, side: Side, *options: str) -> tuple[list[str], dict[str, str]]:
        """nvcc takes no preprocessed input, but it lists the shell commands that it would run."""
        source, command = self._recipes[side]
        assert command.nvcc
        keeping = ("--dryrun", "--keep", "--keep-dir", self.stage.scratch)
        flags = (*command.flags, *command.object_options, *options, *keeping)
        lines = _STEP.findall(run([command.nvcc, *flags, source, "-o", self._object], command.directory))
        settings = {match[1]: match[2] for line in lines if (match := _ASSIGNMENT.match(line))}
        steps = [line for line in lines if not _ASSIGNMENT.match(line) and not line.startswith("rm ")]
        if not any(_preprocessing(steps)):
            raise CompileError("nvcc lists no preprocessing step")
        return steps, settings


def _preprocessing(steps: list[str]) -> Iterator[tuple[str, str]]:
    return ((step, match[1]) for step in steps if (match := _PREPROCESSING.search(step)))
