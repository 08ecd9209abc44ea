"""Names that the code holds as text, and that other code may look up by a literal.

`REGISTER(relu)` may file a function under "relu". After a rename, `Find("relu")` no longer finds it.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from kpsmigrate.cpp.lexer import WORD, tokens
from kpsmigrate.listing import list_files
from kpsmigrate.project import HEADER_SUFFIXES, UNIT_SUFFIXES
from kpsmigrate.verify.closure import read_file
from kpsmigrate.verify.code.graph import Role
from kpsmigrate.verify.sides import Changes, Side, shown_path
from kpsmigrate.verify.verdicts import Difference, Result, Verdict

_CODE = (*HEADER_SUFFIXES, *UNIT_SUFFIXES, ".def", ".in")
_DATA = (".py", ".pyi", ".json", ".yaml", ".yml")
_KINDS = ("stringified name", "function name", "type name")
_INCLUDE = re.compile(r"include(?:_next)?\s*\(?\s*$")
_LOADER = re.compile(r"\b(?:dlv?sym|cu(?:Module|Library)Get\w+|CDLL|cdll)\b")
_NAME = re.compile(rf"(?:{WORD}::)*{WORD}")
_MACRO = re.compile(rf"#\s*define\s+({WORD})\(")


def check_keys(results: list[Result], root: Path, changes: Changes) -> None:
    """Takes `identical` back where such a name changes while the old one may still be asked for."""
    texts = _Texts(root, changes)
    for result in results:
        if result.verdict is not Verdict.IDENTICAL:
            continue
        for kind, _, before, _ in result.respellings:
            old = before.removeprefix("_ZTS").removeprefix('"').removesuffix('"')
            if kind in _KINDS and old and (place := texts.asking_for(old)):
                _doubt(result, kind, old, place)
        for old, _, role in result.renamings:
            if role & Role.DEFINITION and (place := texts.loading(old)):
                _doubt(result, "symbol", old, place)


def _doubt(result: Result, kind: str, old: str, place: str) -> None:
    result.decide(Verdict.UNPROVEN, "A name changes that the program may look up as text.")
    result.differences.append(Difference("text", "", kind, f'"{old}" changes, but {place} still spells it'))


class _Texts:
    """The root's code and scripts after the change. They are read only once there is a name to look for."""

    def __init__(self, root: Path, changes: Changes) -> None:
        self._root, self._changes = root, changes
        self._answers: dict[str, str] = {}

    def asking_for(self, name: str) -> str:
        """The first place that may, or nothing."""
        if name not in self._answers:
            key = name.encode(errors="replace").decode("latin-1")
            places = (
                self._place(path, offset)
                for path, text in self._files.items()
                if key in text
                for offset in (
                    self._in_code(key, text) if path.lower().endswith(_CODE) else _quoted(key, text)
                )
            )
            self._answers[name] = next(places, "")
        return self._answers[name]

    def loading(self, symbol: str) -> str:
        """A place that may ask the loader for the symbol. `ctypes` takes it as an attribute too."""
        return next((self._place(*place) for place in self._loaded.get(symbol, ())), "")

    @cached_property
    def _files(self) -> dict[str, str]:
        top = os.path.realpath(self._root)
        paths = {*(f"{top}/{path}" for path in list_files(self._root)), *self._changes}
        contents = {
            path: self._changes[path][Side.AFTER] if path in self._changes else read_file(path)
            for path in sorted(paths)
            if path.lower().endswith((*_CODE, *_DATA))
        }
        return {path: data.decode("latin-1") for path, data in contents.items() if data}

    @cached_property
    def _loaded(self) -> dict[str, list[tuple[str, int]]]:
        places = defaultdict(list)
        for path, text in self._files.items():
            if _LOADER.search(text):
                pattern = r'"(\w+)"' if path.lower().endswith(_CODE) else r"""["'.](\w+)"""
                for match in re.finditer(pattern, text):
                    places[match[1]].append((path, match.start()))
        return places

    @cached_property
    def _macros(self) -> set[str]:
        return {name for text in self._files.values() for name in _MACRO.findall(text)}

    def _in_code(self, key: str, text: str) -> Iterator[int]:
        within_word = re.compile(rf"(\w*?){re.escape(key)}(\w*)")
        for start, token in tokens(text):
            if (
                token.startswith('"')
                and key in token
                and not _INCLUDE.search(text, max(start - 32, 0), start)
            ):
                words = within_word.findall(re.sub(r"\\[a-z0]", " ", token))
                if any(self._may_be_added(*ends) for ends in words):
                    yield start
        # Another macro may stringify the old name as before.
        if _NAME.fullmatch(key):
            calls = re.finditer(rf"\b({WORD})\s*\((?:[^();]*,)?\s*{re.escape(key)}\s*[,)]", text)
            yield from (call.start() for call in calls if self._is_macro_call(call, text))

    def _is_macro_call(self, call: re.Match[str], text: str) -> bool:
        before = text[text.rfind("\n", 0, call.start()) + 1 : call.start()]
        return call[1] in self._macros and not re.search(r"define\s+$|//", before)

    def _may_be_added(self, prefix: str, suffix: str) -> bool:
        """The key "op_relu" is made from `relu` if a literal ends in `op_`. Else it is just another word."""
        ends = (end for end in (prefix and f'{prefix}"', suffix and f'"{suffix}') if end)
        patterns = (re.compile(rf"(?<!\w){end}" if end[-1] == '"' else rf"{end}(?!\w)") for end in ends)
        return all(any(map(pattern.search, self._files.values())) for pattern in patterns)

    def _place(self, path: str, offset: int) -> str:
        line = self._files[path].count("\n", 0, offset) + 1
        return f"{shown_path(path, self._root)}:{line}"


def _quoted(key: str, text: str) -> Iterator[int]:
    return (match.start() for match in re.finditer(rf"""(["']){re.escape(key)}\1""", text))
