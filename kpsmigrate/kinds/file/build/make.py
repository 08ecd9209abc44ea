"""Reading makefiles, a line at a time: the grammar does not know Automake's `if`, nor recover from it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property
from itertools import filterfalse

import tree_sitter_make
from tree_sitter import Language, Node, Parser

from kpsmigrate.kinds.file.build.entries import (
    BUILD_FOLDER,
    Entry,
    Glob,
    Piece,
    Role,
    Script,
    Value,
    Variable,
    in_root,
    role_by_name,
)
from kpsmigrate.kinds.file.paths import folder_of, is_inside, joined, name_of, relative, stem_of
from kpsmigrate.kinds.include.moves import as_spelled
from kpsmigrate.workspace.tree import is_header

_LINE = re.compile(r"(?:[^\n\\#]|\\\r?\n|\\.?)*+(?=(#(?:\\\r?\n|.)*)?)", re.ASCII)
_REFERENCE = r"\$\(([\w.-]+)\)|\$\{([\w.-]+)\}|@(\w+)@|\$(\*+)"  # `$*.c` is no glob
_VARIABLE = re.compile(_REFERENCE)
_WORD = re.compile(rf"(?:{_REFERENCE}|\\(?=[\w.])|[^\s\\,:;=()|&<>'\"`${{}}])+", re.ASCII)
_OBJECT_SUFFIXES = (".o", ".lo", ".obj", ".d")
_OWN_FOLDER = ("srcdir", "abs_srcdir", "CURDIR", "PWD", "LOCAL_PATH")
_MAKES_FOLDER = re.compile(r"@D\b|\(dir \$|dirname")
_FIND = re.compile(r"\bfind((?:[ \t]+[^\s\\!'\"(-]\S*)+)")  # with the folders at which it starts
_NAME_TEST = re.compile(r"-i?name\s+['\"\\]?([^\s'\")]+)")
_PREFIXING = (
    r"patsubst\s+%,\s*([^\s,%]+)/%,\s*{use}[)}}]"
    r"|addprefix\s+([^\s,]+)/,\s*{use}[)}}]|{use}:%=([^\s%]+)/%\)"
)
_NOT_ASCII = re.compile(r"[^\0-\x7f]")


@cache
def _parser() -> Parser:
    return Parser(Language(tree_sitter_make.language()))


class MakeScript(Script):
    builds_in_place = True
    list_names = ("Makefile", "makefile", "GNUmakefile", "Makefile.am", "Makefile.in")

    def read(self) -> None:
        self._patterns: list[Entry] = []  # the words with a `%`
        self._search_path: list[Entry] = []
        start = 0
        while start < len(self.text):
            line = _LINE.match(self.text, start)
            assert line
            self._read_line(start, line.end())
            start = max(line.end(), line.end(1)) + 1

    def _read_line(self, start: int, end: int) -> None:
        line = self.text[start:end]
        tree = _parser().parse(_NOT_ASCII.sub("_", line).lstrip("\t").rjust(len(line)).encode() + b"\n")
        nodes = list(_nodes(tree.root_node))
        assignment = next((node for node in nodes if node.type.endswith("_assignment")), None)
        name = assignment and assignment.child_by_field_name("name")
        variable = line[name.start_byte : name.end_byte] if name and not line.startswith("\t") else ""
        calls = [node for node in nodes if node.type == "function_call"]
        if variable and line.rstrip().endswith("="):
            self.definitions[variable].append(Entry(self, end, end, (), ""))
        previous, find = "", _FIND.search(self.text, start, end)
        for word in _WORD.finditer(self.text, start + name.end_byte if name and variable else start, end):
            entry = replace(self.entry(*word.span(), _VARIABLE).with_slashes(), statement=start)
            if entry.role is Role.PATH:
                by_flag = {"-I": Role.INCLUDE_FOLDER, "-C": Role.FOLDER, "cd": Role.FOLDER}.get(previous)
                is_vpath = line.startswith("vpath") and previous
                entry = replace(entry, role=Role.FOLDER if is_vpath else by_flag or role_by_name(variable))
            previous = word[0]
            around = [call for call in calls if call.start_byte < word.start() - start < call.end_byte]
            entry = self._in_call(entry, word, around[-1], start) if around else entry
            if find and find.start(1) <= word.start() < find.end(1):
                names = _NAME_TEST.findall(self.text, find.end(), end)
                pattern = names[0] if len(names) == 1 else "*"
                glob = Glob(pattern, word.end(), find.start(), word.span(), " ", is_recursive=True)
                entry = replace(entry, role=Role.FOLDER, glob=glob)
            elif "*" in name_of(entry.tail) and not (entry.glob or around or variable or find):
                entry = entry.with_glob(Glob("", 0, start, word.span(), " ", must_match=True))
            self._add(entry, line, variable)

    def _in_call(self, entry: Entry, word: re.Match[str], call: Node, line_start: int) -> Entry:
        start = line_start + call.start_byte + len("$(")
        function, *first = (word.span() for word in _WORD.finditer(self.text, start, word.end()))
        name = self.text[slice(*function)]
        if name == "wildcard" and first:
            return entry.with_glob(Glob("", 0, start, word.span(), " "))
        if name == "foreach" and self.text.count(",", start, word.start()) == 1:
            self.definitions[self.text[slice(*first[0])]].append(entry)
        if name == "addprefix" and len(first) > 1 and self.text[first[0][1]] == ",":
            prefix = self.entry(*first[0], _VARIABLE)
            self.definitions[key := f"prefix {start}"] = [replace(prefix, role=Role.PATH)]
            role = Role.INCLUDE_FOLDER if prefix.role is Role.INCLUDE_FOLDER else entry.role
            return replace(entry, head=(Variable(key), *entry.head), role=role)
        return entry

    def _add(self, entry: Entry, line: str, variable: str) -> None:
        if "%" in entry.tail:
            self._patterns.append(entry)
            folder = entry.tail.partition("%")[0].rpartition("/")[0]
            if folder:
                end = entry.start + len(entry.written(folder))
                self.entries.append(replace(entry, end=end, tail=folder, role=Role.FOLDER))
            return
        if variable == "VPATH" or (line.startswith("vpath") and entry.role is Role.FOLDER):
            self._search_path.append(entry)
        if variable and not entry.glob:
            self.definitions[variable].append(entry)
        is_object = entry.tail.endswith(_OBJECT_SUFFIXES)
        self.entries.append(self._as_source(entry, variable) if is_object else entry)

    def _as_source(self, entry: Entry, variable: str) -> Entry:
        """An object is named after its source, unless a rule of its own says how it is made."""
        stem = entry.tail.rpartition(".")[0]
        for old in self._units.get(name_of(stem), ()):
            path = relative(old, self.folder)
            if self._has_own_rule(name_of(old)):
                break
            if f"/{stem}".endswith(f"/{path.rpartition('.')[0]}"):  # as in `obj/src/a.o`
                head: tuple[Piece, ...] = ()
            elif is_inside(old, self.folder) and not self._has_own_source(stem):
                head, path = (self._folder_of_objects(variable), "/"), name_of(old)
            else:
                continue
            written = path.rpartition(".")[0] + entry.tail.removeprefix(stem)
            start = entry.end - len(entry.written(written))
            return replace(entry, start=start, head=head, tail=path, role=Role.OBJECT)
        return entry

    def _folder_of_objects(self, variable: str) -> Variable:
        """It is unknown, unless the variable's only use puts a folder before it. That may hold no sources."""
        use = rf"\$[({{]{re.escape(variable)}"
        prefixing = re.search(_PREFIXING.format(use=use), self.text) if variable else None
        if not prefixing or len(re.findall(rf"{use}[:)}}]", self.text)) > 1:
            return Variable("")
        folder = self.entry(*prefixing.span(prefixing.lastindex or 0), _VARIABLE)
        self.definitions[key := f"folder of {variable}"] = [
            replace(folder, role=Role.VALUE),
            Entry(self, 0, 0, (Variable(""),), ""),
        ]
        return Variable(key)

    @cached_property
    def _units(self) -> dict[str, list[str]]:
        """Those that move, by their stems."""
        units = defaultdict(list)
        for path in filterfalse(is_header, self.build.moves.targets):
            units[stem_of(path)].append(path)
        return units

    def _has_own_rule(self, source: str) -> bool:
        name, stem = (re.escape(as_spelled(text)) for text in (source, stem_of(source)))
        return bool(re.search(rf"^\S*\b{stem}\.(?:o|obj|lo) *:.*\b{name}\b.*\n\t", self.text, re.MULTILINE))

    def _has_own_source(self, stem: str) -> bool:
        paths = (joined(self.folder, stem + suffix) for suffix in (".c", ".cc", ".cpp", ".cxx", ".cu"))
        return any(path in self.build.moves.tree for path in paths)

    def written_tail(self, entry: Entry, tail: str) -> str:
        if entry.role is not Role.OBJECT:
            return tail
        return f"{tail.rpartition('.')[0]}.{self.text[entry.start : entry.end].rpartition('.')[2]}"

    def bases(self, scope: str) -> Sequence[Value]:
        """A fragment is read in the folder of the makefile that includes it."""
        is_fragment = name_of(self.path) not in self.list_names
        return [
            self.own_folder,
            *(self.build.script(path).own_folder for path in self.lists_around() if is_fragment),
        ]

    def variable(self, name: str, scope: str) -> Iterable[Value]:
        if name in _OWN_FOLDER:
            return self.bases(scope)
        if name.endswith("top_srcdir"):
            return [self.build.script(path).own_folder for path in self.lists_around()[-1:]]
        if name.endswith("builddir") or name == "DESTDIR":
            return [BUILD_FOLDER]
        scripts = (self, *map(self.build.script, self.lists_around()))
        return self.build.values_of(next(filter(None, (s.definitions.get(name) for s in scripts)), ()))

    def obstacles(self, old: str, new: str) -> Iterator[tuple[int, str]]:
        leaves_folder = self.build.moves.folder_after(folder_of(old)) != folder_of(new)
        for entry in self._search_path if leaves_folder and folder_of(old) != self.folder else ():
            if any(
                in_root(start.before + entry.tail) == folder_of(old) for start in self.build.starts(entry)
            ):
                yield entry.start, f"Sources are found in this folder, and {old} leaves it"
        for entry in self._patterns:
            folder, _, suffix = entry.tail.partition("%")
            if suffix and old.endswith(suffix) and self._loses(entry, old, new):
                yield entry.start, f"This pattern takes {old}, and would not take {new}"
                return
        lacks_folder = leaves_folder and not (
            _MAKES_FOLDER.search(self.text) or self._has_own_rule(name_of(old))
        )
        for entry in self._patterns if lacks_folder else ():
            folder, _, suffix = entry.tail.partition("%")
            if (
                suffix in _OBJECT_SUFFIXES
                and (folder or entry.head)
                and not self._is_in_place(entry, old, new)
            ):
                yield entry.start, f"Nothing here makes a folder for the object of {new}"
                return

    def _is_in_place(self, pattern: Entry, old: str, new: str) -> bool:
        """Objects that lie beside their sources need no folder of their own."""
        starts = {
            in_root(start.before + pattern.tail.partition("%")[0]) for start in self.build.starts(pattern)
        }
        return starts == {folder_of(old)} and is_inside(new, folder_of(old))

    def _loses(self, pattern: Entry, old: str, new: str) -> bool:
        folder, _, suffix = pattern.tail.partition("%")
        if not folder and not pattern.head:  # a bare `%` takes any path
            return not new.endswith(suffix)
        starts = (in_root(start.before + folder) for start in self.build.starts(pattern))
        return any(
            not (is_inside(new, self.build.moves.folder_after(start)) and new.endswith(suffix))
            for start in starts
            if start is not None and is_inside(old, start)
        )


def _nodes(node: Node) -> Iterator[Node]:
    """Each comes before those inside it."""
    pending = [node]
    while pending:
        yield (node := pending.pop())
        pending += reversed(node.named_children)
