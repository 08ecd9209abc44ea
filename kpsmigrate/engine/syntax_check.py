"""The output check: an edit must not add a syntax error.

Real code is full of macros that tree-sitter cannot read, and its recovery is erratic. So errors are never
counted: a piece of code that parsed cleanly before an edit must parse cleanly after it.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

from kpsmigrate.core.edits import Replacement, splice
from kpsmigrate.core.outcomes import Change, Enclosure
from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.cpp.preprocess.lexer import KEYWORDS, WORD, WORD_START, Span, lex, lex_directive
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.editing.composition import Placed
from kpsmigrate.workspace.project import PYTHON_SUFFIXES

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
        return [change for _, change in _breaking_cpp(code.source_file(path), placed)]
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


def _breaking_cpp(source: SourceFile, placed: Sequence[Placed]) -> Iterator[Placed]:
    statements: dict[tuple[Variant, Span], list[Placed]] = defaultdict(list)
    latest: dict[Variant, Span] = {}
    for item in placed:
        (start, end, text), _ = item
        if _swaps_names(source.text[start:end].encode("latin-1"), text):
            continue
        if variant := _variant_of(source, item[0]):
            latest[variant] = _statement(variant, start, end, latest.get(variant))
            statements[variant, latest[variant]].append(item)
    unpaired: list[tuple[Placed, tuple[int, ...]]] = []
    for (variant, span), items in statements.items():
        if not any(isinstance(change, Enclosure) for _, change in items):
            yield from _breaking_in(variant, span, items)
        unpaired += ((item, gain) for item in items if any(gain := _gained_brackets(variant, item[0])))
    # One edit may close what another opens, as when a namespace is reopened.
    if len(source.variants) == 1 and any(map(sum, zip(*(gain for _, gain in unpaired), strict=True))):
        yield from (item for item, _ in unpaired)


def _variant_of(source: SourceFile, replacement: Replacement) -> Variant | None:
    """None for an edit to comments, literals or whole directives."""
    start, end, text = replacement
    if source.directive_at(start):
        body = macro.body if (macro := source.macro_at(start)) and start >= macro.body_start else None
        in_code = body and (start == end or body.code[start - body.base : end - body.base].strip())
        return body if in_code else None
    if (comment := source.comment_at(start)) and comment[0] < end <= comment[1]:
        return None
    if not source.code[start:end].strip() and not lex(text.decode("latin-1")).code.strip():
        return None
    return next(iter(source.variants_at(min(start, len(source.text) - 1)) or source.variants), None)


def _statement(variant: Variant, start: int, end: int, previous: Span | None) -> Span:
    """The statement, list or block head around a range of the file, without its `;` or brace."""
    code, first, position = variant.code, start - variant.base, end - variant.base
    while (opening := variant.enclosing(first)) >= 0 and code[opening] != "{":
        first = opening
        if previous and previous[0] <= first + variant.base and end <= previous[1]:
            return previous
        position = max(position, variant.closing(opening) + 1)
    first = variant.statement_start(first)
    if previous and previous[0] == first + variant.base and end <= previous[1]:
        return previous
    while (stop := _STOP.search(code, position)) and stop[0] in "([":
        position = variant.closing(stop.start()) + 1
    return first + variant.base, max(end, variant.base + (stop.start() if stop else len(code)))


def _breaking_in(variant: Variant, statement: Span, items: list[Placed]) -> list[Placed]:
    replacements = [replacement for replacement, _ in items]
    verdict = _breaks(variant, statement, replacements)
    if verdict is None:
        return [item for item in items if _breaks(variant, item[0][:2], [item[0]])]
    if verdict and 1 < len(items) <= _MAX_TRIED_ALONE:
        return [item for item in items if _breaks(variant, statement, [item[0]])] or items
    return items if verdict else []


def _breaks(variant: Variant, span: Span, replacements: list[Replacement]) -> bool | None:
    """None where the parser cannot judge: the piece did not parse before either, or macros are at work."""
    start, end = span
    old = variant.source.text[start:end]
    shifted = (Replacement(first - start, last - start, text) for first, last, text in replacements)
    new = splice(old.encode("latin-1"), shifted).decode("latin-1")
    if variant.macro and _ends_macro(new) and not _ends_macro(old):
        return True
    if len(new) + len(old) > _MAX_PIECE or _ALTERNATIVE.search(new):
        return None
    old, new = (_LEADING_ELSE.sub("", _code_of(variant, text)) for text in (old, new))
    if _parses(new):
        return False
    if not old.strip() or not _parses(old) or all(_is_drop_in(variant, each) for each in replacements):
        return None
    written = {word for *_, text in replacements for word in _UNQUALIFIED.findall(text.decode("latin-1"))}
    return None if any(map(_parses, _lenient_readings(variant.source.codebase, new, written))) else True


def _is_drop_in(variant: Variant, replacement: Replacement) -> bool:
    """Whether the new text parses wherever the old does. The parser then lost its way in the rest."""
    old, new = _sides(variant, replacement)
    if b"//" in replacement.text or not _parses(old):  # a comment may swallow what follows
        return False
    return all(_parses_in(setting, new) for setting in _SETTINGS if _parses_in(setting, old))


def _sides(variant: Variant, replacement: Replacement) -> tuple[str, str]:
    old = variant.code[replacement.start - variant.base : replacement.end - variant.base]
    return old, _code_of(variant, replacement.text.decode("latin-1"))


def _ends_macro(text: str) -> bool:
    return lex(f"#{text}").directives[0][1] <= len(text)


def _code_of(variant: Variant, text: str) -> str:
    return (lex_directive if variant.macro else lex)(text).code


@lru_cache(maxsize=1024)
def _parses(code: str) -> bool:
    return any(_parses_in(setting, code) for setting in _SETTINGS)


def _parses_in(setting: str, code: str) -> bool:
    from kpsmigrate.cpp.syntax.parser import parse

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


def _gained_brackets(variant: Variant, replacement: Replacement) -> tuple[int, ...]:
    old, new = _sides(variant, replacement)
    return tuple(new.count(a) - new.count(b) - old.count(a) + old.count(b) for a, b in ("()", "[]", "{}"))
