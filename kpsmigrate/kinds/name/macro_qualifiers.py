"""Names whose qualifier a macro supplies, as in `IN_STD vector` after `#define IN_STD std::`."""

from collections.abc import Iterator

from kpsmigrate.core.outcomes import Outcome
from kpsmigrate.cpp.preprocess.expanded_file import expanded_copies
from kpsmigrate.cpp.preprocess.lexer import is_identifier
from kpsmigrate.cpp.preprocess.open_macros import JOINING, OpenUse, open_use_before
from kpsmigrate.kinds.name.rule import NameRule
from kpsmigrate.kinds.name.sites import Site

QUALIFIED_BY_MACRO = "A macro qualifies this word, and it may be {old}. If it is, edit it by hand."


def qualifying_macro(site: Site) -> OpenUse | None:
    """Also one that makes the name a member in only some configurations."""
    use = open_use_before(site.variant, site.name.start) if site.name.before in JOINING else None
    return use if use and not use.endings <= {".", "->"} else None


def is_qualified_by_user(site: Site) -> bool:
    """Whether a macro's body starts with `::name`, and some use puts a scope before that."""
    macro, name = site.variant.macro, site.name
    if macro is None or not name.rooted or name.before:
        return False
    for user, position in site.code.expansions.direct_sites(macro):
        word = user.previous_token(position)[0]
        if is_identifier(word) and not site.code.macros.may_decorate(word):
            return True
    return False


def follow_qualified_by_macro(site: Site, use: OpenUse, rules: list[NameRule]) -> Iterator[Outcome]:
    """The qualifier serves other names too, so only the last word can change."""
    readings = list(_expanded(site, use))
    for rule in rules:
        verdicts = {verdict for each in readings for verdict in _verdicts(each, rule)} or {None}
        if verdicts == {True} and rule.keeps_scope and not _is_taken(readings, rule):
            yield site.change(rule, site.last_word_edit(rule))
        elif verdicts != {False}:
            yield site.diagnostic(rule, "macro-argument", QUALIFIED_BY_MACRO)


def _expanded(site: Site, use: OpenUse) -> Iterator[Site]:
    """The site as each definition of the macro leaves it."""
    variant, (position, word) = site.variant, site.name.parts[-1]
    span = variant.base + use.name.start, variant.base + use.end
    for copy in () if variant.macro else expanded_copies(variant.source, [span]):
        for offset in copy.offsets_from((None, position)):
            yield from (Site(site.moves, each, offset, word) for each in copy.variants_at(offset))


def _verdicts(site: Site, rule: NameRule) -> set[bool | None]:
    if site.name.is_member_access or site.name.is_dependent:
        return {False if site.name.is_member_access else None}
    bindings = site.resolve(site.name.spelling)
    return {rule.old in each.names if each.names else None for each in bindings} or {None}


def _is_taken(readings: list[Site], rule: NameRule) -> bool:
    for site in readings:
        spelling = site.name.spelling
        found = site.resolve(spelling._replace(words=(*spelling.words[:-1], rule.new[-1])))
        if any(each.declaration and rule.new not in each.names for each in found):
            return True
    return False
