"""Moving names in one file: first its imports and definitions, then the uses of each."""

from collections.abc import Iterator

from kpsmigrate.core.outcomes import Outcome
from kpsmigrate.kinds.python_name.bindings import Bindings, Variable
from kpsmigrate.kinds.python_name.definitions import definition_diagnostics, rename_definition
from kpsmigrate.kinds.python_name.reexports import Reexports
from kpsmigrate.kinds.python_name.rule import Moves
from kpsmigrate.kinds.python_name.statements import target_of
from kpsmigrate.kinds.python_name.strings import string_outcomes
from kpsmigrate.kinds.python_name.uses import UseWriter
from kpsmigrate.python import syntax
from kpsmigrate.python.lookup import Binding, Lookup
from kpsmigrate.python.modules import Modules
from kpsmigrate.python.source import Source


def move_names(source: Source, moves: Moves, modules: Modules, reexports: Reexports) -> Iterator[Outcome]:
    lookup = Lookup(source, modules)
    names = _concerned_names(lookup, moves)
    lookup.focus = _with_sources(lookup, names) | {part for rule in moves.rules for part in rule.new}
    bindings = Bindings(lookup, moves, reexports, names)
    for variable in bindings.uses:
        yield from rename_definition(bindings, variable)
        yield from _move_imports(bindings, variable)
    for variable in bindings.uses:
        yield from UseWriter(bindings, variable).outcomes()
    yield from bindings.statement_changes()
    yield from definition_diagnostics(bindings)
    yield from string_outcomes(bindings)


def _concerned_names(lookup: Lookup, moves: Moves) -> set[str]:
    names = {head for rule in moves.rules for head in lookup.heads_of(rule.old[-1])}
    names.update(imported.local for imported in lookup.imports if moves.rule_for(imported.full))
    return names


def _with_sources(lookup: Lookup, names: set[str]) -> set[str]:
    """With `b` for each `a = b.c`."""
    found, pending = set(names), list(names)
    while pending:
        values = (syntax.assigned_value(lookup.source, node) for node in lookup.source.named(pending.pop()))
        heads = {head for value in values for head in syntax.spelling(value)[:1]} - found
        found |= heads
        pending += heads
    return found


def _move_imports(bindings: Bindings, variable: Variable) -> Iterator[Outcome]:
    moves, all_bindings = bindings.moves, bindings.of(variable)
    if variable not in bindings.renamed and (name := _new_name(bindings, variable)):
        bindings.renamed[variable] = name
    for binding in all_bindings:
        imported = binding.imported
        rule = imported and moves.rule_for(imported.full)
        if not imported or not (rule or variable in bindings.renamed):
            continue
        rule = rule or moves.rule_for((*bindings.lookup.module, variable[1]))
        assert rule
        old = target_of(imported)
        target = old._replace(full=moves(old.full), local=bindings.renamed.get(variable, old.local))
        if old.style == "plain" and variable in bindings.renamed:
            target = target._replace(style="as")
        elif old.style == "plain" and target.full[0] != old.local:
            if _can_change_head(bindings, variable, binding):
                target = target._replace(local=target.full[0])
            elif len(old.full) == 1:
                target = target._replace(style="as")
            else:
                message = (
                    f"`{target.full[0]}` or `{old.local}` means something else here too. Rename that first."
                )
                yield bindings.source.diagnostic(
                    rule.id,
                    bindings.source.start(binding.name),
                    "name-clash",
                    message,
                    [bindings.atomic_group(variable)],
                )
                target = target._replace(local=target.full[0])
        bindings.retarget(binding, None if bindings.would_repeat(imported, target) else target, rule.id)
        bindings.moved[imported] = target


def _new_name(bindings: Bindings, variable: Variable) -> str | None:
    """The name that `from a import old` gives its variable. Without one, the import becomes `new as old`."""
    imports = [binding.imported for binding in bindings.of(variable)]
    if not all(i and target_of(i).style == "from" and i.alias.evaluated_name == i.local for i in imports):
        return None
    moved = [bindings.moves(imported.full) for imported in imports if imported]
    name = moved[0][-1] if moved[0] else variable[1]
    if name == variable[1] or any(full[-1:] != (name,) for full in moved) or bindings.is_taken(variable):
        return None
    return name if bindings.claim(name, moved[0], variable) else None


def _can_change_head(bindings: Bindings, variable: Variable, binding: Binding) -> bool:
    assert binding.imported
    head = bindings.moves(binding.imported.full)[0]
    if not all(other.imported and other.imported.plain for other in bindings.of(variable)):
        return False
    if len(binding.imported.full) == 1 and bindings.is_exported(variable):
        return False
    return bindings.claim(head, (head,), variable)
