"""Classes and functions that an example declares in another namespace than before."""

from collections import defaultdict
from collections.abc import Iterator

from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.semantics.declarations import Declaration, Kind
from kpsmigrate.cpp.semantics.declaring import members_of
from kpsmigrate.cpp.semantics.index import namespace_members
from kpsmigrate.cpp.syntax.names import FullName
from kpsmigrate.learn.examples import Example, Examples
from kpsmigrate.learn.judging import Verdict
from kpsmigrate.learn.swaps import Swap, has_other_namespaces

_MOST_FILES = 20  # where more change their namespaces, the uses show what moved
_MOVABLE = (Kind.CLASS, Kind.FUNCTION, Kind.ALIAS, Kind.FIELD)


def relocations(examples: Examples) -> Iterator[tuple[FullName, FullName, Swap]]:
    """The old and the new name of each, with its two declarations."""
    changed = list(filter(has_other_namespaces, examples.files.values()))
    for example in changed if len(changed) <= _MOST_FILES else ():
        before, after = _declared(example.old), _declared(example.new)
        for word in before.keys() & after.keys():
            left, entered = before[word].keys() - after[word], after[word].keys() - before[word]
            if len(left) == len(entered) == 1:
                old, new = left.pop(), entered.pop()
                if not examples.new.declarations_in_root((*old, word), example.new):
                    yield (*old, word), (*new, word), _swap(example, before[word][old], after[word][new])


def _declared(source: SourceFile) -> dict[str, dict[FullName, Declaration]]:
    """By word, and then by namespace."""
    declared: dict[str, dict[FullName, Declaration]] = defaultdict(dict)
    for variant in source.variants[:1]:
        for each in namespace_members(variant, variant.block_at(0)):
            if each.kind in _MOVABLE and each.scope is not None:
                declared[each.name].setdefault(each.scope, each)
    return declared


def _swap(example: Example, old: Declaration, new: Declaration) -> Swap:
    sides = (example.alignment.old, old), (example.alignment.new, new)
    return Swap(example, *(tokens.touching(each.offset, each.offset + 1)[0] for tokens, each in sides))


def judge_relocation(example: Example, old: FullName, new: FullName) -> Verdict:
    """Braces can be set in many ways, so the declarations decide."""
    for name, verdict in ((new, Verdict.CONFIRMED), (old, Verdict.CONTRADICTED)):
        declared = (each for variant in example.new.variants for each in members_of(variant, name[-1]))
        if any(each.scope == name[:-1] for each in declared):
            return verdict
    return Verdict.UNKNOWN
