"""What stands in the way of ending an old name, besides its own sites, and what is left once it has ended."""

from collections import defaultdict
from collections.abc import Collection, Container, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain

from kpsmigrate.core.outcomes import Change, Diagnostic, Ending, Outcome, Remark
from kpsmigrate.cpp.preprocess.macros import Macro
from kpsmigrate.cpp.preprocess.visibility import FileSet
from kpsmigrate.cpp.semantics.declarations import Declaration, Kind
from kpsmigrate.cpp.semantics.declaring import declarations_of
from kpsmigrate.cpp.semantics.pasting import may_be_pasted
from kpsmigrate.editing.header_mentions import build_files, build_files_among
from kpsmigrate.kinds.name.clashes import declaration_clashes, macro_clashes, rule_clashes
from kpsmigrate.kinds.name.leftovers import Leftovers, handled_words
from kpsmigrate.kinds.name.literals import in_literals
from kpsmigrate.kinds.name.moves import Moves
from kpsmigrate.kinds.name.pastes import in_pastes
from kpsmigrate.kinds.name.protocols import by_protocol, is_protocol_word, unseen_uses
from kpsmigrate.kinds.name.rule import NameRule
from kpsmigrate.kinds.name.spellings import as_flag, in_other_file
from kpsmigrate.workspace.parallel import parallel_map
from kpsmigrate.workspace.prefetching import Prefetch, search_ahead


