"""The name rules of one pass, taken together."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from kpsmigrate.changes import Change, Doubt, Edit
from kpsmigrate.cpp.declarations import Declaration, Kind
from kpsmigrate.cpp.meanings import Meaning
from kpsmigrate.cpp.names import FullName, common_depth, written
from kpsmigrate.cpp.outline import Outline
from kpsmigrate.kinds.name.rule import NameRule
from kpsmigrate.planning.context import Context
from kpsmigrate.tree import is_header


class Definition(Change):
    """A change that declares `to`."""


class Moves:
    def __init__(self, rules: Sequence[NameRule], context: Context) -> None:
        self.context = context
        self.rules = rules
        self.by_word: dict[str, list[NameRule]] = defaultdict(list)
        self.by_old = {rule.old: rule for rule in rules}
        self.is_alias_in_headers = cache(self._find_alias_in_headers)
        self.renamed = cache(self._find_renamed)
        self.gained_scopes = cache(self._find_gained_scopes)
        for rule in rules:
            self.by_word[rule.old[-1]].append(rule)
            context.code.assume(rule.old)
            context.code.assume(rule.new)

    def _find_renamed(self, name: FullName) -> FullName:
        """A full name as it is after the pass."""
        for depth in range(len(name), 0, -1):
            if rule := self.by_old.get(name[:depth]):
                outer = self.renamed(rule.new[:-1]) if rule.keeps_scope else rule.new[:-1]
                return (*outer, rule.new[-1], *name[depth:])
        return name

    def _find_gained_scopes(self, namespace: FullName) -> list[FullName]:
        """The namespaces that enclose this one's code only after the pass."""
        after = self.renamed(namespace)
        return [after[:depth] for depth in range(common_depth(namespace, after) + 1, len(after) + 1)]

    def becomes_new(self, meaning: Meaning, rule: NameRule) -> bool:
        """Whether something is `to` after the pass, or another name for it."""
        new = self.renamed(rule.old)
        return any(name == rule.new or self.renamed(name) == new for name in meaning.trail)

    def is_reexported(self, rule: NameRule, source: Outline) -> bool:
        """Whether `to` is declared as an alias of `from`, whose definition then has no need to move."""
        return self._leads_to_old(rule, self.context.code.declarations_in_root(rule.new, source))

    def _find_alias_in_headers(self, rule: NameRule) -> bool:
        code = self.context.code
        return self._leads_to_old(
            rule, code.index(rule.new[-1]).members(rule.new[:-1], code.visibility.headers)
        )

    def _leads_to_old(self, rule: NameRule, declarations: list[Declaration]) -> bool:
        targets = (target for found in declarations for target in self.context.code.lookup.targets(found))
        return any(rule.old in target.trail for target in targets)

    def beside(self, name: FullName, source: Outline) -> list[Declaration]:
        """The declarations of a full name that may be compiled together with a file."""
        code = self.context.code
        visibility, own = code.visibility, code.visibility.bit(source.path)
        index = code.index(name[-1])
        files = visibility.headers | own
        if is_header(source.path):
            units = index.holders(name[:-1], visibility.everything & ~files)
            files |= visibility.of(path for path in visibility.paths(units) if visibility.closure(path) & own)
        return index.members(name[:-1], files)

    def is_taken(self, rule: NameRule, declaration: Declaration) -> bool:
        """Whether a declaration of `from` cannot take the new name."""
        return any(clashes(declaration, other) for other in self.beside(rule.new, declaration.view.source))

    def stays(self, rule: NameRule, declaration: Declaration | None) -> bool:
        """Whether this is the definition of a type, function or constant that cannot follow the rule."""
        if declaration is None or declaration.kind in (Kind.NAMESPACE, Kind.USING) or declaration.target:
            return False
        return not rule.keeps_scope or self.is_taken(rule, declaration)


def clashes(one: Declaration, other: Declaration) -> bool:
    """Whether two declarations cannot share a name. Overloads could, but would change what calls mean."""
    kinds = {one.kind, other.kind}
    if kinds == {Kind.CLASS}:
        return bool(one.body and other.body)
    if Kind.USING in kinds:
        using, plain = (one, other) if one.kind is Kind.USING else (other, one)
        targets = using.view.source.codebase.lookup.targets(using)
        return not any((*(plain.scope or ()), plain.name) in target.trail for target in targets)
    return kinds != {Kind.NAMESPACE} and Kind.SPECIALISATION not in kinds


def change(rule: NameRule, source: Outline, *edits: Edit) -> Change:
    return Change(rule.id, source.path, edits[0].start, edits)


def doubt(rule: NameRule, source: Outline, offset: int, code: str, message: str) -> Doubt:
    """`message` may hold {old} and {new}."""
    text = message.format(old=written(rule.old), new=written(rule.new))
    return Doubt(rule.id, source.path, offset, code, text.encode("latin-1").decode(errors="replace"))
