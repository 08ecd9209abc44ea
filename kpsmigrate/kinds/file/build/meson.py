"""Reading Meson, whose tokens are Python's. It has no globs."""

import io
import re
import tokenize
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from kpsmigrate.cpp.preprocess.lexer import Token
from kpsmigrate.kinds.file.build.entries import (
    BUILD_FOLDER,
    Piece,
    Role,
    Script,
    Value,
    Variable,
    role_by_name,
)

_VARIABLE = re.compile(r"@(\w+)@")
_ROLES = {
    "include_directories": Role.INCLUDE_FOLDER,
    "subdir": Role.SUBFOLDER,
    "install_subdir": Role.FOLDER,
}
_NAMING_FIRST = ("executable", "library", "shared_library", "static_library", "test", "project", "dependency")
_NOT_IN_SOURCES = ("output", "install_dir", "subdir", "subdirs", "rename")


class _Bracket(NamedTuple):
    function: str
    keyword: str  # the latest, or the variable that is being assigned
    index_of_opener: int


class MesonScript(Script):
    list_names = ("meson.build",)
    needed_folders = (Role.FOLDER, Role.INCLUDE_FOLDER)

    def read(self) -> None:
        try:
            self._tokens = tokens = list(_tokens(self.text))
        except (tokenize.TokenError, SyntaxError) as error:
            self.error = str(error.args[0])
            return
        brackets = [_Bracket("", "", 0)]
        for index, token in enumerate(tokens[1:-1], 1):
            if token.text == "(":
                brackets.append(_Bracket(tokens[index - 1].text, "", index))
            elif token.text in ("[", "{"):
                brackets.append(brackets[-1]._replace(index_of_opener=index))
            elif token.text in (")", "]", "}"):
                brackets = brackets[:-1] or brackets
            elif token.text.isidentifier() and tokens[index + 1].text in (":", "=", "+="):
                brackets[-1] = brackets[-1]._replace(keyword=token.text)
            elif token.text.startswith("'") and not token.text.startswith("'''"):
                self._read_string(index, brackets[-1])

    def _read_string(self, index: int, bracket: _Bracket) -> None:
        function, keyword, statement = bracket
        before, token, after = self._tokens[index - 1 : index + 2]
        if keyword in _NOT_IN_SOURCES or (function in _NAMING_FIRST and before.text == "("):
            return
        joiners = ("/", "+", ",") if function == "join_paths" else ("/", "+")
        entry = replace(self.entry(token.start + 1, token.end - 1, _VARIABLE), statement=statement, space=" ")
        if before.text in joiners:
            entry = replace(entry, head=self._joined_head(index))
        if after.text in joiners:
            entry = replace(entry, role=Role.PATH if after.text == "+" else Role.FOLDER)
        elif entry.role is Role.PATH:
            entry = replace(entry, role=_ROLES.get(keyword) or _ROLES.get(function) or role_by_name(keyword))
        self.entries.append(entry)
        if after.text in joiners or before.text == "=":
            self.definitions[f"token {index}" if after.text in joiners else keyword].append(entry)

    def _joined_head(self, index: int) -> tuple[Piece, ...]:
        """What stands before `/ 'a.c'`: a string, a variable, or a call such as `meson.source_root()`."""
        left, joiner = (token.text for token in self._tokens[index - 2 : index])
        if left.startswith("'"):
            left = f"token {index - 2}"
        elif left == ")":
            left = self._tokens[index - 4].text
        return (Variable(left),) if joiner == "+" else (Variable(left), "/")

    def variable(self, name: str, scope: str) -> Iterable[Value]:
        if name == "current_source_dir":
            return [self.own_folder]
        if name.endswith("source_root"):
            return [self.build.script(self.lists_around()[-1]).own_folder]
        if name.endswith(("build_dir", "build_root")):
            return [BUILD_FOLDER]
        return super().variable(name, scope)


def _tokens(text: str) -> Iterator[Token]:
    """With a bracket at each end, within which indentation means nothing to the tokenizer."""
    plain = "(\n" + re.sub(r"[^\t\n -~]", " ", text) + "\n)"
    line_starts = [0, *accumulate((len(line) + 1 for line in plain.split("\n")), initial=-len("(\n"))]
    for token in tokenize.generate_tokens(io.StringIO(plain).readline):
        if token.string.strip() and token.type != tokenize.COMMENT:
            yield Token(line_starts[token.start[0]] + token.start[1], token.string)
