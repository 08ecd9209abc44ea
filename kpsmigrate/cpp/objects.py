"""Declarations that have a declarator: variables, parameters, functions and typedefs."""

import re

from kpsmigrate.cpp.declarations import VALUES, Declaration, Kind
from kpsmigrate.cpp.declarators import UNKNOWN_TYPE, DeclaredType, declared_type
from kpsmigrate.cpp.flatten import flatten
from kpsmigrate.cpp.heads import BlockKind, head_of, namespace_of
from kpsmigrate.cpp.lexer import KEYWORDS, WORD, is_identifier
from kpsmigrate.cpp.names import Spelling, template_end, token_after_name
from kpsmigrate.cpp.statements import (
    body_after,
    callee_of,
    declaration_end,
    function_end,
    holds_parameters,
    is_control_head,
    is_lambda_introducer,
    simple_statement_end,
    statement_end,
)
from kpsmigrate.cpp.view import Block, View

AUTO = DeclaredType(Spelling(("auto",)), False, False, False, False)
_MAX_CLAUSE = 2000  # characters read back from a declarator; no type is longer
_BEFORE = frozenset(("*", "&", "&&", ">", ",", ")", "}", "]", "...", "["))
_AFTER = frozenset((";", ",", ")", "=", "(", "[", "{", ":", ">", "]", "<", "asm", ""))
_BINDING = re.compile(r"\bauto\s*(?:const\s*)?&{0,2}\s*$")
_HUGS_ONE_SIDE = re.compile(r"\w[*&]+ \w$| [*&]+\w$")  # as in `T* b` and `T *b`, and in no product
_POINTER_MARKS = re.compile(r"\s*+(?:[\w:<>]+::\s*+)?[*&][\s*&]*+(?:const\s*+)?")
_DECLARATORS = re.compile(r"[\s*&]*+(?:\w++\s*+,[\s*&]*+)*+")
_AFTER_CONTROL = re.compile(
    r"(?:\s*+(?:else\b|do\b|(?:if(?:\s+constexpr)?|for|while|switch)\s*\(\s*\)))++(.*)", re.DOTALL
)
_TEMPLATE = re.compile(r"\b(?:template)\s*<|\]\s*<")


def declare(
    view: View, position: int, name: str, kind: Kind, start: int | None = None, block: Block | None = None
) -> Declaration:
    """A declaration that belongs to the block it stands in."""
    block = block or view.block_at(position)
    head = head_of(view, block)
    while (
        head.kind is BlockKind.CLASS
        and block.parent
        and not head.names
        and view.next_token(block.close + 1)[0] == ";"
    ):
        block = block.parent  # an anonymous union
        head = head_of(view, block)
    # In C, a struct is no scope for the tags and enumerators that it holds.
    is_type = kind in (Kind.CLASS, Kind.CONSTANT) and head.kind is BlockKind.CLASS
    while (
        is_type and head.kind is BlockKind.CLASS and block.parent and view.source.is_c(view.base + position)
    ):
        block = block.parent
        head = head_of(view, block)
    of_class = head.kind is BlockKind.CLASS
    # A macro's body has no scope of its own until it is expanded.
    scope = None if view.macro and not block.parent else head.scope
    start = block.open if of_class else position if start is None else start
    return Declaration(name, kind, view, position, start, block.close, scope, of_class)


def template_parameter(view: View, position: int, name: str, before_at: int) -> Declaration | None:
    """`T` in `template <typename T>`."""
    if view.code[before_at] == ".":
        keyword, before_at = view.previous_token(before_at)
        if keyword not in ("class", "typename"):
            return None
    if view.next_token(position + len(name))[0] not in (",", ">", "=") or not _in_template_head(
        view, position
    ):
        return None
    return Declaration(name, Kind.TYPE_PARAMETER, view, position, position, _template_end(view, position))


def _in_template_head(view: View, position: int) -> bool:
    start = max(view.statement_start(position), position - _MAX_CLAUSE)
    heads = _TEMPLATE.finditer(view.code, start, position)
    return any(template_end(view, head.end() - 1) > position for head in heads)


def _template_end(view: View, position: int) -> int:
    start = max(view.statement_start(position), position - _MAX_CLAUSE)
    closes = [template_end(view, head.end() - 1) for head in _TEMPLATE.finditer(view.code, start, position)]
    return declaration_end(view, max(closes))


