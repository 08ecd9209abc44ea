"""Reading Python: `setup.py` and SCons, and the paths that other scripts name."""

import ast
import re
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate

from kpsmigrate.core.edits import Span
from kpsmigrate.cpp.preprocess.lexer import BOM
from kpsmigrate.kinds.file.build.entries import (
    ROOT,
    Entry,
    Glob,
    Piece,
    Role,
    Script,
    Value,
    Variable,
    role_by_name,
)
from kpsmigrate.kinds.include.moves import on_disk

_STRING = re.compile(r"""[rRuU]?(['"])([^'"\\\n]*)\1""")
_FORMATTED_END = re.compile(r"""[fF](['"])[^'"\n]*?([^'"\\\n{}]*)\1""")
_PLACEHOLDER = re.compile(r"(\{\w*\}|%s|@\w+@|\$\{\w+\})")
_SAME_PATH = (
    "abspath",
    "realpath",
    "normpath",
    "relpath",
    "str",
    "fspath",
    "resolve",
    "absolute",
    "as_posix",
)
_JOINING = ("join", "joinpath", "Path", "PurePath", "pjoin")
_GLOBBING = ("glob", "iglob", "rglob", "Glob")
_INCLUDE_KEYWORDS = ("include_dirs", "includes", "CPPPATH", "extra_include_paths", "strip_include_prefix")
_UNKNOWN = (Variable(""),)


