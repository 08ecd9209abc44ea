"""The output check: an edit must not add a syntax error.

Some real code cannot be parsed, and the parser's recovery is erratic. So errors are never counted: a
statement that could be read before an edit must be readable after it.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from kpsmigrate.core.edits import OffsetMap, Replacement, Span, splice
from kpsmigrate.core.outcomes import Change
from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.cpp.preprocess.lexer import is_identifier, is_word, lex, lex_directive, tokens
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.syntax.readability import is_readable
from kpsmigrate.editing.composition import Placed
from kpsmigrate.workspace.project import PYTHON_SUFFIXES

_MAX_TRIED_ALONE = 16


def breaking_changes(code: Codebase, path: str, placed: Sequence[Placed]) -> list[Change]:
    """Those of one file's changes that add a syntax error."""
    data = code.tree.read(path)
    if all(_swaps_names(data[start:end], text) for (start, end, text), _ in placed):
        return []
    if code.tree.is_source(path):
        return [change for _, change in code.visit(path, lambda source: _breaking_cpp(source, placed))]
    if path.endswith(PYTHON_SUFFIXES):
        return [change for _, change in _breaking_python(data, placed)]
    return []


@lru_cache(maxsize=1024)
def _swaps_names(old: bytes, new: bytes) -> bool:
    """Whether both are names, or both the same end of one: `a::` for `b::c::`, or for nothing."""
    before, after = ([token.text for token in tokens(side.decode("latin-1"))] for side in (old, new))
    sides = _without_arguments(before), after
    for side in sides:
        if not all(token == "::" or is_identifier(token) for token in side):
            return False
        if any((left == "::") == (right == "::") for left, right in pairwise(side)):
            return False
    return len({side[-1:] in ([], ["::"]) for side in sides}) == 1


def _without_arguments(name: list[str]) -> list[str]:
    """A plain name can stand wherever `a<int>` does."""
    has_one_word = len(name) > 3 and (name[-3], name[-1]) == ("<", ">") and is_word(name[-2])
    return name[:-3] if has_one_word else name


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


def _breaking_cpp(source: SourceFile, placed: Sequence[Placed]) -> list[Placed]:
    in_code = {
        item: variant
        for item in placed
        if not _swaps_names(source.text[item[0].start : item[0].end].encode("latin-1"), item[0].text)
        and (variant := _variant_of(source, item[0]))
    }
    broken = _broken_by(source, placed, in_code)
    if 1 < len(broken) <= _MAX_TRIED_ALONE:  # one edit may spoil the statement of another
        broken = [item for item in broken if _broken_by(source, [item], in_code)] or broken
    # One edit may close what another opens, as when a namespace is reopened.
    gains = {item: _gained_brackets(variant, item[0]) for item, variant in in_code.items()}
    if len(source.variants) == 1 and any(map(sum, zip(*gains.values(), strict=True))):
        broken += (item for item, gain in gains.items() if any(gain) and item not in broken)
    return broken


def _broken_by(source: SourceFile, placed: Sequence[Placed], in_code: dict[Placed, Variant]) -> list[Placed]:
    """The edits whose statements could be read before all of them, and cannot afterwards."""
    if not in_code:
        return []
    replacements = [replacement for replacement, _ in placed]
    text = splice(source.text.encode("latin-1"), replacements).decode("latin-1")
    edited, offsets = SourceFile(source.codebase, source.path, text, source.fragment), OffsetMap(replacements)
    broken = []
    for item, old_span, new_span in zip(placed, offsets.old, offsets.new, strict=True):
        old = in_code.get(item)
        new = old and _counterpart(old, edited, offsets)
        if not old or not new:
            continue
        if _cuts_macro_short(old, new, offsets) or (not _reads(new, new_span) and _reads(old, old_span)):
            broken.append(item)
    edited.forget_variants()
    return broken


def _counterpart(old: Variant, edited: SourceFile, offsets: OffsetMap) -> Variant | None:
    """None where the edits remove a macro, or change which `#if` arms are read apart."""
    if old.macro:
        macro = edited.macro_at(offsets.forward(old.macro.directive.start))
        return macro.body if macro else None
    is_alike = len(edited.variants) == len(old.source.variants)
    return edited.variants[old.source.variants.index(old)] if is_alike else None


def _cuts_macro_short(old: Variant, new: Variant, offsets: OffsetMap) -> bool:
    if not old.macro or not new.macro:
        return False
    last = old.base + len(old.code.rstrip())
    return new.macro.directive.end < offsets.forward(last)


def _reads(variant: Variant, span: Span) -> bool:
    return is_readable(variant, span[0] - variant.base, span[1] - variant.base)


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


def _gained_brackets(variant: Variant, replacement: Replacement) -> tuple[int, ...]:
    # The braces that macros stand for are in a variant's code, and not in the new text.
    code = variant.source.code if variant.macro_heads and not variant.macro else variant.code
    old = code[replacement.start - variant.base : replacement.end - variant.base]
    new = (lex_directive if variant.macro else lex)(replacement.text.decode("latin-1")).code
    return tuple(new.count(a) - new.count(b) - old.count(a) + old.count(b) for a, b in ("()", "[]", "{}"))
