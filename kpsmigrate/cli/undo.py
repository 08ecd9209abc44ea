"""`kpsmigrate undo`."""

from typer import Exit

from kpsmigrate.cli.options import Root


def undo(root: Root = None) -> None:
    """Take the last apply back, also an interrupted one."""
    from kpsmigrate.cli.terminal import say, show
    from kpsmigrate.config import locate_root
    from kpsmigrate.reports.text import count, printable
    from kpsmigrate.writing.state import locked
    from kpsmigrate.writing.undoing import undo_last

    root = locate_root(root)
    with locked(root):
        undone = undo_last(root)
    if undone is None:
        say(f"Nothing to undo in {root}.")
        return
    show(printable(f"{path}: left as it is. {reason}") for path, reason in undone.left.items())
    left = f" Left {count(len(undone.left), 'file')}." if undone.left else ""
    say(f"Restored {count(len(undone.restored), 'file')}.{left}")
    raise Exit(1 if undone.left else 0)
