"""Where statements and functions end, and what a pair of parentheses is."""

import re

from kpsmigrate.cpp.preprocess.lexer import KEYWORDS, is_identifier
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.syntax.flatten import flatten
from kpsmigrate.cpp.syntax.heads import BlockKind, head_of
from kpsmigrate.cpp.syntax.names import template_start, token_after_name

_STOP = re.compile(r"[(){}\[\];]")
_IN_SIGNATURE = re.compile(r"[(){}\[\];,=>]|->|::?")
_CONTROL = ("if", "for", "while", "switch")
_FUNCTION_ONLY = re.compile(r"\b(?:void\s+[\w#:\s]*$|template\s*<|inline\b|extern\b|__global__\b)")
_POINTER_DECLARATOR = re.compile(r"\(\s*(?:[\w:\s]*::\s*|\w+\s*)?[*&][\w\s*&]*\)")
_BRACKETED_NAME = re.compile(r"\(\s*(?:[\w:<>,\s]*::\s*)?(\w+)\s*\)")


def simple_statement_end(variant: Variant, position: int) -> int:
    """The next `;` at this depth, else the bracket that closes around `position`."""
    while (stop := _STOP.search(variant.code, position)) and stop[0] in "([{":
        position = variant.closing(stop.start()) + 1
    return stop.start() if stop else len(variant.code)


def declaration_end(variant: Variant, position: int) -> int:
    """The `;` or the last `}` of the class, function or variable declaration that holds `position`."""
    while (stop := _STOP.search(variant.code, position)) and stop[0] in "([{":
        position = variant.closing(stop.start()) + 1
        if stop[0] == "{" and variant.next_token(position)[0] not in (",", "{", "catch"):
            return position - 1
    return stop.start() if stop else len(variant.code)


def statement_end(variant: Variant, position: int) -> int:
    """The last character of the statement that starts at `position`, with its `else`."""
    waiting: list[str] = []  # the statements whose inner statement is being read
    while True:
        token, at = variant.next_token(position)
        position = at + len(token)
        if token in _CONTROL or token == "catch":
            opening = variant.code.find("(", position)
            position = variant.closing(opening) + 1 if opening >= 0 else position
        if token in (*_CONTROL, "do", "try", "catch"):
            waiting.append(token)
            continue
        end = variant.closing(at) if token == "{" else _macro_loop_end(variant, token, at)
        while waiting:
            keyword = waiting.pop()
            token, at = variant.next_token(end + 1)
            if keyword == "do":
                end = simple_statement_end(variant, at)
            elif (keyword, token) in (("if", "else"), ("try", "catch"), ("catch", "catch")):
                position = at + len(token) * (token == "else")
                break
        else:
            return end


def _macro_loop_end(variant: Variant, token: str, at: int) -> int:
    """The end of a simple statement, or of `FOR_EACH(x) { ... }`, which has no `;`."""
    following, opening = variant.next_token(at + len(token))
    if following == "(" and is_identifier(token):
        following, brace = variant.next_token(variant.closing(opening) + 1)
        if following == "{":
            return variant.closing(brace)
    return simple_statement_end(variant, at)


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


def function_end(variant: Variant, position: int) -> int:
    """From the end of a parameter list: the last character that can use the parameters."""
    end, has_body = body_after(variant, position)
    if variant.code[end : end + 1] == ")" and variant.next_token(variant.opening(end) + 1)[0] in ("*", "&"):
        outer, has_body = body_after(variant, end + 1)  # `int (*pick(int a))(int) {`
        end = outer if has_body else end
    if not has_body:
        return end
    is_try_block = "try" in variant.code[position:end].split()
    return declaration_end(variant, end) if is_try_block else variant.closing(end)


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
    before, at = variant.previous_token(position)
    if variant.code[position] != "-" or before != ")":
        return before in ("const", "mutable", "noexcept", "volatile", "constexpr", "&", "&&")
    opening = max(variant.opening(at), 0)
    callee, callee_at = callee_of(variant, opening)
    if callee == "noexcept" or variant.previous_token(callee_at)[0] == "auto":
        return True
    return holds_parameters(variant, opening)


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


def parameters_after_capture(variant: Variant, position: int) -> tuple[int, int] | None:
    """The parentheses of a lambda, where the word at `position` is one of its plain captures."""
    before, at = variant.previous_token(position)
    if (variant.previous_token(at)[0] if before == "&" else before) not in ("[", ","):
        return None
    if not is_lambda_introducer(variant, introducer := variant.enclosing(position)):
        return None
    token, opening = token_after_name(variant, variant.closing(introducer) + 1)
    return (opening, variant.closing(opening)) if token == "(" else None


def in_initialiser_list(variant: Variant, position: int) -> bool:
    """Whether the word at `position` names a member or base in `A(...) : x(1), y(2) {`."""
    if variant.previous_token(position)[0] not in (":", ","):
        return False
    start = variant.statement_start(position)
    flat = flatten(variant.code[start:position])
    match = re.fullmatch(r"([^?]*\)[\w\s]*):(?!:)(?:[^?;]*,)?\s*", flat)
    return (
        match is not None
        and not re.search(r"\b(?:case|default)\b", match[1])
        and variant.code[start - 1 : start] != "("
    )
