"""Names whose qualifier a macro supplies, as in `IN_STD vector` after `#define IN_STD std::`."""

from collections.abc import Iterator

from kpsmigrate.core.edits import Span
from kpsmigrate.core.outcomes import Outcome
from kpsmigrate.cpp.preprocess.expanded_file import expanded_copies
from kpsmigrate.cpp.preprocess.lexer import is_identifier
from kpsmigrate.cpp.preprocess.open_macros import JOINING, open_use_before
from kpsmigrate.kinds.name.members import member_access
from kpsmigrate.kinds.name.rule import NameRule
from kpsmigrate.kinds.name.sites import Site

QUALIFIED_BY_MACRO = "A macro qualifies this word, and it may be {old}. If it is, edit it by hand."


def qualifying_macro(site: Site) -> Span | None:
    """Its use. It may make the name a member in some configurations."""
    variant, name = site.variant, site.name
    if name.before not in JOINING:
        return None
    if use := open_use_before(variant, name.start):
        return None if use.endings <= {".", "->"} else (use.name.start, use.end)
    bracket, at = variant.previous_token(variant.previous_token(name.start)[1])
    if name.is_dependent and bracket == ")":  # `SPACE(util)::`
        callee, start = variant.previous_token(max(variant.opening(at), 0))
        return (start, at + 1) if callee in site.code.macros else None
    return None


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


def follow_qualified_by_macro(site: Site, use: Span, rules: list[NameRule]) -> Iterator[Outcome]:
    """The qualifier serves other names too, so only the last word can change."""
    readings = list(_expanded(site, use))
    for rule in rules:
        verdicts = {verdict for each in readings for verdict in _verdicts(each, rule)} or {None}
        if verdicts == {True} and rule.keeps_scope and not _is_taken(readings, rule):
            yield site.change(rule, site.last_word_edit(rule))
        elif True in verdicts or (None in verdicts and _may_name_scope(site, use, rule)):
            yield site.diagnostic(rule, "macro-argument", QUALIFIED_BY_MACRO)
        elif None in verdicts:
            yield from member_access(site, [rule])


def _may_name_scope(site: Site, use: Span, rule: NameRule) -> bool:
    """Whether the macro may lead to the scope of `from`, and not just to some type."""
    variant = site.variant
    words = site.code.macros.with_expansions(variant.code[slice(*use)])
    is_given = variant.macro is not None and any(map(variant.macro.has_parameter, words))
    is_open = open_use_before(variant, site.name.start) is not None
    return is_open or (len(rule.old) > 1 and (is_given or rule.old[-2] in words))


def _expanded(site: Site, use: Span) -> Iterator[Site]:
    """The site as each definition of the macro leaves it."""
    variant, (position, word) = site.variant, site.name.parts[-1]
    for copy in () if variant.macro else expanded_copies(variant.source, [use]):
        for offset in copy.offsets_from((None, position)):
            yield from (Site(site.moves, each, offset, word) for each in copy.variants_at(offset))


def _verdicts(site: Site, rule: NameRule) -> set[bool | None]:
    name = site.name
    if name.is_member_access or name.is_dependent:
        return {False if name.is_member_access else None}
    bindings = site.resolve(name.spelling)
    is_unknown = not any(each.declaration or rule.old in each.names for each in bindings)
    if is_unknown and name.rooted and len(name.parts) == 1:
        return set()  # a build without namespaces, in which the declaration is the same
    return {rule.old in each.names if each.names else None for each in bindings} or {None}


def _is_taken(readings: list[Site], rule: NameRule) -> bool:
    for site in readings:
        spelling = site.name.spelling
        found = site.resolve(spelling._replace(words=(*spelling.words[:-1], rule.new[-1])))
        if any(each.declaration and rule.new not in each.names for each in found):
            return True
    return False
