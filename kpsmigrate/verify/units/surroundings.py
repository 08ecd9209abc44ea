"""Judging renamed symbols across the whole database, while compiling as few more units as will do."""

import os
from collections.abc import Iterator

from kpsmigrate.verify.closure import read_file
from kpsmigrate.verify.code.graph import Role, source_words
from kpsmigrate.verify.sides import Side, shown_path
from kpsmigrate.verify.units.database import Database, Unit
from kpsmigrate.verify.units.linking import (
    Linked,
    check_links,
    diagnostic_renaming,
    renamed_definitions,
    unfounded_references,
)
from kpsmigrate.verify.units.mentions import Mention, Mentions
from kpsmigrate.verify.units.programs import Programs
from kpsmigrate.verify.units.reach import Candidate, Reach
from kpsmigrate.verify.units.scheduling import Schedule
from kpsmigrate.verify.verdicts import Verdict
from kpsmigrate.verify.working import in_threads
from kpsmigrate.workspace.words import vocabulary


def check_surroundings(
    own: list[Linked], others: list[Candidate], database: Database, reach: Reach, schedule: Schedule
) -> int:
    """Settles the verdicts of `own`, and returns how many more units it took. `others` are other shards'."""
    surroundings = _Surroundings(others, reach, schedule)
    programs = Programs(database.units, surroundings.defines_main)
    around = surroundings.definers(own, programs)
    if symbols := renamed_definitions(own):
        mentions = Mentions(symbols, schedule.builder.changes)
        around += surroundings.of_other_shards(mentions)
        bystanders = surroundings.bystanders(mentions)
        around += bystanders
        for unit in bystanders:
            if unit.build.verdict:
                _diagnostic_all(own, f"{unit.result.name} may have either name. {unit.result.reason}")
        for source in _foreign_users(database.foreign, symbols):
            _diagnostic_all(own, f"{shown_path(source, schedule.root)} spells a renamed symbol")
    check_links([*own, *around], programs)
    return len(around)


class _Surroundings:
    def __init__(self, others: list[Candidate], reach: Reach, schedule: Schedule) -> None:
        self._others, self._reach, self._schedule = others, reach, schedule

    def definers(self, own: list[Linked], programs: Programs) -> list[Linked]:
        """Units of other shards, until they define the renamed symbols that this shard's refer to."""
        built: list[Linked] = []
        while (others := self._unbuilt()) and (wanted := unfounded_references([*own, *built], programs)):
            words = {os.fsencode(word) for _, entry in wanted for word in source_words(entry.after)}
            others.sort(key=lambda candidate: -sum(word in candidate.text for word in words))
            built += self._schedule.build(others[: self._schedule.batch])
        return built

    def of_other_shards(self, mentions: Mentions) -> list[Linked]:
        return self._schedule.build(
            [each for each in self._unbuilt() if mentions.of(each) is not Mention.NONE]
        )

    def bystanders(self, mentions: Mentions) -> list[Linked]:
        """The units that the change does not reach, and that may have the symbols."""
        schedule = self._schedule

        def examine(unit: Unit) -> Candidate | None:
            candidate = self._reach.describe(unit)
            if not candidate or (mention := mentions.of(candidate)) is Mention.NONE:
                return None
            is_held = mention is Mention.SPELLED or schedule.builder.pastes(candidate, mentions)
            return candidate if is_held else None

        passed_over = [unit for unit, build in schedule.builds.items() if not build.verdict]
        units, options = [*self._reach.unreached, *passed_over], schedule.options
        found = in_threads(examine, units, options.jobs, options.progress, "Looking for the names")
        return schedule.list_names(list(filter(None, found)))

    def defines_main(self, unit: Unit) -> bool:
        build = self._schedule.builds.get(unit)
        if not (build and build.verdict):
            candidate = self._reach.describe(unit)
            if not candidate or b"main" not in vocabulary(candidate.text):
                return False
            build = self._schedule.list_names([candidate])[0].build
        return bool(build.names[Side.AFTER].get("main", Role.NONE) & Role.SOLE)

    def _unbuilt(self) -> list[Candidate]:
        return [candidate for candidate in self._others if candidate.unit not in self._schedule.builds]


def _foreign_users(units: list[Unit], symbols: set[str]) -> Iterator[str]:
    """Fortran ignores case, and adds an underscore to a name."""
    wanted = {os.fsencode(name).lower() for symbol in symbols for name in (symbol, symbol.removesuffix("_"))}
    return (
        u.source for u in units if not wanted.isdisjoint(vocabulary((read_file(u.source) or b"").lower()))
    )


def _diagnostic_all(own: list[Linked], why: str) -> None:
    for unit in own:
        defined = (entry for entry in unit.result.renamings if entry.role & Role.DEFINITION)
        if unit.result.verdict is Verdict.IDENTICAL and (entry := next(defined, None)):
            diagnostic_renaming(
                unit.result, entry, f"becomes {entry.after}, but {' '.join(why.splitlines()[:2])}"
            )
