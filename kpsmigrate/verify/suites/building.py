"""Compiling both sides of one source for one architecture, and comparing its kernels."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from kpsmigrate.verify.code.comparing import compare_kernel
from kpsmigrate.verify.code.cubin import read_cubin
from kpsmigrate.verify.code.graph import reachable
from kpsmigrate.verify.code.lines import lines_of
from kpsmigrate.verify.coverage import Probe, deleted_among
from kpsmigrate.verify.diagnostics import first_error
from kpsmigrate.verify.emission import Emitted, emitted_marks
from kpsmigrate.verify.sides import Changes, Side
from kpsmigrate.verify.stage import Stage, staged
from kpsmigrate.verify.suites.jobs import Binary, Build, Job, KernelBuild, Program
from kpsmigrate.verify.suites.nvrtc import Compiled, Toolchain, compile_program
from kpsmigrate.verify.verdicts import Comparison, Mark

_FIXED_SEED = "--frandom-seed=0"  # or internal names hold random numbers
_MARK = re.compile(r'#pragma message: "mark (\d+)"')


class Builder(NamedTuple):
    changes: Changes
    toolchain: Toolchain

    def build(self, job: Job) -> Build:
        with staged(job.closure, (*job.before.search_path, *job.after.search_path)) as stage:
            stage.show(Side.BEFORE)
            before = self._binaries(stage, job.before, job.architecture)
            if job.before == job.after and self.changes.keys().isdisjoint(job.closure.real_paths):
                return Build(_compared(before, before, job.architecture), set())
            stage.show(Side.AFTER)
            after = self._binaries(stage, job.after, job.architecture)
            if job.entries_are_migrated and not all(binary.cubin for binary in after):
                # The rules may have left a kernel where it was, as when it is not under PATH.
                kept = self._binaries(stage, job.after._replace(entries=job.before.entries), job.architecture)
                after = [
                    new if new.cubin or not old.cubin else old for new, old in zip(after, kept, strict=True)
                ]
            emitted = self._emitted(stage, job, after) if job.lists_gaps else None
            marks = self._marks_met(stage, job) | emitted_marks(self.changes, job.closure, emitted)
            return Build(_compared(before, after, job.architecture), marks)

    def _binaries(self, stage: Stage, program: Program, architecture: str) -> list[Binary]:
        """Entries that do not compile together are tried alone, so that the right ones are blamed."""
        compiled = self._compile(stage, program, architecture)
        if compiled.cubin:
            return [
                _binary(compiled.cubin, *names)
                for names in zip(program.entries, compiled.symbols, strict=True)
            ]
        if (
            len(program.entries) == 1
            or not self._compile(stage, program._replace(entries=()), architecture).cubin
        ):
            return [Binary(entry, error=stage.tidy(first_error(compiled.log))) for entry in program.entries]
        alone = (program._replace(entries=(entry,)) for entry in program.entries)
        return [self._binaries(stage, single, architecture)[0] for single in alone]

    def _compile(self, stage: Stage, program: Program, architecture: str, ending: str = "") -> Compiled:
        folders = map(stage.place, (*program.search_path, *self.toolchain.search_path))
        options = (
            f"-arch={architecture}",
            _FIXED_SEED,
            *(f"-I{folder}" for folder in folders),
            *program.options,
        )
        return compile_program(
            f'#include "{stage.place(program.source)}"\n{ending}', program.entries, options
        )

    def _emitted(self, stage: Stage, job: Job, after: list[Binary]) -> Emitted | None:
        """What the listed kernels run, and not the others of their file. A debug compile folds nothing."""
        entries = tuple(binary.entry for binary in after)
        program = job.after._replace(entries=entries, options=(*job.after.options, "-G"))
        compiled = self._compile(stage, program, job.architecture)
        if not (compiled.cubin and all(binary.cubin for binary in after)):
            return None
        graph = read_cubin(compiled.cubin, job.architecture)
        nodes = reachable(graph.kernels[symbol] for symbol in compiled.symbols)
        lines = lines_of(graph, {node.symbol_at() for node in nodes})
        return None if lines is None else Emitted(lines, nodes)

    def _marks_met(self, stage: Stage, job: Job) -> set[Mark]:
        probe = Probe(self.changes, job.closure.real_paths)
        stage.show(Side.AFTER, probe.texts)
        # The error stops the compiler before it instantiates or generates anything.
        ending = probe.ending(lambda number: f'#pragma message("mark {number}")') + "#error stop\n"
        log = self._compile(stage, job.after._replace(entries=()), job.architecture, ending).log
        met = {probe.marks[int(number)] for number in _MARK.findall(log)}
        return met | deleted_among(self.changes, job.closure.real_paths)


def _binary(cubin: bytes, entry: str, symbol: str) -> Binary:
    if f".text.{symbol}\0".encode() not in cubin:
        return Binary(entry, error=f"{entry} is no kernel. `entry` must name a __global__ function.")
    return Binary(entry, cubin, symbol)


def _compared(before: Sequence[Binary], after: Sequence[Binary], architecture: str) -> list[KernelBuild]:
    graph = cache(lambda cubin: read_cubin(cubin, architecture))

    def compare(old: Binary, new: Binary) -> Comparison:
        if not (old.cubin and new.cubin) or (old.cubin, old.symbol) == (new.cubin, new.symbol):
            return Comparison([], [], [])
        return compare_kernel(graph(old.cubin), graph(new.cubin), old.symbol, new.symbol)

    return [KernelBuild(old, new, compare(old, new)) for old, new in zip(before, after, strict=True)]
