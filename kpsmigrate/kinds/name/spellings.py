"""Where an old name is no C++ token: in build files and generators."""

import ast
import re
import warnings
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import accumulate

from kpsmigrate.core.outcomes import Diagnostic
from kpsmigrate.cpp.preprocess.lexer import Span, whole_word
from kpsmigrate.editing.header_mentions import FOREIGN_CODE
from kpsmigrate.kinds.name.moves import RENAME_ONE, filled_in
from kpsmigrate.kinds.name.rule import NameRule
from kpsmigrate.workspace.project import PYTHON_SUFFIXES
from kpsmigrate.workspace.tree import SourceTree

_TEMPLATE_SUFFIXES = ("in", "j2", "jinja", "jinja2", "template", "tmpl", "tpl")
_FLAG = re.compile(
    r"""(?:(?<![\w-])[-/][DU] ?["']?(?:\w+(?:\(.*\))?=\S*)?|#\s*cmakedefine(?:01)?\s+|-Wl,\S*)\Z"""
)
_DEFINITION_LIST = re.compile(
    r"(?i)(?:compile_definitions|define_(?:macros|symbol)|defines|definitions|_defs|ac_define\w*)\b\s*[+=(:]?"
    r"(?:[^()\]]|\([^()]*\)){0,2000}+\Z|define_macros\s*=\s*\[[^\]]{0,2000}\Z"
)
_TARGET = re.compile(r"(?i)target_\w+\s*\(\s*\Z")
_COMMENT = re.compile(r"(?:^|\s)#(?!\s*(?:cmakedefine|define|if|undef))")
_LOOKS_LIKE_CPP = re.compile(r"""::|[)\]}];|;\s*(?:\\n|\n|["'}])|#\s*(?:if|define|include)|\bnamespace\s""")
_STARTS_WORD = re.compile(r"(?:(?<![\w$])|[-/][DU])\Z")
_QUALIFIER = re.compile(r"(\w+)::\Z")
_COMPOUND = re.compile(r"[a-z][A-Z]|[^\W_]_[^\W_]")  # such a name is seldom another class's too
_OWN_COMMAND = re.compile(r"\bkpsmigrate +rename\b")
_LONGEST_WORD = 80
_CONTEXT = 2100  # characters read back from a word


def in_other_file(
    tree: SourceTree, rule: NameRule, path: str, only_definitions: bool
) -> Iterator[Diagnostic]:
    """With `only_definitions`, just the flags and settings that define a macro."""
    text, word = tree.read(path).decode("latin-1"), rule.old[-1]
    may_generate = not only_definitions and path not in tree.templates  # which the rules have run on
    names_scope = len(rule.old) == 1 or bool(whole_word(rule.old[-2]).search(text))
    literals = cache(lambda: list(_strings(tree.read(path), word)) if path.endswith(PYTHON_SUFFIXES) else [])
    strings = cache(lambda: [span for span, literal in literals() if _may_be_cpp(literal)])
    calls = cache(lambda: [span for span, literal in literals() if _is_call(literal, word)])
    # A generator may put a call together from pieces, and never spell the class.
    may_call = (
        not only_definitions and "#include" in text and (names_scope or _COMPOUND.search(word) is not None)
    )
    for start, line in _occurrences(text, word) if names_scope or may_call else ():
        if _OWN_COMMAND.search(line):
            continue
        qualifier = _QUALIFIER.search(line[-_LONGEST_WORD:])
        is_code = (qualifier or _is_code(tree, path)) and not _COMMENT.search(line)
        is_generated = (
            may_generate
            and names_scope
            and (not qualifier or rule.old[-2:-1] == (qualifier[1],))
            and (is_code or any(a <= start < b for a, b in strings()))
        )
        is_piece = may_call and not qualifier and any(a <= start < b for a, b in calls())
        if is_generated or is_piece or (len(rule.old) == 1 and _is_defined(text, start, word, line)):
            message = "This spells {old}, and no rule changes it. Change it by hand, or add a skip comment."
            yield Diagnostic(rule.id, path, start, "spelled-elsewhere", filled_in(rule, message), cause=path)


def as_flag(tree: SourceTree, rule: NameRule, paths: Iterable[str]) -> Iterator[Diagnostic]:
    """A macro that the build defines would replace the new name of a declaration."""
    word = rule.new[-1]
    for path in paths if word != rule.old[-1] else ():
        for start, line in _occurrences(tree.read(path).decode("latin-1"), word):
            if line.endswith(("-D", "/D")) and not _COMMENT.search(line):
                message = f"The macro that it defines would replace the new name. {RENAME_ONE}"
                yield Diagnostic(rule.id, path, start, "name-clash", message, quiet=True)


def _occurrences(text: str, word: str) -> Iterator[tuple[int, str]]:
    """Each with its line so far."""
    for match in re.finditer(rf"{re.escape(word)}(?![\w$])", text):
        line = text[max(0, match.start() - _CONTEXT) : match.start()].rpartition("\n")[2]
        if _STARTS_WORD.search(line[-3:]):
            yield match.start(), line


def _is_defined(text: str, start: int, word: str, line: str) -> bool:
    before = text[max(0, start - _CONTEXT) : start]
    if _COMMENT.search(line) or _TARGET.search(line):
        return False
    # Build scripts pass a macro's name around as a string of its own.
    is_quoted = (
        word.isupper() and line[-1:] in ("'", '"') and text.startswith((line[-1], "="), start + len(word))
    )
    return is_quoted or bool(_FLAG.search(line) or _DEFINITION_LIST.search(before))


def _is_code(tree: SourceTree, path: str) -> bool:
    """Whether a file is code that names symbols, or a template that may become some."""
    name, _, suffix = path.rpartition("/")[2].lower().rpartition(".")
    if suffix not in _TEMPLATE_SUFFIXES:
        return suffix in FOREIGN_CODE
    return tree.is_source(name) or _is_code(tree, name) if "." in name else suffix != "in"


def _may_be_cpp(literal: str | None) -> bool:
    return literal is None or _LOOKS_LIKE_CPP.search(literal) is not None


def _is_call(literal: str | None, word: str) -> bool:
    """Such as `"size()"`, which is too short to look like C++."""
    return not _may_be_cpp(literal) and bool(re.match(rf"""\w*["']+{re.escape(word)}\(""", literal or ""))


def _strings(data: bytes, word: str) -> Iterator[tuple[Span, str | None]]:
    """The literals of a Python file that hold a word, or None for all of an unreadable file."""
    try:
        with warnings.catch_warnings(action="ignore"):
            pending: list[ast.AST] = [ast.parse(data)]
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        yield (0, len(data)), None
        return
    starts = [0, 0, *accumulate(map(len, data.splitlines(keepends=True)))]
    for node in pending:
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            continue  # a docstring is prose
        if isinstance(node, ast.expr):
            start = starts[node.lineno] + node.col_offset
            end = starts[node.end_lineno or node.lineno] + (node.end_col_offset or 0)
            if word not in (text := data[start:end].decode("latin-1")):
                continue
            if isinstance(node, ast.Constant | ast.JoinedStr):
                yield (start, end), text
        pending += ast.iter_child_nodes(node)
