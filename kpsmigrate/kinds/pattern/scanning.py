"""Finding the matches in one variant, and settling which of them are rewritten."""

from bisect import bisect_right
from collections.abc import Iterable

from kpsmigrate.core.edits import Copy, Edit
from kpsmigrate.core.outcomes import AtomicGroup, Change, Diagnostic, Outcome
from kpsmigrate.cpp.preprocess.variant import Block, Variant
from kpsmigrate.cpp.syntax.precedence import node_type
from kpsmigrate.cpp.syntax.term_reading import term_at
from kpsmigrate.cpp.syntax.terms import Form, Term
from kpsmigrate.kinds.pattern.declining import Declined, check_captures, check_class_name, misfit
from kpsmigrate.kinds.pattern.locals import (
    check_declared_names,
    check_lambdas,
    dropped_declarations,
    taken_name,
    uses_of,
)
from kpsmigrate.kinds.pattern.matching import Match, PatternSearch
from kpsmigrate.kinds.pattern.meanings import defines, has_types, means, needs_root
from kpsmigrate.kinds.pattern.recursion import check_recursion
from kpsmigrate.kinds.pattern.rewriting import Rewrite
from kpsmigrate.kinds.pattern.rivals import Found, is_within, narrowest, text_order
from kpsmigrate.kinds.pattern.rule import PatternRule

MAX_NESTING = 100


