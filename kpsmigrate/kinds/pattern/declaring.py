"""Declarations that look like expressions: `F(x)` in `int F(x);`, and `p = 0` in `T* p = 0;`."""

import re

from kpsmigrate.cpp.preprocess.lexer import is_identifier
from kpsmigrate.cpp.semantics.declaring import declaration_at
from kpsmigrate.cpp.syntax.heads import BlockKind, head_of
from kpsmigrate.cpp.syntax.names import Spelling
from kpsmigrate.cpp.syntax.statements import holds_parameters
from kpsmigrate.kinds.pattern.declining import Declined
from kpsmigrate.kinds.pattern.items import BUILT_IN
from kpsmigrate.kinds.pattern.levels import Level
from kpsmigrate.kinds.pattern.matching import Match
from kpsmigrate.kinds.pattern.pattern import Pattern, WrittenName, is_macro, names_at
from kpsmigrate.kinds.pattern.precedence import ASSIGNMENT, BINARY, BREAK, NO_EXPRESSION, POINTER, QUALIFIER

_AFTER_SIGNATURE = ("{", "const", "noexcept", "override", "final")
_NAMED_BY_MACRO = re.compile(r"[^=(]*\w[\s*&]+\w+\s*\([^()]*\)\s*")  # void SYMBOL(f)
_ACCESS = ("public", "protected", "private")
_IN_DECLARATOR = ("*", "&", "&&", "~")


def is_declaration(pattern: Pattern, match: Match) -> bool:
    """False where the pattern is itself a declaration."""
    level, first, end, _ = match
    if pattern.precedence == NO_EXPRESSION and any(item.apart for item in pattern.items):
        return False
    if level.text_at(first - 1) in ("struct", "class") and level.text_at(end) in ("{", ":", ";"):
        return not _is_elaborated_use(match)
    callee = _callee(level, first)
    if callee and callee.is_called and not callee.is_macro and _is_signature(callee):
        return not (callee.after == end and _is_type_before_parentheses(callee))
    if _is_declarator(level, _after_marks(level, first, end) if level.text_at(first - 1) == "," else first):
        return True
    # In `T* p` and `T& r = x`, the marks read as operators.
    inner = (index for index in range(first + 1, end - 1) if level.items[index].role is not POINTER)
    mark = next((index for index in inner if level.text_at(index) in (*_IN_DECLARATOR, "=")), None)
    return mark is not None and (_is_marked_type(match, mark) or _starts_declaration(level, first))


def check_class_name(match: Match) -> None:
    """Some places take only a class's own name, and the replacement may be an alias or another class."""
    level, first, end, _ = match
    name = _callee(level, first)
    if not name or name.after != end:
        return
    word = name.spelling.words[-1]
    member = level.text_at(end + 1 + (level.text_at(end + 1) == "~")) if level.text_at(end) == "::" else ""
    if member == word or _is_elaborated_use(match):
        message = f"This names the class {word} itself, so an alias would not do. Edit this by hand."
        raise Declined("pattern-misfit", message)


def _is_elaborated_use(match: Match) -> bool:
    """`friend class A<int>;` and `template class A<int>;` declare nothing new."""
    level, first, end, _ = match
    is_elaborated = level.text_at(first - 1) in ("struct", "class") and level.text_at(end) == ";"
    return is_elaborated and level.text_at(first - 2) in ("friend", "template")


def _is_type_before_parentheses(name: WrittenName) -> bool:
    """`A` in `operator A()`, `function<A(int)>`, `A (*f)(int);` and `S() : n::A(0) {}`."""
    level, previous = name.level, name.level.text_at(name.first - 1)
    if previous == "operator" or _is_function_type(name) or level.text_at(name.after + 1) in ("(", "["):
        return True
    is_initialiser = previous in (",", ":") and level.text_at(name.first - 2) not in _ACCESS
    may_be_member = name.after == name.first + 1
    return is_initialiser and not may_be_member


def _callee(level: Level, first: int) -> WrittenName | None:
    """Also the `bool` of `bool(x)`, which may start `bool(isnan)(float x);`."""
    if (word := level.text_at(first)) in BUILT_IN:
        return WrittenName(level, first, first + 1, Spelling((word,)))
    return next(reversed(names_at(level, first)), None)


