"""Names that belong to a class: constructors, destructors and members reached through an object."""

from collections.abc import Iterator

from kpsmigrate.changes import Outcome
from kpsmigrate.cpp.declarations import Declaration, Kind
from kpsmigrate.cpp.heads import BlockKind, head_of
from kpsmigrate.cpp.names import Name, Spelling, name_ending_at
from kpsmigrate.cpp.places import place_at
from kpsmigrate.cpp.view import View
from kpsmigrate.kinds.name.moves import change, doubt
from kpsmigrate.kinds.name.rule import NameRule
from kpsmigrate.kinds.name.spelling import replace_last


def special_member_of(view: View, name: Name) -> Spelling | None:
    """The class, where a name is the last `A` of `A::A`, `A::~A`, `p->~A` or `struct A { ~A`."""
    words, rooted = name.spelling
    if name.before != "~":
        is_constructor = len(words) > 1 and words[-1] == words[-2] and view.next_token(name.end)[0] in "(;"
        return Spelling(words[:-1], rooted) if is_constructor and _is_class(view, name) else None
    before, at = view.previous_token(view.previous_token(name.start)[1])
    if before == "::":
        owner = name_ending_at(view, view.previous_token(name.start)[1], "~").spelling
        return Spelling(owner.words[:-1], owner.rooted) if len(owner.words) > 1 else name.spelling
    in_class = head_of(view, view.block_at(at + 1)).kind is BlockKind.CLASS and before not in "=(,"
    return name.spelling if before in (".", "->") or in_class else None


def _is_class(view: View, name: Name) -> bool:
    """In `log::log(x)`, the first may be a namespace."""
    words, rooted = name.spelling
    meanings = view.source.codebase.lookup.resolve(view, name.start, Spelling(words[:-1], rooted), True)
    return not any(m.declaration and m.declaration.kind is Kind.NAMESPACE for m in meanings)


def member_access(rules: list[NameRule], view: View, name: Name) -> Iterator[Outcome]:
    """`this->f` is looked up in the class. The type of any other object is unknown."""
    source = view.source
    is_own = view.previous_token(view.previous_token(name.start)[1])[0] == "this"
    for rule in rules:
        declared = source.codebase.declarations_in_root(rule.old, source)
        if not any(declaration.of_class for declaration in declared):
            continue
        meanings = source.codebase.lookup.resolve(view, name.start, name.spelling) if is_own else []
        if meanings and rule.keeps_scope and all(rule.old in meaning.names for meaning in meanings):
            yield change(rule, source, replace_last(rule, view, name))
        elif not any(meaning.declaration and rule.old not in meaning.names for meaning in meanings) and (
            view.macro or place_at(view, name.start).members(rule.old[:-1], rule.old[-1])
        ):
            message = "The object's type is unknown, and this may be {old}. If it is, edit it by hand."
            yield doubt(rule, source, view.base + name.start, "member-access", message)


def overrides(rule: NameRule, member: Declaration) -> bool:
    """Whether a member hides or overrides `from`, which a base of its class declares."""
    view = member.view
    body = view.block_at(member.position)
    if not member.of_class or not head_of(view, body).bases:
        return False
    return any(rule.old in m.names for m in view.source.codebase.lookup.inherited(view, body, member.name))
