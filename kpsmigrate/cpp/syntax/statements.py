"""Where statements and functions end, and what a pair of parentheses is."""

import re
from collections.abc import Iterator

from kpsmigrate.core.edits import Span
from kpsmigrate.cpp.preprocess.lexer import KEYWORDS, is_identifier
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.syntax.declarators import CLASSES
from kpsmigrate.cpp.syntax.flatten import flatten
from kpsmigrate.cpp.syntax.heads import BlockKind, head_of
from kpsmigrate.cpp.syntax.names import template_start
from kpsmigrate.cpp.syntax.nodes import Node
from kpsmigrate.cpp.syntax.tree import node_at, run_around

CONTROL_STATEMENTS = (
    "if_statement",
    "else_clause",
    "for_statement",
    "for_range_loop",
    "while_statement",
    "do_statement",
    "switch_statement",
)
_PREFIXES = ("template_declaration", "linkage_specification", "friend_declaration")
_STATEMENT_LISTS = (
    "compound_statement",
    "declaration_list",
    "field_declaration_list",
    "case_statement",
    "labeled_statement",
)
_IN_SIGNATURE = re.compile(r"[(){}\[\];,=>]|->|::?")
_CONTROL = ("if", "for", "while", "switch")
_FUNCTION_ONLY = re.compile(r"\b(?:void\s+[\w#:\s]*$|template\s*<|inline\b|extern\b|__global__\b)")
_POINTER_DECLARATOR = re.compile(r"\(\s*(?:[\w:\s]*::\s*|\w+\s*)?[*&][\w\s*&]*\)")
_BRACKETED_NAME = re.compile(r"\(\s*(?:[\w:<>,\s]*::\s*)?(\w+)\s*\)")


def statement_at(variant: Variant, position: int) -> Node | None:
    """The innermost statement, member or declaration around a position, with its `template <...>`."""
    run = run_around(variant, position)
    node = run.node_at(position) or next((each for each in run.nodes if position < each.end), None)
    while node and not node.is_top and (parent := node.parent):
        is_body = parent.type in CONTROL_STATEMENTS and node.type.endswith(("statement", "loop"))
        if is_body or parent.type in _STATEMENT_LISTS:
            break
        node = parent
    return node


def without_prefixes(statement: Node) -> Node:
    """The declaration inside `template <...>`, `extern "C"` and `friend`."""
    while (
        statement.type in _PREFIXES
        and statement.children
        and statement.children[-1].type != "declaration_list"
    ):
        statement = statement.children[-1]
    return statement


def statements_between(variant: Variant, start: int, end: int) -> Iterator[tuple[Span, Node | None]]:
    """Each statement, with the macros that lead it. One that cannot be read has no node."""
    while (start := variant.next_token(start)[1]) < end:
        if variant.code[start] == ";":
            start += 1
            continue
        node = statement_at(variant, start) if run_around(variant, start).is_readable else None
        stop = min(max(declaration_end(variant, start), start) + 1, end)
        yield (start, stop), node if node and node.start < stop else None
        start = stop


def declaration_end(variant: Variant, position: int) -> int:
    """The `;` or the last `}` of the class, function or variable declaration that holds `position`."""
    run = run_around(variant, position)
    statement = statement_at(variant, variant.next_token(position)[1]) if run.is_readable else None
    if statement is None:
        return run.end - 1
    following, at = variant.next_token(statement.end)
    return at if following == ";" and statement.type in CLASSES else statement.end - 1


def statement_end(variant: Variant, position: int) -> int:
    """The last character of the statement that starts at `position`, with its `else`."""
    start = variant.next_token(position)[1]
    if variant.code[start : start + 1] == "{":
        return variant.closing(start)
    run = run_around(variant, start)
    statement = statement_at(variant, start) if run.is_readable else None
    return statement.end - 1 if statement else run.end - 1


def body_after(variant: Variant, position: int) -> tuple[int, bool]:
    """From the end of a parameter list: the `{` of the body and True, or the signature's end and False."""
    start, initialisers, trailing = position, False, False
    while mark := _IN_SIGNATURE.search(variant.code, position):
        text, position = mark[0], mark.end()
        if text == "{" and _opens_body(variant, mark.start(), initialisers):
            return mark.start(), True
        if text in "([{":
            position = variant.closing(mark.start()) + 1
        elif text in (":", "->"):
            initialisers, trailing = initialisers or text == ":", True
        elif text != "::" and not (text in ",>" and (trailing or "requires" in variant.code[start:position])):
            return mark.start(), False
    return len(variant.code), False


def _opens_body(variant: Variant, brace: int, after_initialisers: bool) -> bool:
    """False for the braces of `A() : x{1}` and of `requires requires (T a) { a.x; }`."""
    before, at = variant.previous_token(brace)
    if after_initialisers:
        return before in (")", "}", "...")
    if before == ")":
        before, at = variant.previous_token(max(variant.opening(at), 0))
        return before != "requires" or variant.previous_token(at)[0] not in ("requires", "&&", "|", "!")
    return before != "requires"


