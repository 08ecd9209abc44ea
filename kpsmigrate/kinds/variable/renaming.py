"""One variable rule's outcomes for a file."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from kpsmigrate.changes import Change, Doubt, Edit, Outcome
from kpsmigrate.cpp.declarations import Kind
from kpsmigrate.cpp.declaring import candidate_search, declarations_of
from kpsmigrate.cpp.macros import Macro
from kpsmigrate.cpp.outline import Outline
from kpsmigrate.cpp.view import View
from kpsmigrate.kinds.variable.comments import assign_mentions, mentions_in_comments
from kpsmigrate.kinds.variable.obstacles import is_wanted, obstacles
from kpsmigrate.kinds.variable.rule import VariableRule
from kpsmigrate.kinds.variable.variables import Variable, variables_in


class Renaming:
    def __init__(self, rule: VariableRule, number: int, rivals: Sequence[VariableRule]) -> None:
        self.rule = rule
        self.tie_prefix = f"variable {number} "
        self._rivals = rivals
        self._rivals_in = lru_cache(maxsize=1)(self._find_rivals)

    def scan(self, source: Outline) -> Iterator[Outcome]:
        rule = self.rule
        if not candidate_search(rule.old).search(source.text):
            return
        if rule.types.may_be_declared(source.code, rule.old, source.codebase.macros):
            yield from self._in_views(source, source.views) if source.views else self._unreadable(source)
        for macro in source.macros_holding(rule.old):
            if rule.types.may_be_declared(macro.body.code, rule.old, source.codebase.macros):
                yield from self._in_views(source, [macro.body])
        if source.fragment:
            yield from self._at_top_of_fragment(source)

    def _in_views(self, source: Outline, views: list[View]) -> Iterator[Outcome]:
        variables = self.variables(views)
        wanted = list(filter(self.is_wanted, variables))
        mentions = mentions_in_comments(source, self.rule.old) if wanted and self.rule.comments else []
        assigned = assign_mentions(mentions, variables) if mentions else {}
        return (self.outcome(source, variable, assigned.get(variable, ())) for variable in wanted)

    def variables(self, views: list[View]) -> list[Variable]:
        return variables_in([view for view in views if view.balanced] or views, self.rule.old)

    def is_wanted(self, variable: Variable) -> bool:
        return any(is_wanted(declaration, self.rule) for declaration in variable.written)

    def outcome(self, source: Outline, variable: Variable, mentions: Iterable[int] = ()) -> Outcome:
        rule, ties = self.rule, self.ties(variable.macros)
        rivals = self._rivals_in(source)
        if obstacle := next(obstacles(variable, rule, rivals), None):
            return Doubt(rule.id, source.path, variable.offset, *obstacle, ties, quiet=not variable.written)
        text = (rule.new.encode("latin-1"),)
        edits = tuple(Edit(at, at + len(rule.old), text) for at in sorted({*variable.spelled_at, *mentions}))
        return Change(rule.id, source.path, variable.offset, edits, ties)

    def _find_rivals(self, source: Outline) -> list[VariableRule]:
        return [r for r in self._rivals if r.applies_to(source.path) and (r.macros or r.old in source.text)]

    def ties(self, macros: Iterable[Macro]) -> tuple[str, ...]:
        return tuple(f"{self.tie_prefix}{macro.directive.start} {macro.source.path}" for macro in macros)

    def _unreadable(self, source: Outline) -> Iterator[Doubt]:
        message = "The file's #if arms can be combined in too many ways to read. Rename it by hand."
        for offset in source.offsets_of(self.rule.old):
            if source.code[offset] != " ":
                yield Doubt(self.rule.id, source.path, offset, "unbalanced", message)
                return

    def _at_top_of_fragment(self, source: Outline) -> Iterator[Doubt]:
        """What reads as a global in a piece of code may be a local where the piece is put."""
        message = "This may be a local of code outside this piece. Rename it by hand if it is."
        for view in source.views:
            for found in declarations_of(view, self.rule.old).of_namespaces:
                at_top = found.kind is Kind.FIELD and not view.block_at(found.position).parent
                if at_top and self.rule.types.accepts(found):
                    yield Doubt(self.rule.id, source.path, found.offset, "fragment", message)
