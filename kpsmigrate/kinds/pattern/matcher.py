"""Running the pattern rules over a file: its variants, its macros and its other directives."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from kpsmigrate.core.outcomes import Change, Diagnostic, Outcome
from kpsmigrate.cpp.preprocess.lexer import lex_directive
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.kinds.base import CppMatcher
from kpsmigrate.kinds.context import Context
from kpsmigrate.kinds.pattern.declining import split_by_directive
from kpsmigrate.kinds.pattern.levels import Reader
from kpsmigrate.kinds.pattern.rule import PatternRule


class PatternMatcher(CppMatcher):
    def __init__(self, rules: Sequence[PatternRule], context: Context) -> None:
        self._rules: dict[str, list[PatternRule]] = defaultdict(list)
        for rule in rules:
            self._rules[next(iter(rule.old.words), "")].append(rule)
        self.words = self._rules.keys()
        self._templates = {word for rule in rules for word in rule.old.templates}

    def scan(self, source: SourceFile, words: Collection[str]) -> Iterator[Outcome]:
        rules = [
            rule
            for word in words
            for rule in self._rules[word]
            if all(other in source.text for other in rule.old.words) and rule.applies_to(source.path)
        ]
        if rules:
            yield from self._scan_code(source, rules)
            yield from self._scan_macros(source, rules)
            yield from _in_directives(source, rules)

    def _scan_code(self, source: SourceFile, rules: list[PatternRule]) -> Iterator[Outcome]:
        hits = {rule: hit for rule in rules if (hit := rule.old.needle.search(source.code))}
        if hits and source.variants:
            yield from _agreed(
                source, [self._scan_variant(variant, list(hits)) for variant in source.variants]
            )
            return
        message = "This file has too many #if arms that leave brackets open to be read. Edit it by hand."
        for rule, hit in hits.items():
            yield Diagnostic(rule.id, source.path, hit.start(), "pattern-directive", message)

    def _scan_macros(self, source: SourceFile, rules: list[PatternRule]) -> Iterator[Outcome]:
        for macro in source.macros if "define" in source.text else ():
            body = source.text[macro.body_start : macro.directive.end]
            if own := [rule for rule in rules if all(word in body for word in rule.old.words)]:
                yield from self._scan_variant(macro.body, own)

    def _scan_variant(self, variant: Variant, rules: list[PatternRule]) -> list[Outcome]:
        from kpsmigrate.kinds.pattern.scanning import ViewScan  # where nothing matches, it is never loaded

        return ViewScan(Reader(variant, self._templates)).run(rules)


def _in_directives(source: SourceFile, rules: list[PatternRule]) -> Iterator[Diagnostic]:
    """In an `#if` only macros mean anything, and each `#pragma` has a grammar of its own."""
    calls = [rule for rule in rules if rule.old.anchor == 0 and rule.old.level.text_at(1) == "("]
    message = "This may match, but it is in an #if or a #pragma. Edit it by hand."
    for directive in source.directives if calls else ():
        if directive.keyword in ("if", "elif", "pragma"):
            code = lex_directive(source.text[directive.operand : directive.end]).code
            for rule, hit in ((call, hit) for call in calls for hit in call.old.needle.finditer(code)):
                yield Diagnostic(
                    rule.id, source.path, directive.operand + hit.start(), "pattern-directive", message
                )


def _agreed(source: SourceFile, by_variant: list[list[Outcome]]) -> Iterator[Outcome]:
    """An edit stands only if every variant of the file that has its code makes it."""
    sets = [set(outcomes) for outcomes in by_variant]
    for outcome in dict.fromkeys(outcome for outcomes in by_variant for outcome in outcomes):
        holding = source.variants_at(outcome.offset)
        makers = [
            outcome in made for variant, made in zip(source.variants, sets, strict=True) if variant in holding
        ]
        if isinstance(outcome, Change) and any(makers) and not all(makers):
            reason = split_by_directive()
            yield Diagnostic(
                outcome.rule, outcome.path, outcome.offset, reason.code, str(reason), outcome.atomic_groups
            )
        elif any(makers):
            yield outcome
