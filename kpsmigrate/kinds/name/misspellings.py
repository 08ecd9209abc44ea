"""Rules whose `from` names nothing, although the root has its scope."""

from collections.abc import Iterator, Sequence

from kpsmigrate.core.rule_ids import shown_id
from kpsmigrate.core.text import readable
from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.cpp.syntax.names import FullName, written
from kpsmigrate.kinds.name.moves import Moves
from kpsmigrate.kinds.name.rule import NameRule
from kpsmigrate.workspace.words import vocabulary

_MOST_RULES = 10  # each costs a search of the root
_MOST_SHOWN = 3
_MOST_TRIED = 20
_LEAST_LIKENESS = 60  # out of 100


def misspelled(moves: Moves, idle: Sequence[NameRule]) -> Iterator[str]:
    """A rule whose `to` is declared has been applied already."""
    code = moves.context.code
    # A long rule file with some work to do is a record of many changes, of which a tree needs only a part.
    is_worth_it = len(idle) <= _MOST_RULES or len(idle) == len(moves.rules)
    for rule in idle[:_MOST_RULES] if is_worth_it else ():
        if code.declares(rule.old) or code.declares(rule.new):
            continue
        depth = next(n for n in range(len(rule.old) - 1, -1, -1) if not n or code.declares(rule.old[:n]))
        scope, word = rule.old[:depth], rule.old[depth]
        nearest = _nearest(code, scope, word, rule.old[depth + 1 :])
        if scope or nearest:
            lack = f"{written(scope) or 'the root'} declares no `{word}`"
            hint = f" Did you mean {' or '.join(map(written, nearest))}?" if nearest else ""
            yield f"the rule {shown_id(rule.id)!r} matches nothing, since {readable(lack)}.{readable(hint)}"


def _nearest(code: Codebase, scope: FullName, word: str, rest: FullName) -> list[FullName]:
    """Like words in the same scope, then the same word in other scopes."""
    from rapidfuzz import fuzz, process

    holders = code.files_naming(scope[-1:])[scope[-1]] if scope else code.files
    words = sorted({each.decode("latin-1") for path in holders for each in vocabulary(code.tree.read(path))})
    alike = process.extract(
        word, words, scorer=fuzz.ratio, processor=str.lower, limit=_MOST_TRIED, score_cutoff=_LEAST_LIKENESS
    )
    names = [(*scope, each, *rest) for each, _, _ in alike]
    last = (word, *rest)[-1]
    names += ((*other, last) for other in sorted(code.index(last).scopes(code.visibility.everything)))
    return [name for name in dict.fromkeys(names) if code.declares(name)][:_MOST_SHOWN]
