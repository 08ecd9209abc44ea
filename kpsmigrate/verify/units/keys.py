"""Names that the code holds as text, and that other code may look up by a literal.

`REGISTER(relu)` may file a function under "relu". After a rename, `Find("relu")` no longer finds it.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property

from kpsmigrate.core.text import as_source_text, cite
from kpsmigrate.cpp.preprocess.lexer import WORD, tokens
from kpsmigrate.verify.closure import read_file
from kpsmigrate.verify.code.graph import Role
from kpsmigrate.verify.declarations import read_declarations
from kpsmigrate.verify.sides import Changes, Side, shown_path
from kpsmigrate.verify.verdicts import Difference, Result, Verdict
from kpsmigrate.workspace.listing import list_files
from kpsmigrate.workspace.project import Project
from kpsmigrate.workspace.tree import SourceTree

_ALSO_CODE = (".def", ".in")
_DATA = (".py", ".pyi", ".json", ".yaml", ".yml")
_FOR_LINKER = (".ld", ".lds", ".map", ".sym", ".ver")
_KINDS = ("stringified name", "function name", "type name")
_INCLUDE = re.compile(r"include(?:_next)?\s*\(?\s*$")
_LOADER = re.compile(r"\b(?:dlv?sym|cu(?:Module|Library)Get\w+|CDLL|cdll)\b")
_NAME = re.compile(rf"(?:{WORD}::)*{WORD}")
_MACRO = re.compile(rf"#\s*define\s+({WORD})\(((?:.*\\\r?\n)*.*)")
_STRINGIFIES = re.compile(r"(?<!#)#(?!#)")


def check_keys(results: list[Result], project: Project, changes: Changes) -> None:
    """Takes `identical` back where such a name changes while the old one may still be asked for."""
    texts = _Texts(project, changes)
    for result in results:
        if result.verdict is not Verdict.IDENTICAL:
            continue
        for kind, _, before, after in result.respellings:
            if kind not in _KINDS:
                continue
            # A function's old name is not seen to go where the unit holds it as a literal too.
            for old in [_text_of(before)] if _text_of(before) else texts.old_names:
                if place := texts.asking_for(old):
                    _diagnostic(result, kind, f'"{old}" changes, but {place} still spells it')
            if place := texts.already_holding(_text_of(after)):
                _diagnostic(result, kind, f"becomes {after}, which {place} already spelled")
        for old, _, role in result.renamings:
            if role & Role.DEFINITION and (place := texts.loading(old)):
                _diagnostic(result, "symbol", f'"{old}" changes, but {place} still spells it')


def _text_of(spelling: str) -> str:
    return spelling.removeprefix("_ZTS").removeprefix('"').removesuffix('"')


def _diagnostic(result: Result, kind: str, detail: str) -> None:
    result.decide(Verdict.UNPROVEN, "A name changes that the program may look up as text.")
    if (difference := Difference("text", "", kind, detail)) not in result.differences:
        result.differences.append(difference)


class _Texts:
    """The root's code and scripts after the change. They are read only once there is a name to look for."""

    def __init__(self, project: Project, changes: Changes) -> None:
        self._root, self._changes = project.root, changes
        self._is_source = SourceTree(project, []).is_source
        self.asking_for = cache(self._asking_for)
        self.already_holding = cache(self._already_holding)

    @cached_property
    def old_names(self) -> list[str]:
        """The names that a changed file no longer declares."""
        gone: set[str] = set()
        for path, versions in self._changes.items():
            if self._is_code(path):
                before, after = (
                    {n for each in read_declarations(v or b"") for n in each.names} for v in versions
                )
                gone |= before - after
        return sorted(gone)

    def _asking_for(self, name: str) -> str:
        """The first place that may, or nothing."""
        key = as_source_text(name)
        places = (
            self._place(path, offset)
            for path, text in self._files.items()
            if key in text
            for offset in (self._in_code(key, text) if self._is_code(path) else _quoted(key, text))
        )
        return next(places, "")

    def _already_holding(self, name: str) -> str:
        """A lookup of the new name, which found nothing or something else before."""
        key = as_source_text(name)
        places = (
            self._place(path, offset)
            for path, text in self._files.items()
            if key and key in text and not self._is_added(key, path)
            for offset in _quoted(key, text)
        )
        return next(places, "")

    def _is_added(self, key: str, path: str) -> bool:
        if path not in self._changes:
            return False
        return not list(_quoted(key, (self._changes[path][Side.BEFORE] or b"").decode("latin-1")))

    def loading(self, symbol: str) -> str:
        """A place that may ask the linker or the loader for the symbol, as `library.relu` of ctypes does."""
        return next((self._place(*place) for place in self._loaded.get(symbol, ())), "")

    def _is_code(self, path: str) -> bool:
        return path.endswith(_ALSO_CODE) or self._is_source(path)

    @cached_property
    def _files(self) -> dict[str, str]:
        top = os.path.realpath(self._root)
        paths = {*(f"{top}/{path}" for path in list_files(self._root)), *self._changes}
        contents = {
            path: self._changes[path][Side.AFTER] if path in self._changes else read_file(path)
            for path in sorted(paths)
            if path.endswith((*_DATA, *_FOR_LINKER)) or self._is_code(path)
        }
        return {path: data.decode("latin-1") for path, data in contents.items() if data}

    @cached_property
    def _loaded(self) -> dict[str, list[tuple[str, int]]]:
        places = defaultdict(list)
        for path, text in self._files.items():
            if path.endswith(_FOR_LINKER):
                pattern = r"(\w+)"
            elif _LOADER.search(text):
                pattern = r'"(\w+)"' if self._is_code(path) else r"""["'.](\w+)"""
            else:
                continue
            for match in re.finditer(pattern, text):
                places[match[1]].append((path, match.start()))
        return places

    @cached_property
    def _stringifiers(self) -> set[str]:
        """The macros that use `#`, themselves or through others."""
        macros = [macro for text in self._files.values() for macro in _MACRO.findall(text)]
        found: set[str] = set()
        more = {name for name, body in macros if _STRINGIFIES.search(body)}
        while more:
            found |= more
            more = {name for name, body in macros if not found.isdisjoint(re.findall(WORD, body))} - found
        return found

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
        return call[1] in self._stringifiers and not re.search(r"define\s+$|//", before)

    def _may_be_added(self, prefix: str, suffix: str) -> bool:
        """The key "op_relu" is made from `relu` if a literal ends in `op_`. Else it is just another word."""
        ends = (end for end in (prefix and f'{prefix}"', suffix and f'"{suffix}') if end)
        patterns = (re.compile(rf"(?<!\w){end}" if end[-1] == '"' else rf"{end}(?!\w)") for end in ends)
        return all(any(map(pattern.search, self._files.values())) for pattern in patterns)

    def _place(self, path: str, offset: int) -> str:
        return cite(shown_path(path, self._root), self._files[path].encode("latin-1"), offset)


def _quoted(key: str, text: str) -> Iterator[int]:
    return (match.start() for match in re.finditer(rf"""(["']){re.escape(key)}\1""", text))
