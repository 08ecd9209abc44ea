"""Untouched names that would mean something else once `to` is declared.

With `a::Old` to `a::Size`, a bare `Size()` in `a` that means `::Size` must be qualified.
They are found by looking each candidate up again in the tree as it would be.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from itertools import chain, pairwise

from kpsmigrate.core.outcomes import Change, Outcome
from kpsmigrate.cpp.preprocess.lexer import is_identifier, tokens
from kpsmigrate.cpp.semantics.bindings import Binding
from kpsmigrate.cpp.semantics.class_bodies import is_of_template
from kpsmigrate.cpp.semantics.declarations import Kind
from kpsmigrate.cpp.semantics.declaring import declarations_of
from kpsmigrate.cpp.semantics.macro_arguments import Use
from kpsmigrate.cpp.syntax.heads import BlockKind, head_of
from kpsmigrate.cpp.syntax.names import FullName, Spelling, name_ending_at
from kpsmigrate.cpp.syntax.references import is_looked_up
from kpsmigrate.editing.composition import compose_files
from kpsmigrate.kinds.name.merging import members_in_view, views_of_members
from kpsmigrate.kinds.name.moves import Definition, Moves
from kpsmigrate.kinds.name.relocation.calls import needs_its_arguments
from kpsmigrate.kinds.name.relocation.friends import are_all_friends
from kpsmigrate.kinds.name.rule import NameRule
from kpsmigrate.kinds.name.sites import TAGS, Site
from kpsmigrate.kinds.name.spelling import qualifier_edit
from kpsmigrate.kinds.preview import Preview
from kpsmigrate.workspace.parallel import parallel_map
from kpsmigrate.workspace.words import WordFinder


class Recheck:
    def __init__(self, moves: Moves, outcomes: Sequence[Outcome]) -> None:
        self._moves = moves
        self._before = code = moves.context.code
        self._changes: dict[str, list[Change]] = defaultdict(list)
        ids = {rule.id for rule in moves.rules}
        for outcome in outcomes:
            if isinstance(outcome, Change) and outcome.rule in ids and code.tree.is_source(outcome.path):
                self._changes[outcome.path].append(outcome)

    @cached_property
    def _preview(self) -> Preview:
        """It holds a copy of each changed file, and is needless where no code spells the new words."""
        changes = list(chain.from_iterable(self._changes.values()))
        return Preview(self._before, changes, compose_files(self._before.tree, changes))

    def protect(self, rules: Sequence[NameRule]) -> list[Outcome]:
        return [outcome for rule in rules for outcome in self._protect_from(rule)]

    def _protect_from(self, rule: NameRule) -> Iterator[Outcome]:
        code = self._before
        scopes = (rule.new[:depth] for depth in range(1, len(rule.new)))
        headers = code.visibility.headers
        new_scopes = [scope[-1] for scope in scopes if not code.index(scope[-1]).holders(scope[:-1], headers)]
        introduced = WordFinder([*new_scopes, rule.new[-1], *self._declared_words(rule)])
        merging = views_of_members(code, rule) if self._moves_blocks(rule) else {}
        found = {}
        for path in code.files:
            words = introduced.whole_words(code.tree.read(path))
            if path in merging:
                words += code.visit(path, partial(members_in_view, merging[path]))
            if words:
                found[path] = sorted(set(words))
        jobs = self._moves.context.jobs
        checked = parallel_map(lambda item: list(self._in_file(rule, *item)), list(found.items()), jobs)
        return chain.from_iterable(checked)

    def _declared_words(self, rule: NameRule) -> set[str]:
        """Those that the rule's changes declare anew, as `using ::a::Help;` does."""
        changes = chain.from_iterable(self._changes.values())
        edits = (edit for c in changes if isinstance(c, Definition) and c.rule == rule.id for edit in c.edits)
        texts = {part for edit in edits for part in edit.parts if isinstance(part, bytes) and b";" in part}
        pairs = (pair for text in texts for pair in pairwise(tokens(text.decode("latin-1"))))
        return {word.text for word, after in pairs if after.text == ";" and is_identifier(word.text)}

    def _moves_blocks(self, rule: NameRule) -> bool:
        changes = chain.from_iterable(self._changes.values())
        declared = (
            declarations_of(variant, rule.old[-1]).by_position.get(change.offset)
            for change in changes
            if isinstance(change, Definition) and change.rule == rule.id
            for variant in self._before.source_file(change.path).variants_at(change.offset)
        )
        return any(each and each.kind is Kind.NAMESPACE for each in declared)

    def _in_file(self, rule: NameRule, path: str, words: list[tuple[int, str]]) -> Iterator[Outcome]:
        offsets = self._preview.offsets(path)
        for offset, word in words:
            variants = [] if offsets.touches(offset) else self._before.source_file(path).variants_at(offset)
            if not variants:
                continue
            site = Site(self._moves, variants[0], offset - variants[0].base, word)
            if _is_bare_use(site) or (word == rule.new[-1] and _is_qualified_use(site)):
                yield from self._compare(rule, site, self._bindings_after(site, offsets.forward(offset)))

    def _bindings_after(self, site: Site, offset: int) -> list[Binding]:
        variants = self._preview.after.source_file(site.variant.source.path).variants_at(offset)
        resolve = self._preview.after.lookup.resolve
        names = (
            (variant, name_ending_at(variant, offset - variant.base, site.name.parts[-1].text))
            for variant in variants[:1]
        )
        return [
            m for variant, name in names for m in resolve(variant, name.start, name.spelling, site.is_scope)
        ]

    def _compare(self, rule: NameRule, site: Site, after: list[Binding]) -> Iterator[Outcome]:
        before = site.resolve(site.name.spelling)
        if self._takes_outside_name(site, before, after):
            message = (
                "Nothing in the root declares this, so it is a library's, which {new} would hide or join."
            )
            yield site.diagnostic(rule, "name-clash", f"{message} Choose another name, or qualify it.")
            return
        is_kept = self._is_kept(before, after) and self._is_kept_where_expanded(site)
        is_kept = is_kept and not _changes_meaning(site, rule, before)
        if is_kept or (after and all(map(_is_hidden_friend, after))):
            return
        meant: set[FullName | None] = {m.names[-1] if m.names and m.declaration else None for m in before}
        name = meant.pop() if len(meant) == 1 else None
        may_change = self._moves.context.may_change(site.variant.source.path, rule)
        is_plain = {role.use for role in site.roles} <= {Use.PLAIN, Use.STRING}
        is_plain = is_plain and _is_bare_use(site) and not (name and needs_its_arguments(site, name))
        if (
            name
            and not any(map(_cannot_be_qualified, before))
            and may_change
            and is_plain
            and (edit := qualifier_edit(self._moves, site.variant, site.name.start, name))
        ):
            yield site.change(rule, edit)
        else:
            yield site.diagnostic(
                rule, "name-clash", "{new} will hide what this name means now. Qualify it by hand."
            )

    def _is_kept_where_expanded(self, site: Site) -> bool:
        """A macro's expansions may trade meanings, which taken together stay the same."""
        macro, spelling = site.variant.macro, site.name.spelling
        if macro is None or spelling.rooted or declarations_of(site.variant, spelling.words[0]).all:
            return True
        for variant, position in self._before.expansions.sites(macro, spelling.words[0], site.is_scope):
            path = variant.source.path
            moved = self._preview.offsets(path).forward(position)
            for changed in self._preview.after.source_file(path).variants_at(moved)[:1]:
                before = self._before.lookup.resolve(variant, position, spelling, site.is_scope)
                if not self._is_kept(
                    before, self._preview.after.lookup.resolve(changed, moved, spelling, site.is_scope)
                ):
                    return False
        return True

    def _takes_outside_name(self, site: Site, before: list[Binding], after: list[Binding]) -> bool:
        """With no header from outside the root, it can only be a site that was migrated early."""
        if any(m.declaration or not m.names for m in before) or not any(m.declaration for m in after):
            return False
        kinds = {m.declaration.kind for m in after if m.declaration}
        is_namespace = site.is_scope and kinds <= {Kind.NAMESPACE, Kind.ALIAS}
        if is_namespace and any(len(m.names[-1]) > 1 for m in before) and self._is_kept(before, after):
            return False  # a namespace that only macros open has no declaration
        visibility = site.code.visibility
        files = visibility.paths(visibility.closure(site.variant.source.path))
        return not self._moves.context.partial and bool(visibility.outside_headers(files, None))

    def _is_kept(self, before: list[Binding], after: list[Binding]) -> bool:
        old = [set(map(self._moves.renamed, binding.alias_chain)) for binding in before]
        new = {binding.alias_chain[-1] for binding in after if binding.alias_chain and binding.declaration}
        is_nothing_lost = len(before) == 1 or len(after) >= len(set(map(frozenset, old)))
        # An alias outside PATH goes on naming `from`.
        return is_nothing_lost and new <= set().union(*old, *(binding.alias_chain for binding in before))


