"""Finding what only stands for something else: forwarding headers, and aliases in headers."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import cast

from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.cpp.syntax.names import FullName, written
from kpsmigrate.kinds.include.moves import as_spelled
from kpsmigrate.kinds.include.retiring import forwarded_names
from kpsmigrate.kinds.include.rule import IncludeRule
from kpsmigrate.learn.aliases import Alias, aliases_in, may_hold_alias
from kpsmigrate.learn.drafts import Backing, Draft
from kpsmigrate.learn.examples import Examples
from kpsmigrate.learn.includes import with_folder_rules
from kpsmigrate.learn.mentions import count_mentions
from kpsmigrate.reports.text import count
from kpsmigrate.workspace.parallel import parallel_map
from kpsmigrate.workspace.tree import SourceTree, is_header

_MOST_TARGETS = 3


def shim_drafts(tree: SourceTree, paths: Sequence[str], jobs: int) -> list[Draft]:
    """The rules that retire the shims among `paths`, the most used first."""
    code = Codebase(tree)
    headers = [path for path in paths if tree.is_source(path) and is_header(path)]
    holders = [path for path in headers if may_hold_alias(tree.read(path))]
    found = parallel_map(lambda path: aliases_in(code.source_file(path)), holders, jobs)
    shims = _unanimous([shim for held in found for shim in held])
    drafts = [*map(_name_draft, shims.values()), *_include_drafts(code, headers, shims)]
    mentions = count_mentions(code, drafts)
    for draft in drafts:
        draft.remarks.append(f"About {count(mentions[draft], 'use')}.")
    return sorted(drafts, key=lambda draft: (-mentions[draft], draft.old))


def _unanimous(shims: list[Alias]) -> dict[FullName, Alias]:
    """Those that every header declares alike, each leading past the other shims."""
    readings = defaultdict(set)
    for shim in shims:
        readings[shim.name].add(shim.target)
    kept = {shim.name: shim for shim in shims if shim.target and len(readings[shim.name]) == 1}
    return {
        name: shim._replace(target=target) for name, shim in kept.items() if (target := _final(name, kept))
    }


def _final(name: FullName, shims: dict[FullName, Alias]) -> FullName | None:
    """None where the aliases form a circle."""
    for _ in range(len(shims) + 1):
        start = next((name[:depth] for depth in range(len(name), 0, -1) if name[:depth] in shims), None)
        if start is None:
            return name
        name = (*(shims[start].target or ()), *name[len(start) :])
    return None


def _name_draft(shim: Alias) -> Draft:
    old = written(shim.name)
    sample = f"{old}::Run();" if shim.is_namespace else f"using Short = {old};"
    return Draft("name", old, written(shim.target or ()), Backing.SAME, [sample], retire=True)


def _include_drafts(code: Codebase, headers: Sequence[str], shims: dict[FullName, Alias]) -> Iterator[Draft]:
    forwards = {path: found for path in headers if (found := _forwards(code, path, shims))}
    drafts = []
    for path in forwards:
        targets = tuple(dict.fromkeys(_final_headers(path, forwards, (path,))))
        name = _included_as(code, path)
        if targets and name not in targets:
            new = targets[0] if len(targets) == 1 else targets
            drafts.append(Draft("include", name, new, Backing.SAME, [f'#include "{name}"'], retire=True))
    staying = [path for path in code.tree.sources if path not in forwards]
    return with_folder_rules(drafts, code.tree.sources, staying)


def _forwards(code: Codebase, path: str, shims: dict[FullName, Alias]) -> list[tuple[str, str]]:
    """The names and files of the headers that can take this one's place everywhere."""
    data = code.tree.read(path)
    if b"include" not in data:
        return []
    header = code.source_file(path)
    names = forwarded_names(header)
    if names is None or not shims.keys() >= set(names):
        return []
    resolved = code.includes.included_by(path)
    has_namesake = any(posixpath.basename(file) == posixpath.basename(path) for _, file in resolved)
    if len(resolved) > (_MOST_TARGETS if names or has_namesake else 1):
        return []  # it gathers the parts of a library, and is meant to stay
    if len(resolved) < len(header.includes) or any(
        header.conditionals.at(line.directive.start) for line, _ in resolved
    ):
        return []
    return [
        (line.name if code.includes.resolve("", line.name, True) == file else as_spelled(file), file)
        for line, file in resolved
    ]


def _final_headers(
    path: str, forwards: dict[str, list[tuple[str, str]]], seen: tuple[str, ...]
) -> Iterator[str]:
    for name, file in forwards[path]:
        if file not in forwards:
            yield name
        elif file not in seen:
            yield from _final_headers(file, forwards, (*seen, file))


def _included_as(code: Codebase, path: str) -> str:
    """The way that most files name a header, unless that works only beside it."""
    spellings = Counter(
        line.name
        for includer, _ in code.visibility.includers(path)
        for line, file in code.includes.included_by(includer)
        if file == path and "/" in line.name and as_spelled(path).endswith(line.name)
    )
    return next((name for name, _ in spellings.most_common(1)), as_spelled(path))


def lost_aliases(examples: Examples, headers: Sequence[Draft]) -> list[Draft]:
    """The rules that users of a forwarding header need once it is gone, shown by the examples or not."""
    old, new = examples.old, examples.new
    rules = [cast(IncludeRule, draft.rule("")) for draft in headers if draft.retire]
    paths = [
        path
        for path in old.tree.sources
        if path not in new.tree and any(rule.covers(path[max(path.find(rule.old), 0) :]) for rule in rules)
    ]
    forwarders = [header for header in map(old.source_file, paths) if forwarded_names(header)]
    shims = _unanimous([shim for header in forwarders for shim in aliases_in(header)])
    drafts = [
        _name_draft(shim)
        for name, shim in shims.items()
        if not new.index(name[-1]).members(name[:-1], new.visibility.headers)
    ]
    uses = count_mentions(old, drafts)
    remark = "Only a header that the examples retire declares this alias."
    return [
        replace(draft, retire=False, backing=Backing.IMPLIED, remarks=[remark])
        for draft in drafts
        if uses[draft]
    ]
