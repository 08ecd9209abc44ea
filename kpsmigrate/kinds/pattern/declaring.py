"""Declarations that look like expressions: `F(x)` in `int F(x);`, and `p = 0` in `T* p = 0;`."""

from kpsmigrate.cpp.declaring import declaration_at
from kpsmigrate.cpp.heads import BlockKind, head_of
from kpsmigrate.cpp.lexer import is_identifier
from kpsmigrate.cpp.names import Spelling
from kpsmigrate.kinds.pattern.items import BUILT_IN
from kpsmigrate.kinds.pattern.levels import Level
from kpsmigrate.kinds.pattern.matching import Match
from kpsmigrate.kinds.pattern.pattern import Pattern, WrittenName, names_at
from kpsmigrate.kinds.pattern.precedence import ASSIGNMENT, BINARY, BREAK, NO_EXPRESSION, POINTER

_AFTER_SIGNATURE = ("{", "const", "noexcept", "override", "final")
_IN_DECLARATOR = ("*", "&", "&&", "~")


def is_declaration(pattern: Pattern, match: Match) -> bool:
    """False where the pattern is itself a declaration."""
    level, first, end, _ = match
    if pattern.precedence == NO_EXPRESSION and any(item.apart for item in pattern.items):
        return False
    if level.text_at(first - 1) in ("struct", "class") and level.text_at(end) in ("{", ":", ";"):
        return True
    callee = _callee(level, first)
    if callee and callee.is_called and not callee.is_macro and _is_signature(callee):
        return True
    # The declarator comes first, or after a `*` or `&` that reads as an operator.
    marks = (index + 1 for index in range(first, end - 1) if level.text_at(index) in _IN_DECLARATOR)
    return any(_is_declarator(level, index) for index in (first, next(marks, first)))


def _callee(level: Level, first: int) -> WrittenName | None:
    """Also the `bool` of `bool(x)`, which may start `bool(isnan)(float x);`."""
    if (word := level.text_at(first)) in BUILT_IN:
        return WrittenName(level, first, first + 1, Spelling((word,)))
    return next(reversed(names_at(level, first)), None)


def _is_declarator(level: Level, index: int) -> bool:
    item = level.items[index]
    following = level.text_at(index + 1 + (level.text_at(index + 1) == "("))
    if not is_identifier(item.text) or (following in BINARY and following not in (",", "=", "<")):
        return False
    return declaration_at(level.view, item.start, item.text) is not None


def _is_signature(name: WrittenName) -> bool:
    """For those that declare no new name: `A::F(int x) {`, constructors and their initialisers."""
    level, view = name.level, name.level.view
    following = level.text_at(name.after + 1)
    if following in _AFTER_SIGNATURE or (following == "(" and name.spelling.words[0] in BUILT_IN):
        return True
    if _is_function_type(name):
        return True
    kind = head_of(view, view.block_at(name.position)).kind
    is_anywhere = not level.opener and (view.macro or view.source.fragment)
    if level.opener not in ("", "{") or kind is BlockKind.CODE or is_anywhere:
        return False
    start = _declaration_start(level, name.first)
    if level.text_at(start - 1) == "=":
        return False
    if kind is BlockKind.CLASS or following in (":", "="):
        return True
    # Outside every function, a bare `F(x);` is a macro's call or a snippet from a function.
    previous = level.items[name.first - 1]
    is_operand = previous.role.right > ASSIGNMENT and previous.text not in _IN_DECLARATOR
    return start < name.first and previous.text != "return" and not is_operand


def _is_function_type(name: WrittenName) -> bool:
    """As in `function<F(Kind)>`, `Task<F(int)>` and `using G = F(Kind)`. `Array<F(n)>` holds a call."""
    level = name.level
    if level.opener != "<":
        return (level.text_at(name.first - 3), level.text_at(name.first - 1)) == ("using", "=")
    template = level.view.previous_token(level.span[0] - 1)[0]
    inside = level.inside(level.items[name.after])
    lasts = (inside.items[end - 1] for _, end in inside.arguments)
    return "function" in template.lower() or any(
        last.text in BUILT_IN or last.role is POINTER or last.apart for last in lasts
    )


def _declaration_start(level: Level, index: int) -> int:
    """Or the start of its initialiser."""
    while index and level.text_at(index - 1) not in (";", "="):
        if level.text_at(index - 1) == "{" and level.items[index - 1].role is BREAK:
            break
        index -= 1
    return index
