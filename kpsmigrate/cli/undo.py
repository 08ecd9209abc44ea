"""`kpsmigrate undo`."""

import os
from pathlib import Path

from typer import Exit

from kpsmigrate.cli.options import Root


def undo(root: Root = None) -> None:
    """Take the last apply back, also an interrupted one."""
    from kpsmigrate.cli.terminal import say, show
    from kpsmigrate.reports.text import count, printable
    from kpsmigrate.workspace.config import locate_root
    from kpsmigrate.writing import undoing
    from kpsmigrate.writing.journal import recorded_runs

    root = locate_root(root)
    undone = undoing.undo(root)
    if undone is None:
        say(f"Nothing to undo in {root}.")
        return
    show(printable(f"{path}: left as it is. {reason}") for path, reason in undone.left.items())
    say(f"Restored {count(len(undone.restored), 'file')}.")
    if undone.left:
        record = os.path.relpath(recorded_runs(root)[-1].folder)
        say(f"Left {count(len(undone.left), 'file')}. The run stays on record until you remove {record}.")
        raise Exit(1)


def undo_command(root: Path) -> str:
    """What undoes a run in `root` from the current folder."""
    from shlex import quote

    from kpsmigrate.workspace.config import locate_root

    return "kpsmigrate undo" + ("" if locate_root() == root else f" --root {quote(os.path.relpath(root))}")
