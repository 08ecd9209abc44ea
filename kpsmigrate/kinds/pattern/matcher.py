"""Finding the matches of all pattern rules in a file, and settling which of them are rewritten."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from kpsmigrate.changes import Change, Copy, Doubt, Edit, Outcome
from kpsmigrate.cpp.outline import Outline
from kpsmigrate.cpp.view import View
from kpsmigrate.kinds.base import CppMatcher
from kpsmigrate.kinds.pattern.declaring import is_declaration
from kpsmigrate.kinds.pattern.declining import Declined, check_captures, split_by_directive
from kpsmigrate.kinds.pattern.levels import Reader
from kpsmigrate.kinds.pattern.matching import Match, Search
from kpsmigrate.kinds.pattern.meanings import defines, means, needs_root
from kpsmigrate.kinds.pattern.rewriting import Rewrite
from kpsmigrate.kinds.pattern.rule import PatternRule
from kpsmigrate.planning.context import Context

MAX_NESTING = 100

Found = tuple[PatternRule, Match]


class PatternMatcher(CppMatcher):
    def __init__(self, rules: Sequence[PatternRule], context: Context) -> None:
        self._rules: dict[str, list[PatternRule]] = defaultdict(list)
        for rule in rules:
            self._rules[next(iter(rule.old.words), "")].append(rule)
            for name in rule.old.names:
                if len(name.spelling.words) > 1:
                    context.code.assume(name.spelling.words)
        self.words = self._rules.keys()
        self._templates = {word for rule in rules for word in rule.old.templates}

    def scan(self, source: Outline, words: Collection[str]) -> Iterator[Outcome]:
        rules = [
            rule
            for word in words
            for rule in self._rules[word]
            if all(other in source.text for other in rule.old.words) and rule.applies_to(source.path)
        ]
        hits = [(rule, hit) for rule in rules if (hit := rule.old.needle.search(source.code))]
        if hits and not source.views:
            rule, hit = hits[0]
            message = "This file has too many #if arms that leave brackets open to be read. Edit it by hand."
            yield Doubt(rule.id, source.path, hit.start(), "pattern-directive", message)
        elif hits:
            yield from _agreed(
                source, [self._scan_view(view, [rule for rule, _ in hits]) for view in source.views]
            )
        for macro in source.macros if rules and "define" in source.text else ():
            body = source.text[macro.body_start : macro.directive.end]
            if own := [rule for rule in rules if all(word in body for word in rule.old.words)]:
                yield from self._scan_view(macro.body, own)

    def _scan_view(self, view: View, rules: list[PatternRule]) -> list[Outcome]:
        return ViewScan(Reader(view, self._templates)).run(rules)


class ViewScan:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._view = reader.view
        self._outcomes: list[Outcome] = []

    def run(self, rules: list[PatternRule]) -> list[Outcome]:
        anchors = [(hit.start(), rule) for rule in rules for hit in rule.old.needle.finditer(self._view.code)]
        anchors.sort(key=lambda anchor: anchor[0])
        found = [(rule, match) for position, rule in anchors if (match := self._match(rule, position))]
        for rewrite in reversed(self._nest(_most_specific(found))):
            self._write(rewrite)
        return self._outcomes

    def _decline(
        self, rule: PatternRule, position: int, reason: Declined, ties: tuple[str, ...] = ()
    ) -> None:
        view = self._view
        self._outcomes.append(
            Doubt(rule.id, view.source.path, view.base + position, reason.code, str(reason), ties)
        )

    def _match(self, rule: PatternRule, position: int) -> Match | None:
        located = self._reader.locate(position, whole_blocks=";" in rule.old.tokens)
        if located is None:
            return None
        search = Search(rule.old, *located)
        match = search.run()
        if match is None:
            if search.undecided:
                message = "This may match, but an #if or the end of the text cuts it short. Check it by hand."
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
            start, end = (self._view.base + position for position in match.span)
            while around and around[-1].end <= start:
                around.pop()
            outer = around[-1] if around else None
            is_rival = outer is not None and (outer.start, outer.end) == (start, end)
            if outer and not is_rival and not any(a <= start and end <= b for a, b in outer.spans):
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
        view, position = self._view, match.span[0]
        if any(defines(view, position, name.spelling) for name in rule.new_names):
            return None
        check_captures(match, rule.new)
        rooted = [name.position for name in rule.new_names if needs_root(view, position, name)]
        return Rewrite(rule, rule.new, match, rooted)

    def _write(self, rewrite: Rewrite) -> None:
        path = self._view.source.path
        try:
            edit = rewrite.edit()
        except Declined as reason:
            self._decline(rewrite.rule, rewrite.match.span[0], reason, _ties(path, rewrite))
            return
        if not _changes_nothing(self._view.source.text, edit):
            self._outcomes.append(Change(rewrite.rule.id, path, rewrite.start, (edit,), _ties(path, rewrite)))


def _ties(path: str, rewrite: Rewrite) -> tuple[str, ...]:
    """In `F(G(x))`, the parentheses that `G` may now need are part of the edit of `F`."""
    return tuple(
        f"pattern {path} {each.start} {each.end}"
        for each in (rewrite, *rewrite.inner)
        if each.fills_capture and each.shape != each.former
    )


def _changes_nothing(text: str, edit: Edit) -> bool:
    parts = (
        text[part.start : part.end] if isinstance(part, Copy) else part.decode("latin-1")
        for part in edit.parts
    )
    return "".join(parts) == text[edit.start : edit.end]


def _most_specific(found: list[Found]) -> list[Found]:
    """In the order of the text. Of `F($X, 0)` and `F($X, $Y)`, the first takes `F(a, 0)`."""
    by_span: dict[tuple[int, int], dict[PatternRule, Match]] = defaultdict(dict)
    for rule, match in found:
        by_span[match.span].setdefault(rule, match)
    return [
        one
        for span in sorted(by_span, key=lambda span: (span[0], -span[1]))
        for one in by_span[span].items()
        if not any(_is_narrower(other, one) for other in by_span[span].items() if other[0] is not one[0])
    ]


def _is_narrower(one: Found, other: Found) -> bool:
    def fixed(found: Found) -> tuple[int, bool, bool]:
        rule, match = found
        captured = sum(c.span[1] - c.span[0] for c in match.bindings.captures if not c.is_empty)
        return -captured, not any(name.startswith("$$$") for name in rule.old.uses), rule.new is not None

    mine, theirs = ([c.span for c in found[1].bindings.captures if not c.is_empty] for found in (one, other))
    captures_less = all(any(a <= start and end <= b for a, b in theirs) for start, end in mine)
    return captures_less and fixed(one) > fixed(other)


def _agreed(source: Outline, by_view: list[list[Outcome]]) -> Iterator[Outcome]:
    """An edit stands only if every variant of the file that has its code makes it."""
    sets = [set(outcomes) for outcomes in by_view]
    for outcome in dict.fromkeys(outcome for outcomes in by_view for outcome in outcomes):
        holding = source.views_at(outcome.offset)
        makers = [outcome in made for view, made in zip(source.views, sets, strict=True) if view in holding]
        if isinstance(outcome, Change) and any(makers) and not all(makers):
            reason = split_by_directive()
            yield Doubt(outcome.rule, outcome.path, outcome.offset, reason.code, str(reason), outcome.ties)
        elif any(makers):
            yield outcome
