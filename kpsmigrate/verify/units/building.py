"""Compiling both sides of one unit and comparing the objects."""

from contextlib import suppress
from typing import NamedTuple

from kpsmigrate.verify.code.comparing import compare_objects
from kpsmigrate.verify.code.graph import Graph, Role
from kpsmigrate.verify.code.host import read_object
from kpsmigrate.verify.coverage import Probe, deleted_among
from kpsmigrate.verify.sides import Changes, Side
from kpsmigrate.verify.stage import Stage, staged
from kpsmigrate.verify.units.compiling import Compiler
from kpsmigrate.verify.units.outcomes import Build
from kpsmigrate.verify.units.reach import Candidate
from kpsmigrate.verify.units.respelling import compare_respelled
from kpsmigrate.verify.units.running import CompileError
from kpsmigrate.verify.verdicts import Comparison, Mark, Respelling, Verdict

_MATTERS_TO_LINKING = Role.REFERENCE | Role.SOLE | Role.SHARED_STATE


class Builder(NamedTuple):
    changes: Changes

    def survey(self, candidate: Candidate) -> set[Mark]:
        """Only the marks that the unit meets."""
        with staged(candidate.closure, [candidate.unit.directory]) as stage:
            return self._marks(Compiler(stage, candidate), candidate) or set()

    def build(self, candidate: Candidate) -> Build:
        if candidate.command.uses_modules:
            return Build(
                Verdict.UNPROVEN, "It uses C++ modules, whose compiled interfaces we cannot rebuild."
            )
        with staged(candidate.closure, [candidate.unit.directory]) as stage:
            compiler = Compiler(stage, candidate)
            marks = self._marks(compiler, candidate)
            is_reached = marks is None or bool(marks) or self._adds_file(candidate)
            build = _compare(compiler, candidate, stage) if is_reached else Build(None)
        if bypassed := self._bypassed(compiler, stage, build):
            return Build(
                Verdict.UNPROVEN, f"The compiler takes {min(bypassed)} from a place that we cannot redirect."
            )
        read = set(map(stage.original, compiler.probed | compiler.compiled))
        is_lasting = bool(build.comparison or not is_reached) and read <= candidate.closure.real_paths
        return build._replace(marks=set(map(Mark, read)) if marks is None else marks, is_lasting=is_lasting)

    def _adds_file(self, candidate: Candidate) -> bool:
        """`__has_include` may notice a new file that nothing reads."""
        paths = self.changes.keys() & candidate.closure.real_paths
        return any(self.changes[path][Side.BEFORE] is None for path in paths)

    def _bypassed(self, compiler: Compiler, stage: Stage, build: Build) -> set[str]:
        """Changed files that were read from the disk and not the stage, or that only the probe read."""
        skipped = compiler.probed - compiler.compiled if build.comparison else set()
        return self.changes.keys() & (compiler.probed | compiler.compiled | set(map(stage.original, skipped)))

    def _marks(self, compiler: Compiler, candidate: Candidate) -> set[Mark] | None:
        """None where the after side cannot be preprocessed."""
        paths = candidate.closure.real_paths
        source = candidate.closure.files[candidate.unit.source].text(Side.AFTER)
        try:
            return compiler.marks_met(Probe(self.changes, paths), source) | deleted_among(self.changes, paths)
        except CompileError:
            return None


def _compare(compiler: Compiler, candidate: Candidate, stage: Stage) -> Build:
    objects, errors = [], {}
    for side in Side:
        try:
            objects.append(compiler.compile(side))
        except CompileError as error:
            errors[side] = stage.tidy(str(error))
    if Side.BEFORE in errors:
        source = candidate.closure.files[candidate.unit.source]
        if source.versions and source.versions[Side.BEFORE] is None:
            problem = errors.get(Side.AFTER)
            return (
                Build(Verdict.BROKEN, f"It does not compile:\n{problem}")
                if problem
                else Build(Verdict.UNPROVEN, "It is new.")
            )
        return Build(Verdict.UNPROVEN, f"It did not compile before the change:\n{errors[Side.BEFORE]}")
    if errors:
        return Build(Verdict.BROKEN, f"It no longer compiles:\n{errors[Side.AFTER]}")
    before = read_object(objects[0])
    if objects[0] == objects[1]:
        return Build(Verdict.IDENTICAL, "", Comparison([], [], []), (_linked_names(before),) * 2)
    after = read_object(objects[1])
    comparison = compare_objects(before, after)
    if comparison.differences:
        with suppress(CompileError):
            comparison = compare_respelled(compiler, candidate.closure, [before, after]) or comparison
    tidied = [Respelling(*map(stage.tidy, entry)) for entry in comparison.respellings]
    comparison = comparison._replace(respellings=tidied)
    names = _linked_names(before), _linked_names(after)
    if comparison.differences:
        return Build(
            Verdict.UNPROVEN, "The code differs, and only a suite's kernels can be run.", comparison, names
        )
    return Build(Verdict.IDENTICAL, "", comparison, names)


def _linked_names(graph: Graph) -> frozenset[str]:
    return frozenset(name for name, node in graph.names.items() if node.role & _MATTERS_TO_LINKING)
