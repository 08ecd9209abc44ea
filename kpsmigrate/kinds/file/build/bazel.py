"""Reading Bazel. Starlark's syntax is a subset of Python's."""

import ast
from dataclasses import replace

from kpsmigrate.core import edits
from kpsmigrate.kinds.file.build.entries import ROOT, Entry, Glob, Role
from kpsmigrate.kinds.file.build.python import SetupScript, called
from kpsmigrate.kinds.file.paths import folder_of, folders_around, joined, name_of, relative
from kpsmigrate.kinds.include.moves import as_spelled


class BazelScript(SetupScript):
    list_names = ("BUILD", "BUILD.bazel", "BUCK")

    def read_glob(self, call: ast.Call) -> bool:
        if called(call) != "glob":
            return False
        given = {keyword.arg: keyword.value for keyword in call.keywords}
        included, excluded = (*call.args, given.get("include"))[0], (*call.args[1:], given.get("exclude"))[0]
        for patterns in (included, excluded):
            for node in patterns.elts if isinstance(patterns, ast.List) else ():
                entry = self.path_entry(node, Role.PATH, 0)
                if entry and patterns is included:
                    entry = entry.with_glob(Glob("", 0, self.span(call)[0], self.span(node), ", "))
                self.entries += [entry] if entry else []
        return True

    def path_entry(self, node: ast.expr, role: Role, statement: int) -> Entry | None:
        """The label `//src:a.c` is read as the path `src/a.c`, and `//src:lib` as the folder `src`."""
        entry = super().path_entry(node, role, statement)
        if entry is None or entry.head or not entry.tail.startswith((":", "//")):
            return entry
        package, _, name = entry.tail.partition(":")
        if not package:
            return replace(entry, start=entry.start + 1, tail=name)
        entry, path = replace(entry, head=(f"{ROOT}/",), start=entry.start + 2), joined(package[2:], name)
        if path in self.build.moves.before.files:
            return replace(entry, tail=path)
        package = package[2:].removesuffix("/...")
        return replace(entry, tail=package, end=entry.start + len(as_spelled(package)), role=Role.SUBFOLDER)

    def spell(self, entry: Entry, tail: str) -> edits.Edit | None:
        if entry.head != (f"{ROOT}/",):
            return super().spell(entry, tail)
        if entry.role is Role.SUBFOLDER:
            # `//src/util` is short for `//src/util:util`.
            is_short = self.text[entry.end] in "\"'" and name_of(tail) != name_of(entry.tail)
            label = f"{tail}:{name_of(entry.tail)}" if is_short else tail
        elif (package := self._package_of(tail)) is not None:
            label = f"{package}:{relative(tail, package)}"
        else:
            return None
        return edits.replace(entry.start, entry.end, as_spelled(label))

    def can_say(self, entry: Entry, tail: str) -> bool:
        """A package names only its own files. Those of another are that one's to list."""
        own = folder_of(self.build.moves.file_after(self.path))
        is_file = entry.role is Role.PATH or bool(entry.glob)
        is_foreign = is_file and self._package_of(joined(own, tail or "_")) != self._package_of(
            joined(own, "_")
        )
        return not is_foreign and not (is_file and tail.startswith("../")) and super().can_say(entry, tail)

    def _package_of(self, path: str) -> str | None:
        files = self.build.moves.after.files
        holding = (
            f for f in folders_around(path) if any(joined(f, name) in files for name in self.list_names)
        )
        return next(holding, None)
