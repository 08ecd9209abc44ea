"""Statements that go to one namespace side by side share its braces."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from kpsmigrate.core.outcomes import AtomicGroup, Change
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.kinds.base import Revisions
from kpsmigrate.kinds.name.relocation.crossings import Import, Seam
from kpsmigrate.kinds.name.relocation.definitions import Relocation
from kpsmigrate.kinds.name.rule import NameRule
from kpsmigrate.kinds.preview import Preview


def joined_neighbours(preview: Preview, rules: Mapping[str, NameRule]) -> Revisions:
    """It waits for the audit, since any rule may be held back until then."""
    by_path = defaultdict(list)
    for change in preview.changes:
        if isinstance(change, Relocation) and change.edits and change.path in preview.before.tree.sources:
            by_path[change.path].append(change)
    return {
        change: [joined]
        for path, changes in by_path.items()
        for chain in _chains(preview.before.source_file(path), changes, rules)
        if len(chain) > 1
        for change, joined in zip(chain, _joined(chain), strict=True)
    }


def _chains(
    source: SourceFile, changes: list[Relocation], rules: Mapping[str, NameRule]
) -> list[list[Change]]:
    chains: list[list[Change]] = []
    for change in sorted(changes, key=lambda each: each.offset):
        last = chains[-1][-1] if chains else None
        if last and rules[last.rule].new[:-1] == rules[change.rule].new[:-1] and _touch(source, last, change):
            chains[-1].append(change)
        else:
            chains.append([change])
    return chains


def _touch(source: SourceFile, first: Change, second: Change) -> bool:
    leaving, entering = first.edits[-1], second.edits[0]
    if not (isinstance(leaving, Seam) and isinstance(entering, Seam)):
        return False
    is_blank = not source.code[leaving.start : entering.start].strip()
    return is_blank and not source.has_directive(leaving.start, entering.start)


def _joined(chain: list[Change]) -> Iterator[Change]:
    group = AtomicGroup("shared braces", path=chain[0].path, span=(chain[0].offset, chain[-1].offset))
    imported = set()
    for change in chain:
        edits = list(change.edits)
        if change is not chain[0]:
            del edits[0]
        if change is not chain[-1]:
            del edits[-1]
        kept = [edit for edit in edits if not (isinstance(edit, Import) and edit.parts in imported)]
        imported |= {edit.parts for edit in kept if isinstance(edit, Import)}
        yield change._replace(edits=tuple(kept), atomic_groups=(*change.atomic_groups, group))