class VariantScan:
    def __init__(self, variant: Variant) -> None:
        self._variant = variant
        self._outcomes: list[Outcome] = []
        self._rewrites: list[Rewrite] = []  # in the order of the code
        self._doubts: list[tuple[Found, Declined]] = []
        self._declared: set[tuple[Block, str]] = set()  # by replacements

    def run(self, anchors: Iterable[tuple[int, PatternRule]]) -> list[Outcome]:
        found = []
        for position, rule in sorted(anchors, key=lambda anchor: anchor[0]):
            try:
                found += self._matches(rule, position)
            except Declined as reason:
                self._decline(rule, position, reason)
        self._report_doubts()
        self._rewrites = self._nest(narrowest(found))
        for rewrite in reversed(self._rewrites):
            self._write(rewrite)
        return list(dict.fromkeys(self._outcomes))

    def _decline(
        self, rule: PatternRule, position: int, reason: Declined, atomic_groups: tuple[AtomicGroup, ...] = ()
    ) -> None:
        variant = self._variant
        self._outcomes.append(
            Diagnostic(
                rule.id, variant.source.path, variant.base + position, reason.code, str(reason), atomic_groups
            )
        )

    def _matches(self, rule: PatternRule, position: int) -> list[Found]:
        anchor = term_at(self._variant, position, whole_block=rule.old.root.form is Form.SEQUENCE)
        if anchor.form is Form.WORD and "##" in anchor.text:
            message = "This is an operand of ##, so it is part of another name. Edit it by hand."
            raise Declined("pattern-pasted", message)
        search = PatternSearch(rule.old, anchor)
        matches = [] if search.is_unread else list(search.matches())
        if not matches and (search.is_cut_short or not self._is_closed(anchor.end)):
            message = "This may match, but it is unclosed or split by an #if. Check it by hand."
            raise Declined("pattern-incomplete", message)
        if not matches and search.has_pack:
            raise Declined("pattern-pack", "This may match once its pack is expanded. Check it by hand.")
        if not matches and search.is_unread:
            raise Declined("unparsed", "This may match, but its statement cannot be read. Check it by hand.")
        found, doubts = [], {}
        for match in matches:
            try:
                found += [Found(rule, match)] if _is_meant(rule, match) else []
            except Declined as reason:
                doubts[match.term.start] = Found(rule, match), reason
        settled = {each.match.term.start for each in found}
        self._doubts += [doubt for start, doubt in doubts.items() if start not in settled]
        return found

    def _report_doubts(self) -> None:
        """Where `$X.f().g()` and `$X.f()` are both in doubt, there is one thing to check."""
        outer = None
        for each, reason in sorted(self._doubts, key=lambda doubt: text_order(doubt[0].span)):
            if outer is None or not each.is_fixed_part_of(outer):
                self._decline(each.rule, each.match.term.start, reason)
                outer = each

    def _is_closed(self, position: int) -> bool:
        token, at = self._variant.next_token(position)
        return token != "(" or self._variant.code.startswith(")", self._variant.closing(at))

    def _nest(self, found: list[Found]) -> list[Rewrite]:
        """Outer ones first. A match in the fixed part of another goes with that part."""
        rewrites = []
        around: list[Rewrite] = []
        for rule, match in found:
            start, end = self._variant.base + match.term.start, self._variant.base + match.term.end
            while around and around[-1].end <= start:
                around.pop()
            outer = around[-1] if around else None
            is_rival = outer is not None and (outer.start, outer.end) == (start, end)
            if outer and not is_rival and not is_within((start, end), outer.spans):
                continue
            try:
                rewrite = self._prepare(rule, match, len(around))
            except Declined as reason:
                self._decline(rule, match.term.start, reason)
                continue
            if rewrite:
                rewrites.append(rewrite)
            if rewrite and not is_rival:
                rewrite.outer = outer
                around.append(rewrite)
                if outer:
                    outer.inner.append(rewrite)
        return rewrites

    def _prepare(self, rule: PatternRule, match: Match, depth: int) -> Rewrite | None:
        if rule.new is None:
            raise Declined("pattern-reported", rule.message)
        if rule.old.ends_in_semicolon and not match.term.text.endswith(";"):
            message = "This matches once a macro puts the `;` after it. Edit it by hand."
            raise Declined("pattern-incomplete", message)
        if depth >= MAX_NESTING:
            raise Declined(
                "pattern-too-deep", f"This lies inside {MAX_NESTING} other matches. Run the rule again."
            )
        variant, position = self._variant, match.term.start
        if any(defines(match.term, spelling) for spelling in rule.new_names.values()):
            return None
        if rule.cpp_only and variant.source.is_c(variant.base + position):
            raise misfit(f"A C compiler reads this, and C has no `{rule.cpp_only}`.")
        check_class_name(match.term, rule.new)
        check_captures(match, rule.old, rule.new)
        check_lambdas(match, rule.old, rule.new)
        check_recursion(rule, match)
        rooted = [
            name.start
            for name, spelling in rule.new_names.items()
            if needs_root(variant, position, spelling, bool(rule.include))
        ]
        for word in check_declared_names(match, rule.old, rule.new):
            if (declared := (variant.block_at(position), word)) in self._declared:
                raise taken_name(word)
            self._declared.add(declared)
        return Rewrite(rule, match, rooted)

    def _check_unused(self, declared: Term) -> None:
        """A declaration goes only if other matches drop each use of its name."""
        for offset in (self._variant.base + use for use in uses_of(declared)):
            index = bisect_right(self._rewrites, offset, key=lambda rewrite: rewrite.start)
            rewrite: Rewrite | None = self._rewrites[index - 1]
            while rewrite and not rewrite.drops(offset):
                rewrite = rewrite.outer
            if rewrite is None:
                raise misfit(
                    f"The rule would drop the declaration of {declared.text}, which is still in use."
                )

    def _write(self, rewrite: Rewrite) -> None:
        path = self._variant.source.path
        try:
            for name in dropped_declarations(rewrite.match, rewrite.new):
                self._check_unused(name)
            edit = rewrite.edit()
        except Declined as reason:
            self._decline(rewrite.rule, rewrite.match.term.start, reason, _atomic_groups(path, rewrite))
            return
        if not _changes_nothing(self._variant.source.text, edit):
            change = Change(rewrite.rule.id, path, rewrite.start, (edit,), _atomic_groups(path, rewrite))
            self._outcomes.append(change._replace(needs=rewrite.rule.needs(tuple(rewrite.rooted))))


def _is_meant(rule: PatternRule, match: Match) -> bool:
    """Whether the names and types are the rule's, in code that has its shape."""
    if rule.old.is_base and node_type(match.term.parent) != "base_class_clause":
        return False
    typed = (capture for capture in match.captures if capture.name in rule.types)
    return all(means(wanted, name, name is match.term) for wanted, name in match.bindings.names) and all(
        has_types(capture, rule.types[capture.name], rule.new) for capture in typed
    )


def _atomic_groups(path: str, rewrite: Rewrite) -> tuple[AtomicGroup, ...]:
    """In `F(G(x))`, the parentheses that `G` may now need are part of the edit of `F`."""
    return tuple(
        AtomicGroup("nested match", path=path, span=(each.start, each.end))
        for each in (rewrite, *rewrite.inner)
        if each.fills_capture and each.shape != each.former
    )


def _changes_nothing(text: str, edit: Edit) -> bool:
    parts = (
        text[part.start : part.end] if isinstance(part, Copy) else part.decode("latin-1")
        for part in edit.parts
    )
    return "".join(parts) == text[edit.start : edit.end]