def callee_of(variant: Variant, opening: int) -> tuple[str, int]:
    """The token before a `(`, looking past template arguments and the `constexpr` of an `if`."""
    token, at = variant.previous_token(opening)
    if token == ">" and (start := template_start(variant, at)) >= 0:
        return variant.previous_token(start)
    return variant.previous_token(at) if token == "constexpr" else (token, at)


def is_control_head(variant: Variant, opening: int) -> bool:
    """Whether a `(` is that of if, for, while or switch."""
    return callee_of(variant, opening)[0] in _CONTROL


def holds_parameters(variant: Variant, opening: int) -> bool:
    """Decides what `a * b` means after a `(`, where the tokens alone cannot."""
    callee, at = callee_of(variant, opening)
    if callee in _CONTROL:
        return False
    if callee in ("catch", "void", "operator") or (
        callee == "]" and is_lambda_introducer(variant, variant.opening(at))
    ):
        return True
    if callee == ")" and _POINTER_DECLARATOR.fullmatch(variant.code, max(variant.opening(at), 0), at + 1):
        return variant.previous_token(variant.opening(at))[0] not in (*";{}(,=", "return")
    if callee == ")" and (
        name := _BRACKETED_NAME.fullmatch(variant.code, max(variant.opening(at), 0), at + 1)
    ):
        callee = name[1]  # `T (max)(T a)`, which keeps a macro of that name away
    start = variant.statement_start(opening)
    before = flatten(variant.code[max(start, opening - 400) : opening])
    if re.search(r"\boperator\b[^.]*$", before) and not re.search(r"(\.|->)\s*operator", before):
        return True
    if callee in KEYWORDS or not is_identifier(callee):
        return False
    if re.search(r"\bfunction\s*<[^()]*$|\b(?:using\s+\w+\s*=|typedef\b)[^()]*$", before):
        return True
    if variant.code[start - 1 : start] in ("(", "[") or re.search(
        r"=|\)[\w\s]*:(?!:)|\breturn\b|\.|->", before
    ):
        return False
    block = variant.block_at(opening)
    in_function = head_of(variant, block).kind is BlockKind.CODE or (variant.macro and not block.parent)
    if in_function and _FUNCTION_ONLY.search(before):
        return True
    return not in_function or variant.next_token(variant.closing(opening) + 1)[0] in (
        "{",
        "const",
        "override",
    )


def starts_trailing_return(variant: Variant, position: int) -> bool:
    """Whether the `->` at a position is that of `auto f() -> T`, and not of `f()->member`."""
    before = variant.previous_token(position)[0]
    if variant.code[position] != "-" or before == "this" or is_identifier(before):
        return False
    arrow = node_at(variant, position)
    return bool(
        arrow and arrow.parent and arrow.parent.type in ("trailing_return_type", "compound_requirement")
    )


def is_lambda_introducer(variant: Variant, opening: int) -> bool:
    """`[` starts a lambda where no operand comes before it, and a body comes after its `]`."""
    if opening < 0 or variant.code[opening] != "[" or variant.code[opening + 1 : opening + 2] == "[":
        return False
    before = variant.previous_token(opening)[0]
    if before in ("]", "operator", "auto", "delete") or is_identifier(before):
        return False
    token, at = variant.next_token(variant.closing(opening) + 1)
    if token == "<":
        at = variant.code.find("(", at)
    return (
        at >= 0
        and token not in ("[", "=")
        and body_after(variant, at)[1]
        and not _is_subscript(variant, opening)
    )


def _is_subscript(variant: Variant, opening: int) -> bool:
    """`f()[i](x) {` can only be the head of a statement such as `if (a) [&](int x) {`."""
    before, at = variant.previous_token(opening)
    return before == ")" and not is_control_head(variant, max(variant.opening(at), 0))


def lambda_capturing(variant: Variant, position: int) -> Node | None:
    """The lambda that has the word at `position` as one of its plain captures."""
    word = variant.previous_token(position)[0] in ("[", ",", "&") and node_at(variant, position)
    captures = word.parent if word else None
    return captures.parent if captures and captures.type == "lambda_capture_specifier" else None


def in_initialiser_list(variant: Variant, position: int) -> bool:
    """Whether the word at `position` names a member or base in `A(...) : x(1), y(2) {`."""
    if variant.previous_token(position)[0] not in (":", ","):
        return False
    if ":" not in variant.code[variant.statement_start(position) : position]:
        return False
    word = node_at(variant, position)
    holder = word and word.parent
    while holder and holder.start == position and holder.type != "field_initializer":
        holder = holder.parent
    return holder is not None and holder.type == "field_initializer" and holder.start == position
