"""Telling the aliases that a move left behind from those that a header declares for its own convenience."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.semantics.declarations import Declaration
from kpsmigrate.cpp.semantics.declaring import declarations_of
from kpsmigrate.cpp.semantics.lookup_context import LookupContext
from kpsmigrate.cpp.syntax.heads import BlockKind, head_of
from kpsmigrate.cpp.syntax.names import FullName
from kpsmigrate.cpp.syntax.term_reading import term_at
from kpsmigrate.cpp.syntax.terms import Form, Term
from kpsmigrate.kinds.include.retiring import forwarded_names

_MAY_BE_ALIAS = re.compile(r"(?:using|namespace)\s[\w\s=:]*[=:][\w\s:]*;")  # spares parsing the rest


class Alias(NamedTuple):
    name: FullName
    target: FullName | None  # None for one that is no shim
    is_namespace: bool


def may_hold_alias(data: bytes) -> bool:
    return _MAY_BE_ALIAS.search(data.decode("latin-1")) is not None


def aliases_in(header: SourceFile) -> list[Alias]:
    """A type under another name is a shim only among others of the same move. Else it names a purpose."""
    aliases = list(_aliases(header))
    moves = {(name[:-1], target[:-1]) for name, target, _ in aliases if target and name[-1] == target[-1]}
    return [
        alias
        if alias.is_namespace or (alias.name[:-1], (alias.target or ())[:-1]) in moves
        else alias._replace(target=None)
        for alias in aliases
    ]


def _aliases(header: SourceFile) -> Iterator[Alias]:
    for match in _MAY_BE_ALIAS.finditer(header.code):
        for variant in header.variants_at(match.start())[:1]:
            is_outside = head_of(variant, variant.block_at(match.start())).kind is BlockKind.NAMESPACE
            statement = term_at(variant, match.start()).parent if is_outside else None
            word = statement and _declared_word(statement)
            alias = word and declarations_of(variant, word.text).by_position.get(word.start)
            if statement and alias and alias.scope is not None:
                is_namespace = statement.type == "namespace_alias_definition"
                is_abbreviation = _is_abbreviation(alias, is_namespace)
                # One under an `#if` may stand for something else elsewhere.
                target = None if is_abbreviation or alias.arms else _target(alias, is_namespace)
                yield Alias((*alias.scope, alias.name), target, is_namespace)


def _declared_word(statement: Term) -> Term | None:
    """The `A` of `using n::A;`, `using A = n::B;` and `namespace A = n;`."""
    match statement.type, statement.parts:
        case "using_declaration", [_, name, _] if name.form is Form.NAME:
            return name.parts[-1]
        case "alias_declaration", [_, word, _, name, _] if name.form is Form.NAME:
            return word
        case "namespace_alias_definition", [_, word, *_]:
            return word
    return None


def _is_abbreviation(alias: Declaration, is_namespace: bool) -> bool:
    """A namespace alias that its own header uses, or a global alias in a header that does other work."""
    variant = alias.variant
    if is_namespace and re.search(rf"(?<![\w:]){re.escape(alias.name)}::", variant.code[alias.start :]):
        return True
    return (
        not alias.scope
        and len(alias.target.words if alias.target else ()) > 1
        and forwarded_names(variant.source) is None
    )


def _target(alias: Declaration, is_namespace: bool) -> FullName | None:
    """None for something outside the tree. Aliases are not followed, which is what makes this quick."""
    if alias.target is None:
        return None
    place, (words, rooted) = LookupContext(alias.variant, alias.position - 1), alias.target
    scope = alias.target if is_namespace else alias.target._replace(words=words[:-1])
    if not scope.words:
        return words if rooted and alias.scope and place.members((), words[-1]) else None
    bindings = alias.variant.source.codebase.lookup.at(place, scope, True)
    if len({binding.alias_chain for binding in bindings}) != 1 or not (
        bindings[0].declaration and bindings[0].names
    ):
        return None
    name, own = bindings[0].names[0], bindings[0].alias_chain[-1]
    if is_namespace:
        return name
    return (*name, words[-1]) if own != alias.scope and place.members(own, words[-1]) else None
