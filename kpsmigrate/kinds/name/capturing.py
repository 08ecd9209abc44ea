"""Uses of an outer name that a renamed definition would come to hide.

With `a::Old` to `a::Size`, a bare `Size()` in `a` that means `::Size` must be qualified.
"""

from collections.abc import Iterator

from kpsmigrate.changes import Outcome
from kpsmigrate.cpp.declarations import Kind
from kpsmigrate.cpp.declaring import declarations_of
from kpsmigrate.cpp.heads import namespace_of
from kpsmigrate.cpp.names import FullName, starts_with
from kpsmigrate.cpp.references import is_looked_up
from kpsmigrate.kinds.name.moves import Moves
from kpsmigrate.kinds.name.rule import NameRule
from kpsmigrate.kinds.name.sites import Site
from kpsmigrate.kinds.name.spelling import qualifier_edit


def protect_outer_names(moves: Moves, rule: NameRule) -> Iterator[Outcome]:
    code = moves.context.code
    everything = code.visibility.of(code.files)
    for name in (rule.new[:depth] for depth in range(2, len(rule.new) + 1)):
        word = name[-1]
        if starts_with(rule.old, name) or code.index(word).members(name[:-1], everything):
            continue
        for source in map(code.outline, code.files_holding(word)):
            for offset in source.offsets_of(word):
                for view in source.views_at(offset):
                    site = Site(moves, view, offset - view.base, word)
                    if outer := _captured(site, rule, name):
                        yield _protected(site, rule, outer)


def _captured(site: Site, rule: NameRule, name: FullName) -> FullName | None:
    view, start = site.view, site.name.start
    if len(site.name.parts) > 1 or site.name.rooted or not is_looked_up(view, start, site.name.end):
        return None
    around = namespace_of(view, view.block_at(start))
    if not starts_with(around, name[:-1]) or starts_with(around, rule.old):
        return None
    old = site.place.members(rule.old[:-1], rule.old[-1])
    if not old or start in declarations_of(view, name[-1]).by_position:
        return None
    if site.is_scope and all(declaration.kind in (Kind.FUNCTION, Kind.FIELD) for declaration in old):
        return None
    for names, _, declared in site.resolve(site.name.spelling):
        if names and len(names[-1]) < len(name) and declared and not site.moves.by_old.keys() & names:
            return names[-1]
    return None


def _protected(site: Site, rule: NameRule, outer: FullName) -> Outcome:
    may_change = site.moves.context.may_change(site.view.source.path, rule)
    edit = qualifier_edit(site.moves, site.view, site.name.start, outer) if may_change else None
    message = "{new} will hide what this name means now. Qualify it by hand."
    return site.change(rule, edit) if edit else site.doubt(rule, "name-clash", message)