class PythonScript(Script):
    is_list = False

    def read(self) -> None:
        # Offsets in the tree count bytes of UTF-8, which for this copy are those of the file.
        plain = re.sub(r"[^\0-\x7f]", "_", self.text.replace(BOM, "\f\f\f", 1))
        self._line_starts = [
            0,
            *accumulate(map(len, re.findall(r"[^\r\n]*(?:\r\n?|\n|\Z)", plain)), initial=0),
        ]
        try:
            with warnings.catch_warnings(action="ignore"):
                self._visit(ast.parse(plain), Role.PATH, 0)
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            self.error = str(error) if self.is_list else ""

    def _visit(self, node: ast.AST, role: Role, statement: int) -> None:
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            return
        if isinstance(node, ast.List | ast.Tuple | ast.Call):
            statement = self.span(node)[0]
        if isinstance(node, ast.Call) and self.is_list and self.read_glob(node):
            return
        if isinstance(node, ast.keyword):
            role = _role(node.arg or "")
        elif isinstance(node, ast.Assign) and isinstance(target := node.targets[0], ast.Name):
            role = _role(target.id)
            if entry := self.path_entry(node.value, role, statement):
                self.definitions[target.id].append(entry)
                self.entries.append(entry)
                return
        elif isinstance(node, ast.expr) and (entry := self.path_entry(node, role, statement)):
            self.entries.append(entry)
            return
        for child in ast.iter_child_nodes(node):
            self._visit(child, role, statement)

    def read_glob(self, call: ast.Call) -> bool:
        name = called(call)
        if name not in _GLOBBING or not call.args:
            return False
        owner = call.func.value if isinstance(call.func, ast.Attribute) else None
        is_method = owner and name != "Glob" and not (isinstance(owner, ast.Name) and "glob" in owner.id)
        entry = self._joined([owner, call.args[0]] if owner and is_method else call.args[:1], Role.PATH, 0)
        if entry and entry.tail:
            start, end = self.span(call)
            lead, trail = (
                self.text[start : entry.start].replace(".rglob(", ".glob("),
                self.text[entry.end : end],
            )
            glob = Glob("", 0, start, (start, end), ", *", ("[*", "]"), name == "rglob", (lead, trail))
            self.entries.append(entry.with_glob(glob))
        return True

    def path_entry(self, node: ast.expr, role: Role, statement: int) -> Entry | None:
        """None for an expression that is no path, or a variable by itself."""
        if isinstance(node, ast.Constant | ast.JoinedStr):
            return self._literal(node, role, statement)
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div):
            return self._joined(_operands(node), role, statement)
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
            last = self._literal(node.right, role, statement)
            return last and _behind(self._pieces(node.left), last)
        if isinstance(node, ast.Attribute) and node.attr == "parent":
            return self._fixed((*self._pieces(node.value), "/.."))
        if not isinstance(node, ast.Call):
            return None
        owner = [node.func.value] if isinstance(node.func, ast.Attribute) else []
        name, subject = called(node), (*node.args, *owner)[:1]
        if name in _JOINING and node.args and not any(isinstance(each, ast.Constant) for each in owner):
            return self._joined([*owner, *node.args] if name == "joinpath" else node.args, role, statement)
        if name == "dirname" and subject:
            return self._fixed((*self._pieces(subject[0]), "/.."))
        if name in _SAME_PATH and subject:
            return self.path_entry(subject[0], role, statement) or self._fixed(self._pieces(subject[0]))
        return self._fixed((Variable("cwd()"),)) if name in ("getcwd", "cwd") else None

    def _joined(self, parts: Sequence[ast.expr], role: Role, statement: int) -> Entry | None:
        """The strings at the end make one tail, with the text between them in place of slashes."""
        last = self.path_entry(parts[-1], role, statement)
        if last is None:
            pieces = [piece for part in parts for piece in ("/", *self._pieces(part))]
            return self._fixed(tuple(pieces[1:]))
        rest = list(parts[:-1])
        while (
            rest
            and not last.head
            and (before := self._literal(rest[-1], role, statement))
            and not before.head
        ):
            separator = self.text[before.end : last.start]
            if "/" in before.tail or (last.separator != separator and "/" in last.tail) or "#" in separator:
                break
            last = replace(last, start=before.start, tail=f"{before.tail}/{last.tail}", separator=separator)
            rest.pop()
        head = tuple(piece for part in rest for piece in (*self._pieces(part), "/"))
        return replace(last, head=(*head, *last.head))

    def _pieces(self, node: ast.expr) -> tuple[Piece, ...]:
        if isinstance(node, ast.Name):
            return (Variable(node.id),)
        entry = self.path_entry(node, Role.FOLDER, 0)
        if entry is None:
            self._visit(node, Role.PATH, 0)
            return _UNKNOWN
        return (self.piece(entry),)

    def _literal(self, node: ast.expr, role: Role, statement: int) -> Entry | None:
        start, end = self.span(node)
        if isinstance(node, ast.JoinedStr) and (match := _FORMATTED_END.fullmatch(self.text, start, end)):
            values = node.values[:-1] if match[2] else node.values
            head = tuple(piece for value in values for piece in self._formatted(value))
            entry = _behind(head, Entry(self, *match.span(2), (), on_disk(match[2])))
        elif isinstance(node, ast.Constant) and (match := _STRING.fullmatch(self.text, start, end)):
            entry = self.entry(*match.span(2), _PLACEHOLDER)
        else:
            return None
        return replace(
            entry, role=role if entry.role is Role.PATH else entry.role, statement=statement, space=" "
        )

    def _formatted(self, node: ast.expr) -> tuple[Piece, ...]:
        if isinstance(node, ast.Constant):
            return (str(node.value),)
        is_name = isinstance(node, ast.FormattedValue) and isinstance(node.value, ast.Name)
        return (Variable(ast.unparse(node).strip("{}")),) if is_name else _UNKNOWN

    def _fixed(self, head: tuple[Piece, ...]) -> Entry:
        """A path with nothing in it to rewrite."""
        return Entry(self, 0, 0, head, "", Role.VALUE)

    def span(self, node: ast.expr) -> Span:
        end = self._line_starts[node.end_lineno or node.lineno] + (node.end_col_offset or 0)
        return self._line_starts[node.lineno] + node.col_offset, end

    def bases(self, scope: str) -> Sequence[Value]:
        return [self.own_folder] if self.is_list else [self.own_folder, self.build.folder_value("")]

    def variable(self, name: str, scope: str) -> Iterable[Value]:
        if name == "__file__":
            return [Value(f"{ROOT}/{self.path}", f"{ROOT}/{self.build.moves.file_after(self.path)}")]
        return self.bases(scope) if name == "cwd()" else super().variable(name, scope)


class SetupScript(PythonScript):
    is_list = True


def called(call: ast.Call) -> str:
    function = call.func
    return function.attr if isinstance(function, ast.Attribute) else getattr(function, "id", "")


def _role(name: str) -> Role:
    return Role.INCLUDE_FOLDER if name in _INCLUDE_KEYWORDS else role_by_name(name)


def _operands(node: ast.expr) -> list[ast.expr]:
    is_division = isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div)
    return [*_operands(node.left), node.right] if isinstance(node, ast.BinOp) and is_division else [node]


def _behind(head: tuple[Piece, ...], entry: Entry) -> Entry:
    """An entry whose text is appended to something. The tail starts after its first slash."""
    first, slash, rest = entry.tail.partition("/")
    if entry.head or not slash or not head:
        return replace(entry, head=(*head, *entry.head))
    return replace(entry, head=(*head, first + slash), tail=rest, start=entry.end - len(entry.written(rest)))