class Endings:
    def __init__(self, moves: Moves, outcomes: Sequence[Outcome], met_words: Collection[str]) -> None:
        self._met_words = met_words  # those that the scanned files hold
        self._moves, self._context, self._code = moves, moves.context, moves.context.code
        self._defining: dict[str, list[NameRule]] = defaultdict(list)  # so far, by the words of their `to`
        self._all_outcomes = outcomes
        self._outcomes: dict[str, list[Outcome]] = defaultdict(list)
        for outcome in outcomes:
            if not isinstance(outcome, Remark):
                self._outcomes[outcome.rule].append(outcome)

    def diagnostics(self, rule: NameRule) -> Iterator[Diagnostic]:
        changes = [outcome for outcome in self._outcomes[rule.id] if isinstance(outcome, Change)]
        if definitions := [change for change in changes if change.ends]:
            if not self._context.partial:
                yield from self._obstacles(rule, definitions)
            for diagnostic in self._spellings(rule, self._code.tree):
                yield diagnostic._replace(ends=Ending.IN_EVERY_FILE)
        elif changes and not all(change.needs or len(rule.old) == 1 for change in changes):
            return  # a shim keeps the old name alive
        elif (changes or self._may_be_spelled(rule)) and not self._code.declares(rule.old, self._headers):
            yield from self._without_declaration(rule, bool(changes))

    def _without_declaration(self, rule: NameRule, has_changes: bool) -> list[Diagnostic]:
        """The name has ended already, or else a build file defines it or a macro pastes it together."""
        pastes = list(in_pastes(self._code, rule))
        left = [*self._spellings(rule, self._context.selected), *self._unspelled_uses(rule, pastes)]
        if left and self._code.declares(rule.new):
            return [] if self._code.declares(rule.old) else left
        if not has_changes and not (len(rule.old) == 1 and self._code.files_holding(rule.new[-1])):
            return []
        hidden = [*self._in_other_files(rule, self._code.tree, only_definitions=True), *pastes]
        if hidden and not self._code.declares(rule.old) and not self._code.declares(rule.new):
            return [diagnostic._replace(ends=Ending.IN_ROOT) for diagnostic in hidden]
        return []

    def _unspelled_uses(self, rule: NameRule, pastes: list[Diagnostic]) -> Iterator[Diagnostic]:
        """Those that a run with --partial has left behind."""
        code, word = self._code, rule.old[-1]
        diagnostics = list(pastes)
        if is_protocol_word(word) and rule.keeps_scope:
            renamed = code.index(rule.new[-1]).members(rule.new[:-1], code.visibility.everything)
            diagnostics += by_protocol(self._moves, rule, word, renamed)
        selected = (diagnostic for diagnostic in diagnostics if diagnostic.path in self._context.selected)
        return (diagnostic._replace(quiet=False, cause=diagnostic.code) for diagnostic in selected)

    def has_ended_in_paths(self, rule: NameRule) -> bool:
        """Whether a run with --partial has renamed the definition, which lies in a file that may change."""
        code = self._code
        holders = code.files_holding(rule.new[-1], self._selected_sources)
        return (
            bool(holders)
            and code.declares(rule.new, code.visibility.of(holders))
            and not code.declares(rule.old)
        )

    def _obstacles(self, rule: NameRule, definitions: list[Change]) -> Iterator[Diagnostic]:
        code = self._code
        in_sources = [change for change in definitions if code.tree.is_source(change.path)]
        renamed = [found for change in in_sources for found in self._defined_by(change, rule.old[-1])]
        if macros := [each for each in renamed if isinstance(each, Macro)]:
            yield from macro_clashes(code, rule, macros)
        if declarations := [each for each in renamed if isinstance(each, Declaration)]:
            yield from declaration_clashes(self._moves, rule, declarations)
            yield from rule_clashes(self._moves, rule, declarations[0], self._earlier_rivals(rule))
            yield from unseen_uses(self._moves, rule, declarations)
            flagging = (path for path, words in self._holders.items() if rule.new[-1] in words)
            yield from as_flag(code.tree, rule, flagging)
            if declarations[0].kind is not Kind.NAMESPACE:
                yield from Leftovers(self._moves, rule, declarations, self._handled).diagnostics()
        yield from in_pastes(code, rule)
        for word in rule.new:
            self._defining[word].append(rule)

    def _earlier_rivals(self, rule: NameRule) -> list[NameRule]:
        return list(
            dict.fromkeys(other for word in set(rule.new) - set(rule.old) for other in self._defining[word])
        )

    def _defined_by(self, change: Change, word: str) -> list[Declaration | Macro]:
        source = self._code.source_file(change.path)
        if (macro := source.macro_at(change.offset)) and macro.directive.operand == change.offset:
            return [macro]
        variants = source.variants_at(change.offset)[:1]
        found = (
            declarations_of(variant, word).by_position.get(change.offset - variant.base)
            for variant in variants
        )
        return list(filter(None, found))

    def _spellings(self, rule: NameRule, paths: Container[str]) -> Iterator[Diagnostic]:
        yield from self._in_other_files(rule, paths)
        if rule.old[-1] in self._met_words:
            sources = [path for path in self._code.tree.sources if path in paths]
            yield from in_literals(self._code, rule, sources, self._context.jobs)

    def _in_other_files(
        self, rule: NameRule, paths: Container[str], only_definitions: bool = False
    ) -> Iterator[Diagnostic]:
        """Kernels in Python files and templates have been scanned, and may have outcomes of their own."""
        by_path = defaultdict(list)
        for outcome in self._outcomes[rule.id]:
            by_path[outcome.path].append(outcome)
        holders = self._holders if paths is self._code.tree else self._selected_holders

        def unedited_in(path: str) -> list[Diagnostic]:
            own = by_path[path]
            if any(isinstance(outcome, Diagnostic) for outcome in own):
                return []
            edits = [edit for outcome in own if isinstance(outcome, Change) for edit in outcome.edits]
            found = in_other_file(self._code.tree, rule, path, only_definitions)
            return [each for each in found if not any(e.start <= each.offset < e.end for e in edits)]

        spelling = [path for path, words in holders.items() if rule.old[-1] in words]
        return chain.from_iterable(parallel_map(unedited_in, spelling, self._context.jobs))

    def _may_be_spelled(self, rule: NameRule) -> bool:
        """A quick test for a rule that matches nothing. Only files that may change are worth a report."""
        word = rule.old[-1]
        is_met = word in self._met_words or any(word in words for words in self._selected_holders.values())
        # A few files are searched more quickly than the headers are.
        if is_met and (
            self._code.is_widely_read
            or len(rule.old) == 1
            or any(self._spellings(rule, self._context.selected))
        ):
            return True
        return word != rule.new[-1] and (
            is_protocol_word(word) or may_be_pasted(self._code, word, self._selected_sources)
        )

    @property
    def _headers(self) -> FileSet:
        return self._code.visibility.headers

    @cached_property
    def _handled(self) -> Mapping[str, set[int]]:
        return handled_words(self._moves, self._all_outcomes)

    @cached_property
    def _selected_sources(self) -> list[str]:
        return list(filter(self._context.selected.__contains__, self._code.tree.sources))

    @cached_property
    def _holders(self) -> dict[str, set[str]]:
        return self._words_in(build_files(self._code.tree))

    @cached_property
    def _selected_holders(self) -> dict[str, set[str]]:
        return self._words_in(build_files_among(self._code.tree, self._context.selected))

    def _words_in(self, paths: list[str]) -> dict[str, set[str]]:
        tree, query = self._code.tree, self._moves.last_words
        search_ahead(tree, [Prefetch(query, paths)], self._context.jobs)  # which keeps none of them in memory
        return tree.gather(query, paths)
