"""Drafting `include` rules, and the `include` key of other rules."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from rapidfuzz.fuzz import ratio

from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.syntax.names import common_depth
from kpsmigrate.editing.headers import Header
from kpsmigrate.kinds.file.paths import folder_of, joined
from kpsmigrate.kinds.include.moves import as_spelled
from kpsmigrate.kinds.include.retiring import forwarded_names
from kpsmigrate.learn.drafts import Backing, Draft
from kpsmigrate.learn.examples import Example, Examples
from kpsmigrate.workspace.tree import is_header

_LEAST_LIKENESS = 85  # percent
_LEAST_SHARE = 0.8  # that counts as nearly all


def headers_of(source: SourceFile) -> dict[Header, str | None]:
    """The included headers, each with its file. One beside the includer is named from the root."""
    headers = {}
    for line in source.includes:
        file = source.codebase.includes.resolve(source.path, line.name, line.quoted)
        beside = joined(folder_of(as_spelled(source.path)), line.name)
        is_beside = file and line.quoted and as_spelled(file) == beside
        headers[Header(beside if is_beside else line.name, line.quoted)] = file
    return headers


def as_key(header: Header) -> str:
    return header.name if header.quoted else str(header)


def include_drafts(examples: Examples) -> list[Draft]:
    droppers = defaultdict(list)
    for example in examples.files.values():
        old, new = headers_of(example.old), headers_of(example.new)
        for header in old:
            if header not in new and old[header] not in examples.file_moves:
                droppers[header, old[header]].append(example)
    drafts = {header: _draft(examples, header, file, held) for (header, file), held in droppers.items()}
    return list(
        with_folder_rules(filter(None, drafts.values()), examples.old.tree.sources, examples.new.tree.sources)
    )


def _draft(examples: Examples, header: Header, file: str | None, droppers: list[Example]) -> Draft | None:
    added = {
        new: new_file
        for example in droppers
        for new, new_file in headers_of(example.new).items()
        if new not in headers_of(example.old)
    }
    is_gone = file is not None and file not in examples.new.tree
    forwarded, moved = _forwarded_files(examples, file), examples.moved.get(file or "")
    if targets := [new for new in added if added[new] in forwarded]:
        backing = Backing.SAME if len(targets) == len(forwarded) else Backing.LIKELY
    elif targets := [new for new in added if moved and added[new] == moved][:1] or _namesakes(
        header, [*added]
    ):
        backing = Backing.FIRM if is_gone else Backing.LIKELY
    else:
        targets, backing = _companions(added, droppers), Backing.NONE
    if not targets and not (is_gone and not added):
        return None
    names = tuple(new.name if new.quoted == header.quoted else as_key(new) for new in targets)
    draft = Draft(
        "include", header.name, names[0] if len(names) == 1 else names, backing, [f"#include {header}"]
    )
    draft.retire = is_gone and bool(forwarded) and not moved
    return draft


def _forwarded_files(examples: Examples, file: str | None) -> set[str]:
    """What a header includes, if before or after the change it does nothing but forward."""
    for code in (examples.new, examples.old):
        if file and file in code.tree and forwarded_names(code.source_file(file)) is not None:
            return {included for _, included in code.includes.included_by(file)}
    return set()


def _namesakes(header: Header, added: list[Header]) -> list[Header]:
    """The one header with the same file name, else with nearly the same, as `cmath` has for `math.h`."""
    name = posixpath.basename(header.name)
    names = {new: posixpath.basename(new.name) for new in added}
    found = [new for new in added if names[new] == name] or [
        new for new in added if ratio(names[new].partition(".")[0], name.partition(".")[0]) >= _LEAST_LIKENESS
    ]
    return found if len(found) == 1 else []


def _companions(added: Iterable[Header], droppers: list[Example]) -> list[Header]:
    """The one header that nearly always comes when this one goes, and that no other's name accounts for."""
    came: Counter[Header] = Counter()
    for example in droppers:
        old, new = headers_of(example.old), headers_of(example.new)
        dropped = {posixpath.basename(header.name) for header in old if header not in new}
        came.update(
            h for h in added if h in new and h not in old and posixpath.basename(h.name) not in dropped
        )
    best = [header for header, times in came.items() if times >= _LEAST_SHARE * len(droppers)]
    return best if len(best) == 1 else []


def with_folder_rules(
    drafts: Iterable[Draft], old_files: Sequence[str], new_files: Sequence[str]
) -> Iterator[Draft]:
    """Headers that keep their place below two folders become one rule, if no other header stays behind."""
    families = defaultdict(list)
    for draft in drafts:
        old, new = draft.old.split("/"), draft.new.split("/") if isinstance(draft.new, str) else []
        depth = common_depth(tuple(old[:0:-1]), tuple(new[:0:-1]))
        if depth:
            families["/".join(old[:-depth]) + "/", "/".join(new[:-depth]) + "/"].append(draft)
        else:
            yield draft
    for (old_folder, new_folder), family in families.items():
        yield from _folder_drafts(old_folder, new_folder, family, old_files, new_files)


def _folder_drafts(
    old: str, new: str, drafts: list[Draft], old_files: Sequence[str], new_files: Sequence[str]
) -> list[Draft]:
    members = defaultdict(list)
    for draft in drafts:
        head, slash, _ = draft.old.removeprefix(old).partition("/")
        members[head + slash].append(draft)
    narrower = [
        draft
        for name, held in members.items()
        for draft in (
            _folder_drafts(old + name, new + name, held, old_files, new_files) if name.endswith("/") else held
        )
    ]
    before, after, arrived = _below(old, old_files), _below(old, new_files), _below(new, new_files)
    has_vanished = bool(before) and not after
    stays_behind = {
        name for name in after - arrived if not (new.startswith(old) and (old + name).startswith(new))
    }
    has_arrived = len(before & arrived) >= _LEAST_SHARE * len(before) or not has_vanished
    is_shown = len(members) > 1 or (
        has_vanished and len(before) > len(_below(old + min(members), old_files)) > 0
    )
    if stays_behind or not is_shown or not has_arrived:
        return narrower
    backing = Backing.FIRM if has_vanished else max(min(draft.backing for draft in drafts), Backing.LIKELY)
    retire = any(draft.retire for draft in drafts)
    return [Draft("include", old, new, backing, drafts[0].samples, narrower, retire=retire)]


def _below(folder: str, files: Sequence[str]) -> set[str]:
    """The headers in a folder, wherever the include path may have it."""
    return {
        name
        for path in files
        if folder in path and is_header(path) and (name := f"/{path}".partition(f"/{folder}")[2])
    }


def header_to_add(examples: Examples, draft: Draft, moved: Sequence[Draft]) -> str:
    """The header that the examples add wherever a draft edits a file without it."""
    targets = tuple(n for d in moved for n in ((d.new,) if isinstance(d.new, str) else d.new))
    sides = [
        (headers_of(examples.files[path].old), headers_of(examples.files[path].new))
        for path in sorted(draft.evidence.files)
    ]
    arrived = set(examples.file_moves.values())
    added = Counter(
        h for old, new in sides for h, file in new.items() if h not in old and file not in arrived
    )
    return next(
        (
            as_key(header)
            for header, times in added.most_common(1)
            if times > 1
            and all(header in new for _, new in sides)
            and not header.name.startswith(targets)
            and as_key(header) not in targets
        ),
        "",
    )