def object_declaration(view: View, position: int, name: str, before: str, after: str) -> Declaration | None:
    macros = view.source.codebase.macros
    has_attribute = after not in _AFTER
    if has_attribute and not (is_identifier(after) and macros.may_decorate(after)):
        return None
    if before not in _BEFORE and before not in KEYWORDS and not is_identifier(before):
        return None
    opening = view.enclosing(position)
    bracket = view.code[opening] if opening >= 0 else "{"
    if bracket == "[":
        return _in_square_brackets(view, position, name, opening, before, after)
    anchor = position
    if bracket == "(" and after in (")", "[") and _is_parenthesised_declarator(view, opening, position):
        anchor, opening = opening, view.enclosing(opening)
        bracket = view.code[opening] if opening >= 0 else "{"
    in_parentheses = bracket == "("
    in_list = in_parentheses and not is_control_head(view, opening)
    if before == "," and (in_list or (in_parentheses and after == ")")):
        return None
    flat = _clause_before(view, anchor)
    in_angles = _in_angle_brackets(view, flat, anchor)
    listed = in_angles or in_list
    flat = flat.rpartition("<")[2] if in_angles and "<" in flat.rpartition(",")[2].replace("< ", "") else flat
    declared = declared_type(
        flat + "*" * (anchor != position), macros, only_last=listed, strict=has_attribute
    )
    if declared is None or (
        anchor != position
        and declared.may_be_expression
        and _is_call(view, position, opening if in_parentheses else None)
    ):
        return None
    if declared.may_be_expression and _is_operand(view, position, name, declared):
        return None
    if in_angles:
        if not _in_template_head(view, anchor) or "typename" in flat.rpartition(",")[2].split()[-1:]:
            return None
        return Declaration(name, Kind.CONSTANT, view, position, position, _template_end(view, anchor))
    if after in (">", "]"):
        return None
    if in_list:
        return _in_list(view, position, name, opening, declared, after)
    if in_parentheses:
        return _in_control_head(view, position, name, opening, declared, after)
    return _in_block(view, position, name, declared, after, flat)


def _clause_before(view: View, position: int) -> str:
    """Flattened. In `struct S { ... } a, b;`, the class is the type of the clause."""
    start = view.statement_start(position)
    flat = flatten(view.code[max(start, position - _MAX_CLAUSE) : position])
    if view.code[start - 1 : start] != "}" or not _DECLARATORS.fullmatch(flat):
        return flat
    head = head_of(view, view.block_at(start - 1))
    if head.kind not in (BlockKind.CLASS, BlockKind.ENUM):
        return flat
    typedef = "typedef " * (view.previous_token(head.start)[0] == "typedef")
    return f"{typedef}{head.names[-1].text if head.names else UNKNOWN_TYPE} {flat}"


def _is_operand(view: View, position: int, name: str, declared: DeclaredType) -> bool:
    """As in `int f(a * b);`, where the file declares `a` as a variable."""
    from kpsmigrate.cpp.declaring import declarations_of

    first, *rest = declared.name.words
    if rest or first == name or _HUGS_ONE_SIDE.search(view.code, max(0, position - 4), position + 1):
        return False
    found = declarations_of(view, first)
    nearest = next(found.around(position), None)
    return any(each.kind in VALUES for each in ([nearest] if nearest else found.of_namespaces))


def _is_parenthesised_declarator(view: View, opening: int, position: int) -> bool:
    """As in `void (*f)(int)`, `int (C::*f)()` and `T (&a)[2]`."""
    if not _POINTER_MARKS.fullmatch(view.code, opening + 1, position):
        return False
    return view.next_token(view.closing(opening) + 1)[0] in ("(", "[")


def _is_call(view: View, position: int, outer: int | None) -> bool:
    """`a (*b)(c);` is one in a function, unless an initialiser follows. `outer` is a `(` around it."""
    opening = view.next_token(view.closing(view.enclosing(position)) + 1)[1]
    if view.code[opening] == "(" and view.next_token(view.closing(opening) + 1)[0] == "=":
        return False
    if outer is not None:
        return not holds_parameters(view, outer)
    return head_of(view, view.block_at(position)).kind is BlockKind.CODE


def in_template_arguments(view: View, position: int) -> bool:
    """In `enum { a = F<b, c>::d, e };`, `c` is an argument and `e` is none."""
    if view.code.find(">", position, position + _MAX_CLAUSE) < 0:
        return False
    flat = _clause_before(view, position)
    return _in_angle_brackets(view, re.sub(r"<<|<=", "  ", flat), position)


def _in_angle_brackets(view: View, flat: str, position: int) -> bool:
    start = position - len(flat)
    return any(
        template_end(view, start + mark.start()) > position for mark in re.finditer(r"<(?!\s*>)", flat)
    )


