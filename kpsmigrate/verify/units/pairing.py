"""Each unit's source and command as they are before the change and after it."""

import os
from collections import defaultdict
from typing import NamedTuple

from rapidfuzz.fuzz import ratio

from kpsmigrate.core.errors import UserError
from kpsmigrate.verify.sides import Changes, Side
from kpsmigrate.verify.units.commands import Command, read_command
from kpsmigrate.verify.units.database import Database, Unit
from kpsmigrate.verify.units.precompiled import Precompiled
from kpsmigrate.workspace.tree import is_header

_LEAST_LIKENESS = 50  # percent, as for git's renames


class Recipe(NamedTuple):
    source: str
    command: Command


class PairedUnit(NamedTuple):
    unit: Unit
    recipes: tuple[Recipe, Recipe]  # by side


def pair_units(database: Database, base: Database | None, changes: Changes) -> list[PairedUnit]:
    """`base` has the commands of the old side, where they are not today's."""
    old_units = defaultdict(list)
    for unit in base.units if base else ():
        old_units[unit.source].append(unit)
    new_places = _moves(changes)
    old_places = {new: old for old, new in new_places.items()}
    precompiled = Precompiled(database.precompiled | (base.precompiled if base else {}))
    paired, is_shared = [], False
    for unit in database.units:
        before, after = old_places.get(unit.source, unit.source), new_places.get(unit.source, unit.source)
        old = _likest(unit, old_units[before]) if old_units[before] else unit
        is_shared |= old is not unit
        command = precompiled.replaced_in(read_command(unit))
        old_command = command if old is unit else precompiled.replaced_in(read_command(old))
        paired.append(PairedUnit(unit, (Recipe(before, old_command), Recipe(after, command))))
    if base and not is_shared:
        raise UserError(
            "--base-compile-commands: the two databases have no source in common. "
            "Configure both builds from this work tree, each in a build folder of its own."
        )
    return paired


def deleted_units(changes: Changes) -> list[str]:
    """The sources that are gone, and did not move."""
    return sorted(set(_gone(changes)) - _moves(changes).keys())


def _gone(changes: Changes) -> list[str]:
    return [path for path, (_, after) in changes.items() if after is None and not is_header(path)]


def _likest(unit: Unit, others: list[Unit]) -> Unit:
    return max(others, key=lambda other: ratio(other.arguments, unit.arguments))


def _moves(changes: Changes) -> dict[str, str]:
    """The new path of each source that moved. A wrong guess only loses a proof, as the objects differ."""
    added = [path for path, (before, _) in changes.items() if before is None and not is_header(path)]
    guesses = []
    for old in _gone(changes):
        namesakes = [new for new in added if os.path.basename(new) == os.path.basename(old)]
        for new in namesakes or added:
            likeness = ratio(changes[old][Side.BEFORE] or b"", changes[new][Side.AFTER] or b"")
            if namesakes or likeness >= _LEAST_LIKENESS:
                guesses.append((-likeness, old, new))
    moves: dict[str, str] = {}
    taken = set()
    for _, old, new in sorted(guesses):
        if old not in moves and new not in taken:
            moves[old] = new
            taken.add(new)
    return moves
