"""Declarations that have a declarator: variables, parameters, functions and typedefs."""

import re

from kpsmigrate.cpp.preprocess.lexer import KEYWORDS, WORD, is_identifier
from kpsmigrate.cpp.preprocess.variant import Block, Variant
from kpsmigrate.cpp.semantics.declarations import VALUES, Declaration, Kind
from kpsmigrate.cpp.syntax.flatten import flatten
from kpsmigrate.cpp.syntax.heads import BlockKind, head_of, namespace_of
from kpsmigrate.cpp.syntax.names import Spelling, template_end, token_after_name
from kpsmigrate.cpp.syntax.old_declarators import UNKNOWN_TYPE, DeclaredType, declared_type
from kpsmigrate.cpp.syntax.statements import (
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
    variant: Variant,
    position: int,
    name: str,
    kind: Kind,
    start: int | None = None,
    block: Block | None = None,
) -> Declaration:
    """A declaration that belongs to the block it stands in."""
    block = block or variant.block_at(position)
    head = head_of(variant, block)
    while (
        head.kind is BlockKind.CLASS
        and block.parent
        and not head.names
        and variant.next_token(block.close + 1)[0] == ";"
    ):
        block = block.parent  # an anonymous union
        head = head_of(variant, block)
    # In C, a struct is no scope for the tags and enumerators that it holds.
    is_type = kind in (Kind.CLASS, Kind.CONSTANT) and head.kind is BlockKind.CLASS
    while (
        is_type
        and head.kind is BlockKind.CLASS
        and block.parent
        and variant.source.is_c(variant.base + position)
    ):
        block = block.parent
        head = head_of(variant, block)
    of_class = head.kind is BlockKind.CLASS
    # A macro's body has no scope of its own until it is expanded.
    scope = None if variant.macro and not block.parent else head.scope
    start = block.open if of_class else position if start is None else start
    return Declaration(name, kind, variant, position, start, block.close, scope, of_class)


def template_parameter(variant: Variant, position: int, name: str, before_at: int) -> Declaration | None:
    """`T` in `template <typename T>`."""
    if variant.code[before_at] == ".":
        keyword, before_at = variant.previous_token(before_at)
        if keyword not in ("class", "typename"):
            return None
    if variant.next_token(position + len(name))[0] not in (",", ">", "=") or not _in_template_head(
        variant, position
    ):
        return None
    return Declaration(
        name, Kind.TYPE_PARAMETER, variant, position, position, _template_end(variant, position)
    )


def _in_template_head(variant: Variant, position: int) -> bool:
    start = max(variant.statement_start(position), position - _MAX_CLAUSE)
    heads = _TEMPLATE.finditer(variant.code, start, position)
    return any(template_end(variant, head.end() - 1) > position for head in heads)


def _template_end(variant: Variant, position: int) -> int:
    start = max(variant.statement_start(position), position - _MAX_CLAUSE)
    closes = [
        template_end(variant, head.end() - 1) for head in _TEMPLATE.finditer(variant.code, start, position)
    ]
    return declaration_end(variant, max(closes))


def object_declaration(
    variant: Variant, position: int, name: str, before: str, after: str
) -> Declaration | None:
    macros = variant.source.codebase.macros
    has_attribute = after not in _AFTER
    if has_attribute and not (is_identifier(after) and macros.may_decorate(after)):
        return None
    if before not in _BEFORE and before not in KEYWORDS and not is_identifier(before):
        return None
    opening = variant.enclosing(position)
    bracket = variant.code[opening] if opening >= 0 else "{"
    if bracket == "[":
        return _in_square_brackets(variant, position, name, opening, before, after)
    anchor = position
    if bracket == "(" and after in (")", "[") and _is_parenthesised_declarator(variant, opening, position):
        anchor, opening = opening, variant.enclosing(opening)
        bracket = variant.code[opening] if opening >= 0 else "{"
    in_parentheses = bracket == "("
    in_list = in_parentheses and not is_control_head(variant, opening)
    if before == "," and (in_list or (in_parentheses and after == ")")):
        return None
    flat = _clause_before(variant, anchor)
    in_angles = _in_angle_brackets(variant, flat, anchor)
    listed = in_angles or in_list
    flat = flat.rpartition("<")[2] if in_angles and "<" in flat.rpartition(",")[2].replace("< ", "") else flat
    declared = declared_type(
        flat + "*" * (anchor != position), macros, only_last=listed, strict=has_attribute
    )
    if declared is None or (
        anchor != position
        and declared.may_be_expression
        and _is_call(variant, position, opening if in_parentheses else None)
    ):
        return None
    if declared.may_be_expression and _is_operand(variant, position, name, declared):
        return None
    if in_angles:
        if not _in_template_head(variant, anchor) or "typename" in flat.rpartition(",")[2].split()[-1:]:
            return None
        return Declaration(name, Kind.CONSTANT, variant, position, position, _template_end(variant, anchor))
    if after in (">", "]"):
        return None
    if in_list:
        return _in_list(variant, position, name, opening, declared, after)
    if in_parentheses:
        return _in_control_head(variant, position, name, opening, declared, after)
    return _in_block(variant, position, name, declared, after, flat)


