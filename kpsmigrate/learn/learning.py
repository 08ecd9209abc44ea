"""From examples to rules."""

from collections.abc import Callable
from typing import NamedTuple

from kpsmigrate.learn.arguments import argument_drafts, declared_drafts, is_pasted_from
from kpsmigrate.learn.choosing import Chooser
from kpsmigrate.learn.drafts import Backing, Draft
from kpsmigrate.learn.examples import Examples
from kpsmigrate.learn.files import file_drafts, followed_guards
from kpsmigrate.learn.includes import header_to_add, include_drafts
from kpsmigrate.learn.keywords import keyword_drafts
from kpsmigrate.learn.members import member_drafts, renames_member
from kpsmigrate.learn.names import name_drafts
from kpsmigrate.learn.patterns import fewest, is_superseded, pattern_drafts, twin_drafts
from kpsmigrate.learn.shims import lost_aliases
from kpsmigrate.learn.swaps import Swaps, find_swaps
from kpsmigrate.learn.variables import merged_by_type, variable_drafts
from kpsmigrate.learn.words import word_drafts
from kpsmigrate.reports.text import count

STEPS = 5
_UNITS = {"variable": "declaration", "include": "line"}


class Learned(NamedTuple):
    rules: list[Draft]  # the best supported first
    refuted: list[Draft]


def learn_rules(examples: Examples, jobs: int = 0, advance: Callable[[], None] = lambda: None) -> Learned:
    """`advance` is called after each of the `STEPS`."""
    chooser = Chooser(examples, jobs)
    swaps = find_swaps(examples)
    advance()
    members = list(member_drafts(examples, swaps))
    drafts = _simple_drafts(examples, swaps, members)
    advance()
    simple = chooser.choose(drafts, [])
    simple += chooser.choose(
        _not_covered(lost_aliases(examples, simple), [*simple, *chooser.refuted]), simple
    )
    advance()
    drafts = [draft for draft in pattern_drafts(examples, simple) if not renames_member(draft, members)]
    drafts += keyword_drafts(examples)
    advance()
    patterns = fewest(chooser.choose(drafts, simple))
    patterns = fewest([*patterns, *chooser.choose(list(twin_drafts(examples, patterns)), simple)])
    advance()
    rules = merged_by_type([*(draft for draft in simple if not is_superseded(draft, patterns)), *patterns])
    arguments = list(argument_drafts(examples, swaps))
    rules = [rule for rule in rules if not is_pasted_from(examples, rule, arguments)]
    rules += (*arguments, *file_drafts(examples))
    rules += word_drafts(examples, rules, jobs)
    moved_headers = [rule for rule in rules if rule.kind == "include"]
    for rule in rules:
        rule.remarks[:0] = _support(rule)
        if rule.kind in ("name", "pattern"):
            rule.include = header_to_add(examples, rule, moved_headers)
    rules.sort(key=lambda rule: (-len(rule.evidence.confirmed), rule.old))
    return Learned(rules, chooser.refuted)


def _simple_drafts(examples: Examples, swaps: Swaps, members: list[Draft]) -> list[Draft]:
    """Those for names, variables and headers. A `file` rule renames include guards by itself."""
    drafts = [*name_drafts(examples, swaps, members), *variable_drafts(examples, swaps)]
    taken = {(draft.kind, draft.old) for draft in drafts}
    by_macros = {(draft.kind, draft.old): draft for draft in declared_drafts(examples, swaps)}
    drafts += (draft for key, draft in by_macros.items() if key not in taken)
    guards = followed_guards(examples)
    return [*(draft for draft in drafts if (draft.old, draft.new) not in guards), *include_drafts(examples)]


def _not_covered(drafts: list[Draft], tried: list[Draft]) -> list[Draft]:
    names = tuple(f"{draft.old}::" for draft in tried if draft.kind == "name")
    return [draft for draft in drafts if not f"{draft.old}::".startswith(names)]


def _support(rule: Draft) -> list[str]:
    evidence, unit = rule.evidence, _UNITS.get(rule.kind, "site")
    if not evidence.confirmed:
        return ["Not seen in the examples."]
    if rule.kind == "file":
        return [f"Moves {count(len(evidence.files), 'file')}."]
    seen = f"Seen at {count(len(evidence.confirmed), unit)} in {count(len(evidence.files), 'file')}."
    others = count(len(evidence.contradicted), unit)
    if rule.exclude:
        return [seen, f"The excluded files treat {others} otherwise."]
    if evidence.contradicted and rule.backing is Backing.SAME:
        return [seen, f"The examples leave {others} alone, but both spellings mean the same."]
    if evidence.contradicted:
        return [seen, f"The examples treat {others} otherwise, but the old name ends."]
    return [seen]
