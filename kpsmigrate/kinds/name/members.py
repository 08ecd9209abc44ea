"""Names that belong to a class: constructors, destructors and members reached through an object."""

from collections.abc import Iterator

from kpsmigrate.changes import Outcome
from kpsmigrate.cpp.declarations import Declaration, Kind
from kpsmigrate.cpp.heads import BlockKind, head_of
from kpsmigrate.cpp.index import members_in
from kpsmigrate.cpp.names import Spelling, name_ending_at
from kpsmigrate.cpp.places import Place
from kpsmigrate.kinds.name.rule import NameRule
from kpsmigrate.kinds.name.sites import Site

_UNKNOWN_OBJECT = "The type that it belongs to is unknown, and this may be {old}. If it is, edit it by hand."


def special_member_of(site: Site) -> Spelling | None:
    """The class, where a name is the last `A` of `A::A`, `A::~A`, `p->~A` or `struct A { ~A`."""
    view, name = site.view, site.name
    if name.before != "~":
        is_repeated = len(name.parts) > 1 and name.parts[-1].text == name.parts[-2].text
        return _class_before(site) if is_repeated and site.after in ("(", ";") else None
    tilde = view.previous_token(name.start)[1]
    before = view.previous_token(tilde)[0]
    if before == "::":
        words, rooted = name_ending_at(view, tilde, "~").spelling
        return Spelling(words[:-1], rooted) if len(words) > 1 else name.spelling
    in_class = head_of(view, view.block_at(tilde)).kind is BlockKind.CLASS and before not in "=(,"
    return name.spelling if before in (".", "->") or in_class else None


def _class_before(site: Site) -> Spelling | None:
    """In `log::log(x)`, the first may be a namespace."""
    words, rooted = site.name.spelling
    owner = Spelling(words[:-1], rooted)
    meanings = site.code.lookup.resolve(site.view, site.name.start, owner, scope_only=True)
    return None if any(m.declaration and m.declaration.kind is Kind.NAMESPACE for m in meanings) else owner


def destructor_call(site: Site, rule: NameRule) -> Iterator[Outcome]:
    """In `p->~A()`, the object's class supplies the name where the code around it has no `A`."""
    view, word = site.view, rule.old[-1]
    declared = [*site.code.index(word).everywhere(site.place.files), *members_in(view, word)]
    scopes = {found.scope for found in declared if found.kind is Kind.CLASS}
    if scopes == {rule.old[:-1]}:
        yield site.change(rule, site.last_word_edit(rule))
    elif rule.old[:-1] in scopes and word != rule.new[-1]:
        yield site.doubt(rule, "member-access", _UNKNOWN_OBJECT)


def member_access(site: Site, rules: list[NameRule]) -> Iterator[Outcome]:
    """`this->f` is looked up in the class. The type of any other object is unknown, as is `T` in `T::f`."""
    view = site.view
    is_own = view.previous_token(view.previous_token(site.name.start)[1])[0] == "this"
    for rule in rules:
        declared = site.code.declarations_in_root(rule.old, view.source)
        if not any(found.of_class or _may_be_base(site, rule, found) for found in declared):
            continue
        meanings = site.resolve(site.name.spelling) if is_own else []
        is_other = any(meaning.declaration and rule.old not in meaning.names for meaning in meanings)
        if meanings and rule.keeps_scope and all(rule.old in meaning.names for meaning in meanings):
            yield site.change(rule, site.last_word_edit(rule))
        elif not is_other and (view.macro or site.place.members(rule.old[:-1], rule.old[-1])):
            yield site.doubt(rule, "member-access", _UNKNOWN_OBJECT)


def _may_be_base(site: Site, rule: NameRule, declared: Declaration) -> bool:
    """`T::Old` names a base of `T`, unless classes have members of that name."""
    if declared.kind is not Kind.CLASS or site.name.is_member_access or rule.old[-1] == rule.new[-1]:
        return False
    word = declared.name
    return not (
        site.code.index(word).has_class_members(site.code.visibility.headers)
        or site.place.sees_class_member(word)
    )


def overrides(rule: NameRule, member: Declaration) -> bool:
    """Whether a member hides or overrides `from`, which a base of its class declares."""
    view = member.view
    if not member.of_class:
        return False
    place, body = Place(view, member.position), view.block_at(member.position)
    inherited = view.source.codebase.lookup.qualified.inherited(place, body, member.name, scope_only=False)
    return any(rule.old in meaning.names for meaning in inherited)