def _clause_before(variant: Variant, position: int) -> str:
    """Flattened. In `struct S { ... } a, b;`, the class is the type of the clause."""
    start = variant.statement_start(position)
    flat = flatten(variant.code[max(start, position - _MAX_CLAUSE) : position])
    if variant.code[start - 1 : start] != "}" or not _DECLARATORS.fullmatch(flat):
        return flat
    head = head_of(variant, variant.block_at(start - 1))
    if head.kind not in (BlockKind.CLASS, BlockKind.ENUM):
        return flat
    typedef = "typedef " * (variant.previous_token(head.start)[0] == "typedef")
    return f"{typedef}{head.names[-1].text if head.names else UNKNOWN_TYPE} {flat}"


def _is_operand(variant: Variant, position: int, name: str, declared: DeclaredType) -> bool:
    """As in `int f(a * b);`, where the file declares `a` as a variable."""
    from kpsmigrate.cpp.semantics.declaring import declarations_of

    first, *rest = declared.name.words
    if rest or first == name or _HUGS_ONE_SIDE.search(variant.code, max(0, position - 4), position + 1):
        return False
    found = declarations_of(variant, first)
    nearest = next(found.around(position), None)
    return any(each.kind in VALUES for each in ([nearest] if nearest else found.of_namespaces))


def _is_parenthesised_declarator(variant: Variant, opening: int, position: int) -> bool:
    """As in `void (*f)(int)`, `int (C::*f)()` and `T (&a)[2]`."""
    if not _POINTER_MARKS.fullmatch(variant.code, opening + 1, position):
        return False
    return variant.next_token(variant.closing(opening) + 1)[0] in ("(", "[")


def _is_call(variant: Variant, position: int, outer: int | None) -> bool:
    """`a (*b)(c);` is one in a function, unless an initialiser follows. `outer` is a `(` around it."""
    opening = variant.next_token(variant.closing(variant.enclosing(position)) + 1)[1]
    if variant.code[opening] == "(" and variant.next_token(variant.closing(opening) + 1)[0] == "=":
        return False
    if outer is not None:
        return not holds_parameters(variant, outer)
    return head_of(variant, variant.block_at(position)).kind is BlockKind.CODE


def in_template_arguments(variant: Variant, position: int) -> bool:
    """In `enum { a = F<b, c>::d, e };`, `c` is an argument and `e` is none."""
    if variant.code.find(">", position, position + _MAX_CLAUSE) < 0:
        return False
    flat = _clause_before(variant, position)
    return _in_angle_brackets(variant, re.sub(r"<<|<=", "  ", flat), position)


def _in_angle_brackets(variant: Variant, flat: str, position: int) -> bool:
    start = position - len(flat)
    return any(
        template_end(variant, start + mark.start()) > position for mark in re.finditer(r"<(?!\s*>)", flat)
    )


def _in_block(
    variant: Variant, position: int, name: str, declared: DeclaredType, after: str, flat: str
) -> Declaration | None:
    block = variant.block_at(position)
    head = head_of(variant, block)
    is_local = head.kind is BlockKind.CODE or (variant.macro is not None and not block.parent)
    if head.kind is BlockKind.ENUM or (
        head.names and head.kind is BlockKind.CLASS and head.names[-1].text == name and after == "("
    ):
        return None
    is_later_item = after in (",", "}") and "," in flat and not variant.macro  # as in `{a * b, c, 1}`
    is_doubtful = is_local and (declared.may_be_expression or is_later_item) and after != ")"
    if is_doubtful and _reads_as_expression(variant, position, declared, after):
        return None
    is_function = after in ("(", "<") and (not is_local or body_after(variant, position + len(name))[1])
    if after == "<" and (is_local or token_after_name(variant, position + len(name))[0] == "::"):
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
    declaration = declare(variant, position, name, Kind.SPECIALISATION if after == "<" else kind)
    declaration.type = declared
    if kind is Kind.VARIABLE and _is_unbraced_body(variant, flat):
        declaration.end = simple_statement_end(variant, position)
    if declared.is_typedef and not (declared.pointer or declared.reference or after in "(["):
        declaration.target = None if declared.name.words == (UNKNOWN_TYPE,) else declared.name
    if declaration.of_class and "friend" in flat.split():
        declaration.scope, declaration.of_class = namespace_of(variant, block), False
    elif kind is Kind.VARIABLE and "extern" in flat.split() and "__shared__" not in flat:
        declaration.kind, declaration.other_scope = Kind.FIELD, namespace_of(variant, block)
    return declaration


