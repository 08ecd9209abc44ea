"""Asking whether a type is one that a rule lists."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.semantics.declarations import DIRECTIVES, Declaration, Kind
from kpsmigrate.cpp.semantics.declaring import declarations_of
from kpsmigrate.cpp.syntax.declarators import CLASSES
from kpsmigrate.cpp.syntax.heads import namespace_at
from kpsmigrate.cpp.syntax.names import FullName
from kpsmigrate.cpp.syntax.nodes import Node
from kpsmigrate.cpp.types.deduction import Verdict, agreed
from kpsmigrate.cpp.types.inference import Types, types_of
from kpsmigrate.cpp.types.macros import fragment
from kpsmigrate.cpp.types.model import (
    FOREIGN,
    UNBOUND,
    UNKNOWN,
    Builtin,
    Either,
    Later,
    Parameter,
    Pointer,
    Qualified,
    Record,
    Type,
    Undefined,
    Written,
)
from kpsmigrate.cpp.types.qualifiers import REFERENCES
from kpsmigrate.cpp.types.shapes import NAMES, is_auto, parts_of
from kpsmigrate.cpp.types.standard import by_itself
from kpsmigrate.cpp.types.type_pattern import TypePattern

_MAX_STEPS = 50
_ALONE: Memo[None, SourceFile] = Memo()


def expression_has_type(variant: Variant, start: int, end: int, patterns: Sequence[TypePattern]) -> Verdict:
    """For the code in a span, or for what a `->` after it leads to.

    None where its type is unknown, or differs between expansions.
    """
    node = fragment(variant, (start, end), as_type=False)
    types = types_of(variant.source.codebase)
    matching, own = _Matching(types, patterns, True), types.type_of(node) if node else UNKNOWN
    verdict = matching.verdict(own)
    if verdict is False and variant.next_token(end)[0] == "->":
        return matching.verdict(types.operators.arrow(own), frozenset("*"))
    return verdict


def declaration_has_type(declaration: Declaration, patterns: Sequence[TypePattern]) -> Verdict:
    """An alias counts as the name that it is spelled with, and `auto` as what its own file shows."""
    types = types_of(declaration.variant.source.codebase)
    matching, declarator = _Matching(types, patterns, False), declaration.declarator
    if declarator and is_auto(declarator.type):
        marks = {"&": "reference_declarator", "*": "pointer_declarator"}
        spelled = matching.decide(("auto",), {mark for mark in marks if declarator.has_layer(marks[mark])})
        if spelled is not None:
            return spelled
        if (alone := _without_headers(declaration)) is None:
            return None
        types, declaration = types_of(alone.variant.source.codebase), alone
        matching = _Matching(types, patterns, False)
    return matching.verdict(types.declared.type_of(declaration, UNBOUND))


def _without_headers(declaration: Declaration) -> Declaration | None:
    """Reading the headers behind each `auto` would take longer than all else that a rename does."""
    source = declaration.variant.source
    known = source.memos[_ALONE]
    if not known:
        known[None] = by_itself(source.path, source.text.encode("latin-1"))
    variants = known[None].variants_at(declaration.offset)
    found = (
        declarations_of(each, declaration.name).by_position.get(declaration.position) for each in variants
    )
    return next(found, None)


class _Matching:
    def __init__(self, types: Types, patterns: Sequence[TypePattern], follows_aliases: bool) -> None:
        self._types = types
        self._patterns = tuple(patterns)
        self._follows_aliases = follows_aliases
        self._takes_any = all(pattern.excludes for pattern in patterns)

    def verdict(self, type_: Type, marks: frozenset[str] = frozenset(), steps: int = 0) -> Verdict:
        types = self._types
        if steps > _MAX_STEPS or type_ in (UNKNOWN, FOREIGN):
            return None
        match type_:
            case Either(options):
                return agreed(self.verdict(each, marks, steps + 1) for each in options)
            case Qualified(to, mark):
                return self.verdict(to, marks | {"&"} if mark in REFERENCES else marks, steps + 1)
            case Pointer(to, is_array):
                return self.verdict(to, marks if is_array else marks | {"*"}, steps + 1)
            case Later():
                return self.verdict(types.step(type_), marks, steps + 1)
            case Parameter():
                return self.verdict(types.instantiations.arguments_for(type_), marks, steps + 1)
            case Written():
                decided = self._of_written(type_, marks)
                return self.verdict(types.step(type_), marks, steps + 1) if decided is None else decided
            case Undefined(names):
                return self._of_undefined(names, marks)
        name = (
            type_.name if isinstance(type_, Record) else (type_.name,) if isinstance(type_, Builtin) else None
        )
        decided = self.decide(name or ("",), marks)
        return self._takes_any if decided is None else decided

    def decide(self, spelled: FullName, marks: frozenset[str] | set[str], *meant: FullName) -> Verdict:
        """None if no pattern names it."""
        hits = [each for name in (spelled, *meant) for each in self._fitting(name, marks) if each.names(name)]
        return not any(each.excludes for each in hits) if hits else None

    def _fitting(self, name: FullName, marks: frozenset[str] | set[str]) -> list[TypePattern]:
        return [each for each in _fitting(self._patterns, name) if each.mark is None or each.mark in marks]

    def _of_written(self, written: Written, marks: frozenset[str]) -> Verdict:
        """None if what the name stands for has to decide."""
        name = _name_in(written.node)
        if name is None:
            return None
        spelled = tuple(part.word.text for part in parts_of(name))
        if any(each.name == spelled[-1] for each, _ in written.bound.arguments):
            return None  # a template's parameter that has its argument
        longer = [each for each in self._fitting(spelled, marks) if not each.names(spelled)]
        meant = [each.globs for each in longer if each.excludes and _is_imported(each, spelled, name)]
        if not all(each.excludes for each in longer):
            found = self._types.names.of_node(name, written.bound, wants_type=True)
            meant += (full for each in found for full in each.entity.names)
        decided = self.decide(spelled, marks, *meant)
        is_bound = written.bound != UNBOUND
        return self._takes_any if decided is None and not self._follows_aliases and not is_bound else decided

    def _of_undefined(self, names: tuple[FullName, ...], marks: frozenset[str]) -> Verdict:
        """`torch::Tensor` may be another name for `at::Tensor`, where no header says."""
        if (decided := self.decide((), marks, *names)) is not None:
            return decided
        is_alike = any(self._fitting(name[-1:], marks) for name in names)
        return None if is_alike else self._takes_any


@cache
def _fitting(patterns: tuple[TypePattern, ...], name: FullName) -> list[TypePattern]:
    return [pattern for pattern in patterns if pattern.fits(name)]


def _name_in(node: Node) -> Node | None:
    if node.type == "dependent_type":
        return _name_in(node.children[-1])
    return node.field("name") if node.type in CLASSES else node if node.type in NAMES else None


def _is_imported(pattern: TypePattern, spelled: FullName, name: Node) -> bool:
    """Only what a file itself says can exclude a type that it spells without that qualifier."""
    qualifier, variant = pattern.globs[-len(spelled) - 1], name.variant
    if qualifier not in variant.code:
        return False
    own = declarations_of(variant, spelled[0])
    if any(each.kind is not Kind.USING for each in own.around(name.start)):
        return False
    importing = (
        each
        for each in (*declarations_of(variant, DIRECTIVES).all, *own.all)
        if each.start <= name.start <= each.end
    )
    is_inside = qualifier in namespace_at(variant, name.start)
    return is_inside or any(each.target and qualifier in each.target.words for each in importing)
