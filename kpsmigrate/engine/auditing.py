"""Checks on the tree as some changes would leave it. They are the same for every kind of rule."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial

from kpsmigrate.core.outcomes import Change, Diagnostic, Ending, Need, Remark
from kpsmigrate.core.text import cite, readable
from kpsmigrate.cpp.headers.availability import Availability, Gap, Reason, Supply
from kpsmigrate.cpp.preprocess.lexer import whole_word
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.syntax.names import written
from kpsmigrate.editing.composition import Composition
from kpsmigrate.engine.conflicts import diagnostic_about
from kpsmigrate.engine.scanning import Scanner
from kpsmigrate.kinds.base import Revisions, Rule
from kpsmigrate.kinds.include.adding import add_header
from kpsmigrate.kinds.preview import Preview
from kpsmigrate.workspace.memory import collecting_after
from kpsmigrate.workspace.parallel import parallel_map
from kpsmigrate.workspace.prefetching import MANY_FILES


class Audit:
    def __init__(self, scanner: Scanner) -> None:
        self._scanner = scanner
        self._context = scanner.context
        self._rules = {rule.id: rule for rule in self._context.rules}
        self._passed: set[Change] = set()
        self._declaring: list[Change] = []  # the changes that the passed ones may rely on

    def __call__(self, changes: Sequence[Change], compositions: Mapping[str, Composition]) -> Revisions:
        with collecting_after(len(compositions) >= MANY_FILES):  # or a next round would hold a second tree
            return self._revisions(Preview(self._context.code, changes, compositions))

    def _revisions(self, preview: Preview) -> Revisions:
        revisions = self._unmet_needs(preview)
        for matcher in self._scanner.cpp_matchers:
            revisions = revisions or matcher.audit(preview)
        return revisions

    def _unmet_needs(self, preview: Preview) -> Revisions:
        """A name that takes its definition along is in sight wherever the old one was."""
        declaring = [c for c in preview.changes if c.ends or self._rules[c.rule].kind == "include"]
        if declaring != self._declaring:
            self._passed, self._declaring = set(), declaring
        defined = {(c.rule, c.path if c.ends is Ending.IN_FILE else "") for c in declaring if c.ends}
        by_path = defaultdict(list)
        for change in preview.changes:
            is_defined = defined and not defined.isdisjoint([(change.rule, ""), change[:2]])
            is_asked = self._rules[change.rule].include or any(
                not is_defined or (need.is_assumed and not change.ends and not self._context.partial)
                for need in change.needs
            )
            if is_asked and change not in self._passed and not isinstance(change, Remark):
                by_path[change.path].append(change)
        checked = [changes for path, changes in by_path.items() if self._context.tree.is_source(path)]
        if not checked:
            return {}
        check = _NeedCheck(preview, self._rules, {rule for rule, _ in defined}, not self._context.partial)
        jobs = self._context.jobs if preview.after.is_widely_read else 1
        unmet = dict(pair for pairs in parallel_map(check.in_file, checked, jobs) for pair in pairs)
        self._passed.update(change for changes in checked for change in changes if change not in unmet)
        return {change: [diagnostic] for change, diagnostic in unmet.items()}


class _NeedCheck:
    def __init__(
        self, preview: Preview, rules: Mapping[str, Rule], defining: set[str], is_strict: bool
    ) -> None:
        self._defining = defining  # the rules whose new names the root will define
        self._preview, self._rules, self._is_strict = preview, rules, is_strict
        self._availability = cache(self._find_availability)

    def in_file(self, changes: list[Change]) -> list[tuple[Change, Diagnostic]]:
        return self._preview.after.visit(changes[0].path, partial(self._in_source, changes))

    def _in_source(self, changes: list[Change], source: SourceFile) -> list[tuple[Change, Diagnostic]]:
        diagnostics = ((change, next(self._diagnostics(change, source), None)) for change in changes)
        return [
            (change, diagnostic._replace(fix=change.edits))
            for change, diagnostic in diagnostics
            if diagnostic
        ]

    def _diagnostics(self, change: Change, source: SourceFile) -> Iterator[Diagnostic]:
        rule = self._rules[change.rule]
        offset = min(self._preview.offsets(change.path).forward(change.offset), len(source.text) - 1)
        for header in rule.include if self._is_strict else ():
            for outcome in add_header(source, header, [(offset, rule)]):
                if isinstance(outcome, Diagnostic):
                    yield diagnostic_about(change, outcome.code, outcome.message, cause=change.path)
        macro = source.macro_at(offset)
        for variant in [macro.body] if macro else source.variants_at(offset)[:1] or source.variants[:1]:
            for need in change.needs:
                gap = self._availability(need, rule).gap(variant, offset - variant.base)
                if gap and not self._was_used_before(need, gap):
                    yield _explained(change, need, gap, macro.name if macro else "")
            yield from self._macro_misfits(change, variant)

    def _macro_misfits(self, change: Change, variant: Variant) -> Iterator[Diagnostic]:
        macros, forward = self._preview.after.macros, self._preview.offsets(change.path).forward
        for need in change.needs if change.rule not in self._defining else ():
            if len(need.words) > 1 or (word := need.words[0]) not in macros:
                continue
            from kpsmigrate.engine.macro_misfits import macro_misfit  # few rules bring a macro in

            old = [name[-1] for name in need.replaces]
            for edit in change.edits:
                start, end = (forward(offset) - variant.base for offset in (edit.start, edit.end))
                for match in whole_word(word).finditer(variant.code, max(start, 0), max(end, 0)):
                    if problem := macro_misfit(variant, match.start(), old):
                        message = f"The macro {readable(word)} would not fit: {problem}. Edit this by hand."
                        yield diagnostic_about(change, "macro-misfit", message)

    def _was_used_before(self, need: Need, gap: Gap) -> bool:
        """Standard headers include each other in ways that only their use shows."""
        if gap.reason is not Reason.STANDARD_HEADER:
            return False
        return bool(
            whole_word(written(need.words[:2])).search(self._preview.before.source_file(gap.source.path).code)
        )

    def _find_availability(self, need: Need, rule: Rule) -> Availability:
        code = self._preview.after
        added = tuple(code.includes.resolve("", *header) or "" for header in rule.include)
        supply = Supply(rule.id in self._defining, added, rule.declared_by)
        # A target release has the new name, whatever shims for other releases suggest.
        is_vouched_for = rule.target is not None and not rule.declared_by
        return Availability(code, need, supply, self._is_strict and not is_vouched_for)


def _explained(change: Change, need: Need, gap: Gap, macro: str) -> Diagnostic:
    name, user = readable(written(need.words)), gap.source.path
    if gap.reason is Reason.UNDECLARED:
        message = (
            f"Nothing in sight declares {name}. Declare it, or add its library's headers to `include-dirs`."
        )
        return diagnostic_about(change, "not-yet-declared", message, cause=name)
    if gap.reason is Reason.LIBRARY_HEADER:
        problem = f"{name} needs {readable(gap.header)}, and nothing shows that this file includes it."
        return diagnostic_about(
            change, "not-yet-declared", f"{problem} Add its folder to `include-dirs`.", cause=name
        )
    header = f"<{gap.header}>" if gap.reason is Reason.STANDARD_HEADER else gap.header
    if macro and user != change.path:
        expansion = cite(user, gap.source.text.encode("latin-1"), gap.offset)
        problem = f"which may not be included where {readable(macro)} is expanded, as at {expansion}"
    else:
        problem = "which this file may not have included by here"
    message = f"{name} is declared in {header}, {problem}. Include it, and run again."
    return diagnostic_about(change, "not-yet-declared", message, cause=f"{change.path} {header}")
