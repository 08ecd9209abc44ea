"""Compiling both sides of one unit and comparing the objects."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from kpsmigrate.cpp.preprocess.lexer import lex
from kpsmigrate.verify.code.comparing import compare_objects
from kpsmigrate.verify.code.graph import Graph
from kpsmigrate.verify.code.host import is_same_but_for_lines, read_object
from kpsmigrate.verify.code.lines import lines_of
from kpsmigrate.verify.coverage import Probe, deleted_among
from kpsmigrate.verify.diagnostics import judge_repair
from kpsmigrate.verify.emission import Emitted, emitted_marks
from kpsmigrate.verify.sides import Changes, Side
from kpsmigrate.verify.stage import staged
from kpsmigrate.verify.units.compiling import Compiler
from kpsmigrate.verify.units.database import MODULE_SUFFIXES
from kpsmigrate.verify.units.mentions import Mentions
from kpsmigrate.verify.units.outcomes import Build, linked_names
from kpsmigrate.verify.units.reach import Candidate
from kpsmigrate.verify.units.respelling import Compared, compare_respelled
from kpsmigrate.verify.units.running import CompileError
from kpsmigrate.verify.verdicts import Comparison, Mark, Respelling, Verdict

_MODULE_LINE = re.compile(
    r'^[ \t]*(?:export[ \t]+)?(?:module|import)\b[ \t]*(?:[\w.: \t]*|<.*>|".*")[ \t]*;', re.M
)


class Builder(NamedTuple):
    changes: Changes

    def survey(self, candidate: Candidate) -> set[Mark]:
        """Only the files and arms that the unit reads."""
        with _compiler_for(candidate) as compiler:
            return self._marks(compiler, candidate) or set()

    def build(self, candidate: Candidate) -> Build:
        build = self._build(candidate)
        before, after = (each._replace(command=each.command.without_lto()) for each in candidate.recipes)
        if build.comparison and build.comparison.differences and (before, after) != candidate.recipes:
            # Only inlining shows that a call of a forwarding function is a call of its target.
            return self._build(candidate._replace(recipes=(before, after)))
        return build

    def _build(self, candidate: Candidate) -> Build:
        if obstacle := _obstacle(candidate):
            return Build(Verdict.UNPROVEN, obstacle)
        with _compiler_for(candidate) as compiler:
            marks = self._marks(compiler, candidate)
            is_reached = marks is None or bool(marks) or self._adds_file(candidate)
            build = self._compare(compiler, candidate) if is_reached else Build(None)
        if bypassed := self._bypassed(compiler, build):
            return Build(
                Verdict.UNPROVEN, f"The compiler takes {min(bypassed)} from a place that we cannot redirect."
            )
        return build._replace(
            marks={*build.marks, *(map(Mark, compiler.read) if marks is None else marks)},
            is_lasting=bool(build.comparison or not is_reached) and compiler.stayed_in_closure,
        )

    def list_names(self, candidate: Candidate) -> Build:
        """The symbols of a unit that the change does not reach."""
        if obstacle := _obstacle(candidate):
            return Build(Verdict.UNPROVEN, obstacle)
        with _compiler_for(candidate) as compiler:
            try:
                names = linked_names(read_object(compiler.compile(Side.AFTER)))
            except CompileError as error:
                return Build(Verdict.UNPROVEN, f"It does not compile:\n{compiler.stage.tidy(str(error))}")
        return Build(None, names=(names, names), is_lasting=compiler.stayed_in_closure)

    def pastes(self, candidate: Candidate, mentions: Mentions) -> bool:
        """Whether the unit may have the symbols once its macros are expanded."""
        with suppress(CompileError), _compiler_for(candidate) as compiler:
            return any(map(mentions.are_in, compiler.preprocess(Side.AFTER)))
        return True

    def unoptimised(self, candidate: Candidate) -> Build:
        """Only its marks. The optimiser can fold a function that is used until nothing is left of it."""
        with suppress(CompileError), _compiler_for(candidate) as compiler:
            after = read_object(compiler.compile(Side.AFTER, is_optimised=False))
            return Build(None, marks=self._emitted(candidate, after), is_lasting=compiler.stayed_in_closure)
        return Build(None)

    def _compare(self, compiler: Compiler, candidate: Candidate) -> Build:
        objects, errors = {}, {}
        for side in Side:
            try:
                objects[side] = compiler.compile(side)
            except CompileError as error:
                errors[side] = compiler.stage.tidy(str(error))
        after = None if Side.AFTER in errors else read_object(objects[Side.AFTER])
        marks = self._emitted(candidate, after)
        if errors or not after:
            names = linked_names(after) if after else {}
            return Build(*self._failure(candidate, errors), names=({}, names), marks=marks)
        if is_same_but_for_lines(*objects.values()):
            compared = Compared(Comparison([], [], []), after, after)
        else:
            before = read_object(objects[Side.BEFORE])
            compared = Compared(compare_objects(before, after), before, after)
        if compared.comparison.differences:
            with suppress(CompileError):
                compared = compare_respelled(compiler, candidate.closure, compared) or compared
        return _judged(compared, compiler)._replace(marks=marks)

    def _failure(self, candidate: Candidate, errors: dict[Side, str]) -> tuple[Verdict, str]:
        before, after = map(errors.get, Side)
        if not before:
            return Verdict.BROKEN, f"It no longer compiles:\n{after}"
        if self.changes.get(candidate.recipes[Side.BEFORE].source, (b"",))[Side.BEFORE] is None:
            return (
                (Verdict.BROKEN, f"It does not compile:\n{after}")
                if after
                else (Verdict.UNPROVEN, "It is new.")
            )
        if after:
            return Verdict.UNPROVEN, f"It compiles on neither side. After the change:\n{after}"
        return judge_repair(before)

    def _emitted(self, candidate: Candidate, after: Graph | None) -> set[Mark]:
        lines = lines_of(after) if after and after.root.shape else None  # only ELF gives it a shape
        emitted = Emitted(lines, after.nodes) if after and lines is not None else None
        return emitted_marks(self.changes, candidate.closure, emitted)

    def _adds_file(self, candidate: Candidate) -> bool:
        """`__has_include` may notice a new file that nothing reads."""
        paths = self.changes.keys() & candidate.closure.real_paths
        return any(self.changes[path][Side.BEFORE] is None for path in paths)

    def _bypassed(self, compiler: Compiler, build: Build) -> set[str]:
        """Changed files that were read from the disk and not the stage, or that only the probe read."""
        skipped = set(map(compiler.stage.original, compiler.skipped)) if build.comparison else set()
        return self.changes.keys() & (compiler.probed | compiler.compiled | skipped)

    def _marks(self, compiler: Compiler, candidate: Candidate) -> set[Mark] | None:
        """None where the after side cannot be preprocessed."""
        paths = candidate.closure.real_paths
        probe = Probe(self.changes, paths)
        try:
            return compiler.marks_met(probe, candidate.text) | deleted_among(self.changes, paths)
        except CompileError:
            return None


@contextmanager
def _compiler_for(candidate: Candidate) -> Iterator[Compiler]:
    with staged(candidate.closure, [command.directory for _, command in candidate.recipes]) as stage:
        yield Compiler(stage, candidate)


def _judged(compared: Compared, compiler: Compiler) -> Build:
    comparison, before, after = compared
    tidied = [Respelling(*map(compiler.stage.tidy, entry)) for entry in comparison.respellings]
    differences = [each._replace(detail=compiler.stage.tidy(each.detail)) for each in comparison.differences]
    comparison = comparison._replace(differences=differences, respellings=tidied)
    names = linked_names(before), linked_names(after)
    if comparison.differences:
        reason = "The code differs, and only a suite's kernels can be run."
        return Build(Verdict.UNPROVEN, reason, comparison, names)
    return Build(Verdict.IDENTICAL, "", comparison, names)


def _obstacle(candidate: Candidate) -> str:
    if _uses_modules(candidate):
        return "It uses C++ modules, whose compiled interfaces we cannot rebuild."
    return next(filter(None, (command.problem for _, command in candidate.recipes)), "")


def _uses_modules(candidate: Candidate) -> bool:
    """CMake passes the options for modules to every C++20 unit, so the text must tell."""
    source, command = candidate.recipes[Side.AFTER]
    if source.endswith(MODULE_SUFFIXES):
        return True
    own = (
        source for source in candidate.closure.files.values() if source.versions and command.allows_modules
    )
    texts = (text.decode("latin-1") for source in own for text in set(map(source.text, Side)))
    return any(_MODULE_LINE.search(text) and _MODULE_LINE.search(lex(text).code) for text in texts)
