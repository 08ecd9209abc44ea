"""Matching a pattern against the terms of code, by shape alone."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from kpsmigrate.cpp.preprocess.lexer import is_identifier, is_word, tokens
from kpsmigrate.cpp.syntax.names import Spelling
from kpsmigrate.cpp.syntax.precedence import node_type
from kpsmigrate.cpp.syntax.terms import Form, Term, plain_spelling
from kpsmigrate.kinds.pattern.landing import may_get_semicolon
from kpsmigrate.kinds.pattern.pattern import ANONYMOUS, Pattern, is_capture, is_list_capture, split_family
from kpsmigrate.kinds.pattern.uses import is_declared, is_pack, is_use, may_be_expression

_OPERANDS = ("parenthesized_expression", "fold_expression", "initializer_list", "compound_statement")
_MARKS = ("*", "&", "&&")


class Capture(NamedTuple):
    name: str
    term: Term

    @property
    def is_list(self) -> bool:
        return self.name.startswith("$$$")

    def tokens(self) -> list[str]:
        return [token for _, token in tokens(self.term.text) if not token.startswith(("//", "/*"))]


class Bindings(NamedTuple):
    captures: tuple[Capture, ...] = ()
    suffixes: tuple[tuple[str, str], ...] = ()  # what each capture at the end of a word stands for
    names: tuple[tuple[Spelling, Term], ...] = ()  # the pattern's, each with the code's
    template_keywords: tuple[tuple[str, bool], ...] = ()  # by the owners of member templates


class Match(NamedTuple):
    term: Term
    bindings: Bindings

    @property
    def captures(self) -> list[Capture]:
        """But for empty lists."""
        return [capture for capture in self.bindings.captures if capture.term.start < capture.term.end]

    @property
    def captured(self) -> dict[str, Term]:
        return dict(self.bindings.captures)


class PatternSearch:
    """For the matches whose anchor is one term of the code."""

    def __init__(self, pattern: Pattern, anchor: Term) -> None:
        self._pattern = pattern
        self._anchor = anchor
        self.is_cut_short = False  # whether the code might match, were it closed and free of `#if`s
        self.has_pack = False  # whether it might, once a pack among its arguments is expanded
        self.is_unread = not anchor.run.is_readable  # whether it might, if the parser could read it

    def matches(self) -> Iterator[Match]:
        root = self._pattern.root
        assert self._pattern.anchor
        depth = sum(1 for _ in self._pattern.anchor.lineage())
        is_cut_off = root.form is Form.OTHER and not self._pattern.is_statement  # as `return $X` is
        for term in islice(self._anchor.lineage(), depth + 2):  # the code's names may have qualifiers
            if root.form in (Form.DECLARATION, Form.SEQUENCE) or is_cut_off:
                yield from self._among_parts(term)
            elif candidate := _candidate(root, term):
                yield from (Match(candidate, found) for found in self._term(root, candidate, Bindings()))

    def _among_parts(self, part: Term) -> Iterator[Match]:
        """Statements may be some of a block's, and a type is a few parts of a declaration."""
        holder, root = part.parent, self._pattern.root
        if not holder or holder.form is Form.NAME:
            return
        if (
            holder.form is Form.EXPRESSION
            and holder.parts[0].text != "throw"
            and node_type(holder) != "new_expression"
        ):
            return
        is_list = holder.form in (Form.BRACKETS, Form.SEQUENCE)
        if (root.form is Form.SEQUENCE) != is_list or holder.opener not in ("", "{"):
            return
        is_whole = root.form is Form.DECLARATION and self._pattern.is_statement
        earliest = max(part.first - len(root.parts) + 1, 0) if is_list else 0
        for first in [0] if is_whole else range(earliest, part.stop):
            for stop, found in self._parts(root.parts, holder, first, Bindings()):
                if stop == len(holder.parts) and first == 0 and not is_list:
                    yield Match(holder, found)
                elif stop >= part.stop and not is_whole and node_type(holder) != "sized_type_specifier":
                    yield Match(holder.slice(first, stop), found)

    def _term(self, wanted: Term, term: Term, found: Bindings) -> Iterator[Bindings]:
        if wanted in self._pattern.member_templates:
            mark = wanted.before[-2].text, term.token_before == "template"
            found = found._replace(template_keywords=(*found.template_keywords, mark))
        if is_capture(wanted):
            yield from _bind(found, Capture(wanted.text, term)) if _can_be_captured(wanted, term) else ()
        elif name := self._pattern.names.get(wanted):
            written = plain_spelling(term)
            if written and written.words[-1] == name.words[-1] and not is_declared(term):
                yield found._replace(names=(*found.names, (name, term)))
        elif wanted.form in (Form.TOKEN, Form.WORD):
            yield from _word(wanted.text, term, found)
        elif wanted.type == "expression_statement" and self._lacks_semicolon(wanted, term):
            yield from self._term(wanted.parts[0], term, found)
        elif wanted.opener == term.opener and self._may_compare(wanted, term):
            for stop, bound in self._parts(wanted.parts, term, 0, found):
                if stop == len(term.parts):
                    yield bound

    def _lacks_semicolon(self, wanted: Term, statement: Term) -> bool:
        """Whether the `;` that ends the pattern is left to a macro."""
        is_last = self._pattern.ends_in_semicolon and wanted.end == self._pattern.root.end
        return is_last and not statement.text.endswith(";") and may_get_semicolon(statement)

    def _may_compare(self, wanted: Term, term: Term) -> bool:
        """The same tokens are no match where they declare on one side and compute on the other."""
        if term.opener and len(term.parts) > len(wanted.parts) and _has_conditional_comma(term):
            self.is_cut_short = True
        fewest = sum(not is_list_capture(part) for part in wanted.parts) if term.opener == "(" else 0
        if fewest and len(term.parts) < fewest and any(map(is_pack, term.parts)):
            self.has_pack = True
        if not term.run.is_readable and not wanted.opener:
            self.is_unread = True
        if wanted.form is Form.EXPRESSION:
            return may_be_expression(term)
        return term.form is not Form.EXPRESSION or may_be_expression(wanted)

    def _parts(
        self, wanted: Sequence[Term], holder: Term, first: int, found: Bindings
    ) -> Iterator[tuple[int, Bindings]]:
        """The ways in which some terms match a holder's parts from `first` on, each with where it stops."""
        if not wanted:
            yield first, found
            return
        for stop, bound in self._steps(wanted, holder, first, found):
            yield from self._parts(wanted[1:], holder, stop, bound)

    def _steps(
        self, wanted: Sequence[Term], holder: Term, first: int, found: Bindings
    ) -> Iterator[tuple[int, Bindings]]:
        own, count = wanted[0], len(holder.parts)
        stops: Sequence[int] = ()
        if is_list_capture(own):
            most = count - sum(not is_list_capture(term) for term in wanted)
            is_last = not any(map(is_list_capture, wanted[1:]))
            stops = range(max(most, first) if is_last else first, most + 1)
        elif first < count:
            yield from ((first + 1, bound) for bound in self._term(own, holder.parts[first], found))
            stops = _type_ends(holder, first) if is_capture(own) and not is_declared(own) else ()
        elif own.text == ";" and self._lacks_semicolon(own, holder):
            yield first, found
        for stop in stops:
            yield from ((stop, bound) for bound in _bind(found, Capture(own.text, holder.slice(first, stop))))


