"""How to write the new name at a site, so that it means the new thing and the code still parses."""

from kpsmigrate.changes import Copy, Edit, replace
from kpsmigrate.cpp.heads import namespace_of
from kpsmigrate.cpp.lexer import is_identifier, lex_directive
from kpsmigrate.cpp.names import FullName, Name, Spelling, template_start, written
from kpsmigrate.cpp.view import View
from kpsmigrate.kinds.name.moves import Moves
from kpsmigrate.kinds.name.rule import NameRule


def respell(moves: Moves, rule: NameRule, view: View, name: Name, scope_only: bool) -> Edit | None:
    """None where the new name needs a leading `::` that cannot stand there."""
    if rule.keeps_scope and not _is_captured(rule, view, name, scope_only):
        return replace_last(rule, view, name)
    new = moves.renamed(rule.old)
    start, end = view.base + name.parts[0].start, view.base + name.end
    colons: str | None = ""
    if not name.rooted and (rule.rooted or is_hidden(moves, view, name.start, new)):
        colons = leading_colons(view, name.start)
    if colons is None:
        return None
    return Edit(start, end, (*_comments_within(view, start, end), (colons + written(new)).encode("latin-1")))


def replace_last(rule: NameRule, view: View, name: Name) -> Edit:
    return replace(view.base + name.parts[-1].start, view.base + name.end, rule.new[-1])


def _is_captured(rule: NameRule, view: View, name: Name, scope_only: bool) -> bool:
    """In `void f(int New) { Old(); }`, a bare `New` would be the parameter."""
    words, rooted = name.spelling
    spelling = Spelling((*words[:-1], rule.new[-1]), rooted)
    meanings = view.source.codebase.lookup.resolve(view, name.start, spelling, scope_only)
    return any(meaning.declaration and rule.new not in meaning.trail for meaning in meanings)


def is_hidden(moves: Moves, view: View, position: int, name: FullName) -> bool:
    """Whether a full name needs a leading `::`, as the code is or once its namespace has moved."""
    code = view.source.codebase
    return code.lookup.is_hidden(view, position, name) or any(
        (*scope, name[0]) in code.assumed or code.declarations_in_root((*scope, name[0]), view.source)
        for scope in moves.gained_scopes(namespace_of(view, view.block_at(position)))
    )


def leading_colons(view: View, position: int) -> str | None:
    """None after a type, since `S ::a::f()` reads as `S::a::f()`."""
    before, at = view.previous_token(position)
    if before == ">":
        before = view.previous_token(max(template_start(view, at), 0))[0]
    elif before == ")" and view.previous_token(max(view.opening(at), 0))[0] == "decltype":
        return None
    if is_identifier(before) and not view.source.codebase.macros.may_decorate(before):
        return None
    return " ::" if view.code[position - 1 : position] == ":" else "::"


def _comments_within(view: View, start: int, end: int) -> list[Copy]:
    """Comments between the components move to the front, with the white space after them."""
    text = view.source.text[start:end]
    if "/" not in text:
        return []
    spans = lex_directive(text).comments
    return [Copy(start + first, end - len(text[last:].lstrip())) for first, last in spans]
