"""One variable rule's outcomes for a file."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from kpsmigrate.core.edits import Edit
from kpsmigrate.core.outcomes import AtomicGroup, Change, Diagnostic, Outcome
from kpsmigrate.cpp.preprocess.macros import Macro
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.semantics.declarations import Kind
from kpsmigrate.cpp.semantics.declaring import candidate_search, declarations_of, unparsed_in
from kpsmigrate.kinds.variable.comments import assign_mentions, mentions_in_comments
from kpsmigrate.kinds.variable.obstacles import UNPARSED, is_wanted, obstacles
from kpsmigrate.kinds.variable.rule import VariableRule
from kpsmigrate.kinds.variable.variables import Variable, variables_in


class Renaming:
    def __init__(self, rule: VariableRule, rivals: Sequence[VariableRule]) -> None:
        self.rule = rule
        self._rivals = rivals
        self._rivals_in = lru_cache(maxsize=1)(self._find_rivals)

    def scan(self, source: SourceFile) -> Iterator[Outcome]:
        rule = self.rule
        if not candidate_search(rule.old).search(source.text):
            return
        if rule.types.may_be_declared(source.code, rule.old, source.codebase.macros):
            yield from (
                self._in_variants(source, source.variants) if source.variants else self._unreadable(source)
            )
        for macro in source.macros_holding(rule.old):
            if rule.types.may_be_declared(macro.body.code, rule.old, source.codebase.macros):
                yield from self._in_variants(source, [macro.body])
        if source.fragment:
            yield from self._at_top_of_fragment(source)

    def _in_variants(self, source: SourceFile, variants: list[Variant]) -> Iterator[Outcome]:
        variables = self.variables(variants)
        wanted = list(filter(self.is_wanted, variables))
        mentions = mentions_in_comments(source, self.rule.old) if wanted and self.rule.comments else []
        assigned = assign_mentions(mentions, variables) if mentions else {}
        yield from (self.outcome(source, variable, assigned.get(variable, ())) for variable in wanted)
        known = {at for variable in wanted for at in variable.spelled_at}
        for variant in variants:
            for position in unparsed_in(variant, self.rule.old):
                if variant.base + position not in known:
                    yield Diagnostic(self.rule.id, source.path, variant.base + position, *UNPARSED)

    def variables(self, variants: list[Variant]) -> list[Variable]:
        return variables_in([variant for variant in variants if variant.balanced] or variants, self.rule.old)

    def is_wanted(self, variable: Variable) -> bool:
        return any(is_wanted(declaration, self.rule) for declaration in variable.written)

    def outcome(self, source: SourceFile, variable: Variable, mentions: Iterable[int] = ()) -> Outcome:
        rule, atomic_groups = self.rule, self.atomic_groups(variable.macros)
        rivals = self._rivals_in(source)
        if obstacle := next(obstacles(variable, rule, rivals), None):
            return Diagnostic(
                rule.id, source.path, variable.offset, *obstacle, atomic_groups, quiet=not variable.written
            )
        text = (rule.new.encode("latin-1"),)
        edits = tuple(Edit(at, at + len(rule.old), text) for at in sorted({*variable.spelled_at, *mentions}))
        return Change(rule.id, source.path, variable.offset, edits, atomic_groups)

    def _find_rivals(self, source: SourceFile) -> list[VariableRule]:
        return [r for r in self._rivals if r.applies_to(source.path) and (r.macros or r.old in source.text)]

    def atomic_groups(self, macros: Iterable[Macro]) -> tuple[AtomicGroup, ...]:
        return tuple(
            AtomicGroup(
                "macro", self.rule.id, macro.source.path, (macro.directive.start, macro.directive.end)
            )
            for macro in macros
        )

    def _unreadable(self, source: SourceFile) -> Iterator[Diagnostic]:
        message = "The file's #if arms can be combined in too many ways to read. Rename it by hand."
        for offset in source.offsets_of(self.rule.old):
            if source.code[offset] != " ":
                yield Diagnostic(self.rule.id, source.path, offset, "unbalanced", message)
                return

    def _at_top_of_fragment(self, source: SourceFile) -> Iterator[Diagnostic]:
        """What reads as a global in a piece of code may be a local where the piece is put."""
        message = "This may be a local of code outside this piece. Rename it by hand if it is."
        for variant in source.variants:
            for found in declarations_of(variant, self.rule.old).of_namespaces:
                at_top = found.kind is Kind.FIELD and not variant.block_at(found.position).parent
                if at_top and self.rule.types.accepts(found):
                    yield Diagnostic(self.rule.id, source.path, found.offset, "fragment", message)
