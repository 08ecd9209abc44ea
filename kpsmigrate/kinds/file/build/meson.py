"""Reading Meson, whose tokens are Python's. It has no globs."""

import io
import re
import tokenize
from collections.abc import Iterable
from dataclasses import replace
from itertools import accumulate

from kpsmigrate.kinds.file.build.entries import BUILD_FOLDER, Role, Script, Value, Variable, role_by_name

_VARIABLE = re.compile(r"@(\w+)@")
_ROLES = {
    "include_directories": Role.INCLUDE_FOLDER,
    "subdir": Role.SUBFOLDER,
    "install_subdir": Role.FOLDER,
}
_NAMING_FIRST = ("executable", "library", "shared_library", "static_library", "test", "project", "dependency")
_NOT_IN_SOURCES = ("output", "install_dir", "subdir", "subdirs", "rename")


class MesonScript(Script):
    list_names = ("meson.build",)

    def read(self) -> None:
        # In brackets, indentation means nothing to the tokenizer.
        text = "(\n" + re.sub(r"[^\t\n -~]", " ", self.text) + "\n)"
        line_starts = [0, *accumulate((len(line) + 1 for line in text.split("\n")), initial=-len("(\n"))]
        try:
            tokens = list(tokenize.generate_tokens(io.StringIO(text).readline))
        except (tokenize.TokenError, SyntaxError) as error:
            self.error = str(error.args[0])
            return
        tokens = [token for token in tokens if token.type not in (tokenize.COMMENT, tokenize.NL)]
        calls = [("", "", 0)]  # each open bracket's function, its latest keyword, and its place
        for index, token in enumerate(tokens[1:-1], 1):
            before, after = tokens[index - 1].string, tokens[index + 1].string
            if token.string in ("(", "[", "{"):
                calls.append((before, "", index) if token.string == "(" else (*calls[-1][:2], index))
            elif token.string in (")", "]", "}"):
                calls = calls[:-1] or calls
            elif after in (":", "=", "+=") and token.type == tokenize.NAME:
                calls[-1] = (calls[-1][0], token.string, calls[-1][2])
            elif token.type == tokenize.STRING and token.string[0] == "'" and token.start[0] == token.end[0]:
                function, keyword, statement = calls[-1]
                if keyword in _NOT_IN_SOURCES or (function in _NAMING_FIRST and before == "("):
                    continue
                start = line_starts[token.start[0]] + token.start[1] + 1
                entry = self.entry(start, start + len(token.string) - 2, _VARIABLE)
                is_joined = before in ("/", "+") or (function == "join_paths" and before != "(")
                role = _ROLES.get(keyword) or _ROLES.get(function) or role_by_name(keyword)
                if after == "/" or (function == "join_paths" and after == ","):
                    role = Role.FOLDER
                head = self._joined_head(tokens, index) if is_joined else entry.head
                role = role if entry.role is Role.PATH else entry.role
                self.entries.append(replace(entry, head=head, role=role, statement=statement, space=" "))
                if before == "=" or after in ("/", "+", ","):
                    self.definitions[f"token {index}" if after in ("/", "+", ",") else keyword].append(
                        self.entries[-1]
                    )

    def _joined_head(self, tokens: list[tokenize.TokenInfo], index: int) -> tuple[str | Variable, ...]:
        """What stands before `/ 'a.c'`: a string, a variable, or a call such as `meson.source_root()`."""
        left = tokens[index - 2]
        if left.type == tokenize.STRING:
            name = f"token {index - 2}"
        else:
            name = tokens[index - 4].string if left.string == ")" else left.string
        return (Variable(name),) if tokens[index - 1].string == "+" else (Variable(name), "/")

    def variable(self, name: str, scope: str) -> Iterable[Value]:
        if name == "current_source_dir":
            return [self.own_folder]
        if name.endswith("source_root"):
            return [self.build.script(self.lists_around()[-1]).own_folder]
        if name.endswith(("build_dir", "build_root")):
            return [BUILD_FOLDER]
        return super().variable(name, scope)
