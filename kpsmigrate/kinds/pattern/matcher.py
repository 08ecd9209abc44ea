"""Running the pattern rules over a file: its variants, its macros and its other directives."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cache

from kpsmigrate.core.outcomes import Change, Diagnostic, Outcome
from kpsmigrate.cpp.preprocess.lexer import is_word, lex_directive, whole_word_pattern
from kpsmigrate.cpp.preprocess.raw_patterns import spaced
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.syntax.excerpts import BEFORE_OPERAND
from kpsmigrate.cpp.syntax.names import name_ending_at
from kpsmigrate.kinds.base import CppMatcher
from kpsmigrate.kinds.pattern.declining import split_by_directive
from kpsmigrate.kinds.pattern.rule import PatternRule
from kpsmigrate.kinds.pattern.scanning import VariantScan

_FEW_RULES = 20  # for more, one index of a file's words is quicker than a search for each


class PatternMatcher(CppMatcher):
    def __init__(self, rules: Sequence[PatternRule]) -> None:
        self._rules: dict[str, list[PatternRule]] = defaultdict(list)
        for rule in rules:
            self._rules[next(iter(rule.old.words), "")].append(rule)
        self.words = self._rules.keys()

    def scan(self, source: SourceFile, words: Collection[str]) -> Iterator[Outcome]:
        rules = [rule for word in words for rule in self._rules[word] if rule.applies_to(source.path)]
        if len(rules) <= _FEW_RULES:
            rules = [rule for rule in rules if all(word in source.text for word in rule.old.words)]
        if not rules:
            return
        yield from _in_code(source, rules)
        for macro in source.macros if "define" in source.text else ():
            body = source.text[macro.body_start : macro.directive.end]
            if own := [rule for rule in rules if all(word in body for word in rule.old.words)]:
                yield from _in_variant(macro.body, own)
        yield from _in_directives(source, rules)
        yield from (finding for rule in rules for finding in _in_parentheses(source, rule))


def _in_code(source: SourceFile, rules: list[PatternRule]) -> Iterator[Outcome]:
    if not any(rule.old.needle.search(source.code) for rule in rules):
        return
    yield from _agreed(source, [_in_variant(variant, rules) for variant in source.variants])
    message = "This file has too many #if arms that leave brackets open to be read. Edit it by hand."
    for rule in () if source.variants else rules:
        if hit := rule.old.needle.search(source.code):
            yield Diagnostic(rule.id, source.path, hit.start(), "pattern-directive", message)


def _in_variant(variant: Variant, rules: list[PatternRule]) -> list[Outcome]:
    anchors: list[tuple[int, PatternRule]] = []
    for rule in rules:
        needle, anchor = rule.old.needle, rule.old.anchor
        if len(rules) > _FEW_RULES and anchor and anchor.text.isidentifier():
            starts = [at for at in variant.word_index.get(anchor.text, ()) if needle.match(variant.code, at)]
        else:
            starts = [hit.start() for hit in needle.finditer(variant.code)]
        anchors += ((start, rule) for start in starts)
    return VariantScan(variant).run(anchors)


def _in_directives(source: SourceFile, rules: list[PatternRule]) -> Iterator[Diagnostic]:
    """In an `#if` only macros mean anything, and each `#pragma` has a grammar of its own."""
    calls = [
        rule for rule in rules if (word := rule.old.anchor) and not word.start and word.token_after == "("
    ]
    message = "This may match, but it is in an #if or a #pragma. Edit it by hand."
    for directive in source.directives if calls else ():
        if directive.keyword in ("if", "elif", "pragma"):
            code = lex_directive(source.text[directive.operand : directive.end]).code
            for rule, hit in ((call, hit) for call in calls for hit in call.old.needle.finditer(code)):
                yield Diagnostic(
                    rule.id, source.path, directive.operand + hit.start(), "pattern-directive", message
                )


def _in_parentheses(source: SourceFile, rule: PatternRule) -> Iterator[Diagnostic]:
    """As `(std::max)(a, b)` has its name, to keep a macro out."""
    anchor = rule.old.anchor
    called = [each.words for term, each in rule.old.names.items() if anchor and term.end == anchor.end]
    if not (
        anchor and called and anchor.token_after == "(" and _before_call(anchor.text).search(source.text)
    ):
        return
    for variant, position in source.code_places(anchor.text):
        name = name_ending_at(variant, position, anchor.text)
        if name.before != "(" or not _before_call(anchor.text).match(variant.code, position):
            continue
        before = variant.previous_token(variant.previous_token(name.start)[1])[0]
        is_operand = before in BEFORE_OPERAND or not (is_word(before) or before in ("*", "&"))
        if is_operand and all(
            a == b for a, b in zip(called[0][::-1], name.spelling.words[::-1], strict=False)
        ):
            message = "This may match, but its name is in parentheses. Edit it by hand."
            yield Diagnostic(rule.id, source.path, variant.base + name.start, "pattern-misfit", message)


@cache
def _before_call(word: str) -> re.Pattern[str]:
    return re.compile(whole_word_pattern(word) + spaced(r" \) \("))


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
