"""Moving the blocks of a namespace."""

import re
from collections.abc import Iterator

from kpsmigrate.changes import Outcome
from kpsmigrate.cpp.declarations import DIRECTIVES, REDIRECTIONS, Declaration, Kind
from kpsmigrate.cpp.declaring import declaration_at, declarations_of
from kpsmigrate.cpp.heads import BlockKind, head_of
from kpsmigrate.cpp.lexer import KEYWORDS, WORD, WORD_START
from kpsmigrate.cpp.names import starts_with, written
from kpsmigrate.cpp.view import Block, View
from kpsmigrate.kinds.name.moves import Definition, Moves, doubt
from kpsmigrate.kinds.name.qualifying import qualify_inside
from kpsmigrate.kinds.name.reopening import rename_in_place, reopen
from kpsmigrate.kinds.name.rule import NameRule

_WORD = re.compile(WORD_START + WORD)


def move_namespace(moves: Moves, rule: NameRule, namespace: Declaration) -> Iterator[Outcome]:
    view, body = namespace.view, namespace.body
    source = view.source
    assert body
    if is_shim_block(moves, rule, view, body) or _holds_only_new(rule, view, body):
        return
    if moves.is_reexported(rule, source):
        return
    if taken := _taken_name(moves, rule, view, body):
        message = f"{{new}} already declares `{taken}`. Merge this block of {{old}} into it by hand."
        yield doubt(rule, source, namespace.offset, "name-clash", message)
        return
    edits = rename_in_place(rule, namespace) if rule.keeps_scope else reopen(moves, rule, namespace)
    if edits is None:
        message = "This block of {old} stands where it cannot be reopened as {new}. Move it by hand."
        yield doubt(rule, source, namespace.offset, "definition", message)
        return
    qualifiers, doubts = qualify_inside(moves, rule, view, body.open, body.close)
    yield Definition(rule.id, source.path, namespace.offset, (*edits, *qualifiers))
    yield from doubts


def is_shim_block(moves: Moves, rule: NameRule, view: View, body: Block) -> bool:
    """Whether a block of `from` only re-exports `to`, or names from it."""
    *statements, rest = view.code[body.open + 1 : body.close].split(";")
    if (
        not statements
        or rest.strip()
        or not all(re.search(r"\b(?:using|typedef|namespace)\b", s) for s in statements)
    ):
        return False
    directives = [d for d in declarations_of(view, DIRECTIVES).all if body.open < d.position < body.close]
    declared = [*directives, *_members(view, body)]
    lookup = view.source.codebase.lookup
    return bool(declared) and all(
        (declaration.kind in REDIRECTIONS or declaration.kind is Kind.DIRECTIVE)
        and any(
            starts_with(moves.renamed(name), rule.new) and not starts_with(name, rule.old)
            for target in lookup.targets(declaration)
            for name in target.trail
        )
        for declaration in declared
    )


def _holds_only_new(rule: NameRule, view: View, body: Block) -> bool:
    """With `a` to `a::v2`, the block `namespace a { namespace v2 { } }` has moved already."""
    if not starts_with(rule.new, rule.old):
        return False
    inner = rule.new[: len(rule.old) + 1]
    if starts_with(head_of(view, body).scope or (), inner):
        return True
    position = body.open + 1
    while (brace := view.code.find("{", position, body.close)) >= 0:
        child = view.block_at(brace + 1)
        head = head_of(view, child)
        if view.code[position : head.start].strip() or not starts_with(head.scope or (), inner):
            return False
        position = child.close + 1
    return position > body.open + 1 and not view.code[position : body.close].strip()


def _members(view: View, body: Block) -> Iterator[Declaration]:
    """What a block declares in its namespace, and in those inside it."""
    for word in _WORD.finditer(view.code, body.open, body.close):
        head = head_of(view, view.block_at(word.start()))
        if word[0] not in KEYWORDS and (head.kind is BlockKind.NAMESPACE or head.leaks):
            declared = declaration_at(view, word.start(), word[0])
            if declared and not declared.is_local:
                yield declared


def _taken_name(moves: Moves, rule: NameRule, view: View, body: Block) -> str | None:
    source = view.source
    code = source.codebase
    existing = code.declarations_in_root(rule.new, source)
    if any(declaration.kind is not Kind.NAMESPACE for declaration in existing):
        return written(rule.new)
    for declared in _members(view, body) if existing else ():
        name = (*(declared.scope or ()), declared.name)
        is_forward = declared.kind is Kind.CLASS and not declared.body
        if declared.kind in (Kind.NAMESPACE, Kind.SPECIALISATION, Kind.USING) or is_forward:
            continue
        others = code.declarations_in_root(moves.renamed(name), source)
        if any(other.kind is not Kind.CLASS or other.body for other in others):
            return declared.name
    return None
