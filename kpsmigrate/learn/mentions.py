"""Estimating how much a tree uses some names and headers. Lookup at every site would take minutes."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.learn.drafts import Draft
from kpsmigrate.workspace.words import WordFinder

_INCLUDE = re.compile(rb'include[ \t]*["<]([^">\n]+)')
_NAMESPACE = re.compile(rb"namespace ([\w:]+) *\{")
_QUALIFIER = re.compile(rb"\w*\Z")


def count_mentions(code: Codebase, drafts: Sequence[Draft]) -> Counter[Draft]:
    """A name counts after its own scope's name, and bare in a file that opens that scope."""
    headers = {draft.old: draft for draft in drafts if draft.kind == "include"}
    names: dict[str, dict[bytes, list[Draft]]] = defaultdict(lambda: defaultdict(list))
    for draft in drafts:
        if draft.kind == "name":
            *_, outer, word = f"::{draft.old}".split("::")
            names[word][outer.encode("latin-1")].append(draft)
    finder = WordFinder(names)
    mentions: Counter[Draft] = Counter()
    included: Counter[bytes] = Counter()
    for data in map(code.tree.read, code.tree.sources if drafts else ()):
        included.update(_INCLUDE.findall(data))
        opened = {b"", *b"::".join(_NAMESPACE.findall(data)).split(b"::")}
        for (word, qualifier), times in _spellings(data, finder).items():
            for scope in opened if qualifier is None else (qualifier,):
                for draft in names[word].get(scope, ()):
                    mentions[draft] += times
    for spelled, times in included.items():
        name = spelled.decode("latin-1")
        starts = (name, *(name[: slash.end()] for slash in re.finditer("/", name)))
        mentions.update({headers[start]: times for start in starts if start in headers})
    return mentions


def _spellings(data: bytes, finder: WordFinder) -> Counter[tuple[str, bytes | None]]:
    """Each word with its qualifier. Those in paths, and those that an alias declares, are no uses."""
    return Counter(
        (word, _qualifier(data, start))
        for start, word in finder.whole_words(data)
        if not data.endswith((b"/", b"namespace ", b"using "), 0, start)
    )


def _qualifier(data: bytes, start: int) -> bytes | None:
    match = data.endswith(b"::", 0, start) and _QUALIFIER.search(data, max(start - 40, 0), start - 2)
    return match[0] if match else None
