"""Verdicts for the units of a compile database that a change reaches."""

import os
from pathlib import Path

from kpsmigrate.parallel import available_cores
from kpsmigrate.reports.text import count
from kpsmigrate.verify.cache import recall, remember
from kpsmigrate.verify.closure import Sources
from kpsmigrate.verify.code.graph import source_words
from kpsmigrate.verify.coverage import gaps
from kpsmigrate.verify.options import Options
from kpsmigrate.verify.sides import Changes, Side, shown_path
from kpsmigrate.verify.units.building import Builder
from kpsmigrate.verify.units.database import Unit
from kpsmigrate.verify.units.linking import Linked, check_links, unfounded_references
from kpsmigrate.verify.units.outcomes import Build
from kpsmigrate.verify.units.reach import Candidate, find_candidates
from kpsmigrate.verify.verdicts import Evidence, Mark, Result, Verdict
from kpsmigrate.verify.working import in_threads


def check_units(units: list[Unit], root: Path, sources: Sources, options: Options) -> Evidence:
    candidates = find_candidates(units, sources, options.jobs, options.progress)
    own, others = options.shard.split(candidates)
    run = _Run(root, sources.changes, options)
    linked = run.build(own)
    check_links([*linked, *run.build_definers(linked, others)])
    run.survey(others)
    results = [unit.result for unit in linked]
    for result in results:
        if options.strict and result.respellings and result.verdict is Verdict.IDENTICAL:
            result.decide(Verdict.UNPROVEN, "The code holds other line numbers or names.")
    share = f" in shard {options.shard.number}/{options.shard.total}" if options.shard.total > 1 else ""
    note = f"Compiled the {len(results):,} of {count(len(units), 'unit')} that the change reaches{share}."
    absent = sum(not os.path.exists(unit.source) for unit in units)
    warning = f"The sources of {count(absent, 'unit')} do not exist, so build the project to generate them."
    return Evidence(results, run.marks, [note, warning] if absent else [note])


class _Run:
    def __init__(self, root: Path, changes: Changes, options: Options) -> None:
        self._root, self._changes, self._options = root, changes, options
        self._batch = options.jobs or available_cores()
        self.marks: set[Mark] = set()

    def build(self, candidates: list[Candidate]) -> list[Linked]:
        builds = in_threads(self._build, candidates, self._options.jobs, self._options.progress)
        self.marks.update(*(build.marks for build in builds))
        return [
            Linked(self._result(candidate.unit, build), build, candidate.closure)
            for candidate, build in zip(candidates, builds, strict=True)
            if build.verdict
        ]

    def build_definers(self, own: list[Linked], others: list[Candidate]) -> list[Linked]:
        """Units of other shards, until they define the renamed symbols that this shard's refer to."""
        built: list[Linked] = []
        while others and (wanted := unfounded_references([*own, *built])):
            words = {os.fsencode(word) for _, entry in wanted for word in source_words(entry.after)}
            others = sorted(others, key=lambda candidate: -_mentions(candidate, words))
            built += self.build(others[: self._batch])
            others = others[self._batch :]
        return built

    def survey(self, others: list[Candidate]) -> None:
        """Preprocess other shards' units while they might cover more, so that this shard's gaps are true."""
        while others:
            uncovered = {gap.path for gap in gaps(self._changes, self.marks)}
            others = [other for other in others if not uncovered.isdisjoint(other.closure.real_paths)]
            self.marks.update(*in_threads(Builder(self._changes).survey, others[: self._batch], self._batch))
            others = others[self._batch :]

    def _build(self, candidate: Candidate) -> Build:
        build: Build | None = recall(candidate.key)
        if not build:
            build = Builder(self._changes).build(candidate)
            if build.is_lasting:
                remember(candidate.key, build)
        return build

    def _result(self, unit: Unit, build: Build) -> Result:
        assert build.verdict
        name = shown_path(unit.source, self._root) + (f" (command {unit.variant})" if unit.variant else "")
        differences, renamings, respellings = build.comparison or ([], [], [])
        return Result(name, unit.source, build.verdict, build.reason, differences, renamings, respellings)


def _mentions(candidate: Candidate, words: set[bytes]) -> int:
    text = candidate.closure.files[candidate.unit.source].text(Side.AFTER)
    return sum(word in text for word in words)
