"""Opening the migration that a command's options ask for."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from kpsmigrate.workspace.config import locate_root
from kpsmigrate.workspace.listing import list_root
from kpsmigrate.workspace.parallel import meanwhile

if TYPE_CHECKING:
    from kpsmigrate.kinds.loading import RuleFile
    from kpsmigrate.migration import Migration


def open_for_command(
    rules: "Sequence[str] | RuleFile | None",
    paths: Sequence[str] | None,
    root: Path | None,
    select: Sequence[str] | None,
    since: str | None,
    jobs: int,
) -> "Migration":
    """A large tree takes as long to list as the engine takes to load, so the two overlap."""
    root = locate_root(root, paths or ())
    with meanwhile(partial(list_root, root), jobs) as listing:
        from kpsmigrate.migration import open_listed

        return open_listed(root, listing, rules or (), paths or (), select or (), since)
