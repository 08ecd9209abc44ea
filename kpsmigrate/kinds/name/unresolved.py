"""Names that lookup does not lead to a rule's `from`, and that may mean it all the same."""

from kpsmigrate.changes import Doubt
from kpsmigrate.cpp.arguments import Use
from kpsmigrate.cpp.declarations import Kind
from kpsmigrate.cpp.heads import BlockKind, head_of
from kpsmigrate.cpp.meanings import Meaning
from kpsmigrate.cpp.names import name_ending_at
from kpsmigrate.kinds.name.rule import NameRule
from kpsmigrate.kinds.name.sites import Site


def unresolved(site: Site, rules: list[NameRule], meanings: list[Meaning]) -> Doubt | None:
    words, rooted = site.name.spelling
    for rule in rules:
        if len(words) == 1 and _is_qualified_by_macro(site, rule):
            return site.doubt(
                rule, "macro-argument", "A macro turns this into {old}. Edit the macro by hand."
            )
        is_new = len(words) > 1 and rule.new[-len(words) :] == words
        if rooted or is_new or rule.old[-len(words) :] != words:
            continue
        if (len(words) > 1 or site.is_scope or site.view.source.fragment) and not _is_known(site, meanings):
            message = "No declaration of it is in sight, and it may be {old}. Qualify it, or edit it by hand."
            return site.doubt(rule, "unresolved", message)
        if len(words) == 1 and _may_be_found_by_arguments(site, rule, meanings):
            message = (
                "The types of its arguments may lead this call to {old}. Qualify it, or edit it by hand."
            )
            return site.doubt(rule, "unresolved", message)
    return None


def _is_known(site: Site, meanings: list[Meaning]) -> bool:
    """Lookup takes what nothing declares as a global name, which says nothing."""
    words = site.name.spelling.words
    return any(meaning.declaration or meaning.names != (words,) for meaning in meanings)


def _is_qualified_by_macro(site: Site, rule: NameRule) -> bool:
    """As in `CALL(Clamp)`, given `#define CALL(f) old::f()`."""
    for use, body, position, _ in site.roles:
        if use is Use.QUALIFIED and body:
            spelled = name_ending_at(body, position, rule.old[-1])
            if any(
                rule.old in m.names for m in site.code.lookup.resolve(body, spelled.start, spelled.spelling)
            ):
                return True
    return False


def _may_be_found_by_arguments(site: Site, rule: NameRule, meanings: list[Meaning]) -> bool:
    view = site.view
    is_call = site.after == "(" and view.next_token(site.after_at + 1)[0] != ")"
    if not is_call or head_of(view, view.block_at(site.name.start)).kind is BlockKind.CLASS:
        return False
    if any(meaning.declaration or not meaning.names for meaning in meanings):
        return False
    return any(found.kind is Kind.FUNCTION for found in site.place.members(rule.old[:-1], rule.old[-1]))
