"""Whether the code in a span can be parsed."""

from kpsmigrate.cpp.preprocess.macros import argument_spans
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.syntax.skeleton import has_statements
from kpsmigrate.cpp.syntax.tree import Run, unrepaired_around


def is_readable(variant: Variant, start: int, end: int) -> bool:
    """Of the statements that it touches. Blocks and macro arguments wholly inside it do not count."""
    position = start
    while True:
        run = unrepaired_around(variant, position)
        if not _is_readable_at(run, start, end):
            return False
        position = variant.next_token(max(run.end, position + 1))[1]
        if position >= min(end, len(variant.code)):
            return True


def _is_readable_at(run: Run, start: int, end: int) -> bool:
    touched = (opening for opening, close in run.parse.hidden.items() if opening < end and start <= close)
    return run.is_readable and all(_has_readable_inside(run, opening, start, end) for opening in touched)


def _has_readable_inside(run: Run, opening: int, start: int, end: int) -> bool:
    variant, macros = run.variant, run.variant.source.codebase.macros
    callee = variant.previous_token(opening)[0]
    if variant.code[opening] == "{":
        if has_statements(variant, variant.block_at(opening + 1)):
            return True
    elif callee in macros or macros.may_decorate(callee):
        if start <= opening and run.parse.hidden[opening] < end:
            return True
    elif not all(variant.code[first:last].strip() for first, last in argument_spans(variant, opening)):
        return False  # only a macro takes an empty argument
    touched = (each for each in run.inside(opening) if each.start <= end and start <= each.end)
    return all(_is_readable_at(each, start, end) for each in touched)
