"""Where statements and functions end, and what a pair of parentheses is."""

import re

from kpsmigrate.cpp.flatten import flatten
from kpsmigrate.cpp.heads import BlockKind, head_of
from kpsmigrate.cpp.lexer import KEYWORDS, is_identifier
from kpsmigrate.cpp.names import template_start, token_after_name
from kpsmigrate.cpp.view import View

_STOP = re.compile(r"[(){}\[\];]")
_IN_SIGNATURE = re.compile(r"[(){}\[\];,=>]|->|::?")
_CONTROL = ("if", "for", "while", "switch")
_FUNCTION_ONLY = re.compile(r"\b(?:void\s+[\w#:\s]*$|template\s*<|inline\b|extern\b|__global__\b)")
_POINTER_DECLARATOR = re.compile(r"\(\s*(?:[\w:\s]*::\s*|\w+\s*)?[*&][\w\s*&]*\)")
_BRACKETED_NAME = re.compile(r"\(\s*(?:[\w:<>,\s]*::\s*)?(\w+)\s*\)")


def simple_statement_end(view: View, position: int) -> int:
    """The next `;` at this depth, else the bracket that closes around `position`."""
    while (stop := _STOP.search(view.code, position)) and stop[0] in "([{":
        position = view.closing(stop.start()) + 1
    return stop.start() if stop else len(view.code)


def declaration_end(view: View, position: int) -> int:
    """The `;` or the last `}` of the class, function or variable declaration that holds `position`."""
    while (stop := _STOP.search(view.code, position)) and stop[0] in "([{":
        position = view.closing(stop.start()) + 1
        if stop[0] == "{" and view.next_token(position)[0] not in (",", "{", "catch"):
            return position - 1
    return stop.start() if stop else len(view.code)


def statement_end(view: View, position: int) -> int:
    """The last character of the statement that starts at `position`, with its `else`."""
    waiting: list[str] = []  # the statements whose inner statement is being read
    while True:
        token, at = view.next_token(position)
        position = at + len(token)
        if token in _CONTROL or token == "catch":
            opening = view.code.find("(", position)
            position = view.closing(opening) + 1 if opening >= 0 else position
        if token in (*_CONTROL, "do", "try", "catch"):
            waiting.append(token)
            continue
        end = view.closing(at) if token == "{" else _macro_loop_end(view, token, at)
        while waiting:
            keyword = waiting.pop()
            token, at = view.next_token(end + 1)
            if keyword == "do":
                end = simple_statement_end(view, at)
            elif (keyword, token) in (("if", "else"), ("try", "catch"), ("catch", "catch")):
                position = at + len(token) * (token == "else")
                break
        else:
            return end


def _macro_loop_end(view: View, token: str, at: int) -> int:
    """The end of a simple statement, or of `FOR_EACH(x) { ... }`, which has no `;`."""
    following, opening = view.next_token(at + len(token))
    if following == "(" and is_identifier(token):
        following, brace = view.next_token(view.closing(opening) + 1)
        if following == "{":
            return view.closing(brace)
    return simple_statement_end(view, at)


def body_after(view: View, position: int) -> tuple[int, bool]:
    """From the end of a parameter list: the `{` of the body and True, or the signature's end and False."""
    start, initialisers, trailing = position, False, False
    while mark := _IN_SIGNATURE.search(view.code, position):
        text, position = mark[0], mark.end()
        if text == "{" and _opens_body(view, mark.start(), initialisers):
            return mark.start(), True
        if text in "([{":
            position = view.closing(mark.start()) + 1
        elif text in (":", "->"):
            initialisers, trailing = initialisers or text == ":", True
        elif text != "::" and not (text in ",>" and (trailing or "requires" in view.code[start:position])):
            return mark.start(), False
    return len(view.code), False


def _opens_body(view: View, brace: int, after_initialisers: bool) -> bool:
    """False for the braces of `A() : x{1}` and of `requires requires (T a) { a.x; }`."""
    before, at = view.previous_token(brace)
    if after_initialisers:
        return before in (")", "}", "...")
    if before == ")":
        before, at = view.previous_token(max(view.opening(at), 0))
        return before != "requires" or view.previous_token(at)[0] not in ("requires", "&&", "|", "!")
    return before != "requires"


def function_end(view: View, position: int) -> int:
    """From the end of a parameter list: the last character that can use the parameters."""
    end, has_body = body_after(view, position)
    if view.code[end : end + 1] == ")" and view.next_token(view.opening(end) + 1)[0] in ("*", "&"):
        outer, has_body = body_after(view, end + 1)  # `int (*pick(int a))(int) {`
        end = outer if has_body else end
    if not has_body:
        return end
    is_try_block = "try" in view.code[position:end].split()
    return declaration_end(view, end) if is_try_block else view.closing(end)


