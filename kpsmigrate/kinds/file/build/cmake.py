"""Reading CMake. Variables hold all that is ever assigned to them, and parameters all that is passed."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from cmake_parser import CMakeParseError, Token, parse_raw
from cmake_parser.ast import Command

from kpsmigrate.core.edits import Edit, Span
from kpsmigrate.cpp.preprocess.lexer import BOM
from kpsmigrate.kinds.file.build.cmake_commands import argument_roles, assignment_in, is_filtered
from kpsmigrate.kinds.file.build.entries import (
    BUILD_FOLDER,
    UNKNOWN_VALUE,
    Entry,
    Glob,
    Role,
    Script,
    Value,
    Variable,
    in_root,
)
from kpsmigrate.kinds.file.paths import folders_around, is_inside, joined, name_of, stem_of
from kpsmigrate.kinds.include.moves import as_spelled, on_disk
from kpsmigrate.workspace.disk import FileQuery
from kpsmigrate.workspace.words import WordFinder

_VARIABLE = re.compile(r"\$(?:ENV|CACHE)?\{([^{}]*(?:\{[^{}]*\}[^{}]*)*)\}")
# The paths in one argument: a list has several, and a generator expression or a flag leads up to one.
_ITEM = re.compile(
    r"""(?:(?<![^;:,=<\s])|(?<=")(?=\$))(?:\$\w*\{[^{}]*(?:\{[^{}]*\}[^{}]*)*\}|\\ |[^;:,=<>\s$\\])+"""
    r"""(?:(?![^;,>\s])|(?=\\"))""",
    re.ASCII,
)
_WHOLE_PATH = re.compile(r"(?!-)(?:\$\w*\{[^{}]*\}|[^;:<>$\n\\=])+")
_PLAIN_COMMENT = re.compile(r"#\[(?!=*\[)")  # which the parser takes for the start of a bracket
_IN_BUILD_FOLDER = re.compile(r"\$\{(\w+)_BINARY_DIR\}/([\w.+/-]+)")
_SUBFOLDER_OPTIONS = ("EXCLUDE_FROM_ALL", "SYSTEM")
_GLOB_OPTIONS = ("LIST_DIRECTORIES", "RELATIVE")


class Statement(NamedTuple):
    name: str
    tokens: list[Token]
    scope: str


class CMakeScript(Script):
    collapses_paths = True
    list_names = ("CMakeLists.txt",)

    def read(self) -> None:
        self.calls: dict[str, list[tuple[str, list[list[Entry]]]]] = defaultdict(list)  # scopes and arguments
        self.parameters: dict[str, list[str]] = {}
        self.projects: list[str] = []
        self.statements: list[Statement] = []
        self._bases: dict[str, Sequence[Value]] = {}
        self._arguments: dict[Entry, Span] = {}  # where the argument of an entry stands, if it has no other
        self._patterns: list[tuple[Entry, int, bool]] = []  # each with its command, and whether that recurses
        self._lone_folders: set[Entry] = set()  # of an `add_subdirectory` that names no build folder
        self._filters: list[tuple[int, str]] = []  # the regular expressions of `list(FILTER`
        scopes = [""]
        plain = _PLAIN_COMMENT.sub("# ", self.text.replace(BOM, "   ", 1))
        try:
            commands = [node for node in parse_raw(plain) if isinstance(node, Command)]
        except CMakeParseError as error:
            self.error = str(error).partition(": ")[0]
            return
        for command in commands:
            name = command.identifier.lower()
            tokens = [token for token in command.args if token.kind in ("RAW", "QUOTED", "BRACKETED")]
            words = [token.value for token in tokens]
            if name in ("function", "macro") and words:
                scopes.append(words[0].lower())
                self.parameters[scopes[-1]] = words[1:]
            elif name in ("endfunction", "endmacro"):
                scopes = scopes[:-1] or [""]
            elif words:
                self._read_command(name, tokens, scopes[-1], command.span)
        self._read_globs()
        if self.build.moves.folder_rules:
            self.entries += self._build_folders()

    def _build_folders(self) -> Iterator[Entry]:
        """The build folder of a subdirectory has the same path as its sources, and moves with them."""
        for match in _IN_BUILD_FOLDER.finditer(self.text):
            parts = on_disk(match[2]).split("/")
            for tail in ("/".join(parts[:depth]) for depth in range(len(parts), 0, -1)):
                lists = (joined(folder, f"{tail}/CMakeLists.txt") for folder in folders_around(self.path))
                if any(path in self.build.moves.tree for path in lists):
                    head, start = (Variable(f"{match[1]}_SOURCE_DIR"), "/"), match.start(2)
                    yield Entry(self, start, start + len(as_spelled(tail)), head, tail, Role.FOLDER)
                    break

    def obstacles(self, old: str, new: str) -> Iterator[tuple[int, str]]:
        for offset, expression in self._filters:
            before, after = (is_filtered(expression, path, self.folder) for path in (old, new))
            if before != after:
                yield offset, f"This filter treats {new} otherwise than {old}"

    def _read_command(self, name: str, tokens: list[Token], scope: str, span: slice) -> None:
        words = [token.value for token in tokens]
        arguments = [
            list(self._entries(token, role, scope, span.start)) if role else []
            for token, role in zip(tokens, argument_roles(name, words), strict=True)
        ]
        for token, entries in zip(tokens, arguments, strict=True):
            self._arguments |= dict.fromkeys(
                entries if len(entries) == 1 else (), (token.span.start, token.span.stop)
            )
        if name == "file" and words[0] in ("GLOB", "GLOB_RECURSE"):
            given = (
                each
                for word, each in zip(words[1:], arguments[2:], strict=False)
                if word not in _GLOB_OPTIONS
            )
            self._patterns += ((entry, span.start, words[0] != "GLOB") for each in given for entry in each)
        elif name == "add_subdirectory" and not set(words[1:]).difference(_SUBFOLDER_OPTIONS):
            self._lone_folders.update(arguments[0])
        elif name == "aux_source_directory" and len(words) == 2 and arguments[0]:
            arguments[0] = [self._source_glob(arguments[0][0], tokens[0], words[1], span)]
        elif name == "list" and words[0] == "FILTER":
            self._filters.append((tokens[-1].span.start, self.text[tokens[-1].span].strip('"')))
        elif name == "file" and words[0] == "COPY":
            self.copied.update(entry for each in arguments for entry in each)
        elif name == "project":
            self.projects.append(words[0])
        elif defined := assignment_in(name, words):
            self.definitions[words[defined[0]]] += (entry for each in arguments[defined[1]] for entry in each)
        if name == "foreach" and "LISTS" in words:
            lists = (Variable(word) for word in words[words.index("LISTS") + 1 :])
            self.definitions[words[0]] += (Entry(self, 0, 0, (each,), "", scope=scope) for each in lists)
        self.statements.append(Statement(name, tokens, scope))
        self.calls[name].append((scope, arguments))
        self.entries += (entry for entries in arguments for entry in entries)

    def _entries(self, token: Token, role: Role, scope: str, statement: int) -> Iterator[Entry]:
        start, end = token.span.start, token.span.stop
        is_raw = token.kind == "RAW"
        if not is_raw:
            margin = self.text.index("[", start + 1) + 1 - start if token.kind == "BRACKETED" else 1
            start, end = start + margin, end - margin
        whole = _WHOLE_PATH.fullmatch(self.text, start, end)
        text = self.text[start:end]
        is_one = whole and (" " not in text or self._has_spaces_of_its_own(text))
        spans = [(0, len(text))] if is_one else [item.span() for item in _ITEM.finditer(text)]
        for first, last in spans:
            if text[:first].endswith("INSTALL_INTERFACE:"):
                continue
            entry = self.entry(start + first, start + last, _VARIABLE, scope)
            space = "\\ " if is_raw else " " if is_one or " " not in text else None
            role_here = entry.role if role is Role.PATH else role
            tail = entry.tail.replace("\\ ", " ")
            yield replace(entry, tail=tail, role=role_here, statement=statement, space=space)

    def _has_spaces_of_its_own(self, text: str) -> bool:
        """Whether it is one path with spaces, and not flags or prose."""
        names = self.build.moves.before.names
        return all(on_disk(part) in names for part in text.split("/") if " " in part)

    def _read_globs(self) -> None:
        """A pattern may also reach its command through a variable of this file."""
        globs: dict[Entry, Entry] = {}
        for entry, group, is_recursive in self._patterns:
            is_variable = len(entry.head) == 1 and not entry.tail and isinstance(entry.head[0], Variable)
            for pattern in self.definitions.get(entry.head[0][0], ()) if is_variable else [entry]:
                if span := self._arguments.get(pattern):
                    globs[pattern] = pattern.with_glob(
                        Glob("", 0, group, span, " ", is_recursive=is_recursive)
                    )
        self.entries = [globs.get(entry, entry) for entry in self.entries]

    def spell(self, entry: Entry, tail: str) -> Edit | None:
        """A folder that is not below this one needs a build folder, so it is given the one that it had."""
        edit = super().spell(replace(entry, role=Role.FOLDER), tail)
        if edit and entry in self._lone_folders and entry in self._arguments:
            places = (in_root(start.after + tail) or "" for start in self.build.starts(entry))
            if not all(is_inside(place, in_root(self.own_folder.after) or "") for place in places):
                end = self._arguments[entry][1]
                more = f"{self.text[entry.end : end]} {entry.written(name_of(entry.tail.rstrip('/')))}"
                return Edit(edit.start, end, (*edit.parts, more.encode("latin-1")))
        return edit

    def _source_glob(self, folder: Entry, token: Token, variable: str, span: slice) -> Entry:
        head = self.text[token.span.start : folder.start].lstrip('"')
        if head and not folder.tail and not head.endswith("/"):
            folder, head = replace(folder, head=(*folder.head, "/")), f"{head}/"
        line_start = self.text.rfind("\n", 0, span.start) + 1
        indent = re.sub(r"\S.*", "", self.text[line_start : span.start])
        separator = ("\r\n" if "\r\n" in self.text else "\n") + indent
        copy = f'list(APPEND {variable} "{head}', '")'
        glob = Glob("*.[cC]*", folder.end, span.start, (span.start, span.stop), separator, copy=copy)
        return replace(folder, glob=glob, space=" ")

    def bases(self, scope: str) -> Sequence[Value]:
        """A function or an included file is read in the folder of its user."""
        if not scope and name_of(self.path) in self.list_names:
            return [self.own_folder]
        if scope not in self._bases:
            self._bases[scope] = []
            users = self._callers(scope) if scope else self._includers()
            found = [base for script, outer, _ in users for base in script.bases(outer)]
            unused = self.bases("") if scope else [self.own_folder, *(s.own_folder for s in self._around[:1])]
            self._bases[scope] = list(dict.fromkeys(found or unused))
        return self._bases[scope]

    def variable(self, name: str, scope: str) -> Iterable[Value]:
        if (built_in := self._built_in(name, scope)) is not None:
            return built_in or [UNKNOWN_VALUE]
        parameters = self.parameters.get(scope, [])
        if name in parameters or (scope and name in ("ARGN", "ARGV")):
            first = parameters.index(name) if name in parameters else len(parameters) if name == "ARGN" else 0
            passed = slice(first, first + 1 if name in parameters else None)
            callers = self._callers(scope)
            return self.build.values_of(e for _, _, given in callers for each in given[passed] for e in each)
        own = [entry for entry in self.definitions.get(name, ()) if entry.scope in (scope, "")]
        inherited = (entries for script in self._around if (entries := script._global(name)))
        elsewhere = (entry for script in self._holding(name) for entry in script._global(name))
        return self.build.values_of(own or next(inherited, []) or elsewhere)

    def _global(self, name: str) -> list[Entry]:
        return [entry for entry in self.definitions.get(name, ()) if not entry.scope]

    def _built_in(self, name: str, scope: str) -> Sequence[Value] | None:
        if name == "CMAKE_CURRENT_SOURCE_DIR" or (name == "CMAKE_CURRENT_LIST_DIR" and scope):
            return self.bases(scope)
        if name in ("CMAKE_CURRENT_LIST_DIR", "CMAKE_CURRENT_FUNCTION_LIST_DIR"):
            return [self.own_folder]
        if name.endswith("_BINARY_DIR") or name.startswith("CMAKE_INSTALL_"):
            return [BUILD_FOLDER]
        if not name.endswith("_SOURCE_DIR"):
            return None
        project = name.removesuffix("_SOURCE_DIR")
        projects = [script for script in self._around if script.projects]
        if project == "CMAKE":  # a project inside another may be built by itself too
            return [script.own_folder for script in (*self._around[-1:], *projects[:1])]
        if project in ("PROJECT", "${PROJECT_NAME}"):
            return [script.own_folder for script in projects[:1] or self._around[-1:]]
        named = [script for script in projects if project in script.projects]
        named = named or [script for script in self._holding(project) if project in script.projects]
        return [script.own_folder for script in named] or None

    @cached_property
    def _around(self) -> list["CMakeScript"]:
        return self._scripts(self.lists_around())

    def _holding(self, word: str) -> list["CMakeScript"]:
        return self._scripts(
            self.build.moves.tree.gather(WordFinder([as_spelled(word)]).query, self.build.lists)
        )

    def _callers(self, function: str, word: str = "") -> list["_Call"]:
        """Only files that hold the word are read, which by default is the function's name."""
        sought = (word or function).encode("latin-1").lower()
        holding = FileQuery(lambda data: sought in data.lower(), "holds in any case", sought)
        scripts = self._scripts(self.build.moves.tree.gather(holding, self.build.lists))
        return [(script, *call) for script in scripts for call in script.calls.get(function, ())]

    def _includers(self) -> list["_Call"]:
        return [
            (script, scope, given)
            for script, scope, given in self._callers("include", as_spelled(stem_of(self.path)))
            if any(stem_of(entry.tail) == stem_of(self.path) for entry in given[0])
        ]

    def _scripts(self, paths: Iterable[str]) -> list["CMakeScript"]:
        return [script for script in map(self.build.script, paths) if isinstance(script, CMakeScript)]


_Call = tuple[CMakeScript, str, list[list[Entry]]]  # the file, the function around it, and each argument