def _in_block(
    view: View, position: int, name: str, declared: DeclaredType, after: str, flat: str
) -> Declaration | None:
    block = view.block_at(position)
    head = head_of(view, block)
    is_local = head.kind is BlockKind.CODE or (view.macro is not None and not block.parent)
    if head.kind is BlockKind.ENUM or (
        head.names and head.kind is BlockKind.CLASS and head.names[-1].text == name and after == "("
    ):
        return None
    is_later_item = after in (",", "}") and "," in flat and not view.macro  # as in `{a * b, c, 1}`
    is_doubtful = is_local and (declared.may_be_expression or is_later_item) and after != ")"
    if is_doubtful and _reads_as_expression(view, position, declared, after):
        return None
    is_function = after in ("(", "<") and (not is_local or body_after(view, position + len(name))[1])
    if after == "<" and (is_local or token_after_name(view, position + len(name))[0] == "::"):
        return None
    if after == "<" and not re.search(r"template\s*<\s*>", flat):
        return None  # an explicit instantiation refers to the template
    kind = (
        Kind.ALIAS
        if declared.is_typedef
        else Kind.FUNCTION
        if is_function
        else Kind.VARIABLE
        if is_local
        else Kind.FIELD
    )
    declaration = declare(view, position, name, Kind.SPECIALISATION if after == "<" else kind)
    declaration.type = declared
    if kind is Kind.VARIABLE and _is_unbraced_body(view, flat):
        declaration.end = simple_statement_end(view, position)
    if declared.is_typedef and not (declared.pointer or declared.reference or after in "(["):
        declaration.target = None if declared.name.words == (UNKNOWN_TYPE,) else declared.name
    if declaration.of_class and "friend" in flat.split():
        declaration.scope, declaration.of_class = namespace_of(view, block), False
    elif kind is Kind.VARIABLE and "extern" in flat.split() and "__shared__" not in flat:
        declaration.kind, declaration.other_scope = Kind.FIELD, namespace_of(view, block)
    return declaration


def _is_unbraced_body(view: View, flat: str) -> bool:
    """As in `if (a) int b;`. A macro in between may be the body itself, with its own `;`."""
    body = _AFTER_CONTROL.fullmatch(flat)
    return body is not None and not any(
        map(view.source.codebase.macros.may_decorate, re.findall(WORD, body[1]))
    )


def _reads_as_expression(view: View, position: int, declared: DeclaredType, after: str) -> bool:
    """`archive & x;`, `ok && f(x);` and the items of `{a * b, c}` declare nothing."""
    if (
        declared.may_be_expression
        and declared.reference
        and (after in ";," or (after == "(" and view.previous_token(position)[0] == "&&"))
    ):
        return True
    if after == "(" and view.next_token(view.closing(view.code.find("(", position)) + 1)[0] not in ";,{":
        return not body_after(view, position)[1]
    end = simple_statement_end(view, position)
    return view.code[end : end + 1] != ";" and after != "=" and not body_after(view, position)[1]


def _in_control_head(
    view: View, position: int, name: str, opening: int, declared: DeclaredType, after: str
) -> Declaration | None:
    close = view.closing(opening)
    in_initialiser = (
        view.statement_start(position) == opening + 1 and simple_statement_end(view, position) < close
    )
    if declared.may_be_expression and after not in ("=", "{", ":") and not in_initialiser:
        return None
    declaration = Declaration(name, Kind.VARIABLE, view, position, position, close, type=declared)
    return _controlled(view, declaration, opening, is_range_for=after == ":")


def _in_list(
    view: View, position: int, name: str, opening: int, declared: DeclaredType, after: str
) -> Declaration | None:
    if declared.may_be_expression and after != "=" and not holds_parameters(view, opening):
        return None
    close = view.closing(opening)
    end = function_end(view, close + 1)
    declaration = Declaration(name, Kind.VARIABLE, view, position, position, end, type=declared)
    callee, callee_at = callee_of(view, opening)
    macros = view.source.codebase.macros
    if is_identifier(callee) and (
        callee in macros or (macros.may_decorate(callee) and not holds_parameters(view, opening))
    ):
        # `DEFINE(f, Context& ctx)`: the macro's own text may use it, and so may the code after the call.
        block = view.block_at(position)
        declaration.start = callee_at
        if head_of(view, block).kind is BlockKind.CODE and view.next_token(close + 1)[0] != "{":
            declaration.end, declaration.in_macro_call = block.close, True
        elif view.next_token(close + 1)[0] != "{":
            declaration.end = close
    return declaration


def _controlled(view: View, declaration: Declaration, opening: int, is_range_for: bool) -> Declaration:
    declaration.end = statement_end(view, callee_of(view, opening)[1])
    if is_range_for:  # the range is read before the variable exists
        declaration.start = view.closing(opening)
    return declaration


def _in_square_brackets(
    view: View, position: int, name: str, opening: int, before: str, after: str
) -> Declaration | None:
    """Structured bindings and the init-captures of lambdas."""
    close = view.closing(opening)
    if _BINDING.search(view.code, max(opening - 40, 0), opening):
        declaration = declare(view, position, name, Kind.VARIABLE)
        outer = view.enclosing(opening)
        if outer >= 0 and view.code[outer] == "(":
            _controlled(view, declaration, outer, is_range_for=view.next_token(close + 1)[0] == ":")
        elif head_of(view, view.block_at(position)).kind is not BlockKind.CODE and not view.macro:
            declaration.kind = Kind.FIELD
        return declaration
    if before in ("&", "..."):
        before = view.previous_token(view.previous_token(position)[1])[0]
    if before not in "[," or after not in ("=", "(", "{") or not is_lambda_introducer(view, opening):
        return None
    return Declaration(name, Kind.VARIABLE, view, position, close, function_end(view, close + 1), type=AUTO)