def callee_of(view: View, opening: int) -> tuple[str, int]:
    """The token before a `(`, looking past template arguments and the `constexpr` of an `if`."""
    token, at = view.previous_token(opening)
    if token == ">" and (start := template_start(view, at)) >= 0:
        return view.previous_token(start)
    return view.previous_token(at) if token == "constexpr" else (token, at)


def is_control_head(view: View, opening: int) -> bool:
    """Whether a `(` is that of if, for, while or switch."""
    return callee_of(view, opening)[0] in _CONTROL


def holds_parameters(view: View, opening: int) -> bool:
    """Decides what `a * b` means after a `(`, where the tokens alone cannot."""
    callee, at = callee_of(view, opening)
    if callee in _CONTROL:
        return False
    if callee in ("catch", "void", "operator") or (
        callee == "]" and is_lambda_introducer(view, view.opening(at))
    ):
        return True
    if callee == ")" and _POINTER_DECLARATOR.fullmatch(view.code, max(view.opening(at), 0), at + 1):
        return view.previous_token(view.opening(at))[0] not in (*";{}(,=", "return")
    if callee == ")" and (name := _BRACKETED_NAME.fullmatch(view.code, max(view.opening(at), 0), at + 1)):
        callee = name[1]  # `T (max)(T a)`, which keeps a macro of that name away
    start = view.statement_start(opening)
    before = flatten(view.code[max(start, opening - 400) : opening])
    if re.search(r"\boperator\b[^.]*$", before) and not re.search(r"(\.|->)\s*operator", before):
        return True
    if callee in KEYWORDS or not is_identifier(callee):
        return False
    if re.search(r"\bfunction\s*<[^()]*$|\b(?:using\s+\w+\s*=|typedef\b)[^()]*$", before):
        return True
    if view.code[start - 1 : start] in ("(", "[") or re.search(r"=|\)[\w\s]*:(?!:)|\breturn\b|\.|->", before):
        return False
    block = view.block_at(opening)
    in_function = head_of(view, block).kind is BlockKind.CODE or (view.macro and not block.parent)
    if in_function and _FUNCTION_ONLY.search(before):
        return True
    return not in_function or view.next_token(view.closing(opening) + 1)[0] in ("{", "const", "override")


def starts_trailing_return(view: View, position: int) -> bool:
    """Whether the `->` at a position is that of `auto f() -> T`, and not of `f()->member`."""
    before, at = view.previous_token(position)
    if view.code[position] != "-" or before != ")":
        return before in ("const", "mutable", "noexcept", "volatile", "constexpr", "&", "&&")
    opening = max(view.opening(at), 0)
    callee, callee_at = callee_of(view, opening)
    if callee == "noexcept" or view.previous_token(callee_at)[0] == "auto":
        return True
    return holds_parameters(view, opening)


def is_lambda_introducer(view: View, opening: int) -> bool:
    """`[` starts a lambda where no operand comes before it, and a body comes after its `]`."""
    if opening < 0 or view.code[opening] != "[" or view.code[opening + 1 : opening + 2] == "[":
        return False
    before = view.previous_token(opening)[0]
    if before in ("]", "operator", "auto", "delete") or is_identifier(before):
        return False
    token, at = view.next_token(view.closing(opening) + 1)
    if token == "<":
        at = view.code.find("(", at)
    return (
        at >= 0 and token not in ("[", "=") and body_after(view, at)[1] and not _is_subscript(view, opening)
    )


def _is_subscript(view: View, opening: int) -> bool:
    """`f()[i](x) {` can only be the head of a statement such as `if (a) [&](int x) {`."""
    before, at = view.previous_token(opening)
    return before == ")" and not is_control_head(view, max(view.opening(at), 0))


def parameters_after_capture(view: View, position: int) -> tuple[int, int] | None:
    """The parentheses of a lambda, where the word at `position` is one of its plain captures."""
    before, at = view.previous_token(position)
    if (view.previous_token(at)[0] if before == "&" else before) not in ("[", ","):
        return None
    if not is_lambda_introducer(view, introducer := view.enclosing(position)):
        return None
    token, opening = token_after_name(view, view.closing(introducer) + 1)
    return (opening, view.closing(opening)) if token == "(" else None


def in_initialiser_list(view: View, position: int) -> bool:
    """Whether the word at `position` names a member or base in `A(...) : x(1), y(2) {`."""
    if view.previous_token(position)[0] not in (":", ","):
        return False
    start = view.statement_start(position)
    flat = flatten(view.code[start:position])
    match = re.fullmatch(r"([^?]*\)[\w\s]*):(?!:)(?:[^?;]*,)?\s*", flat)
    return (
        match is not None
        and not re.search(r"\b(?:case|default)\b", match[1])
        and view.code[start - 1 : start] != "("
    )
