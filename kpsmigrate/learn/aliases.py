"""Telling the aliases that a move left behind from those that a header declares for its own convenience."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kpsmigrate.cpp.declarations import Declaration
from kpsmigrate.cpp.declaring import declarations_of
from kpsmigrate.cpp.heads import BlockKind, head_of
from kpsmigrate.cpp.lexer import WORD
from kpsmigrate.cpp.names import FullName
from kpsmigrate.cpp.outline import Outline
from kpsmigrate.cpp.places import Place
from kpsmigrate.kinds.include.retiring import forwarded_names

_ALIAS = re.compile(
    rf"using\s+[\w:]*::({WORD})\s*;|using\s+({WORD})\s*=\s*[\w:]*::\w+\s*;|namespace\s+({WORD})\s*=\s*[\w:]+\s*;"
)


class Alias(NamedTuple):
    name: FullName
    target: FullName | None  # None for one that is no shim
    is_namespace: bool


def may_hold_alias(data: bytes) -> bool:
    return _ALIAS.search(data.decode("latin-1")) is not None


def aliases_in(header: Outline) -> list[Alias]:
    """A type under another name is a shim only among others of the same move. Else it names a purpose."""
    aliases = list(_aliases(header))
    moves = {(name[:-1], target[:-1]) for name, target, _ in aliases if target and name[-1] == target[-1]}
    return [
        alias
        if alias.is_namespace or (alias.name[:-1], (alias.target or ())[:-1]) in moves
        else alias._replace(target=None)
        for alias in aliases
    ]


def _aliases(header: Outline) -> Iterator[Alias]:
    for match in _ALIAS.finditer(header.code):
        word, position = match[match.lastindex or 0], match.start(match.lastindex or 0)
        for view in header.views_at(position)[:1]:
            is_outside = head_of(view, view.block_at(position)).kind is BlockKind.NAMESPACE
            alias = declarations_of(view, word).by_position.get(position) if is_outside else None
            if alias and alias.scope is not None:
                is_namespace = match[3] is not None
                is_abbreviation = _is_abbreviation(alias, is_namespace)
                # One under an `#if` may stand for something else elsewhere.
                target = None if is_abbreviation or alias.arms else _target(alias, is_namespace)
                yield Alias((*alias.scope, word), target, is_namespace)


def _is_abbreviation(alias: Declaration, is_namespace: bool) -> bool:
    """A namespace alias that its own header uses, or a global alias in a header that does other work."""
    view = alias.view
    if is_namespace and re.search(rf"(?<![\w:]){re.escape(alias.name)}::", view.code[alias.start :]):
        return True
    return (
        not alias.scope
        and len(alias.target.words if alias.target else ()) > 1
        and forwarded_names(view.source) is None
    )


def _target(alias: Declaration, is_namespace: bool) -> FullName | None:
    """None for something outside the tree. Aliases are not followed, which is what makes this quick."""
    if alias.target is None:
        return None
    place, (words, rooted) = Place(alias.view, alias.position - 1), alias.target
    scope = alias.target if is_namespace else alias.target._replace(words=words[:-1])
    if not scope.words:
        return words if rooted and alias.scope and place.members((), words[-1]) else None
    meanings = alias.view.source.codebase.lookup.at(place, scope, True)
    if len({meaning.trail for meaning in meanings}) != 1 or not (
        meanings[0].declaration and meanings[0].names
    ):
        return None
    name, own = meanings[0].names[0], meanings[0].trail[-1]
    if is_namespace:
        return name
    return (*name, words[-1]) if own != alias.scope and place.members(own, words[-1]) else None
