"""How `word` rules and the renames of the same words depend on each other."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from kpsmigrate.core.outcomes import Change, Diagnostic, Ending, Outcome
from kpsmigrate.core.rule_ids import shown_id
from kpsmigrate.kinds.base import Rule


def without_reworded(outcomes: Sequence[Outcome], rewordings: Collection[Outcome]) -> list[Outcome]:
    """A string or a flag that a `word` rule is about to change holds no rename back."""
    offsets: dict[str, set[int]] = defaultdict(set)
    doubtful = {each.rule for each in rewordings if isinstance(each, Diagnostic)}
    for change in rewordings:
        for edit in change.edits if isinstance(change, Change) and change.rule not in doubtful else ():
            offsets[change.path].update(range(edit.start, edit.end))

    def is_reworded(doubt: Diagnostic) -> bool:
        return (doubt.fix[0].end - 1 if doubt.fix else doubt.offset) in offsets[doubt.path]

    return [each for each in outcomes if not (isinstance(each, Diagnostic) and is_reworded(each))]


def waiting_for(
    held: Sequence[Rule], rules: Sequence[Rule], found: Sequence[Outcome]
) -> Iterator[Diagnostic]:
    """Blockers for those `rules` that would change a word in prose while the code keeps it."""
    for rule in rules:
        rename = next(filter(rule.follows, held), None)
        first = rename and next((each for each in found if each.rule == rule.id), None)
        if rename and isinstance(first, Change):
            message = (
                f"This word goes with the rule {shown_id(rename.id)!r}, which is held back. "
                "Settle that first, or pass --partial."
            )
            yield Diagnostic(*first[:3], "held-back", message, ends=Ending.IN_ROOT)
