"""Finding the matches in one variant, and settling which of them are rewritten."""

from kpsmigrate.core.edits import Copy, Edit
from kpsmigrate.core.outcomes import AtomicGroup, Change, Diagnostic, Outcome
from kpsmigrate.kinds.pattern.declaring import check_class_name, is_declaration
from kpsmigrate.kinds.pattern.declining import Declined, check_captures
from kpsmigrate.kinds.pattern.levels import Reader
from kpsmigrate.kinds.pattern.matching import Match, PatternSearch
from kpsmigrate.kinds.pattern.meanings import defines, means, needs_root
from kpsmigrate.kinds.pattern.rewriting import Rewrite
from kpsmigrate.kinds.pattern.rivals import Found, is_within, narrowest
from kpsmigrate.kinds.pattern.rule import PatternRule

MAX_NESTING = 100


class ViewScan:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._variant = reader.variant
        self._outcomes: list[Outcome] = []

    def run(self, rules: list[PatternRule]) -> list[Outcome]:
        anchors = [
            (hit.start(), rule) for rule in rules for hit in rule.old.needle.finditer(self._variant.code)
        ]
        anchors.sort(key=lambda anchor: anchor[0])
        found = [Found(rule, match) for position, rule in anchors if (match := self._match(rule, position))]
        for rewrite in reversed(self._nest(narrowest(found))):
            self._write(rewrite)
        return self._outcomes

    def _decline(
        self, rule: PatternRule, position: int, reason: Declined, atomic_groups: tuple[AtomicGroup, ...] = ()
    ) -> None:
        variant = self._variant
        self._outcomes.append(
            Diagnostic(
                rule.id, variant.source.path, variant.base + position, reason.code, str(reason), atomic_groups
            )
        )

    def _match(self, rule: PatternRule, position: int) -> Match | None:
        located = self._reader.locate(position, whole_blocks=";" in rule.old.tokens)
        if located is None:
            return None
        search = PatternSearch(rule.old, *located)
        match = search.run()
        if match is None:
            if search.undecided:
                message = "This may match, but it is unclosed, split by an #if or too long. Check it by hand."
                self._decline(rule, position, Declined("pattern-incomplete", message))
            return None
        try:
            is_meant = not is_declaration(rule.old, match) and all(
                means(*pair) for pair in match.bindings.names
            )
        except Declined as reason:
            self._decline(rule, match.span[0], reason)
            return None
        return match if is_meant else None

    def _nest(self, found: list[Found]) -> list[Rewrite]:
        """Outer ones first. A match in the fixed part of another goes with that part."""
        rewrites = []
        around: list[Rewrite] = []
        for rule, match in found:
            start, end = (self._variant.base + position for position in match.span)
            while around and around[-1].end <= start:
                around.pop()
            outer = around[-1] if around else None
            is_rival = outer is not None and (outer.start, outer.end) == (start, end)
            if outer and not is_rival and not is_within((start, end), outer.spans):
                continue
            try:
                rewrite = self._prepare(rule, match, len(around))
            except Declined as reason:
                self._decline(rule, match.span[0], reason)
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
        if depth >= MAX_NESTING:
            raise Declined(
                "pattern-too-deep", f"This lies inside {MAX_NESTING} other matches. Run the rule again."
            )
        variant, position = self._variant, match.span[0]
        if any(defines(variant, position, name.spelling) for name in rule.new_names):
            return None
        if rule.cpp_only and variant.source.is_c(variant.base + position):
            raise Declined(
                "pattern-misfit", f"A C compiler reads this, and C has no `{rule.cpp_only}`. Edit it by hand."
            )
        check_class_name(match)
        check_captures(match, rule.new)
        rooted = [
            name.position
            for name in rule.new_names
            if needs_root(variant, position, name, bool(rule.include))
        ]
        return Rewrite(rule, match, rooted)

    def _write(self, rewrite: Rewrite) -> None:
        path = self._variant.source.path
        try:
            edit = rewrite.edit()
        except Declined as reason:
            self._decline(rewrite.rule, rewrite.match.span[0], reason, _atomic_groups(path, rewrite))
            return
        if not _changes_nothing(self._variant.source.text, edit):
            change = Change(rewrite.rule.id, path, rewrite.start, (edit,), _atomic_groups(path, rewrite))
            self._outcomes.append(change._replace(needs=rewrite.rule.needs(tuple(rewrite.rooted))))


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
