"""Include guards that are made from their file's path."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator

from kpsmigrate.core.edits import replace
from kpsmigrate.core.outcomes import Change
from kpsmigrate.cpp.headers.exports import guard_of
from kpsmigrate.cpp.preprocess.lexer import is_identifier
from kpsmigrate.editing.header_mentions import build_files
from kpsmigrate.kinds.context import Context
from kpsmigrate.kinds.file.moves import Moves
from kpsmigrate.kinds.file.paths import is_inside, name_of, relative
from kpsmigrate.workspace.words import WordFinder

_TRAILER = r"(?:_+(?:included?|guard|h|hpp))*_*"


def guard_changes(moves: Moves, context: Context) -> Iterator[Change]:
    """A guard stays where renaming it could do harm, since the code is right with either name."""
    code, tree = context.code, context.tree
    guards = {
        path: (old, new)
        for path in filter(tree.is_source, moves.targets)
        for old in guard_of(code.source_file(path))
        if (new := renamed_guard(old, path, moves.targets[path])) != old and is_identifier(new)
    }
    holders = defaultdict(list)
    words = WordFinder(word for pair in guards.values() for word in pair)
    # In a flag, the word runs on from `-D`.
    for query, paths in ((words.naming, code.files), (words.query, build_files(tree))) if guards else ():
        for path, found in tree.gather(query, paths).items():
            for word in found:
                holders[word].append(path)
    for path, (old, new) in guards.items():
        rule, users = moves.rules[path], holders[old]
        if holders[new] or not all(tree.is_source(user) and context.may_change(user, rule) for user in users):
            continue
        if any(code.source_file(user).macros_named(old) for user in users if user != path):
            continue
        holders[new].append(path)
        for user in users:
            for offset in code.source_file(user).offsets_of(old):
                yield Change(rule.id, user, offset, (replace(offset, offset + len(old), new),))


def renamed_guard(guard: str, old: str, new: str) -> str:
    """`LIB_UTIL_TIMER_H_` spells the end of `src/util/timer.h`, so the new one starts at `src` too."""
    parts = old.split("/")
    for depth in range(len(parts)):
        folder, ending = "/".join(parts[:depth]), "/".join(parts[depth:])
        for keeps_suffix in (True, False):
            pattern = "_+".join(_words(ending, keeps_suffix))
            match = re.search(rf"(?<![^_])({pattern}){_TRAILER}\Z", guard, re.IGNORECASE)
            if pattern and match:
                spelled = _new_ending(folder, ending, new)
                word = "_".join(_words(spelled, keeps_suffix))
                cased = word.upper() if match[1].isupper() else word.lower() if match[1].islower() else word
                return guard[: match.start(1)] + cased + guard[match.end(1) :]
    return guard


def _new_ending(folder: str, ending: str, new: str) -> str:
    if folder and "/" not in ending:
        return name_of(new)
    if is_inside(new, folder):
        return relative(new, folder)
    return relative(new, posixpath.commonpath([folder, new]))


def _words(path: str, keeps_suffix: bool) -> list[str]:
    return re.findall(r"[A-Za-z0-9]+", path if keeps_suffix else posixpath.splitext(path)[0])
