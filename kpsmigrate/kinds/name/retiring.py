"""Removing the aliases and shims that a pass leaves unused."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from kpsmigrate.core.edits import replace
from kpsmigrate.core.outcomes import Change, Outcome
from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.cpp.preprocess.lexer import Span, is_identifier, word_set, words_in
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.semantics.declarations import REDIRECTIONS, Declaration, Kind
from kpsmigrate.cpp.semantics.declaring import declaration_at, declarations_of
from kpsmigrate.cpp.syntax.heads import head_of
from kpsmigrate.cpp.syntax.names import FullName, name_ending_at, starts_with, token_after_name
from kpsmigrate.cpp.syntax.references import is_looked_up
from kpsmigrate.cpp.syntax.statements import statement_at
from kpsmigrate.kinds.context import Context
from kpsmigrate.kinds.name.definitions import declares_old
from kpsmigrate.kinds.name.macro_names import is_shim_macro
from kpsmigrate.kinds.name.moves import Moves, change, is_shim
from kpsmigrate.kinds.name.namespaces import is_shim_block
from kpsmigrate.kinds.name.rule import NameRule
from kpsmigrate.python.apis import may_embed

_BLANK_LINE = re.compile(r"\r?\n|\Z")
_REST_OF_LINE = re.compile(r"[ \t]*(?://[^\n]*)?\r?(?:\n|\Z)")


def retire_aliases(before: Moves, outcomes: Sequence[Outcome], migrated: Context) -> Iterator[Outcome]:
    moves = Moves(before.rules, migrated)
    changes = defaultdict(list)
    for outcome in outcomes:
        if isinstance(outcome, Change):
            changes[outcome.rule].append(outcome)
    for rule in moves.rules:
        if rule.retire:
            yield from _retire(moves, rule, _touched_aliases(rule, changes[rule.id], before.context.code))


def _touched_aliases(rule: NameRule, changes: list[Change], code: Codebase) -> set[tuple[str, str]]:
    """The path and name of each alias that a rewritten name went through, or was the target of."""
    aliases: list[Declaration | None] = []
    for path, start in ((c.path, c.offset) for c in changes if code.tree.is_source(c.path)):
        for variant in code.source_file(path).variants_at(start):
            position = start - variant.base
            if is_identifier(head := variant.next_token(position)[0]):
                spelling = name_ending_at(variant, position, head).spelling
                aliases += (m.declaration for m in code.lookup.resolve(variant, position, spelling, True))
            lead = word_set(variant.code[variant.statement_start(position) : position])
            if not lead.isdisjoint(("using", "typedef", "namespace")) and (
                statement := statement_at(variant, position)
            ):
                declared = (
                    declaration_at(variant, *word)
                    for word in words_in(variant.code, statement.start, statement.end)
                )
                aliases += (each for each in declared if each and _names_old(rule, each))
    return {(d.variant.source.path, d.name) for d in aliases if d and d.kind in REDIRECTIONS}


def _names_old(rule: NameRule, alias: Declaration) -> bool:
    return any(rule.old in target.names for target in alias.variant.source.codebase.lookup.targets(alias))


def _retire(moves: Moves, rule: NameRule, touched: set[tuple[str, str]]) -> Iterator[Outcome]:
    code, word = moves.context.code, rule.old[-1]
    candidates = touched | {(path, word) for path in code.files_holding(word)}
    for path, name in sorted(candidates):
        if not moves.context.may_change(path, rule):
            continue
        source = code.source_file(path)
        renamed = rule.new[-1] if (path, name) in touched and name == word else name
        for declared in (
            d
            for variant in source.variants[:1]
            for n in {name, renamed}
            for d in declarations_of(variant, n).all
        ):
            is_dead = _is_shim(moves, rule, declared) or (
                (path, name) in touched and _is_related(rule, declared)
            )
            if is_dead and (span := _span(declared)) and not _is_used(declared):
                yield _removal(rule, source, span)
        for macro in source.macros_named(word) if len(rule.old) == 1 and name == word else ():
            if is_shim_macro(rule, macro) and not _is_macro_used(code, word):
                yield _removal(rule, source, macro.directive[:2])


def _is_shim(moves: Moves, rule: NameRule, declared: Declaration) -> bool:
    if declared.name != rule.old[-1] or not declares_old(rule, declared):
        return False
    if declared.kind is Kind.NAMESPACE and declared.body:
        return is_shim_block(moves, rule, declared.variant, declared.body)
    return is_shim(moves, rule, declared)


def _is_related(rule: NameRule, alias: Declaration) -> bool:
    targets = alias.variant.source.codebase.lookup.targets(alias) if alias.kind in REDIRECTIONS else []
    names = (name for target in targets for name in target.alias_chain)
    return not alias.of_class and any(name == rule.new or starts_with(rule.old, name) for name in names)


def _span(declared: Declaration) -> Span | None:
    """None for a statement that declares other names too."""
    variant = declared.variant
    if declared.body:
        return head_of(variant, declared.body).start, declared.body.close + 1
    statement = statement_at(variant, declared.position)
    if statement is None:
        return None
    is_listed = variant.previous_token(statement.start)[0] == "," or not statement.text.endswith(";")
    has_others = is_listed or len(statement.fields("declarator")) > 1
    return None if has_others else (statement.start, statement.end)


def _is_used(alias: Declaration) -> bool:
    source = alias.variant.source
    code = source.codebase
    name = None if alias.scope is None else (*alias.scope, alias.name)
    if name and may_embed(code.tree, alias.name):
        return True
    for user in map(code.source_file, code.files_holding(alias.name)) if name else [source]:
        for offset in user.offsets_of(alias.name):
            if any(
                _may_mean(variant, offset - variant.base, alias, name) for variant in user.variants_at(offset)
            ):
                return True
    return False


def _may_mean(variant: Variant, position: int, alias: Declaration, name: FullName | None) -> bool:
    own = declarations_of(variant, alias.name).by_position.get(position)
    if own and (own.kind is not Kind.USING or own is alias):
        return False
    spelled = name_ending_at(variant, position, alias.name)
    is_member = spelled.is_member_access and not is_looked_up(variant, spelled.start, spelled.parts[0].end)
    if is_member or spelled.is_dependent:
        return alias.of_class
    scope_only = token_after_name(variant, spelled.end)[0] == "::"
    bindings = variant.source.codebase.lookup.resolve(variant, spelled.start, spelled.spelling, scope_only)
    is_unknown = len(spelled.parts) == 1 and not any(binding.declaration for binding in bindings)
    return is_unknown or any(binding.declaration is alias or name in binding.names for binding in bindings)


def _is_macro_used(code: Codebase, word: str) -> bool:
    for source in map(code.source_file, code.files_holding(word)):
        defined = {macro.directive.operand for macro in source.macros_named(word)}
        if any(at not in defined and not source.comment_at(at) for at in source.offsets_of(word)):
            return True
    return may_embed(code.tree, word)


def _removal(rule: NameRule, source: SourceFile, span: Span) -> Change:
    """Takes the whole lines where nothing else is on them, and leaves no two blank lines together."""
    (start, end), text = span, source.text
    line_start = text.rfind("\n", 0, start) + 1
    rest = _REST_OF_LINE.match(text, end)
    if rest and not text[line_start:start].strip():
        is_alone = _BLANK_LINE.match(text, rest.end()) and text.endswith(("\n\n", "\n\r\n"), 0, line_start)
        first = text.rfind("\n", 0, line_start - 1) + 1 if is_alone else line_start
        return change(rule, source, replace(first, rest.end(), ""))
    return change(rule, source, replace(start, end + 1 if text.startswith(" ", end) else end, ""))
