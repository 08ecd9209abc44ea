"""The files that a change moves, so that each is compared with its old self."""

import os
from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from rapidfuzz.fuzz import ratio

from kpsmigrate.verify.sides import Changes, Side, is_under
from kpsmigrate.workspace.tree import is_header

_LEAST_LIKENESS = 50  # percent, as for git's renames


class Moves:
    """Paths are real and absolute. Either of a thing's places leads to its place on a side."""

    def __init__(self, changes: Changes, new_places: Mapping[str, str]) -> None:
        self._changes = changes
        self.new_places = new_places
        self._places = {new: old for old, new in new_places.items()}, new_places  # by side
        self.folder = cache(self._find_folder)

    @classmethod
    def planned(cls, changes: Changes, root: Path, moves: Mapping[str, str]) -> "Moves":
        """Where two files trade places, each path is on both sides, and is compared with itself."""
        top = os.path.realpath(root)
        places = {os.path.join(top, old): os.path.join(top, new) for old, new in moves.items()}
        gone = {path for path, (_, after) in changes.items() if after is None}
        return cls(
            changes, {old: new for old, new in places.items() if old in gone and changes[new][0] is None}
        )

    @classmethod
    def guessed(cls, changes: Changes) -> "Moves":
        """A wrong guess only loses a proof, as the objects differ."""
        added = [path for path, (before, _) in changes.items() if before is None]
        by_name = defaultdict(list)
        for path in added:
            by_name[os.path.basename(path)].append(path)
        guesses = []
        for old, (text, _) in ((path, each) for path, each in changes.items() if each[Side.AFTER] is None):
            namesakes = by_name[os.path.basename(old)]
            for new in namesakes or (new for new in added if is_header(new) == is_header(old)):
                least = 0 if namesakes else _LEAST_LIKENESS
                likeness = ratio(text or b"", changes[new][Side.AFTER] or b"", score_cutoff=least)
                if likeness >= least:
                    guesses.append((-likeness, -ratio(old, new), old, new))
        places: dict[str, str] = {}
        taken = set()
        for _, _, old, new in sorted(guesses):
            if old not in places and new not in taken:
                places[old] = new
                taken.add(new)
        return cls(changes, places)

    def file(self, path: str, side: Side) -> str:
        return self._places[side].get(os.path.normpath(path), path)

    def as_edits(self, changes: Changes) -> Changes:
        """With each moved file as one that was edited at its new place."""
        return {
            path: (self._changes[self.file(path, Side.BEFORE)][Side.BEFORE], after)
            if path in self._places[Side.BEFORE]
            else (before, after)
            for path, (before, after) in changes.items()
            if path not in self.new_places
        }

    def _find_folder(self, folder: str, side: Side) -> str:
        """A folder has moved if all that it holds on the other side went to one place."""
        inside = {here: there for here, there in self._places[side].items() if is_under(here, folder)}
        places = {there.removesuffix(here.removeprefix(folder)) for here, there in inside.items()}
        if len(places) != 1 or places <= set(inside.values()):
            return folder
        on_disk = (os.path.join(parent, name) for parent, _, names in os.walk(folder) for name in names)
        return places.pop() if all(path in self._changes for path in on_disk) else folder
