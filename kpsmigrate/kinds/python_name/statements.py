"""Rewriting import statements in place, keeping their layout and comments."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import libcst as cst

from kpsmigrate.core.edits import Edit
from kpsmigrate.kinds.python_name.rule import Moves
from kpsmigrate.python.lookup import Imported, Lookup
from kpsmigrate.python.modules import Dotted, starts_with
from kpsmigrate.python.source import Span

_AFTER_NAME = re.compile(r"[ \t]*,?[ \t]*")
_REST_OF_LINE = re.compile(r"[ \t]*,?([ \t]*#[^\r\n]*)?[ \t]*(?:\r\n?|\n|\Z)")
_PRAGMA = re.compile(r"[ \t]*#\s*(?:noqa|type:|pylint:|pyright:|isort:)[^\r\n]*")


class Target(NamedTuple):
    """An import as it should be."""

    full: Dotted
    local: str
    style: str  # "from", "plain" for `import a.b`, or "as" for `import a.b as c`
    explicit: bool = False  # write `as` even if it repeats the name, which marks a re-export

    @property
    def meaning(self) -> Dotted:
        return self.full[:1] if self.style == "plain" else self.full

    @property
    def origin(self) -> Dotted:
        """What follows `from`. Empty where the statement starts with `import`."""
        return self.full[:-1] if self.style == "from" else ()

    @property
    def entry(self) -> str:
        name = ".".join(self.full[len(self.origin) :])
        aliased = self.explicit or (self.style != "plain" and name != self.local)
        return f"{name} as {self.local}" if aliased else name


def target_of(imported: Imported) -> Target:
    style = "from" if isinstance(imported.statement, cst.ImportFrom) else "plain" if imported.plain else "as"
    return Target(
        imported.full, imported.local, style, imported.alias.evaluated_name == imported.alias.evaluated_alias
    )


class StatementWriter:
    def __init__(self, lookup: Lookup, moves: Moves, statement: cst.Import | cst.ImportFrom) -> None:
        self.lookup = lookup
        self.source = lookup.source
        self.moves = moves
        self.statement = statement
        self.span = self.source.span(statement)
        self.level = len(statement.relative) if isinstance(statement, cst.ImportFrom) else 0
        self.origin = (lookup.origin_of(statement) or ()) if isinstance(statement, cst.ImportFrom) else ()

    def edits(self, targets: Mapping[Imported, Target | None], added: Sequence[Target]) -> list[Edit]:
        """Give each name its target, drop those that have none, and import `added` too."""
        wanted = [*filter(None, targets.values()), *added]
        origin = self.moves(self.origin)
        if targets and not any(target.origin == origin for target in wanted):
            usable = (target.origin for target in wanted if bool(target.origin) == bool(origin))
            origin = next(usable, origin)
        targets, added = dict(targets), list(added)
        for imported in [imported for imported, target in targets.items() if not target]:
            if heir := next((target for target in added if target.origin == origin), None):
                targets[imported] = heir
                added.remove(heir)
        staying = {
            imported: target for imported, target in targets.items() if target and target.origin == origin
        }
        leaving = [
            (targets[imported], self._comment_of(imported)) for imported in targets if imported not in staying
        ]
        lines = self._lines([*leaving, *((target, "") for target in added)])
        if targets and not staying:
            return [self._replacement(lines)]
        renames = (edit for imported, target in staying.items() for edit in self._rename(imported, target))
        return [
            *self._reorigin(origin),
            *renames,
            *self._removals(list(targets), staying),
            *self._addition(lines),
        ]

    def _spell(self, origin: Dotted) -> str:
        """A relative import stays so if it can. In a module that moves, it must be right in both places."""
        module, package = self.lookup.module, self.lookup.package
        moved = self.moves(module) if package == module else self.moves(module)[:-1]
        for level in range(self.level, len(package) + 1) if self.level else ():
            anchor = moved[: max(len(moved) - level + 1, 0)]
            if (
                anchor
                and starts_with(origin, anchor)
                and anchor == self.moves(package[: len(package) - level + 1])
            ):
                return "." * level + ".".join(origin[len(anchor) :])
        return ".".join(origin)

    def _reorigin(self, origin: Dotted) -> Iterator[Edit]:
        statement = self.statement
        if isinstance(statement, cst.ImportFrom) and origin:
            written = re.compile(r"from[\s\\]*(.*?)[\s\\]*\bimport\b", re.S).match(
                self.source.text, self.span[0]
            )
            assert written
            spelled = self._spell(origin)
            if spelled != re.sub(r"[\s\\]", "", written[1]):
                before = "" if written.start(1) > self.span[0] + len("from") else " "
                after = "" if written.end(1) < written.end() - len("import") else " "
                yield self.source.edit(written.span(1), before + spelled + after)

    def _entry_span(self, imported: Imported) -> Span:
        alias = imported.alias
        return self.source.start(alias.name), self.source.span(
            alias.asname.name if alias.asname else alias.name
        )[1]

    def _rename(self, imported: Imported, target: Target) -> Iterator[Edit]:
        if target.entry != target_of(imported).entry and imported.full:
            yield self.source.edit(self._entry_span(imported), target.entry)

    def _own_line(self, span: Span) -> re.Match[str] | None:
        """The rest of the line, if nothing else but a comma and a comment shares it with the span."""
        start = self.source.line_around(span[0])[0]
        return (
            None
            if self.source.text[start : span[0]].strip()
            else _REST_OF_LINE.match(self.source.text, span[1])
        )

    def _comment_of(self, imported: Imported) -> str:
        rest = self._own_line(self._entry_span(imported)) if getattr(self.statement, "lpar", None) else None
        return (rest and rest[1]) or ""

    def _removals(self, names: Sequence[Imported], staying: Mapping[Imported, Target]) -> Iterator[Edit]:
        text = self.source.text
        last = max((index for index, name in enumerate(names) if name in staying), default=0)
        for index, name in enumerate(names):
            if name in staying:
                continue
            start, end = self._entry_span(name)
            previous = self._entry_span(names[index - 1])[1]
            if getattr(self.statement, "lpar", None) and (rest := self._own_line((start, end))):
                yield self.source.edit((self.source.line_around(start)[0], rest.end()), "")
            elif index > last and "#" not in text[previous:start]:
                yield self.source.edit((previous, end), "")
            elif after := _AFTER_NAME.match(text, end):
                yield self.source.edit((start, after.end()), "")

    def _lines(self, entries: Iterable[tuple[Target | None, str]]) -> list[tuple[str, str]]:
        """New statements with their comments."""
        grouped: dict[Dotted | Target, list[tuple[Target, str]]] = {}
        for target, comment in entries:
            if target:
                grouped.setdefault(target.origin or target, []).append((target, comment))
        lines = []
        for group in grouped.values():
            origin = group[0][0].origin
            names = "import " + ", ".join(target.entry for target, _ in group)
            lines.append(
                (f"from {self._spell(origin)} {names}" if origin else names, "".join(c for _, c in group))
            )
        return lines

    def _replacement(self, lines: Sequence[tuple[str, str]]) -> Edit:
        rest = self._own_line(self.span)
        if not lines and rest and not rest[1]:
            return self.source.edit((self.source.line_around(self.span[0])[0], rest.end()), "")
        if not lines and rest:
            return self.source.edit((self.span[0], self.source.text.index("#", self.span[1])), "")
        separator = self._separator()
        written = separator.join(line + (comment if rest else "") for line, comment in lines)
        return self.source.edit(self.span, written or "pass")

    def _addition(self, lines: Sequence[tuple[str, str]]) -> Iterator[Edit]:
        separator = self._separator()
        if lines and not self._own_line(self.span):
            yield self.source.edit(
                (self.span[1], self.span[1]), "".join(separator + line for line, _ in lines)
            )
        elif lines:
            first_line = self.source.line_around(self.span[0])
            pragma = _PRAGMA.search(self.source.text, *first_line)
            end = self.source.line_around(self.span[1])[1]
            written = (
                separator + line + (comment or (pragma[0] if pragma else "")) for line, comment in lines
            )
            yield self.source.edit((end, end), "".join(written))

    def _separator(self) -> str:
        start = self.source.line_around(self.span[0])[0]
        return (
            self.source.newline + self.source.text[start : self.span[0]]
            if self._own_line(self.span)
            else "; "
        )
