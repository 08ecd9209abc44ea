"""Finding the root, and reading its kpsmigrate.toml."""

import os
from collections.abc import Sequence
from pathlib import Path

from kpsmigrate.core.errors import UserError
from kpsmigrate.core.tables import Table
from kpsmigrate.workspace.git import top_level
from kpsmigrate.workspace.project import Project

CONFIG_NAME = "kpsmigrate.toml"
CONFIG_KEYS = (
    "rules",
    "exclude",
    "include-dirs",
    "suffixes",
    "templates",
    "clang-format",
    "suite",
    "compile-commands",
)


def locate_root(given: str | Path | None = None, paths: Sequence[str | Path] = ()) -> Path:
    """By default the project around the current folder, else the one around `paths`, else this folder."""
    if given is not None:
        if not os.path.isdir(given):
            raise UserError(f"--root: {given} is not a folder. Name the top of the source tree.")
        return Path(given).resolve()
    here = Path.cwd()
    shared = Path(os.path.commonpath([os.path.abspath(path) for path in paths or [here]]))
    return (_project_around(here) or _project_around(shared) or here).resolve()


def _project_around(place: Path) -> Path | None:
    """A work tree is a project of its own, even where it lies inside another checkout."""
    top = top_level(place)
    inside = (folder for folder in (place, *place.parents) if not top or folder.is_relative_to(top))
    return next((folder for folder in inside if os.path.lexists(folder / CONFIG_NAME)), top)


def open_project(root: str | Path | None = None) -> Project:
    """The project at `root`, or around the current folder."""
    folder = locate_root(root)
    if not os.path.lexists(folder / CONFIG_NAME):
        return Project(folder)
    return _read(Table.load(folder / CONFIG_NAME), folder)


def _read(table: Table, root: Path) -> Project:
    table.allow(CONFIG_KEYS)
    return Project(
        root,
        rules=table.texts("rules"),
        exclude=table.globs("exclude"),
        include_dirs=tuple(_expanded(table, "include-dirs", name) for name in table.texts("include-dirs")),
        suffixes=_suffixes(table),
        templates=table.globs("templates"),
        clang_format=_program(table, root),
        suite=_place(table, "suite", root),
        compile_commands=_place(table, "compile-commands", root),
    )


def _suffixes(table: Table) -> tuple[str, ...]:
    endings = [suffix.lstrip("*.") for suffix in table.texts("suffixes")]
    if not all(endings):
        table.fail('`suffixes` holds an empty entry. Write suffixes = [".mu"].')
    return tuple(f".{ending}" for ending in endings)


def _expanded(table: Table, key: str, name: str) -> str:
    if "\0" in name:
        table.fail(f"`{key}` holds a NUL character. Correct the path.")
    return os.path.expanduser(name)


def _place(table: Table, key: str, root: Path) -> Path | None:
    name = table.text(key, "")
    return root / _expanded(table, key, name) if name else None


def _program(table: Table, root: Path) -> str | None:
    """A bare name is looked up on PATH. A path starts at the root, wherever the command is run."""
    name, place = table.text("clang-format", ""), _place(table, "clang-format", root)
    return str(place) if os.path.dirname(name) else name or None
