"""Running the C++ kinds over embedded text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from kpsmigrate.changes import Change, Doubt, Outcome, replace
from kpsmigrate.cpp.lexer import WORD, is_identifier
from kpsmigrate.cpp.outline import Outline
from kpsmigrate.python.embedded import PLACEHOLDER, Embedded

if TYPE_CHECKING:
    from kpsmigrate.planning.scanning import Scanner

_KERNEL_HEAD = re.compile(
    rf"__global__\b(?:\s*(?:__launch_bounds__|__attribute__)\s*\([^;{{}}]*?\)+|[^;{{}}(])*?\b({WORD})\s*\((?!\()"
)


class Unit(NamedTuple):
    """C++ that is compiled, or generated, as one piece."""

    text: Embedded
    fragment: bool
    symbols: Sequence[Embedded] = ()  # strings and attributes that name what it defines
    call: tuple[str, int] = ("", 0)  # the path and offset of the call that takes it
    certain: bool = True  # that it is C++
    generated: bool = False


def scan_units(units: Iterable[Unit], scanner: Scanner) -> list[Outcome]:
    outcomes: list[Outcome] = []
    for unit in units:
        held = "".join(run.text if run.quoting else " " for run in unit.text.runs)
        if unit.text.path and (words := scanner.find_words(held.encode("latin-1", "replace"))):
            outcomes += _UnitScan(unit, scanner, words).outcomes()
    return list(dict.fromkeys(outcomes))


class _UnitScan:
    def __init__(self, unit: Unit, scanner: Scanner, words: set[str]) -> None:
        self.unit = unit
        self.text = unit.text
        self.context = scanner.context
        self.rules = {rule.id: rule for rule in self.context.rules if not rule.kind.startswith("python-")}
        self.words = words
        self.outline = Outline(self.context.code, self.text.path, self.text.text, unit.fragment)
        self.key = "embedded:{}:{}".format(*self.text.place(0))
        self.found = scanner.scan_cpp(self.outline, words)

    def outcomes(self) -> Iterator[Outcome]:
        followers = list(self._follow_symbols())
        found = [*self.found, *self._near_placeholders()]
        mapped = (
            result
            for n, outcome in enumerate(found)
            for result in self.text.map_back(outcome, f"{self.key}:{n}")
        )
        for outcome in (*mapped, *followers):
            if isinstance(outcome, Change) and not self.unit.certain:
                message = (
                    "This string may go to a kernel interface. If it is C++, mark it with `# language=cuda`."
                )
                outcome = Doubt(*outcome[:3], "unknown-string", message, outcome.ties)
            elif isinstance(outcome, Change) and not self.context.may_change(
                outcome.path, self.rules[outcome.rule]
            ):
                message = "This is part of a kernel that changes, but its file is not among those that may."
                outcome = Doubt(*outcome[:3], "outside-paths", message, outcome.ties)
            yield outcome

    def _follow_symbols(self) -> Iterator[Outcome]:
        """Rename the strings that name a renamed kernel, or hold the kernel back if one cannot be."""
        if not self.unit.symbols:
            return
        for old, (index, new) in self._renamed().items():
            change, tie = self.found[index], f"{self.key}:{old}"
            self.found[index] = change._replace(ties=(*change.ties, tie))
            spelled = [symbol for symbol in self.unit.symbols if symbol.text == old]
            for symbol in spelled:
                yield from symbol.map_back(
                    Change(change.rule, "", 0, (replace(0, len(old), new),), (tie,)), tie
                )
            for symbol in self.unit.symbols:
                if symbol.text != old and _may_name(symbol.text, old):
                    place = symbol.place(0) if symbol.path else self.unit.call
                    message = f"This name is not a plain string and may mean `{old}`. Rename both by hand."
                    yield Doubt(change.rule, *place, "kernel-name", message, (tie,))

    def _renamed(self) -> dict[str, tuple[int, str]]:
        """For each name that Python could ask for, the index of the change to it and the new name."""
        code = self.outline.code
        declarations = {match[1]: match.start(1) for match in reversed(list(_KERNEL_HEAD.finditer(code)))}
        for name in {
            symbol.text for symbol in self.unit.symbols if is_identifier(symbol.text)
        } - declarations.keys():
            offsets = [offset for offset in self.outline.offsets_of(name) if code[offset] != " "]
            if offsets:
                declarations[name] = min(
                    offsets, key=lambda at: code.count("{", 0, at) - code.count("}", 0, at)
                )
        names = {(start, start + len(name)): name for name, start in declarations.items()}
        return {
            names[edit[:2]]: (index, self.text.written(edit))
            for index, change in enumerate(self.found)
            for edit in (change.edits if isinstance(change, Change) else ())
            if edit[:2] in names and is_identifier(self.text.written(edit))
        }

    def _near_placeholders(self) -> Iterator[Doubt]:
        """A rule's word that a placeholder joins, qualifies or quotes is out of the kinds' sight."""
        for start, end, run in self.text.placeholders():
            if self.outline.comment_at(start):
                continue
            before = re.search(r"\w*$", self.text.text[max(start - 200, 0) : start])
            after = re.compile(r"\w*(?:\s*::\s*\w+)*").match(self.text.text, end)
            assert before and after
            joined = after[0] if self.outline.code[start] != " " or self.outline.directive_at(start) else ""
            handled = any(start <= outcome.offset < after.end() for outcome in self.found)
            names = [before[0], *re.findall(r"\w+", joined)] if run.role != "control" and not handled else []
            quoted = (
                re.findall(r"""["'][^"']*::[^"']*["']""", run.text)
                if self.unit.generated
                and not run.text.startswith("{#")
                and not self.text.path.endswith(".py")
                else []
            )
            for word in self.words.intersection(names + re.findall(r"\w+", " ".join(quoted))):
                if rule := self._rule_with(word, qualified=word != before[0] and not joined.startswith(word)):
                    message = (
                        f"Whether this `{word}` is the rule's depends on a placeholder. Check it by hand."
                    )
                    yield Doubt(rule, self.text.path, start, "placeholder", message)

    def _rule_with(self, word: str, qualified: bool) -> str | None:
        pattern = re.compile(("::" if qualified else r"(?<!\w)") + re.escape(word) + r"(?!\w)")
        rules = (rule for rule in self.rules.values() if self.context.may_change(self.text.path, rule))
        return next((rule.id for rule in rules if pattern.search(rule.table.text("from"))), None)


def _may_name(symbol: str, name: str) -> bool:
    """Whether a string with placeholders, or a mangled name, may stand for `name`."""
    if symbol.startswith("_Z"):
        return f"{len(name)}{name}" in symbol
    pattern = ".*".join(map(re.escape, PLACEHOLDER.split(symbol.rstrip(";"))))
    return re.fullmatch(pattern, name) is not None
