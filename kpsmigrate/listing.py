"""Which files a root holds."""

import os
import subprocess
from pathlib import Path

from kpsmigrate.project import STATE_FOLDER


def list_files(root: Path) -> list[str]:
    """Root-relative paths, sorted: in git those tracked or not ignored, elsewhere all."""
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    listed = subprocess.run(command, cwd=root, capture_output=True, check=False)
    if listed.returncode or not listed.stdout:
        return walk(root)
    return sorted(set(os.fsdecode(listed.stdout).split("\0")[:-1]))


def walk(top: Path) -> list[str]:
    """Every file below `top`, leaving out nested repositories and linked folders."""
    found: list[str] = []
    for folder, subfolders, names in os.walk(top):
        subfolders[:] = [
            name
            for name in subfolders
            if name not in (".git", STATE_FOLDER) and not os.path.lexists(os.path.join(folder, name, ".git"))
        ]
        prefix = Path(folder).relative_to(top).as_posix()
        found += (name if prefix == "." else f"{prefix}/{name}" for name in names)
    return sorted(found)