def _is_unbraced_body(variant: Variant, flat: str) -> bool:
    """As in `if (a) int b;`. A macro in between may be the body itself, with its own `;`."""
    body = _AFTER_CONTROL.fullmatch(flat)
    return body is not None and not any(
        map(variant.source.codebase.macros.may_decorate, re.findall(WORD, body[1]))
    )


def _reads_as_expression(variant: Variant, position: int, declared: DeclaredType, after: str) -> bool:
    """`archive & x;`, `ok && f(x);` and the items of `{a * b, c}` declare nothing."""
    if (
        declared.may_be_expression
        and declared.reference
        and (after in ";," or (after == "(" and variant.previous_token(position)[0] == "&&"))
    ):
        return True
    if (
        after == "("
        and variant.next_token(variant.closing(variant.code.find("(", position)) + 1)[0] not in ";,{"
    ):
        return not body_after(variant, position)[1]
    end = simple_statement_end(variant, position)
    return variant.code[end : end + 1] != ";" and after != "=" and not body_after(variant, position)[1]


def _in_control_head(
    variant: Variant, position: int, name: str, opening: int, declared: DeclaredType, after: str
) -> Declaration | None:
    close = variant.closing(opening)
    in_initialiser = (
        variant.statement_start(position) == opening + 1 and simple_statement_end(variant, position) < close
    )
    if declared.may_be_expression and after not in ("=", "{", ":") and not in_initialiser:
        return None
    declaration = Declaration(name, Kind.VARIABLE, variant, position, position, close, type=declared)
    return _controlled(variant, declaration, opening, is_range_for=after == ":")


def _in_list(
    variant: Variant, position: int, name: str, opening: int, declared: DeclaredType, after: str
) -> Declaration | None:
    if declared.may_be_expression and after != "=" and not holds_parameters(variant, opening):
        return None
    close = variant.closing(opening)
    end = function_end(variant, close + 1)
    declaration = Declaration(name, Kind.VARIABLE, variant, position, position, end, type=declared)
    callee, callee_at = callee_of(variant, opening)
    macros = variant.source.codebase.macros
    if is_identifier(callee) and (
        callee in macros or (macros.may_decorate(callee) and not holds_parameters(variant, opening))
    ):
        # `DEFINE(f, Context& ctx)`: the macro's own text may use it, and so may the code after the call.
        block = variant.block_at(position)
        declaration.start = callee_at
        if head_of(variant, block).kind is BlockKind.CODE and variant.next_token(close + 1)[0] != "{":
            declaration.end, declaration.in_macro_call = block.close, True
        elif variant.next_token(close + 1)[0] != "{":
            declaration.end = close
    return declaration


def _controlled(variant: Variant, declaration: Declaration, opening: int, is_range_for: bool) -> Declaration:
    declaration.end = statement_end(variant, callee_of(variant, opening)[1])
    if is_range_for:  # the range is read before the variable exists
        declaration.start = variant.closing(opening)
    return declaration


def _in_square_brackets(
    variant: Variant, position: int, name: str, opening: int, before: str, after: str
) -> Declaration | None:
    """Structured bindings and the init-captures of lambdas."""
    close = variant.closing(opening)
    if _BINDING.search(variant.code, max(opening - 40, 0), opening):
        declaration = declare(variant, position, name, Kind.VARIABLE)
        outer = variant.enclosing(opening)
        if outer >= 0 and variant.code[outer] == "(":
            _controlled(variant, declaration, outer, is_range_for=variant.next_token(close + 1)[0] == ":")
        elif head_of(variant, variant.block_at(position)).kind is not BlockKind.CODE and not variant.macro:
            declaration.kind = Kind.FIELD
        return declaration
    if before in ("&", "..."):
        before = variant.previous_token(variant.previous_token(position)[1])[0]
    if before not in "[," or after not in ("=", "(", "{") or not is_lambda_introducer(variant, opening):
        return None
    return Declaration(
        name, Kind.VARIABLE, variant, position, close, function_end(variant, close + 1), type=AUTO
    )
