"""Adding the headers that a rule's `include` key names to the files that the rule edited."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from kpsmigrate.core.edits import Edit, replace
from kpsmigrate.core.outcomes import Change, Diagnostic, Outcome, Remark
from kpsmigrate.cpp.headers.languages import is_cpp_only
from kpsmigrate.cpp.preprocess.directives import operand_of
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.editing.composition import compose
from kpsmigrate.editing.headers import Header
from kpsmigrate.editing.include_blocks import (
    Line,
    blocks_of,
    is_own_header,
    line_ending,
    order_of,
    text_start,
)
from kpsmigrate.kinds.base import Rule
from kpsmigrate.kinds.context import Context

_BLANK_LINES = re.compile(r"(?:[ \t]*\r?\n)*")
_BEFORE_BLANK_LINE = re.compile(r"\n(?=[ \t]*\r?\n)")
_GLOBAL_FRAGMENT = re.compile(r"\s*+module\s*;[ \t\r]*\n")  # where a C++20 module has its includes
_MODULE_DECLARATION = re.compile(r"\s*+(?:export\s+)?module\s+[\w.:\s]+;")
_CODE = re.compile(r"\S")


def add_includes(migrated: Context, changes: Sequence[Change]) -> Iterator[Outcome]:
    """`changes` have landed in the tree of `migrated`."""
    rules = {rule.id: rule for rule in migrated.rules if rule.include}
    by_path = defaultdict(list)
    for change in changes:
        by_path[change.path].append(change)
    for path, landed in by_path.items():
        if migrated.tree.is_source(path) and any(change.rule in rules for change in landed):
            source = migrated.code.source_file(path)
            sites: dict[Header, list[tuple[int, Rule]]] = defaultdict(list)
            for offset, rule in _edited_offsets(landed, rules):
                for header in rule.include:
                    sites[header].append((offset, rule))
            for header in sorted(sites, key=lambda header: header[::-1]):
                yield from add_header(source, header, sites[header])


def _edited_offsets(changes: list[Change], rules: dict[str, Rule]) -> Iterator[tuple[int, Rule]]:
    """Where the edits of some rules are, now that all have landed."""
    in_code = (change for change in changes if change.rule in rules and not isinstance(change, Remark))
    edits = sorted((edit.start, c.rule) for c in in_code for edit in c.edits)
    size = max(edit.end for change in changes for edit in change.edits)
    shift = done = 0
    for (start, end, text), _ in compose(bytes(size), changes).replacements:  # only the lengths count
        while done < len(edits) and edits[done][0] < max(end, start + 1):
            yield start + shift, rules[edits[done][1]]
            done += 1
        shift += len(text) - (end - start)


def add_header(source: SourceFile, header: Header, sites: list[tuple[int, Rule]]) -> Iterator[Outcome]:
    resolve = source.codebase.includes.resolve
    file = resolve("", *header)
    if file == source.path:
        return
    blocks = blocks_of(source)
    copies = [
        line
        for block in blocks
        for line in block
        if (resolve(source.path, *line.header) or line.header.name) == (file or header.name)
    ]
    arms = source.conditionals
    for offset, rule in sites:
        # A macro needs its headers only where it is expanded.
        before = [arms.at(line.offset) for line in copies if line.start < offset or source.macro_at(offset)]
        if arms.cover(before, arms.at(offset)):
            continue
        if source.path.endswith((".inc", ".def")) and not source.guard and not source.directives:
            message = f"This file is pasted into others, which now need {header}. Include it there."
            yield Diagnostic(rule.id, source.path, offset, "include-needed", message)
        elif _MODULE_DECLARATION.match(source.code):
            message = f"This module now needs {header}. Put `module;` and the include above its declaration."
            yield Diagnostic(rule.id, source.path, offset, "include-needed", message)
        elif source.is_c(offset) and is_cpp_only(source.codebase, "", *header):
            message = f"This needs {header}, which is C++, but a C compiler reads this file. Edit it by hand."
            yield Diagnostic(rule.id, source.path, offset, "include-needed", message)
        elif file and resolve(source.path, *header) != file:
            message = f"This needs {file}, but here {header} would mean another file. Include it by hand."
            yield Diagnostic(rule.id, source.path, offset, "include-hidden", message)
        else:
            # A library that the build can do without is included under an `#if`.
            beside = _blocks_around(source, blocks, sites) if rule.target else []
            yield Change(rule.id, source.path, offset, (_insertion(source, blocks, beside, header, offset),))
        return


def _blocks_around(
    source: SourceFile, blocks: list[list[Line]], sites: list[tuple[int, Rule]]
) -> list[list[Line]]:
    """The conditional blocks that are read whenever any of the sites is compiled."""
    arms = source.conditionals
    return [
        block
        for block in blocks
        if (own := arms.at(block[0].offset))
        and all(arms.cover([own], arms.at(offset)) for offset, _ in sites)
    ]


def _insertion(
    source: SourceFile, blocks: list[list[Line]], preferred: list[list[Line]], header: Header, needed: int
) -> Edit:
    fragment = _GLOBAL_FRAGMENT.match(source.code)
    code = _CODE.search(source.code, fragment.end() if fragment else 0)
    limit = min(needed, code.start() if code else needed)
    text = source.text
    line = f"#include {header}"
    usable = [block for block in preferred if block[-1].end <= limit] or [
        block for block in blocks if block[-1].end <= limit and not source.conditionals.at(block[0].offset)
    ]
    if usable:
        offset = _place_in(source, _best_block(source, usable, header), header)
        ending = line_ending(text, max(offset - 1, 0))
        return replace(offset, offset, line + ending)
    start = fragment.end() if fragment else _preamble_end(source, limit)
    blank = _BLANK_LINES.match(text, start)
    assert blank
    ending = line_ending(text, start)
    return replace(blank.end(), blank.end(), line + ending * (2 if blank[0] else 1))


def _best_block(source: SourceFile, blocks: list[list[Line]], header: Header) -> list[Line]:
    """The one with the most similar header. Failing that, system headers go first and others last."""

    def likeness(other: Header) -> tuple[bool, bool, int]:
        same_sort = other.quoted == header.quoted and not is_own_header(source, other)
        shared = posixpath.commonprefix([other.name.split("/")[:-1], header.name.split("/")[:-1]])
        return same_sort, same_sort and ("." in other.name) == ("." in header.name), len(shared) * same_sort

    others = [block for block in blocks if len(block) > 1 or not is_own_header(source, block[0].header)]
    candidates: Iterable[list[Line]] = reversed(others or blocks) if header.quoted else others or blocks
    return max(candidates, key=lambda block: max(likeness(line.header) for line in block))


def _place_in(source: SourceFile, block: list[Line], header: Header) -> int:
    order = order_of(source, block)
    if order is None:
        alike = [line for line in block if line.header.quoted == header.quoted]
        return (alike or block)[-1].end
    key, first = order
    first = first or is_own_header(source, block[0].header)
    return next((line.start for line in block[first:] if key(line.header) > key(header)), block[-1].end)


def _preamble_end(source: SourceFile, limit: int) -> int:
    """After the include guard, else after the opening comment if a blank line sets it apart."""
    text, directives = source.text, source.directives
    ends = [
        directive.end + 1
        for number, directive in enumerate(directives)
        if (number and directives[number - 1] is source.guard)
        or (
            directive.keyword == "pragma"
            and operand_of(text, directive) == "once"
            and not source.conditionals.at(directive.start)
        )
    ]
    if ends := [end for end in ends if end <= limit]:
        return ends[-1]
    limit = min(limit, directives[0].start) if directives else limit
    breaks = _BEFORE_BLANK_LINE.finditer(text, 0, limit)
    return next((found.end() for found in breaks if not source.comment_at(found.start())), text_start(text))
