"""Running rule files over a tree, one pass after another."""

import gc
from collections.abc import Collection, Sequence
from functools import cached_property

from kpsmigrate.changes import Doubt, Outcome
from kpsmigrate.cpp.raw_macros import DEFINITIONS
from kpsmigrate.globs import path_filter
from kpsmigrate.kinds.base import Deletion, Rule
from kpsmigrate.planning.admission import MAY_BE_OPAQUE, Opaque, opaque_files
from kpsmigrate.planning.context import Context
from kpsmigrate.planning.ids import told_apart, with_shown_ids
from kpsmigrate.planning.ledger import Ledger
from kpsmigrate.planning.plan import Plan
from kpsmigrate.planning.repeats import RepeatGuard
from kpsmigrate.planning.scanning import Progress, Scanner
from kpsmigrate.planning.settling import Reviewer, settle
from kpsmigrate.planning.skips import MAY_SKIP, Skips, judge_idle
from kpsmigrate.python.modules import PYTHON_SUFFIXES
from kpsmigrate.python.scanning import KERNEL_MARKS
from kpsmigrate.rulefiles import RuleFile
from kpsmigrate.searches import MANY_FILES, Search, search_ahead
from kpsmigrate.tree import Tree


def plan_migration(
    tree: Tree,
    rule_files: Sequence[RuleFile],
    paths: Collection[str] | None = None,
    *,
    jobs: int = 0,
    progress: Progress | None = None,
    review: Reviewer | None = None,
    partial: bool = False,
) -> Plan:
    """Plan the unformatted edits to `paths` (default: every file). `jobs` is 0 for one process a core.

    `partial` says that the project has more rules than these, which skip comments may be meant for.
    """
    rules = [rule for rule_file in rule_files for rule in rule_file.rules]
    selected = frozenset(tree.paths if paths is None else paths)
    run = _Run(tree, rules, selected, jobs, review)
    passes = [rule_file.rules for rule_file in rule_files if rule_file.rules]
    for own_rules in passes:
        run.add_pass(list(told_apart(own_rules)), progress)
        if len(passes) > 1 and len(selected) >= MANY_FILES:
            gc.collect()  # or the next workers would inherit all that this pass read
    return run.plan(partial)