def _changes_meaning(site: Site, rule: NameRule, before: list[Binding]) -> bool:
    """A class cannot use an outer name and declare it further down, as `struct A { T* a; int T; };` does."""
    variant, name = site.variant, site.name
    is_outer = any(each.declaration and not each.declaration.is_local for each in before)
    if not is_outer or name.spelling != Spelling(rule.new[-1:]) or name.before in TAGS:
        return False
    head = head_of(variant, variant.block_at(name.start))
    is_inside = head.kind is BlockKind.CLASS and head.scope == rule.new[:-1]
    return is_inside and not variant.source.is_c(variant.base + name.start)


def _cannot_be_qualified(binding: Binding) -> bool:
    """A qualifier would end a virtual call, and that of a template needs its arguments."""
    member = binding.declaration
    return member is not None and member.of_class and (member.kind is Kind.FUNCTION or is_of_template(member))


def _is_hidden_friend(binding: Binding) -> bool:
    declared = binding.declaration
    if declared is None or declared.scope is None:
        return False
    code = declared.variant.source.codebase
    return are_all_friends(code.index(declared.name).members(declared.scope, code.visibility.everything))


def _is_qualified_use(site: Site) -> bool:
    """As `a::Size` may mean a `Size` that a using-directive has brought into `a`."""
    name = site.name
    return (len(name.parts) > 1 or name.rooted) and not name.is_dependent and not name.is_member_access


def _is_bare_use(site: Site) -> bool:
    variant, name = site.variant, site.name
    uses = {role.use for role in site.roles}
    return (
        len(name.parts) == 1
        and is_looked_up(variant, name.parts[0].start, name.end)
        and not (uses and uses <= {Use.MEMBER, Use.STRING})
        and not (variant.macro and variant.macro.has_parameter(name.parts[0].text))
        and name.start not in declarations_of(variant, name.parts[0].text).by_position
    )
