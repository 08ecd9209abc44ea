"""Deciding whether a name in code means a rule's `from`, and what becomes of it."""

from __future__ import annotations

from collections.abc import Iterator

from kpsmigrate.changes import Doubt, Outcome
from kpsmigrate.cpp.arguments import Use
from kpsmigrate.cpp.declarations import Declaration, Kind
from kpsmigrate.cpp.heads import BlockKind, head_of, is_defined_name, namespace_of
from kpsmigrate.cpp.index import members_in
from kpsmigrate.cpp.lookup import Meaning
from kpsmigrate.cpp.names import Spelling, name_ending_at, starts_with, token_after_name, words_after
from kpsmigrate.cpp.places import place_at
from kpsmigrate.cpp.references import is_looked_up
from kpsmigrate.cpp.statements import in_initialiser_list
from kpsmigrate.cpp.view import View
from kpsmigrate.kinds.name.members import member_access, special_member_of
from kpsmigrate.kinds.name.moves import Moves, change, doubt
from kpsmigrate.kinds.name.rule import NameRule
from kpsmigrate.kinds.name.spelling import replace_last, respell


class Reference:
    """One occurrence of the last word of some rules' `from`, which declares nothing."""

    def __init__(self, moves: Moves, view: View, position: int, word: str) -> None:
        self.moves = moves
        self.view = view
        self.name = name_ending_at(view, position, word)
        self.after = token_after_name(view, self.name.end)[0]
        self._lookup = view.source.codebase.lookup

    def outcomes(self, rules: list[NameRule]) -> Iterator[Outcome]:
        view, name = self.view, self.name
        if (owner := special_member_of(view, name)) is not None:
            yield from self._special_member(rules, owner)
        elif name.is_member_access and self.after != "::" and len(name.parts) == 1:
            yield from member_access(rules, view, name)
        elif self._is_name():
            meanings = self._lookup.resolve(view, name.start, name.spelling, self.after == "::")
            for rule in rules:
                if outcome := self._under(rule, meanings):
                    yield outcome

    def _is_name(self) -> bool:
        view, name = self.view, self.name
        if name.is_dependent:
            return False
        is_bare = len(name.parts) == 1 and not name.rooted and "##" not in (name.before, self.after)
        return (
            not is_bare or is_looked_up(view, name.start, name.end) or in_initialiser_list(view, name.start)
        )

    def _special_member(self, rules: list[NameRule], owner: Spelling) -> Iterator[Outcome]:
        """A constructor or destructor is named after its class, with no qualifier of its own."""
        for meaning in self._lookup.resolve(self.view, self.name.start, owner, scope_only=True):
            for rule in rules:
                declared = meaning.declaration
                is_own = declared and declared.kind is Kind.CLASS and not self.name.is_member_access
                if rule.old in meaning.trail and not (is_own and self.moves.stays(rule, declared)):
                    yield change(rule, self.view.source, replace_last(rule, self.view, self.name))

    def _under(self, rule: NameRule, meanings: list[Meaning]) -> Outcome | None:
        matching = [meaning for meaning in meanings if rule.old in meaning.names]
        following = [] if matching else [m for m in meanings if self._follows_using(rule, m.declaration)]
        if not matching and not following:
            return self._unresolved(rule, meanings)
        roles = self._roles()
        if not roles - {Use.STRING, Use.MEMBER}:
            return None
        if Use.PASTED in roles or "##" in (self.name.before, self.after):
            return self._doubt(
                rule, "token-paste", "It is an operand of ##. Write {new} by hand if it is meant."
            )
        if roles - {Use.PLAIN, Use.STRING}:
            message = "The macro also declares or qualifies this word. Write {new} by hand if it is meant."
            return self._doubt(rule, "macro-argument", message)
        if any(self._is_other(rule, m) for m in meanings if m not in matching and m not in following):
            message = (
                "It means {old} in some #if arms or macro expansions only. Qualify it, or edit it by hand."
            )
            return self._doubt(rule, "ambiguous", message)
        if following:
            return change(rule, self.view.source, replace_last(rule, self.view, self.name))
        return self._rewrite(rule, matching[0].declaration)

    def _roles(self) -> set[Use]:
        name = self.name
        is_inner = len(name.parts) > 1 and self.after == "::"
        roles = [] if is_inner else self.view.source.codebase.arguments.roles(self.view, name.start, name.end)
        return {role.use for role in roles} or {Use.PLAIN}

    def _is_other(self, rule: NameRule, meaning: Meaning) -> bool:
        """Whether writing the new name would change what the site means in this reading."""
        is_same = any(self.moves.renamed(name) == rule.new for name in meaning.trail)
        return meaning.declaration is not None and not is_same

    def _follows_using(self, rule: NameRule, using: Declaration | None, depth: int = 0) -> bool:
        """`using old::A;` becomes `using new::B;`, so its uses become `B`."""
        if using is None or using.kind is not Kind.USING or rule.old[-1] == rule.new[-1] or depth > 8:
            return False
        return self.moves.context.may_change(using.view.source.path, rule) and any(
            rule.old in target.names or self._follows_using(rule, target.declaration, depth + 1)
            for target in self._lookup.targets(using)
        )

    def _rewrite(self, rule: NameRule, declaration: Declaration | None) -> Outcome | None:
        view, name, moves = self.view, self.name, self.moves
        inner = rule.new[len(rule.old) :] if starts_with(rule.new, rule.old) else ()
        if name.spelling.words == rule.new or (inner and words_after(view, name.end)[:1] == inner[:1]):
            return None
        stays = moves.stays(rule, declaration)
        if is_defined_name(view, name.start) and (stays or not self._is_enclosed_by_new(rule)):
            message = "This defines a part of {old} where {new} cannot be defined. Move it by hand."
            return self._doubt(rule, "definition", message)
        if (
            declaration
            and stays
            and declaration.view.source is view.source
            and self._is_part_of(declaration, rule)
        ):
            return None  # the finding at the definition covers it
        if self._defines_new(rule):
            message = (
                "{new} is declared here or further down, so it cannot be used yet. Reorder the code by hand."
            )
            return self._doubt(rule, "not-yet-declared", message)
        if edit := respell(moves, rule, view, name, self.after == "::"):
            return change(rule, view.source, edit)
        message = "{new} needs a leading :: here, which would join it to the type before it. Edit it by hand."
        return self._doubt(rule, "hidden-name", message)

    def _is_enclosed_by_new(self, rule: NameRule) -> bool:
        around = self.moves.renamed(namespace_of(self.view, self.view.block_at(self.name.start)))
        return starts_with(self.moves.renamed(rule.old), around)

    def _is_part_of(self, definition: Declaration, rule: NameRule) -> bool:
        """Inside a class that stays, or beside it with the new name out of sight."""
        body, position = definition.body, self.name.start
        if body and definition.view is self.view and body.open < position < body.close:
            return True
        if any(rule.old in owner.names for owner in self._lookup.owners(self.view, position)):
            return True
        return not place_at(self.view, position).members(rule.new[:-1], rule.new[-1])

    def _defines_new(self, rule: NameRule) -> bool:
        """As in `namespace core { using legacy::Clamp; }`, and in all the code above it."""
        view, position = self.view, self.name.start
        own = [d for d in members_in(view, rule.new[-1]) if d.scope == rule.new[:-1] and not d.of_class]
        if not own or any(declaration.start <= position for declaration in own):
            return False
        is_renamed = any(
            rule.keeps_scope and d.start <= position
            for d in members_in(view, rule.old[-1])
            if d.kind is Kind.NAMESPACE
        )
        return not is_renamed and not place_at(view, position).members(rule.new[:-1], rule.new[-1])

    def _unresolved(self, rule: NameRule, meanings: list[Meaning]) -> Doubt | None:
        """A name that lookup cannot place may still be `from`."""
        view, name = self.view, self.name
        if self._is_qualified_by_macro(rule):
            return self._doubt(
                rule, "macro-argument", "A macro turns this word into {old}. Edit the macro by hand."
            )
        words = name.spelling.words
        if (
            name.rooted
            or rule.old[-len(words) :] != words
            or (words == rule.new[-len(words) :]
            and len(words) > 1)
        ):
            return None
        assumed = view.source.codebase.assumed
        is_known = any(
            m.declaration or not m.names or (m.names[0] != words and m.names[0] in assumed) for m in meanings
        )
        if not is_known and (len(words) > 1 or self.after == "::" or view.source.fragment):
            message = "No declaration of this name is in sight, and it may be {old}. Qualify it, or edit it by hand."
            return self._doubt(rule, "unresolved", message)
        if len(words) == 1 and self._may_be_found_by_arguments(rule, meanings):
            message = "This call may reach {old} through the types of its arguments. Qualify it, or edit it by hand."
            return self._doubt(rule, "unresolved", message)
        return None

    def _is_qualified_by_macro(self, rule: NameRule) -> bool:
        """As in `CALL(Clamp)`, given `#define CALL(f) legacy::f()`."""
        view, name = self.view, self.name
        for role in (
            view.source.codebase.arguments.roles(view, name.start, name.end) if len(name.parts) == 1 else ()
        ):
            if role.use is Use.QUALIFIED and role.body:
                spelled = name_ending_at(role.body, role.position, rule.old[-1])
                if any(
                    rule.old in m.names
                    for m in self._lookup.resolve(role.body, spelled.start, spelled.spelling)
                ):
                    return True
        return False

    def _may_be_found_by_arguments(self, rule: NameRule, meanings: list[Meaning]) -> bool:
        view, position = self.view, self.name.start
        if self.after != "(" or head_of(view, view.block_at(position)).kind is BlockKind.CLASS:
            return False
        if view.next_token(token_after_name(view, self.name.end)[1] + 1)[0] == ")":
            return False
        if any(meaning.declaration or not meaning.names for meaning in meanings):
            return False
        functions = place_at(view, position).members(rule.old[:-1], rule.old[-1])
        return any(declaration.kind is Kind.FUNCTION for declaration in functions)

    def _doubt(self, rule: NameRule, code: str, message: str) -> Doubt:
        return doubt(rule, self.view.source, self.view.base + self.name.start, code, message)
