"""Running the name rules of one pass."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain

from kpsmigrate.core.outcomes import Change, Diagnostic, Ending, Outcome, Remark
from kpsmigrate.cpp.preprocess.directives import is_pragma_operand
from kpsmigrate.cpp.preprocess.lexer import word_set
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.semantics.declarations import Declaration, Kind
from kpsmigrate.cpp.semantics.declaring import declarations_of, is_unparsed
from kpsmigrate.cpp.semantics.global_lookup import DECLARING_START
from kpsmigrate.cpp.syntax.heads import head_of
from kpsmigrate.cpp.syntax.names import name_ending_at
from kpsmigrate.cpp.syntax.tree import has_flaws, run_around
from kpsmigrate.editing.header_mentions import build_files
from kpsmigrate.kinds.base import CppMatcher, Revisions, outside_paths
from kpsmigrate.kinds.context import Context
from kpsmigrate.kinds.name.comments import rename_in_text
from kpsmigrate.kinds.name.definitions import follow_expanded_definition
from kpsmigrate.kinds.name.endings import Endings
from kpsmigrate.kinds.name.macro_names import (
    is_macro_use,
    rename_in_directive,
    rename_use,
    unchanged_definitions,
)
from kpsmigrate.kinds.name.members import UNKNOWN_OBJECT, names_field_or_method
from kpsmigrate.kinds.name.misspellings import misspelled
from kpsmigrate.kinds.name.moves import Definition, Moves, diagnostic
from kpsmigrate.kinds.name.references import follow_reference
from kpsmigrate.kinds.name.relocation.consequences import companions_of, enumerator_rules, moved_types
from kpsmigrate.kinds.name.relocation.seams import joined_neighbours
from kpsmigrate.kinds.name.rule import NameRule
from kpsmigrate.kinds.name.sites import TAGS, Site
from kpsmigrate.kinds.name.unknown_scopes import between_includes, under_undefined_macro
from kpsmigrate.kinds.preview import Preview
from kpsmigrate.workspace.memory import collecting_after
from kpsmigrate.workspace.prefetching import MANY_FILES, Prefetch, search_ahead
from kpsmigrate.workspace.words import WordFinder


class NameMatcher(CppMatcher):
    takes_whole_words = True

    def __init__(self, rules: Sequence[NameRule], context: Context) -> None:
        self._moves = Moves(rules, context)
        self._landed: Sequence[Outcome] = ()
        self.words = self._moves.by_word.keys()

    def foresee(self) -> Iterable[Prefetch]:
        code = self._moves.context.code
        return [
            Prefetch(DECLARING_START, code.units),
            Prefetch(self._moves.last_words, build_files(code.tree)),
        ]

    def prepare(self, words: Collection[str]) -> None:
        context, met = self._moves.context, (rule for rule in self._moves.rules if rule.old[-1] in words)
        if sought := {word for rule in met for word in (*rule.old, *rule.new)}:
            code = context.code
            code.tree.hold(code.headers)
            searches = [*code.global_lookup.searches(sought), *code.naming_searches(code.expansions.related)]
            search_ahead(code.tree, searches, context.jobs)

    def scan(self, source: SourceFile, words: Collection[str]) -> Iterator[Outcome]:
        for word in words:
            rules = [rule for rule in self._moves.by_word[word] if rule.applies_to(source.path)]
            for offset in source.offsets_of(word) if rules else ():
                for outcome in self._at(source, offset, rules):
                    if not _changes_nothing(outcome, source):
                        yield outcome

    def conclude(self, outcomes: Sequence[Outcome], words: Collection[str]) -> Iterator[Outcome]:
        self._landed = outcomes
        endings = Endings(self._moves, outcomes, words)
        yield from (diagnostic for rule in self._moves.rules for diagnostic in endings.diagnostics(rule))
        moved = moved_types(self._moves, outcomes)
        implied = enumerator_rules(self._moves, moved)
        widened = NameMatcher([*self._moves.rules, *implied], self._moves.context) if implied else self
        consequences = [*companions_of(self._moves, moved), *chain(*map(widened._follow_implied, implied))]
        yield from consequences
        defining = {outcome.rule for outcome in outcomes if isinstance(outcome, Definition)}
        if rules := [rule for rule in widened._moves.rules if rule.id in defining]:
            from kpsmigrate.kinds.name.capturing import Recheck

            # The check holds a copy of each changed file, and so will the plan.
            with collecting_after(len({outcome.path for outcome in outcomes}) >= MANY_FILES):
                protections = Recheck(widened._moves, [*outcomes, *consequences]).protect(rules)
            yield from protections

    def _follow_implied(self, rule: NameRule) -> Iterator[Outcome]:
        """Its word was not known when the files to scan were chosen."""
        context, word = self._moves.context, rule.old[-1]
        found = []
        for source in map(context.code.source_file, context.code.files_naming([word])[word]):
            for outcome in (each for at in source.offsets_of(word) for each in self._at(source, at, [rule])):
                found.append(outcome)
                if _changes_nothing(outcome, source):
                    continue
                if context.may_change(outcome.path, rule):
                    yield outcome
                elif outcome.path in context.tree and not isinstance(outcome, Remark):
                    yield outside_paths(rule.id, outcome.path, outcome.offset)
        yield from Endings(self._moves, found, [word]).diagnostics(rule)

    def audit(self, preview: Preview) -> Revisions:
        return joined_neighbours(preview, {rule.id: rule for rule in self._moves.rules})

    def ended_rules(self) -> Iterable[NameRule]:
        context = self._moves.context
        fixed = [path for path in context.tree.sources if path not in context.selected]
        words = set().union(*context.tree.gather(WordFinder(self.words).naming, fixed).values())
        endings = Endings(self._moves, (), ())
        return [
            rule for rule in self._moves.rules if rule.old[-1] in words and endings.has_ended_in_paths(rule)
        ]

    def notes(self, outcomes: Sequence[Outcome]) -> Iterable[str]:
        busy = {outcome.rule for outcome in outcomes}
        return misspelled(self._moves, [rule for rule in self._moves.rules if rule.id not in busy])

    def retire(self, migrated: Context) -> Iterator[Outcome]:
        from kpsmigrate.kinds.name.retiring import retire_aliases

        return retire_aliases(self._moves, self._landed, migrated)

    def _at(self, source: SourceFile, offset: int, rules: list[NameRule]) -> Iterator[Outcome]:
        variants = source.variants_at(offset)
        if variants and (unsure := between_includes(variants[0], offset, rules)):
            yield from unsure
        elif len(variants) == 1 and (variants[0].balanced or variants[0].macro or source.fragment):
            yield from self._in_variant(variants[0], offset, rules)
        elif variants:
            yield from self._in_doubtful_variants(variants, offset, rules)
        elif source.code[offset] != " " and not source.variants:
            message = "The file's #if arms combine in too many ways. If this is {old}, edit it by hand."
            yield diagnostic(rules[0], source, offset, "unbalanced", message)
        else:
            yield from filter(None, (self._outside_code(source, offset, rule) for rule in rules))

    def _outside_code(self, source: SourceFile, offset: int, rule: NameRule) -> Outcome | None:
        if comment := source.comment_at(offset):
            return rename_in_text(self._moves, rule, source, comment[0], offset, is_prose=True)
        directive = source.directive_at(offset)
        if directive and is_pragma_operand(source.text, directive, offset):
            if source.text[directive.operand : offset].rstrip().endswith((".", "->")):
                is_member = names_field_or_method(source.codebase, rule)
                return (
                    diagnostic(rule, source, offset, "member-access", UNKNOWN_OBJECT) if is_member else None
                )
            return rename_in_text(self._moves, rule, source, directive.operand, offset, is_prose=False)
        if len(rule.old) > 1:
            return None
        if source.code[offset] != " ":  # a macro that opens or closes a block
            return rename_use(rule, Variant(source, source.code), offset)
        return rename_in_directive(rule, source, directive, offset) if directive else None

    def _in_doubtful_variants(
        self, variants: list[Variant], offset: int, rules: list[NameRule]
    ) -> Iterator[Outcome]:
        """All variants of a file must agree. Where braces do not pair up, only a full name is sure."""
        readings = [list(self._in_variant(variant, offset, rules)) for variant in variants]
        source, word = variants[0].source, rules[0].old[-1]
        yield from (outcome for reading in readings for outcome in reading if outcome.path != source.path)
        readings = [[outcome for outcome in reading if outcome.path == source.path] for reading in readings]
        outcomes = [outcome for reading in readings for outcome in reading]
        ends = max((outcome.ends for outcome in outcomes), default=Ending.NOWHERE)
        spelled = name_ending_at(variants[0], offset, word).spelling.words
        partial = [r for r in rules if r.old[-len(spelled) :] == spelled and r.old != spelled]
        if not variants[0].balanced and not source.fragment and partial:
            message = "The file's braces do not pair up. If this is {old}, edit it by hand."
            yield diagnostic(partial[0], source, offset, "unbalanced", message)._replace(ends=ends)
        elif merged := _merged_definition(readings):
            yield from merged
            yield from dict.fromkeys(outcome for outcome in outcomes if isinstance(outcome, Diagnostic))
        elif diagnostics := [outcome for outcome in outcomes if isinstance(outcome, Diagnostic)]:
            yield diagnostics[0]._replace(ends=ends)
        elif all(reading == readings[0] for reading in readings):
            yield from readings[0]
        else:
            rule = next(rule for rule in rules if rule.id == outcomes[0].rule)
            message = "The #if arms around it disagree on how to write {new} here. Edit it by hand."
            yield diagnostic(rule, source, offset, "ambiguous", message)._replace(ends=ends)

    def _in_variant(self, variant: Variant, offset: int, rules: list[NameRule]) -> Iterable[Outcome]:
        position = offset - variant.base
        if not variant.code.startswith(rules[0].old[-1], position):
            return filter(None, (self._outside_code(variant.source, offset, rule) for rule in rules))
        outcomes = list(self._as_written(variant, offset, rules))
        return outcomes or under_undefined_macro(self._moves, variant, position, rules)

    def _as_written(self, variant: Variant, offset: int, rules: list[NameRule]) -> Iterator[Outcome]:
        position, word = offset - variant.base, rules[0].old[-1]
        for rule in rules:
            if is_macro_use(rule, variant, position):
                if not variant.source.codebase.arguments.is_only_spelled(
                    variant, position, position + len(word)
                ):
                    yield rename_use(rule, variant, position)
                    yield from unchanged_definitions(self._moves.context, rule, variant, position)
                return
        declaration = declarations_of(variant, word).by_position.get(position)
        if has_flaws(variant) and is_unparsed(variant, position, word):
            message = "This statement cannot be parsed. If it declares or names {old}, edit it by hand."
            scope = head_of(variant, variant.block_at(position)).scope
            for rule in rules:  # it may be the definition, which takes every reference along
                ends = Ending.IN_ROOT if scope == rule.old[:-1] else Ending.NOWHERE
                yield diagnostic(rule, variant.source, offset, "unparsed", message)._replace(ends=ends)
            return
        if declaration and (lost := [rule for rule in rules if _may_be_in_unparsed_class(declaration, rule)]):
            message = "The head of its block cannot be parsed. If this is {old}, edit it by hand."
            doubts = (diagnostic(rule, variant.source, offset, "unparsed", message) for rule in lost)
            yield from (each._replace(ends=Ending.IN_ROOT) for each in doubts)
            return
        # Another program of the root may have a namespace of the class's name.
        scope = declaration.scope if declaration and not declaration.of_class else None
        code = variant.source.codebase
        if typed := [rule for rule in rules if scope != rule.old[:-1] and names_field_or_method(code, rule)]:
            from kpsmigrate.kinds.name.typed.following import follow_member

            site = Site(self._moves, variant, position, word)
            yield from (outcome for rule in typed for outcome in follow_member(site, rule))
            rules = [rule for rule in rules if rule not in typed]
            if not rules:
                return
        if declaration:
            for rule in rules:
                yield from follow_expanded_definition(self._moves, rule, declaration)
        if not declaration or declaration.kind is Kind.USING:
            yield from follow_reference(Site(self._moves, variant, position, word), rules)


def _may_be_in_unparsed_class(declaration: Declaration, rule: NameRule) -> bool:
    variant = declaration.variant
    if len(rule.old) < 2 or declaration.scope is not None or not has_flaws(variant):
        return False
    block = variant.block_at(declaration.position)
    if block.parent is None or (head := run_around(variant, block.open)).is_readable:
        return False
    words = word_set(variant.code[head.start : block.open] + " " + variant.code[block.close : head.end])
    return rule.old[-2] in words and not words.isdisjoint(TAGS)


def _merged_definition(readings: list[list[Outcome]]) -> list[Change]:
    """Each variant moves a block with the edits for its own arms. They must agree on any other change."""
    changes = [outcome for reading in readings for outcome in reading if isinstance(outcome, Definition)]
    others = [[o for o in reading if isinstance(o, Change) and o not in changes] for reading in readings]
    if len(changes) != len(readings) or any(each != others[0] for each in others):
        return []
    edits = tuple(dict.fromkeys(edit for change in changes for edit in change.edits))
    counts = Counter(edit.start for edit in edits)
    own_counts = (Counter(edit.start for edit in change.edits) for change in changes)
    agree = all(counts[start] == count for own in own_counts for start, count in own.items())
    return [changes[0]._replace(edits=edits), *others[0]] if agree else []


def _changes_nothing(outcome: Outcome, source: SourceFile) -> bool:
    return isinstance(outcome, Change) and all(
        parts == (source.text[start:end].encode("latin-1"),) for start, end, parts in outcome.edits
    )
