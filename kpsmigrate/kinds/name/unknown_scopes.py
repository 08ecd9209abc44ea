"""Names whose enclosing namespace is opened by something that lookup does not follow."""

from collections.abc import Iterator
from typing import NamedTuple

from kpsmigrate.core.outcomes import Diagnostic, Ending
from kpsmigrate.cpp.preprocess.block_includes import is_in_included_namespace
from kpsmigrate.cpp.preprocess.undefined_openers import is_placeholder, undefined_opener_at
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.semantics.declarations import Declaration
from kpsmigrate.cpp.semantics.declaring import declarations_of
from kpsmigrate.cpp.syntax.heads import namespace_at
from kpsmigrate.cpp.syntax.names import FullName, name_ending_at, starts_with
from kpsmigrate.cpp.syntax.references import is_looked_up
from kpsmigrate.kinds.name.macro_names import is_macro_use
from kpsmigrate.kinds.name.moves import Moves, diagnostic
from kpsmigrate.kinds.name.rule import NameRule
from kpsmigrate.kinds.name.sites import Site


class _Gap(NamedTuple):
    """The namespaces that an undefined macro may open or name, just inside `outer`."""

    macro: str
    outer: FullName
    depth: int  # how many components of a name inside it are, as written, those of `outer` and the macro

    def may_give(self, name: FullName, inner: FullName) -> bool:
        is_longer = len(name) > len(self.outer) + len(inner)
        return (
            is_longer
            and starts_with(name, self.outer)
            and name[-len(inner) :] == inner
            and self.macro not in name
        )


def between_includes(variant: Variant, offset: int, rules: list[NameRule]) -> list[Diagnostic]:
    """For the rules that a name may spell, where the namespace around it is not in its own file."""
    if variant.macro or not is_in_included_namespace(variant.source, offset):
        return []
    spelling = name_ending_at(variant, offset, rules[0].old[-1]).spelling
    words = spelling.words
    is_full = spelling.rooted or any(len(words) > 1 and rule.old == words for rule in rules)
    message = "An included file opens the namespace around it. If this is {old}, edit it by hand."
    # It may be the definition, which takes every reference along.
    return [
        diagnostic(rule, variant.source, offset, "unbalanced", message)._replace(ends=Ending.IN_ROOT)
        for rule in rules
        if not is_full and rule.old[-len(words) :] == words and not is_macro_use(rule, variant, offset)
    ]


def under_undefined_macro(
    moves: Moves, variant: Variant, position: int, rules: list[NameRule]
) -> Iterator[Diagnostic]:
    """For a word that means no rule's name as it is written, and may if a macro opens a namespace."""
    if (gap := _gap_at(variant, position)) is None:
        return
    site = Site(moves, variant, position, rules[0].old[-1])
    declared = declarations_of(variant, rules[0].old[-1]).by_position.get(position)
    message = (
        f"Nothing in sight defines {gap.macro}, and this is {{old}} if it gives that namespace. "
        "Add the folder of its header to `include-dirs`."
    )
    for rule in rules:
        if _may_be_declared_inside(declared, rule) if declared else _may_name(site, gap, rule):
            found = site.diagnostic(rule, "unresolved", message)
            # A definition takes every reference along.
            yield found._replace(ends=Ending.IN_ROOT) if declared else found


def _gap_at(variant: Variant, position: int) -> _Gap | None:
    if opener := undefined_opener_at(variant, position):
        outer = namespace_at(variant, opener.start)
        return _Gap(opener.name, outer, len(outer))
    around = namespace_at(variant, position)
    gaps = (
        _Gap(word, around[:depth], depth + 1) for depth, word in enumerate(around) if is_placeholder(word)
    )
    return next(gaps, None)


def _may_name(site: Site, gap: _Gap, rule: NameRule) -> bool:
    name = site.name
    if name.rooted or not is_looked_up(site.variant, name.start, name.parts[0].end):
        return False
    return any(
        _may_be_declared_inside(binding.declaration, rule)
        if binding.declaration
        else bool(binding.names) and gap.may_give(rule.old, name.spelling.words)
        for binding in site.resolve(name.spelling)
    )


def _may_be_declared_inside(declared: Declaration, rule: NameRule) -> bool:
    gap = _gap_at(declared.variant, declared.position)
    if gap is None or declared.scope is None:
        return False
    return gap.may_give(rule.old, (*declared.scope[gap.depth :], declared.name))
