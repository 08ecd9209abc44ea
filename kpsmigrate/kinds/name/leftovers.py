"""The net under lookup: once a name ends, each word that spells it must be known to mean something else."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from kpsmigrate.core.outcomes import Change, Diagnostic, Outcome
from kpsmigrate.cpp.headers.standard_library import standard_library
from kpsmigrate.cpp.preprocess.lexer import whole_word
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.semantics.bindings import Binding
from kpsmigrate.cpp.semantics.declarations import Declaration, Kind
from kpsmigrate.cpp.semantics.declaring import declarations_of
from kpsmigrate.cpp.semantics.macro_arguments import Use
from kpsmigrate.cpp.syntax.names import Spelling
from kpsmigrate.cpp.syntax.references import is_looked_up
from kpsmigrate.cpp.syntax.statements import in_initialiser_list
from kpsmigrate.kinds.base import outside_paths
from kpsmigrate.kinds.name.macro_names import is_replaced
from kpsmigrate.kinds.name.members import (
    initialised,
    may_be_base,
    may_reach,
    names_field_or_method,
    special_member_of,
)
from kpsmigrate.kinds.name.moves import Moves
from kpsmigrate.kinds.name.relocation.friends import friend_at
from kpsmigrate.kinds.name.relocation.selection import moving_at
from kpsmigrate.kinds.name.rule import NameRule
from kpsmigrate.kinds.name.sites import Site
from kpsmigrate.workspace.parallel import parallel_map
from kpsmigrate.workspace.tree import is_header

_UNKNOWN = "Nothing shows what this means, and it may be {old}. If it is, edit it by hand."


def handled_words(moves: Moves, outcomes: Sequence[Outcome]) -> Mapping[str, set[int]]:
    """In each file, the ends of the words that have an outcome."""
    lengths = {rule.id: len(rule.old[-1]) for rule in moves.rules}
    ends: dict[str, set[int]] = defaultdict(set)
    for outcome in outcomes:
        edits = outcome.edits if isinstance(outcome, Change) else outcome.fix
        ends[outcome.path].update(
            (outcome.offset + lengths.get(outcome.rule, 0), *(edit.end for edit in edits))
        )
    return ends


class Leftovers:
    def __init__(
        self, moves: Moves, rule: NameRule, renamed: Sequence[Declaration], handled: Mapping[str, set[int]]
    ) -> None:
        self._moves, self._rule, self._renamed = moves, rule, list(renamed)
        self._code = moves.context.code
        self._handled = handled
        owner = (
            self._code.index(rule.old[-2]).members(rule.old[:-2], self._code.visibility.everything)
            if rule.old[:-1]
            else []
        )
        self._is_member = any(each.of_class for each in renamed) or any(
            each.kind is Kind.CLASS for each in owner
        )

    def diagnostics(self) -> Iterator[Diagnostic]:
        word, tree = self._rule.old[-1], self._code.tree
        if names_field_or_method(self._code, self._rule):
            return iter(())  # types have judged each of its words
        paths = [
            path for path in self._code.files_naming([word])[word] if path in tree and self._has_rest(path)
        ]
        found = parallel_map(
            lambda path: self._code.visit(path, self._in_file), paths, self._moves.context.jobs
        )
        return (diagnostic for diagnostics in found for diagnostic in diagnostics)

    def _has_rest(self, path: str) -> bool:
        word, text = self._rule.old[-1], self._code.tree.read(path).decode("latin-1")
        return any(match.end() not in self._handled[path] for match in whole_word(word).finditer(text))

    def _in_file(self, source: SourceFile) -> list[Diagnostic]:
        word, handled = self._rule.old[-1], self._handled[source.path]
        sites = (
            Site(self._moves, variant, offset - variant.base, word)
            for offset in source.offsets_of(word)
            if offset + len(word) not in handled
            for variant in source.variants_at(offset)[:1]
            if variant.code.startswith(word, offset - variant.base)
            and not (variant.macro and variant.macro.has_parameter(word))
        )
        diagnostics = [
            site.diagnostic(self._rule, "unresolved", message)
            for site in sites
            if (message := self._problem(site))
        ]
        if self._moves.context.may_change(source.path, self._rule):
            return diagnostics
        return [
            outside_paths(diagnostic.rule, diagnostic.path, diagnostic.offset) for diagnostic in diagnostics
        ]

    def _problem(self, site: Site) -> str | None:
        variant, name = site.variant, site.name
        declared = declarations_of(variant, self._rule.old[-1]).by_position.get(name.parts[-1].start)
        if declared and declared.kind is not Kind.USING:
            return None
        if self._is_explained(site) or not (
            may_reach(site, self._renamed) or self._has_no_other_source(site)
        ):
            return None
        return None if _types_explain(site, self._rule) else _UNKNOWN

    def _has_no_other_source(self, site: Site) -> bool:
        """Then a header brings it in some way that only the build knows, such as `-include`."""
        path, code, library, word = (
            site.variant.source.path,
            self._code,
            standard_library(),
            self._rule.old[-1],
        )
        if self._is_member or is_header(path) or word in library.words or word in library.global_names:
            return False
        outside = code.visibility.outside_headers(code.visibility.paths(code.visibility.closure(path)), None)
        return any(is_header(each.variant.source.path) for each in self._renamed) and all(
            library.has_header(name) or code.tree.named(name.rpartition("/")[2]) for name in outside
        )

    def _is_explained(self, site: Site) -> bool:
        variant, name, rule = site.variant, site.name, self._rule
        is_bare = len(name.parts) == 1 and not name.rooted
        if is_bare and (name.is_member_access or name.is_dependent) and not site.is_scope:
            before = variant.previous_token(variant.previous_token(name.start)[1])[0]
            # `this->x` has been looked up, and `{ a } -> C` names a concept.
            return before == "this" if self._is_member else before != "}"
        if rule.old[-1] == rule.new[-1] and special_member_of(site):
            return True
        moving = moving_at(self._moves, variant, name.start) if is_bare else None
        if moving and rule.new == (*moving.namespace, rule.old[-1]) and friend_at(variant, name.start):
            return True  # the friend goes where its class goes, and needs no edit
        uses = {role.use for role in site.roles}
        if uses and uses <= ({Use.STRING} if self._is_member else {Use.STRING, Use.MEMBER, Use.PASTED}):
            return True
        if is_bare and in_initialiser_list(variant, name.start):
            return bool(initialised(site)) or not self._is_member
        if is_bare and not site.is_pasted and not is_looked_up(variant, name.start, name.end):
            return True
        if is_replaced(variant, name.parts[-1].start, rule.old[-1]):
            return True
        if any(binding.declaration for binding in site.resolve(name.spelling)):
            return not (self._is_member and Use.QUALIFIED in uses)
        if is_bare:  # it may be a library's, which the old name does not hide here
            return False
        owners = (
            self._code.lookup.resolve(
                variant, name.start, Spelling(name.spelling.words[:-1], name.rooted), True
            )
            if len(name.parts) > 1
            else []
        )
        return not any(self._may_hold_old(owner) for owner in owners)

    def _may_hold_old(self, owner: Binding) -> bool:
        """Lookup does not follow all ways into a class, an alias or a namespace around an include."""
        declared = owner.declaration
        if declared is None:  # with no name, it is a macro's parameter
            return not owner.names or any(name[-1] == self._rule.old[-1] for name in owner.alias_chain)
        if declared.kind is Kind.NAMESPACE:
            block, lines = declared.body, declared.variant.source.includes
            return bool(block and any(block.open < line.directive.start < block.close for line in lines))
        if declared.kind is Kind.TYPE_PARAMETER and not self._is_member:
            return any(each.kind is Kind.CONSTANT or may_be_base(each) for each in self._renamed)
        return self._is_member or not declared.body or self._rule.old in owner.alias_chain


def _types_explain(site: Site, rule: NameRule) -> bool:
    from kpsmigrate.kinds.name.typed.arguments import calls_old
    from kpsmigrate.kinds.name.typed.uses import means_other

    is_bare_call = site.after == "(" and len(site.name.parts) == 1 and not site.name.is_member_access
    return means_other(site, rule) or (is_bare_call and calls_old(site, rule) is False)
