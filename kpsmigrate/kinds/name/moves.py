"""The name rules of one pass, taken together."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from kpsmigrate.core.edits import Edit
from kpsmigrate.core.memos import Memo
from kpsmigrate.core.outcomes import Change, Diagnostic, Ending
from kpsmigrate.core.reasons import Reason
from kpsmigrate.core.text import readable
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.semantics.bindings import Binding
from kpsmigrate.cpp.semantics.declarations import REDIRECTIONS, Declaration, Kind
from kpsmigrate.cpp.semantics.linkage import is_private
from kpsmigrate.cpp.semantics.lookup_context import LookupContext
from kpsmigrate.cpp.syntax.names import FullName, Spelling, common_depth, written
from kpsmigrate.kinds.context import Context
from kpsmigrate.kinds.name.rule import NameRule
from kpsmigrate.workspace.tree import is_header
from kpsmigrate.workspace.words import WordFinder

RENAME_ONE = "Rename one of the two, or add a skip comment there if that is meant or they never meet."
SELF_REFERENCE = (
    "The definition of {new} may rely on this, and would use itself. Skip it, or edit it by hand."
)
_SHIMS: Memo[tuple[NameRule, Declaration], bool] = Memo()
_FORWARDS: Memo[tuple[NameRule, Declaration], bool] = Memo()
_IS_TAKEN: Memo[tuple[NameRule, Declaration], bool] = Memo()
_CAN_LEAVE: Memo[tuple[NameRule, Declaration], bool] = Memo()


class Definition(Change):
    """A change that declares `to`."""


class Moves:
    def __init__(self, rules: Sequence[NameRule], context: Context) -> None:
        self.context = context
        self.rules = rules
        self.by_word: dict[str, list[NameRule]] = defaultdict(list)
        self.by_old = {rule.old: rule for rule in rules}
        self.leaving_words = {rule.old[-1] for rule in rules if not rule.keeps_scope}
        self.find_leaving = WordFinder(self.leaving_words).whole_words
        self.last_words = WordFinder(word for rule in rules for word in (rule.old[-1], rule.new[-1])).query
        self.renamed = cache(self._find_renamed)
        self.gained_scopes = cache(self._find_gained_scopes)
        for rule in rules:
            self.by_word[rule.old[-1]].append(rule)

    def _find_renamed(self, name: FullName) -> FullName:
        """A full name as it is after the pass."""
        for depth in range(len(name), 0, -1):
            if rule := self.by_old.get(name[:depth]):
                outer = self.renamed(rule.new[:-1]) if rule.keeps_scope else rule.new[:-1]
                return (*outer, rule.new[-1], *name[depth:])
        return name

    def _find_gained_scopes(self, namespace: FullName) -> list[FullName]:
        """The namespaces that enclose this one's code only after the pass."""
        return scopes_only_around(self.renamed(namespace), namespace)

    def becomes_new(self, binding: Binding, rule: NameRule) -> bool:
        """Whether something is `to` after the pass, or another name for it."""
        new = self.renamed(rule.old)
        return any(name == rule.new or self.renamed(name) == new for name in binding.alias_chain)

    def is_reexported(self, rule: NameRule, source: SourceFile) -> bool:
        """Whether `to` is declared as an alias of `from`, whose definition then has no need to move."""
        code = self.context.code
        aliases = [
            found
            for found in code.declarations_in_root(rule.new, source)
            if any(rule.old in target.alias_chain for target in code.lookup.targets(found))
        ]
        if not aliases or any(is_header(alias.variant.source.path) for alias in aliases):
            return bool(aliases)
        # The other files do not see this one's alias, and all declarations must take the same way.
        elsewhere = code.visibility.everything & ~code.visibility.bit(source.path)
        return all(
            d.kind is Kind.NAMESPACE for d in code.index(rule.old[-1]).members(rule.old[:-1], elsewhere)
        )

    def forwards_to_new(self, rule: NameRule, declaration: Declaration) -> bool:
        """Whether it is an alias that leads through `to`, which must then have been in sight."""
        known = declaration.variant.memos[_FORWARDS]
        if (rule, declaration) not in known:
            targets = self.context.code.lookup.targets(declaration)
            is_moving = self.renamed(rule.new) != rule.new  # by another rule
            known[rule, declaration] = (
                bool(targets) and not is_moving and all(rule.new in target.alias_chain for target in targets)
            )
        return known[rule, declaration]

    def ending(self, rule: NameRule, declaration: Declaration) -> Ending:
        """Where the old name is gone once this declaration of it has followed the rule."""
        code, variant, word = self.context.code, declaration.variant, declaration.name
        if not is_private(declaration):
            return Ending.IN_ROOT
        files = LookupContext(variant, len(variant.code)).files & ~code.visibility.bit(variant.source.path)
        if declaration.kind is Kind.CLASS:  # in C, any mention of a tag declares it
            included = code.visibility.of(code.files_naming([word])[word]) & files
        else:
            included = code.index(word).holders(rule.old[:-1], files)
        # A header's macro may name it where this file expands that.
        included |= code.visibility.of(code.macros.files_mentioning({word})) & files
        return Ending.IN_ROOT if included else Ending.IN_FILE

    def beside(self, name: FullName, source: SourceFile) -> list[Declaration]:
        """The declarations of a full name that may be compiled together with a file."""
        code = self.context.code
        visibility, own = code.visibility, code.visibility.bit(source.path)
        index = code.index(name[-1])
        files = visibility.headers | own
        if is_header(source.path):
            units = index.holders(name[:-1], visibility.everything & ~files)
            files |= visibility.of(path for path in visibility.paths(units) if visibility.closure(path) & own)
        return index.members(name[:-1], files)

    def declarations(self, rule: NameRule, source: SourceFile) -> list[Declaration]:
        """Those of `from`. Once they are renamed, what may have meant them still needs a look."""
        return self.beside(rule.old, source) or (self.beside(rule.new, source) if rule.keeps_scope else [])

    def is_taken(self, rule: NameRule, declaration: Declaration) -> bool:
        """Whether a declaration of `from` cannot take the new name."""
        known = declaration.variant.memos[_IS_TAKEN]
        if (rule, declaration) not in known:
            others = self.beside(rule.new, declaration.variant.source)
            known[rule, declaration] = any(clashes(declaration, other) for other in others)
        return known[rule, declaration]

    def stays(self, rule: NameRule, declaration: Declaration | None) -> bool:
        """Whether this is the definition of a type, function or constant that cannot follow the rule."""
        if declaration is None or declaration.kind in (Kind.NAMESPACE, Kind.USING) or declaration.target:
            return False
        return not (rule.keeps_scope or self.can_leave(rule, declaration)) or self.is_taken(rule, declaration)

    def can_leave(self, rule: NameRule, declaration: Declaration) -> bool:
        """Whether a declaration of `from` is one that can go from a namespace to another."""
        known, source = declaration.variant.memos[_CAN_LEAVE], declaration.variant.source
        if (rule, declaration) not in known:
            if declaration.kind is Kind.CONSTANT:
                is_free = bool(rule.enum) and declaration.other_scope in (rule.enum, rule.enum[:-1])
            else:
                is_free = not (rule.enum or declaration.is_local)
            known[rule, declaration] = (
                is_free
                and not declaration.variant.macro
                and (rule.new[0] != "std" or declaration.kind is Kind.SPECIALISATION)  # C++ forbids it
                and source.path in self.context.tree
                and rule.applies_to(source.path)
                and not self.taken_scope(rule, rule.new[:-1], source)
                and not self.is_reexported(rule, source)
            )
        return known[rule, declaration]

    def taken_scope(self, rule: NameRule, namespace: FullName, source: SourceFile) -> FullName | None:
        """The start of a new namespace's name that means something else already."""
        for name in scopes_only_around(namespace, rule.old):
            if any(other.kind is not Kind.NAMESPACE for other in self.beside(name, source)):
                return name
        return None