class _Run:
    def __init__(
        self, tree: Tree, rules: list[Rule], paths: frozenset[str], jobs: int, review: Reviewer | None
    ) -> None:
        self._rules, self._jobs, self._review = rules, jobs, review
        self._paths = paths
        self._sources, self._others = _inputs(tree, rules, paths)
        self._inputs = sorted(self._sources + self._others)
        self._ledger = Ledger(tree)
        self._skips = Skips(self._ledger)
        self._repeats = RepeatGuard(tree)
        self._refusals: dict[str, Doubt] = {}  # of whole files

    @cached_property
    def _opaque(self) -> list[Opaque]:
        return list(opaque_files(self._ledger.original, self._inputs))

    @cached_property
    def _selected(self) -> frozenset[str]:
        return self._paths.difference(file.path for file in self._opaque)

    def add_pass(self, rules: Sequence[Rule], progress: Progress | None) -> None:
        ledger, tree = self._ledger, self._ledger.tree
        scanner = Scanner(self._context(rules))
        if len(self._sources) >= MANY_FILES and len(tree.disk) < len(self._sources) // 2:
            self._search_ahead(scanner)
        found = scanner.scan(progress)
        self._note_refusals(scanner, found)
        repeats, unsure = self._repeats.screen(tree, rules, found)
        outcomes = [unsure.get(outcome, outcome) for outcome in found] if unsure else found
        settlement = settle(tree, outcomes, self._review, self._skips.exempt(outcomes) | repeats)
        self._repeats.observe(tree, rules, found, settlement.changes)
        ledger.record(settlement)
        if any(rule.include for rule in rules):
            from kpsmigrate.kinds.include.adding import add_includes

            self._follow_up(list(add_includes(self._context(rules), settlement.changes)), None)
        if any(rule.retire for rule in rules):
            self._retire(scanner)

    def plan(self, partial: bool) -> Plan:
        ledger = self._ledger
        self._repeats.record(ledger.tree, self._scan_again)
        scanned = [path for path in self._inputs if path in self._selected and path not in self._refusals]
        ids = {rule.id for rule in self._rules}
        stale, notes = judge_idle(self._skips.idle(scanned), ledger.original, ids, partial)
        plan = ledger.plan([*self._refusals.values(), *stale])
        plan.notes += (file.note for file in self._opaque if file.path not in self._refusals)
        plan.notes += (*notes, *self._repeats.notes)
        plan.state = self._repeats.state
        return plan

    def _search_ahead(self, scanner: Scanner) -> None:
        searches = [
            *(Search(question, self._inputs) for question in (MAY_BE_OPAQUE, MAY_SKIP)),
            Search(KERNEL_MARKS, self._others),
        ]
        if scanner.cpp_matchers:
            searches += (
                Search(DEFINITIONS, self._sources),
                Search(scanner.candidates, self._sources, keeps=True),
            )
            searches += (search for matcher in scanner.cpp_matchers for search in matcher.foresee())
        tree = self._ledger.tree
        search_ahead(tree, searches, self._jobs, keep=tree.headers)

    def _context(self, rules: Sequence[Rule]) -> Context:
        return Context(self._ledger.tree, rules, lambda: self._selected, self._jobs)

    def _scan_again(self, rules: Sequence[Rule], paths: set[str]) -> list[Outcome]:
        return Scanner(Context(self._ledger.tree, rules, lambda: paths, self._jobs)).scan(None)

    def _note_refusals(self, scanner: Scanner, found: list[Outcome]) -> None:
        context = scanner.context
        self._refusals |= {
            doubt.path: doubt for doubt in found if not doubt.rule and isinstance(doubt, Doubt)
        }
        for file in self._opaque:
            if any(rule.applies_to(file.path) for rule in context.rules) and file.may_hold(
                context.tree, scanner.find_words
            ):
                self._refusals[file.path] = file.doubt

    def _follow_up(
        self, outcomes: list[Outcome], review: Reviewer | None, deletions: Sequence[Deletion] = ()
    ) -> None:
        tree = self._ledger.tree
        settlement = settle(tree, outcomes, review, self._skips.exempt(outcomes))
        accepted = deletions and (not review or review(with_shown_ids(deletions), tree))
        self._ledger.record(settlement, deletions if accepted else ())

    def _retire(self, scanner: Scanner) -> None:
        for matcher in scanner.cpp_matchers:
            results = list(matcher.retire(self._context(scanner.context.rules)))
            if results and not self._is_all_readable(scanner):
                return
            outcomes = [result for result in results if not isinstance(result, Deletion)]
            self._follow_up(outcomes, self._review, [r for r in results if isinstance(r, Deletion)])

    def _is_all_readable(self, scanner: Scanner) -> bool:
        """Nothing is known to be unused while a file that may use it cannot be read."""
        tree = self._ledger.tree
        for file in opaque_files(tree, tree.sources):
            if file.may_hold(tree, scanner.find_words):
                advice = f"{file.advice} Until then nothing is retired, since it may be needed here."
                self._refusals[file.path] = file._replace(advice=advice).doubt
                return False
        return True


def _inputs(tree: Tree, rules: list[Rule], paths: frozenset[str]) -> tuple[list[str], list[str]]:
    """The C++ files, and the other files, that these rules read in order to change them."""
    others = set(paths.intersection(tree.ending_in(PYTHON_SUFFIXES)))
    if all(rule.kind.startswith("python-") for rule in rules):
        return [], sorted(others)
    if tree.project.templates:
        others.update(filter(path_filter(tree.project.templates), paths))
    sources = list(filter(paths.__contains__, tree.sources))
    return sources, sorted(others.difference(sources))
