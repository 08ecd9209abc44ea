"""The output check: an edit must not add a syntax error.

Real code is full of macros that tree-sitter cannot read, and its recovery is erratic. So errors are never
counted: a piece of code that parsed cleanly before an edit must parse cleanly after it.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

from kpsmigrate.changes import Change, Replacement, splice
from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.cpp.lexer import KEYWORDS, WORD, WORD_START, Span, lex, lex_directive
from kpsmigrate.cpp.outline import Outline
from kpsmigrate.cpp.view import View
from kpsmigrate.planning.composing import Placed
from kpsmigrate.python.modules import PYTHON_SUFFIXES

_NAME_PART = re.compile(rf"(?:\s*::\s*)?(?:{WORD}(?:\s*::\s*{WORD})*(?:\s*::\s*)?)?")
_WORD = re.compile(WORD)
_UNQUALIFIED = re.compile(rf"{WORD_START}(?<![.:])(?<!->){WORD}")
_STOP = re.compile(r"[(\[{};]")
_PARENTHESIS = re.compile(r"[()]")
# What a piece may be: statements, members, declarations, list items, the head of a block, or a type.
_SETTINGS = (
    "void f(){%s;}",
    "struct s{%s;};",
    "%s;",
    "int a[]={%s};",
    "void f(){%s{}}",
    "%s{};",
    "using t=%s;",
)
_MAX_TRIED_ALONE = 16
_MAX_PIECE = 10_000  # characters; error recovery can take time that grows much faster than the text
_LEADING_ELSE = re.compile(r"\A\s*(?:else|do)\b")  # which tree-sitter would take for a type
_ALTERNATIVE = re.compile(r"#\s*el")
# tree-sitter fails on `a ->* b`, `const A* a(1);`, `typename A::B(1)` and `template struct A<B>;`.
_MISREAD = re.compile(r"(?:(?<=->)|(?<=\.))\*|^\s*(?:const|template(?=\s+(?:struct|class)))\b|\btypename\b")


def breaking_changes(code: Codebase, path: str, placed: Sequence[Placed]) -> list[Change]:
    """Those of one file's changes that add a syntax error."""
    data = code.tree.read(path)
    if all(_swaps_names(data[start:end], text) for (start, end, text), _ in placed):
        return []
    if code.tree.is_source(path):
        return [change for _, change in _breaking_cpp(code.outline(path), placed)]
    if path.endswith(PYTHON_SUFFIXES):
        return [change for _, change in _breaking_python(data, placed)]
    return []


@lru_cache(maxsize=1024)
def _swaps_names(old: bytes, new: bytes) -> bool:
    """Whether both are names, or both the same end of one: `a::` for `b::c::`, or for nothing."""
    texts = old.decode("latin-1"), new.decode("latin-1")
    if not all(_NAME_PART.fullmatch(text) and KEYWORDS.isdisjoint(_WORD.findall(text)) for text in texts):
        return False
    return len({not text or text.rstrip().endswith(":") for text in texts}) == 1


def _breaking_python(data: bytes, placed: Sequence[Placed]) -> list[Placed]:
    def compiles(edits: Sequence[Placed]) -> bool:
        import ast
        import warnings

        try:
            with warnings.catch_warnings(action="ignore"):
                ast.parse(splice(data, (replacement for replacement, _ in edits)))
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return False
        return True

    return [] if compiles(placed) or not compiles(()) else list(placed)


def _breaking_cpp(source: Outline, placed: Sequence[Placed]) -> Iterator[Placed]:
    statements: dict[tuple[View, Span], list[Placed]] = defaultdict(list)
    latest: dict[View, Span] = {}
    for item in placed:
        (start, end, text), _ = item
        if _swaps_names(source.text[start:end].encode("latin-1"), text):
            continue
        if view := _view_of(source, item[0]):
            latest[view] = _statement(view, start, end, latest.get(view))
            statements[view, latest[view]].append(item)
    unpaired: list[tuple[Placed, tuple[int, ...]]] = []
    for (view, span), items in statements.items():
        yield from _breaking_in(view, span, items)
        unpaired += ((item, gain) for item in items if any(gain := _gained_brackets(view, item[0])))
    # One edit may close what another opens, as when a namespace is reopened.
    if len(source.views) == 1 and any(map(sum, zip(*(gain for _, gain in unpaired), strict=True))):
        yield from (item for item, _ in unpaired)


def _view_of(source: Outline, replacement: Replacement) -> View | None:
    """None for an edit to comments, literals or whole directives."""
    start, end, text = replacement
    if source.directive_at(start):
        body = macro.body if (macro := source.macro_at(start)) and start >= macro.body_start else None
        in_code = body and (start == end or body.code[start - body.base : end - body.base].strip())
        return body if in_code else None
    if (comment := source.comment_at(start)) and end <= comment[1]:
        return None
    if not source.code[start:end].strip() and not lex(text.decode("latin-1")).code.strip():
        return None
    return next(iter(source.views_at(min(start, len(source.text) - 1)) or source.views), None)


