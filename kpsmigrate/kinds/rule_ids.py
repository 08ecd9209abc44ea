"""Rules may share an id, but an edit must lead back to the one rule that made it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from copy import copy
from typing import TypeVar

from kpsmigrate.core.outcomes import Change
from kpsmigrate.core.rule_ids import REPEAT_MARK, shown_id
from kpsmigrate.kinds.base import Deletion, Rule

_Step = TypeVar("_Step", Change, Deletion)


def told_apart(rules: Iterable[Rule]) -> Iterator[Rule]:
    """The rules of one pass, with a number after each repeated id."""
    seen: Counter[str] = Counter()
    for rule in rules:
        repeats = seen[rule.id]
        seen[rule.id] += 1
        if repeats:
            rule = copy(rule)
            rule.id += f"{REPEAT_MARK}{repeats}"
        yield rule


def with_shown_ids(group: Iterable[_Step]) -> list[_Step]:
    return [member._replace(rule=shown_id(member.rule)) for member in group]
