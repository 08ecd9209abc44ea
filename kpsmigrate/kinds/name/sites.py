"""One occurrence of the last word of a rule's `from`, with the qualifiers before it."""

from kpsmigrate.changes import Change, Doubt, Edit, replace
from kpsmigrate.cpp.arguments import Role
from kpsmigrate.cpp.meanings import Meaning
from kpsmigrate.cpp.names import Spelling, name_ending_at, token_after_name, written
from kpsmigrate.cpp.places import Place
from kpsmigrate.cpp.view import View
from kpsmigrate.kinds.name.moves import Moves, change, doubt
from kpsmigrate.kinds.name.rule import NameRule

TAGS = ("struct", "class", "union", "enum")


class Site:
    def __init__(self, moves: Moves, view: View, position: int, word: str) -> None:
        self.moves = moves
        self.view = view
        self.code = view.source.codebase
        self.name = name_ending_at(view, position, word)
        self.after, self.after_at = token_after_name(view, position + len(word))
        self.is_scope = self.after == "::"
        self.is_pasted = "##" in (self.name.before, self.after)

    @property
    def place(self) -> Place:
        return Place(self.view, self.name.start)

    @property
    def roles(self) -> list[Role]:
        """What macros do with it. None can break up `a::b::`."""
        name = self.name
        is_inner = len(name.parts) > 1 and self.is_scope
        return [] if is_inner else self.code.arguments.roles(self.view, name.start, name.end)

    def resolve(self, spelling: Spelling) -> list[Meaning]:
        is_tag = self.name.before in TAGS  # which no variable can hide
        return self.code.lookup.resolve(self.view, self.name.start, spelling, self.is_scope or is_tag)

    def last_word_edit(self, rule: NameRule) -> Edit:
        base = self.view.base
        return replace(base + self.name.parts[-1].start, base + self.name.end, rule.new[-1])

    def change(self, rule: NameRule, *edits: Edit) -> Change:
        return change(rule, self.view.source, *edits)

    def doubt(self, rule: NameRule, code: str, message: str) -> Doubt:
        found = doubt(rule, self.view.source, self.view.base + self.name.start, code, message)
        return (
            found._replace(fix=(self._plain_edit(rule),))
            if self.name.parts[-1].text == rule.old[-1]
            else found
        )

    def _plain_edit(self, rule: NameRule) -> Edit:
        """What the rule writes where nothing is in the way."""
        if rule.keeps_scope or self.name.is_member_access:
            return self.last_word_edit(rule)
        base = self.view.base
        return replace(base + self.name.parts[0].start, base + self.name.end, written(rule.new))
