"""The statement around a place, where it ends, and which part of it a word is."""

from collections.abc import Iterator

from kpsmigrate.core.edits import Span
from kpsmigrate.cpp.preprocess.lexer import is_identifier
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.syntax.declarators import CLASSES
from kpsmigrate.cpp.syntax.nodes import Node
from kpsmigrate.cpp.syntax.tree import node_at, run_around

LOOPS = ("for_statement", "for_range_loop", "while_statement", "do_statement")
CONTROL_STATEMENTS = (*LOOPS, "if_statement", "else_clause", "switch_statement")
_PREFIXES = ("template_declaration", "linkage_specification", "friend_declaration")
_STATEMENT_LISTS = (
    "compound_statement",
    "declaration_list",
    "field_declaration_list",
    "case_statement",
    "labeled_statement",
)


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


def starts_trailing_return(variant: Variant, position: int) -> bool:
    """Whether the `->` at a position is that of `auto f() -> T`, and not of `f()->member`."""
    before = variant.previous_token(position)[0]
    if variant.code[position] != "-" or before == "this":
        return False
    if is_identifier(before) and not variant.source.codebase.macros.may_decorate(before):
        return False
    arrow = node_at(variant, position)
    return bool(
        arrow and arrow.parent and arrow.parent.type in ("trailing_return_type", "compound_requirement")
    )


def lambda_capturing(variant: Variant, position: int) -> Node | None:
    """The lambda that has the word at `position` as one of its plain captures."""
    if variant.previous_token(position)[0] not in ("[", ",", "&"):
        return None
    word = variant.code.startswith("[", variant.enclosing(position)) and node_at(variant, position)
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
