"""The `[target]` table of a rule file: the release of a library that its rules port to."""

from dataclasses import dataclass

from kpsmigrate.core.tables import Table
from kpsmigrate.cpp.preprocess.conditions import UNDEFINED, MacroState
from kpsmigrate.cpp.preprocess.lexer import is_rule_identifier


@dataclass(frozen=True, eq=False)
class Target:
    macros: dict[str, list[MacroState]]  # the states that each may have
    declarations: str


def read_target(table: Table) -> Target:
    table.allow(("macros", "declarations"))
    macros = table.table("macros")
    return Target({name: _states(macros, name) for name in macros.values}, table.text("declarations", ""))


def _states(macros: Table, name: str) -> list[MacroState]:
    given = macros.values[name]
    values = given if isinstance(given, list) else [given]
    if not is_rule_identifier(name.replace("*", "_")):
        macros.fail(f"{name!r} is no macro's name. Write it as an #if does.")
    if not values or not all(isinstance(value, int) for value in values):
        macros.fail(
            f"`{name}` must be a whole number, true (defined), false (undefined), or a list of those."
        )
    return list(map(_state, values))


def _state(value: int) -> MacroState:
    if isinstance(value, bool):
        return MacroState(True, None) if value else UNDEFINED
    return MacroState(True, value)