def _statement(view: View, start: int, end: int, previous: Span | None) -> Span:
    """The statement, list or block head around a range of the file, without its `;` or brace."""
    code, first, position = view.code, start - view.base, end - view.base
    while (opening := view.enclosing(first)) >= 0 and code[opening] != "{":
        first = opening
        if previous and previous[0] <= first + view.base and end <= previous[1]:
            return previous
        position = max(position, view.closing(opening) + 1)
    first = view.statement_start(first)
    if previous and previous[0] == first + view.base and end <= previous[1]:
        return previous
    while (stop := _STOP.search(code, position)) and stop[0] in "([":
        position = view.closing(stop.start()) + 1
    return first + view.base, max(end, view.base + (stop.start() if stop else len(code)))


def _breaking_in(view: View, statement: Span, items: list[Placed]) -> list[Placed]:
    replacements = [replacement for replacement, _ in items]
    verdict = _breaks(view, statement, replacements)
    if verdict is None:
        return [item for item in items if _breaks(view, item[0][:2], [item[0]])]
    if verdict and 1 < len(items) <= _MAX_TRIED_ALONE:
        return [item for item in items if _breaks(view, statement, [item[0]])] or items
    return items if verdict else []


def _breaks(view: View, span: Span, replacements: list[Replacement]) -> bool | None:
    """None where the parser cannot judge: the piece did not parse before either, or macros are at work."""
    start, end = span
    old = view.source.text[start:end]
    shifted = (Replacement(first - start, last - start, text) for first, last, text in replacements)
    new = splice(old.encode("latin-1"), shifted).decode("latin-1")
    if view.macro and _ends_macro(new) and not _ends_macro(old):
        return True
    if len(new) + len(old) > _MAX_PIECE or _ALTERNATIVE.search(new):
        return None
    old, new = (_LEADING_ELSE.sub("", _code_of(view, text)) for text in (old, new))
    if _parses(new):
        return False
    if not old.strip() or not _parses(old) or all(_is_drop_in(view, each) for each in replacements):
        return None
    written = {word for *_, text in replacements for word in _UNQUALIFIED.findall(text.decode("latin-1"))}
    return None if any(map(_parses, _lenient_readings(view.source.codebase, new, written))) else True


def _is_drop_in(view: View, replacement: Replacement) -> bool:
    """Whether the new text parses wherever the old does. The parser then lost its way in the rest."""
    old, new = _sides(view, replacement)
    if b"//" in replacement.text or not _parses(old):  # a comment may swallow what follows
        return False
    return all(_parses_in(setting, new) for setting in _SETTINGS if _parses_in(setting, old))


def _sides(view: View, replacement: Replacement) -> tuple[str, str]:
    old = view.code[replacement.start - view.base : replacement.end - view.base]
    return old, _code_of(view, replacement.text.decode("latin-1"))


def _ends_macro(text: str) -> bool:
    return lex(f"#{text}").directives[0][1] <= len(text)


def _code_of(view: View, text: str) -> str:
    return (lex_directive if view.macro else lex)(text).code


@lru_cache(maxsize=1024)
def _parses(code: str) -> bool:
    return any(_parses_in(setting, code) for setting in _SETTINGS)


def _parses_in(setting: str, code: str) -> bool:
    from kpsmigrate.cpp.syntax import parse

    return not parse(setting % code).has_error


def _lenient_readings(code: Codebase, text: str, written: set[str]) -> Iterator[str]:
    """A macro may take any arguments, and one that an edit writes may be an attribute or a statement."""
    text = _MISREAD.sub(" ", text)
    words = list(_UNQUALIFIED.finditer(text))
    macros = [word for word in words if word[0] in code.macros or code.macros.may_decorate(word[0])]
    text = _blanked(text, [_arguments(text, macro.end()) for macro in macros])
    yield text
    yield _blanked(text, [macro.span() for macro in macros if macro[0] in written])


def _arguments(text: str, start: int) -> Span:
    """The parentheses that open at `start`, or an empty span."""
    depth = 0
    for parenthesis in _PARENTHESIS.finditer(text, start) if text.startswith("(", start) else ():
        depth += 1 if parenthesis[0] == "(" else -1
        if not depth:
            return start, parenthesis.end()
    return start, start


def _blanked(text: str, spans: list[Span]) -> str:
    characters = list(text)
    for start, end in spans:
        characters[start:end] = " " * (end - start)
    return "".join(characters)


def _gained_brackets(view: View, replacement: Replacement) -> tuple[int, ...]:
    old, new = _sides(view, replacement)
    return tuple(new.count(a) - new.count(b) - old.count(a) + old.count(b) for a, b in ("()", "[]", "{}"))