def _word(wanted: str, term: Term, found: Bindings) -> Iterator[Bindings]:
    macro = term.variant.macro
    if term.form not in (Form.TOKEN, Form.WORD) or (macro and macro.has_parameter(term.text)):
        return
    prefix, name = split_family(wanted)
    if name and is_identifier(term.text) and term.text.startswith(prefix):
        suffix = term.text.removeprefix(prefix)
        if name in ANONYMOUS or dict(found.suffixes).get(name, suffix) == suffix:
            yield found._replace(suffixes=(*found.suffixes, (name, suffix)))
    elif wanted == term.text or (
        wanted.startswith("operator") and "".join(wanted.split()) == "".join(term.code.split())
    ):
        yield found


def _candidate(root: Term, term: Term) -> Term | None:
    """The code at a term that a pattern's root could replace."""
    if root.type == term.type == "expression_statement" and len(term.parts) > 2:
        return term.slice(len(term.parts) - 2, len(term.parts))  # after a macro that needs no `;`
    if root.type == "expression_statement" and term.parent and _starts_loop(term):
        return term.parent.slice(term.first, term.stop + 1)
    return term if _can_be_replaced(term) else None


def _starts_loop(term: Term) -> bool:
    """With its `;`, the `f()` of `for (f(); a; b)` is a statement, though the tree has no node for that."""
    return (term.token_before, term.token_after) == ("(", ";") and node_type(term.brackets) == "for_statement"


def _can_be_replaced(term: Term) -> bool:
    if node_type(term.parent) == "sized_type_specifier":
        return False
    if term.form in (Form.WORD, Form.NAME):
        return is_use(term)
    return term.form is not Form.BRACKETS or term.type in _OPERANDS


def _can_be_captured(wanted: Term, term: Term) -> bool:
    if term.start == term.end or term.parent is term.brackets:
        return term.start < term.end
    if term.form in (Form.TOKEN, Form.BRACKETS):
        return term.type in _OPERANDS
    return (
        not term.parent
        or term.parent.form is not Form.DECLARATION
        or is_declared(wanted) == is_declared(term)
    )


def _type_ends(holder: Term, first: int) -> list[int]:
    """Where a type of several parts can end: after `const T` and after the `*`, in `const T* p`."""
    if holder.form is not Form.DECLARATION and node_type(holder) != "new_expression":
        return []
    ends, has_name = [], False
    for index, part in enumerate(holder.parts[first:], first):
        if part.form is Form.TOKEN:
            if part.text == "new" or not (is_word(part.text) or (has_name and part.text in _MARKS)):
                break
        elif has_name or part.opener or is_declared(part):
            break
        else:
            has_name = True
        if has_name and index > first:
            ends.append(index + 1)
    return ends


def _bind(found: Bindings, capture: Capture) -> Iterator[Bindings]:
    """A capture that occurs twice stands for the same tokens."""
    earlier = next((other for other in found.captures if other.name == capture.name), None)
    if not earlier or capture.name in ANONYMOUS or earlier.tokens() == capture.tokens():
        yield found._replace(captures=(*found.captures, capture))


def _has_conditional_comma(brackets: Term) -> bool:
    variant = brackets.variant
    if variant.macro or not variant.source.has_directive(brackets.start, brackets.end):
        return False
    arms = variant.source.conditionals.at
    separators = (variant.next_token(item.end) for item in brackets.parts)
    return any(token == "," and arms(at) != arms(brackets.start) for token, at in separators)
