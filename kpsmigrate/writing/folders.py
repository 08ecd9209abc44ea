"""The folders that come and go with files."""

import os
from collections.abc import Iterable
from pathlib import Path


def folders_above(paths: Iterable[str]) -> list[str]:
    """Each comes before those inside it."""
    return sorted({folder.as_posix() for path in paths for folder in Path(path).parents[:-1]})


def remove_empty(root: Path, folders: Iterable[str]) -> None:
    """As git does, which also spares the folder that the user stands in."""
    for folder in sorted(folders, reverse=True):
        place = root / folder
        if place.is_dir() and not os.listdir(place) and not place.samefile("."):
            place.rmdir()
