"""What a hunk's heading says of the code around it. git cuts one off at the end of its line, or sooner."""

from kpsmigrate.cpp.preprocess.lexer import tokens
from kpsmigrate.cpp.syntax.heads import BlockKind, head_of
from kpsmigrate.cpp.syntax.readability import is_readable
from kpsmigrate.cpp.syntax.statements import statement_at, without_prefixes
from kpsmigrate.editing.snippets import snippet


def opened_by(line: str) -> BlockKind | None:
    """The kind of the block that a line of code ends by opening."""
    if not line.rstrip().endswith("{"):
        return None
    variant = snippet(line + "}")
    return head_of(variant, variant.block_at(len(line))).kind


def function_start(heading: str) -> str:
    """Up to the last parameter that it shows whole, as in `void f(int a`."""
    ends = [
        token.end if token.text == "(" else token.start for token in tokens(heading) if token.text in "(,)"
    ]
    starts = (heading[:end] for end in reversed(ends))
    return next((start for start in starts if _is_function(start + ") {}")), "void unseen_(")


def goes_on_with_parameters(heading: str, code: str) -> bool:
    """Whether a hunk's code starts among the parameters that its heading leaves open."""
    end = next((at for at, token in tokens(code) if token in (";", "{")), 0)
    return heading.count("(") > heading.count(")") and _is_function(f"void f({code[:end]} {{}}")


def _is_function(code: str) -> bool:
    variant = snippet(code)
    if not 0 < code.count("(") == code.count(")") or not is_readable(variant, 0, len(code)):
        return False
    statement = statement_at(variant, code.rindex(")"))
    return statement is not None and without_prefixes(statement).type == "function_definition"
