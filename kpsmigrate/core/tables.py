"""Reading users' TOML files, with errors that name the file, the table and the fix."""

import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NoReturn

from kpsmigrate.core.errors import UserError
from kpsmigrate.core.globs import path_filter


class Table:
    """A TOML table, and how to name it in a message."""

    def __init__(self, values: dict[str, Any], where: str) -> None:
        self.values = values
        self.where = where

    @classmethod
    def load(cls, path: Path) -> "Table":
        try:
            return cls.parse(path.read_text(encoding="utf-8-sig"), str(path))
        except OSError as error:
            raise UserError(f"{path}: cannot be read: {error.strerror}") from error
        except UnicodeDecodeError as error:
            raise UserError(f"{path}: is not UTF-8 text. Save it as UTF-8.") from error

    @classmethod
    def parse(cls, text: str, where: str) -> "Table":
        try:
            return cls(tomllib.loads(text), where)
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise UserError(f"{where}: is not valid TOML: {error}. Correct the syntax there.") from error

    def __contains__(self, key: str) -> bool:
        return key in self.values

    def fail(self, problem: str) -> NoReturn:
        raise UserError(f"{self.where}: {problem}")

    def require_version(self, known: int) -> None:
        version = self.values.get("version", known)
        if type(version) is int and version > known:
            self.fail(f"this release reads `version = {known}` only. Upgrade kpsmigrate.")
        if version != known:
            self.fail(f"`version` is that of the file's format. Write version = {known}, without quotes.")

    def allow(self, keys: Iterable[str]) -> None:
        known = sorted(keys)
        for key in self.values:
            if key not in known:
                self.fail(f"unknown key {key!r}. {suggest(key, known)}")

    def refuse(self, keys: Iterable[str], circumstance: str) -> None:
        for key in keys:
            if key in self.values:
                self.fail(f"`{key}` has no effect {circumstance}. Remove it.")

    def text(self, key: str, default: str | None = None) -> str:
        """The string at `key`, which is required unless there is a default."""
        value = self.values.get(key, default)
        if value is None:
            self.fail(f'`{key}` is missing. Add {key} = "...".')
        if not isinstance(value, str):
            self.fail(f'`{key}` must be a string. Write {key} = "...".')
        return value

    def texts(self, key: str) -> tuple[str, ...]:
        """The strings at `key`. One string stands for a list of one."""
        value = self.values.get(key, [])
        items = [value] if isinstance(value, str) else value
        if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
            self.fail(f'`{key}` must be a list of strings. Write {key} = ["..."].')
        return tuple(items)

    def globs(self, key: str) -> tuple[str, ...]:
        patterns = self.texts(key)
        try:
            path_filter(patterns)
        except ValueError as error:
            self.fail(f"`{key}`: {error}. Write patterns as in .gitignore.")
        return patterns

    def flag(self, key: str, default: bool = False) -> bool:
        value = self.values.get(key, default)
        if not isinstance(value, bool):
            self.fail(f"`{key}` must be true or false, without quotes.")
        return value

    def table(self, key: str) -> "Table":
        value = self.values.get(key, {})
        if not isinstance(value, dict):
            self.fail(f"`{key}` must be a table. Write {key} = {{ ... }}.")
        return Table(value, f"{self.where}: {key}")

    def tables(self, key: str) -> list["Table"]:
        value = self.values.get(key, [])
        if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
            self.fail(f"`{key}` must be a list of tables. Head each with double brackets: [[{key}]].")
        return [Table(item, f"{self.where}: {key} {number}") for number, item in enumerate(value, 1)]


def as_toml(value: object) -> str:
    """JSON's strings, lists and truth values are TOML's too."""
    import json

    if isinstance(value, str):
        value = value.encode(errors="replace").decode()
        if '"' in value and "'" not in value and value.isprintable():
            return f"'{value}'"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def suggest(word: str, known: Iterable[str]) -> str:
    from difflib import get_close_matches

    choices = sorted(known)
    close = get_close_matches(word, choices, 1)
    return f"Did you mean {close[0]!r}?" if close else f"Use one of: {', '.join(choices)}."