def scopes_only_around(namespace: FullName, other: FullName) -> list[FullName]:
    """Those that enclose the code of one namespace and not that of another, outermost first."""
    return [namespace[:depth] for depth in range(common_depth(namespace, other) + 1, len(namespace) + 1)]


def is_shim(moves: Moves, rule: NameRule, declaration: Declaration) -> bool:
    """Whether it declares `from` as another name for what `to` names."""
    if declaration.kind not in REDIRECTIONS:
        return False
    known = declaration.variant.memos[_SHIMS]
    if (rule, declaration) not in known:
        known[rule, declaration] = _leads_to_new(moves, rule, declaration)
    return known[rule, declaration]


def _leads_to_new(moves: Moves, rule: NameRule, declaration: Declaration) -> bool:
    variant = declaration.variant
    lookup = variant.source.codebase.lookup
    # `typedef struct A A;` declares `from` a second time.
    targets = [target for target in lookup.targets(declaration) if target.alias_chain[-1:] != (rule.old,)]
    meant = {
        m.alias_chain[-1]
        for m in lookup.resolve(variant, len(variant.code), Spelling(rule.new, True))
        if m.alias_chain and rule.old not in m.names  # a using-directive may lead from `to` to `from`
    }
    return any(
        moves.becomes_new(target, rule) or meant.intersection(target.alias_chain[-1:]) for target in targets
    )


def clashes(one: Declaration, other: Declaration) -> bool:
    """Whether two declarations cannot share a name. Overloads could, but would change what calls mean."""
    kinds = {one.kind, other.kind}
    if kinds == {Kind.CLASS}:
        return bool(one.body and other.body)
    if Kind.USING in kinds:
        using, plain = (one, other) if one.kind is Kind.USING else (other, one)
        targets = using.variant.source.codebase.lookup.targets(using)
        return not any((*(plain.scope or ()), plain.name) in target.alias_chain for target in targets)
    return kinds != {Kind.NAMESPACE} and Kind.SPECIALISATION not in kinds


def change(rule: NameRule, source: SourceFile, *edits: Edit) -> Change:
    return Change(rule.id, source.path, edits[0].start, edits)


def diagnostic(rule: NameRule, source: SourceFile, offset: int, code: Reason, message: str) -> Diagnostic:
    return Diagnostic(rule.id, source.path, offset, code, filled_in(rule, message))


def blocker(rule: NameRule, source: SourceFile, offset: int, code: Reason, message: str) -> Diagnostic:
    """A doubt that matters only because it holds a change back. It is reported at the declaration."""
    return diagnostic(rule, source, offset, code, message)._replace(quiet=True)


def filled_in(rule: NameRule, message: str) -> str:
    """`message` may hold {old} and {new}."""
    return readable(message.format(old=written(rule.old), new=written(rule.new)))
