"""Matches that are left for a person."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from typing import TYPE_CHECKING

from kpsmigrate.core.edits import Span
from kpsmigrate.core.reasons import Reason
from kpsmigrate.cpp.syntax.precedence import node_type
from kpsmigrate.cpp.syntax.skeleton import CLASS_KEYS
from kpsmigrate.cpp.syntax.terms import Form, Term
from kpsmigrate.kinds.pattern.effects import change_in_runs, may_have_effect
from kpsmigrate.kinds.pattern.pattern import Pattern
from kpsmigrate.kinds.pattern.uses import is_pack

if TYPE_CHECKING:
    from kpsmigrate.kinds.pattern.matching import Capture, Match


class Declined(Exception):
    def __init__(self, code: Reason, message: str) -> None:
        super().__init__(message)
        self.code = code


def misfit(reason: str) -> Declined:
    return Declined("pattern-misfit", f"{reason} Edit this by hand.")


def split_by_directive() -> Declined:
    return Declined("pattern-directive", "A preprocessor directive runs through this code. Edit it by hand.")


def check_captures(match: Match, old: Pattern, new: Pattern) -> None:
    captures = match.captures
    counts = Counter(capture.name for capture in captures)
    for capture in captures:
        name = capture.name
        if (change := change_in_runs(old, new, name)) and may_have_effect(capture.term):
            verb = "repeat" if change > 0 else "drop"
            message = f"{name} may have an effect, and the rule could {verb} it. Edit this by hand."
            raise Declined("pattern-side-effect", message)
        if not capture.is_list and is_pack(capture.term):
            message = f"{name} would take a pack, which may be any number of arguments. Edit this by hand."
            raise Declined("pattern-pack", message)
    _check_directives(
        match.term, [copied_span(c) for c in captures if new.uses[c.name] == counts[c.name] == 1]
    )


def check_class_name(name: Term, new: Pattern) -> None:
    """Some places take only a class's own name, and the replacement may be an alias or another class."""
    if name.form not in (Form.WORD, Form.NAME) or name.node is None:  # as for `API` in `class API A`
        return
    word = name.words[-1]
    names_constructor = name.token_after == "::" and any(part.text == word for part in name.after)
    if names_constructor or name.token_before in CLASS_KEYS:
        raise misfit(f"This names the class {word} itself, so an alias would not do.")
    is_qualified_name = new.root.form is Form.NAME and not new.root.parts[-1].opener
    if node_type(name.parent) == "using_declaration" and not is_qualified_name:
        raise misfit("A using-declaration takes only a qualified name.")


def copied_span(capture: Capture) -> Span:
    """In the file. A list takes the `#if` lines around its first and last arguments along."""
    variant, start, end = capture.term.variant, capture.term.start, capture.term.end
    if capture.is_list and not variant.macro:
        before, after = variant.previous_token(start)[1] + 1, variant.next_token(end)[1]
        start = before if variant.source.has_directive(before, start) else start
        end = after if variant.source.has_directive(end, after) else end
    return variant.base + start, variant.base + end


def _check_directives(site: Term, kept: list[Span]) -> None:
    source = site.variant.source
    if not site.variant.macro and source.has_directive(site.start, site.end):
        arms = source.conditionals.at
        whole = [(start, end) for start, end in kept if arms(start) == arms(end)]
        first, last = (bisect_left(source.directives, (offset,)) for offset in (site.start, site.end))
        if not all(
            any(start <= each.start < end for start, end in whole) for each in source.directives[first:last]
        ):
            raise split_by_directive()