def _is_marked_type(match: Match, mark: int) -> bool:
    level, first, end, _ = match
    items = level.items
    if any(item.role is QUALIFIER or item.text == "typedef" for item in items[max(first - 1, 0) : mark + 2]):
        return True
    if level.text_at(mark - 1) in BUILT_IN or level.text_at(end) in _AFTER_SIGNATURE:
        return True
    if level.text_at(mark) == "=":
        return False
    is_attribute = end < len(items) and items[end].apart and items[end].is_word  # `T* RESTRICT p`
    return is_attribute or _is_declarator(level, _after_marks(level, mark, end))


def _after_marks(level: Level, first: int, end: int) -> int:
    return next((index for index in range(first, end) if level.text_at(index) not in _IN_DECLARATOR), first)


def _starts_declaration(level: Level, first: int) -> bool:
    """Whether only a declaration can stand here: a parameter or a member, but not its initialiser."""
    if level.opener == "<":
        is_listed = level.variant.previous_token(level.span[0] - 1)[0] == "template"
    elif level.opener == "(":
        is_listed = _holds_parameters(level, first)
    else:
        is_listed = level.opener == "{" and _is_outside_functions(level, first)
    return is_listed and level.text_at(_declaration_start(level, first, (";", "=", ",")) - 1) != "="


def _holds_parameters(level: Level, first: int) -> bool:
    variant = level.variant
    if is_macro(variant, level.callee):
        return False
    if level.callee == ")" and _is_outside_functions(level, first):
        opening = level.span[0] - 1
        if _NAMED_BY_MACRO.fullmatch(variant.code, variant.statement_start(opening), opening):
            return True
    has_body = variant.next_token(level.span[1] + 1)[0] in (*_AFTER_SIGNATURE, ":")
    if has_body and is_identifier(level.callee) and _is_outside_functions(level, first):
        return variant.previous_token(variant.previous_token(level.span[0] - 1)[1])[0] not in (":", ",", "?")
    return holds_parameters(variant, level.span[0] - 1)


def _is_declarator(level: Level, index: int) -> bool:
    item = level.items[index]
    if item.text.startswith("operator") and level.text_at(index + 1) == "(":
        return level.text_at(index + 2) in _AFTER_SIGNATURE or _is_outside_functions(level, index)
    following = level.text_at(index + 1 + (level.text_at(index + 1) == "("))
    if not is_identifier(item.text) or (following in BINARY and following not in (",", "=", "<")):
        return False
    return declaration_at(level.variant, item.start, item.text) is not None


def _is_outside_functions(level: Level, index: int) -> bool:
    variant = level.variant
    if not level.opener and (variant.macro or variant.source.fragment):
        return False
    return head_of(variant, variant.block_at(level.items[index].start)).kind is not BlockKind.CODE


def _is_signature(name: WrittenName) -> bool:
    """For those that declare no new name: `A::F(int x) {`, constructors and their initialisers."""
    level = name.level
    following = level.text_at(name.after + 1)
    if following in _AFTER_SIGNATURE or (following == "(" and name.spelling.words[0] in BUILT_IN):
        return True
    if _is_function_type(name):
        return True
    if level.opener not in ("", "{") or not _is_outside_functions(level, name.first):
        return False
    start = _declaration_start(level, name.first, (";", "="))
    is_bit_width = level.text_at(name.first - 1) == ":" and level.items[name.first - 2].apart
    if level.text_at(start - 1) == "=" or (is_bit_width and following in (";", ",")):
        return False
    if head_of(level.variant, level.variant.block_at(name.position)).kind is BlockKind.CLASS or following in (
        ":",
        "=",
    ):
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
    template = level.variant.previous_token(level.span[0] - 1)[0]
    inside = level.inside(level.items[name.after])
    lasts = (inside.items[end - 1] for _, end in inside.arguments)
    return "function" in template.lower() or any(
        last.text in BUILT_IN or last.role is POINTER or last.apart for last in lasts
    )


def _declaration_start(level: Level, index: int, stops: tuple[str, ...]) -> int:
    """Or the start of its initialiser."""
    while index and level.text_at(index - 1) not in stops:
        if level.text_at(index - 1) == "{" and level.items[index - 1].role is BREAK:
            break
        index -= 1
    return index
