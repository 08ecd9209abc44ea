"""Each unit's source and command as they are before the change and after it."""

import os
from collections import defaultdict
from typing import NamedTuple

from rapidfuzz.fuzz import ratio

from kpsmigrate.core.errors import UserError
from kpsmigrate.verify.moves import Moves
from kpsmigrate.verify.sides import Changes, Side
from kpsmigrate.verify.units.commands import Command, read_command
from kpsmigrate.verify.units.database import Database, Unit
from kpsmigrate.verify.units.precompiled import Precompiled
from kpsmigrate.workspace.tree import is_header


class Recipe(NamedTuple):
    source: str
    command: Command


class PairedUnit(NamedTuple):
    unit: Unit
    recipes: tuple[Recipe, Recipe]  # by side


def pair_units(database: Database, base: Database | None, moves: Moves) -> list[PairedUnit]:
    """`base` has the commands of the old side, where they are not today's."""
    old_units = defaultdict(list)
    for unit in base.units if base else ():
        old_units[unit.source].append(unit)
    precompiled = Precompiled(database.precompiled | (base.precompiled if base else {}))
    paired, is_shared = [], False
    for unit in database.units:
        before = moves.file(unit.source, Side.BEFORE)
        old = _likest(unit, old_units[before]) if old_units[before] else unit
        is_shared |= old is not unit
        command = precompiled.replaced_in(read_command(unit))
        old_command = command if old is unit else precompiled.replaced_in(read_command(old))
        old_recipe = _on_side(unit.source, old_command, moves, Side.BEFORE)
        paired.append(PairedUnit(unit, (old_recipe, _on_side(unit.source, command, moves, Side.AFTER))))
    if base and not is_shared:
        raise UserError(
            "--base-compile-commands: the two databases have no source in common. "
            "Configure both builds from this work tree, each in a build folder of its own."
        )
    return paired


def deleted_units(changes: Changes, moves: Moves) -> list[str]:
    """The sources that are gone, and did not move."""
    gone = (path for path, (_, after) in changes.items() if after is None and not is_header(path))
    return sorted(path for path in gone if path not in moves.new_places)


def _likest(unit: Unit, others: list[Unit]) -> Unit:
    return max(others, key=lambda other: ratio(other.arguments, unit.arguments))


def _on_side(source: str, command: Command, moves: Moves, side: Side) -> Recipe:
    """A database knows one side only, so the include folders and forced headers that move are led there."""

    def place(path: str) -> str:
        real = os.path.realpath(os.path.join(command.directory, path))
        there = moves.folder(moves.file(real, side), side)
        return path if there == real else there

    return Recipe(moves.file(source, side), command.with_paths(place) if moves.new_places else command)
