"""Running the C++ kinds over embedded text."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from kpsmigrate.core.outcomes import AtomicGroup, Change, Diagnostic, Outcome
from kpsmigrate.cpp.preprocess.lexer import is_identifier
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.engine.embedded.placeholders import hidden_headers, hidden_names, hidden_use, loose_words
from kpsmigrate.engine.embedded.symbols import (
    Symbol,
    declared_names,
    follow,
    follow_outside,
    symbol_atomic_group,
)
from kpsmigrate.engine.embedded.text import Embedded
from kpsmigrate.kinds.include.adding import add_header
from kpsmigrate.kinds.name.rule import NameRule

if TYPE_CHECKING:
    from kpsmigrate.engine.scanning import Scanner
    from kpsmigrate.kinds.context import Context


class Unit(NamedTuple):
    """C++ that is compiled, or generated, as one piece."""

    text: Embedded
    fragment: bool
    symbols: Sequence[Symbol] = ()  # strings and attributes that name what it defines
    certain: bool = True  # that it is C++


def scan_units(units: Iterable[Unit], scanner: Scanner, outside: Iterable[Symbol] = ()) -> list[Outcome]:
    """The units of one file. `outside` are the symbols that none of them declares."""
    scans = [_UnitScan(unit, scanner, words) for unit in units if (words := _words_in(unit.text, scanner))]
    loose = {word for scan in scans for word in scan.loose_words}
    outcomes = [outcome for scan in scans for outcome in scan.outcomes(loose)]
    outcomes += (outcome for symbol in outside for outcome in follow_outside(symbol, scanner.context))
    return [_within_paths(outcome, scanner.context) for outcome in dict.fromkeys(outcomes)]


def _words_in(text: Embedded, scanner: Scanner) -> set[str]:
    held = "".join(run.text if run.quoting else " " for run in text.runs)
    return scanner.find_words(held.encode("latin-1", "replace")) if text.path else set()


def _within_paths(outcome: Outcome, context: Context) -> Outcome:
    rules = (rule for rule in context.rules if rule.id == outcome.rule)
    if isinstance(outcome, Diagnostic) or any(context.may_change(outcome.path, rule) for rule in rules):
        return outcome
    message = "This is part of a kernel that changes, but its file is not among those that may."
    return Diagnostic(*outcome[:3], "outside-paths", message, outcome.atomic_groups)


class _UnitScan:
    def __init__(self, unit: Unit, scanner: Scanner, words: set[str]) -> None:
        self.unit = unit
        self.text = unit.text
        self.rules = {rule.id: rule for rule in scanner.context.rules if rule.applies_to(self.text.path)}
        self.source = SourceFile(scanner.context.code, self.text.path, self.text.text, unit.fragment)
        self.found = scanner.scan_cpp(self.source, words)
        self.loose_words = set(loose_words(self.text, self.source, words))

    def outcomes(self, loose: set[str]) -> Iterator[Outcome]:
        for outcome in self._in_host(loose):
            if not self.unit.certain and isinstance(outcome, Change):
                message = "If this string is C++, mark it with `# language=cpp` and run again."
                yield Diagnostic(*outcome[:3], "unknown-string", message, outcome.atomic_groups)
            elif self.unit.certain or not self._is_stray_word(outcome):
                yield outcome

    def _is_stray_word(self, outcome: Outcome) -> bool:
        return isinstance(outcome, Diagnostic) and outcome.code == "unresolved" and "::" not in self.text.text

    def _in_host(self, loose: set[str]) -> Iterator[Outcome]:
        text, source = self.text, self.source
        declared = declared_names(source, self.unit.symbols)
        found: list[Outcome] = []
        for outcome in self.found:
            rule = self.rules[outcome.rule]
            if isinstance(outcome, Change) and rule.kind == "variable":
                outcome = hidden_use(text, source, outcome, loose) or outcome
            elif isinstance(rule, NameRule) and _renames_symbol(text, outcome, declared):
                outcome = outcome._replace(
                    atomic_groups=(*outcome.atomic_groups, symbol_atomic_group(rule.id))
                )
                yield from follow(self.unit.symbols, rule)
            found.append(outcome)
        found += (*hidden_names(text, source, self.rules.values(), found), *self._headers(found))
        found += hidden_headers(text, self.rules.values())
        for number, outcome in enumerate(found):
            path, offset = text.place(0)
            yield from text.map_back(outcome, AtomicGroup("embedded", path=path, span=(offset, number)))

    def _headers(self, found: Sequence[Outcome]) -> Iterator[Outcome]:
        """What the `include` key of a rule asks for. A fragment with no directives has no place for it."""
        source = self.source
        changes = [o for o in found if isinstance(o, Change) and not source.comment_at(o.offset)]
        for rule, header in ((each, added) for each in self.rules.values() for added in each.include):
            sites = sorted(change.offset for change in changes if change.rule == rule.id)
            if sites and source.fragment and not source.includes:
                message = f"This is part of other code, which now needs {header}. Include it there."
                yield Diagnostic(rule.id, source.path, sites[0], "include-needed", message)
            elif sites:
                yield from add_header(source, header, [(offset, rule) for offset in sites])


def _renames_symbol(text: Embedded, outcome: Outcome, declared: dict[int, str]) -> bool:
    edits = outcome.edits if isinstance(outcome, Change) else ()
    return any(
        declared.get(edit.start) == text.text[edit.start : edit.end] and is_identifier(text.written(edit))
        for edit in edits
    )
