"""Two states of the disk, given by the files in which they differ."""

import os
from enum import IntEnum
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kpsmigrate.core.plan import Plan


class Side(IntEnum):
    BEFORE = 0
    AFTER = 1


Versions = tuple[bytes | None, bytes | None]  # by side; None where the file does not exist
Changes = dict[str, Versions]  # by real, absolute path


def planned_changes(root: Path, plan: "Plan") -> Changes:
    top = os.path.realpath(root)
    return {
        os.path.join(top, path): (plan.files[path].before if path in plan.files else None, after)
        for path, after in plan.contents().items()
    }


def is_under(path: str, folder: str) -> bool:
    return path == folder or path.startswith(os.path.join(folder, ""))


def shown_path(path: str, root: Path) -> str:
    return os.path.relpath(path, root) if is_under(path, str(root)) else path
