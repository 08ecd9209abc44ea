"""Running rule files over a tree, one pass after another."""

import gc
from collections.abc import Collection, Sequence
from functools import cached_property

from kpsmigrate.core.outcomes import Diagnostic, Ending, Outcome
from kpsmigrate.core.plan import Plan
from kpsmigrate.cpp.headers.pasted import with_pasted_sources
from kpsmigrate.cpp.preprocess.raw_macros import DEFINITIONS
from kpsmigrate.cpp.preprocess.visibility import INCLUDED_NAMES
from kpsmigrate.editing.input_checks import MAY_BE_OPAQUE, Opaque, objective_cpp, opaque_files
from kpsmigrate.editing.out_of_sight import OutOfSight
from kpsmigrate.engine.auditing import Audit
from kpsmigrate.engine.conflicts import Arbiter, Judges, Reviewer, Settlement, settle
from kpsmigrate.engine.history import EditHistory
from kpsmigrate.engine.repeats import RepeatGuard
from kpsmigrate.engine.rewording import waiting_for, without_reworded
from kpsmigrate.engine.scanning import Progress, Scanner
from kpsmigrate.engine.skips import MAY_SKIP, Skips, judge_idle
from kpsmigrate.engine.unseen import left_behind, unchanged_sites
from kpsmigrate.kinds.base import Deletion, Rule, Stage
from kpsmigrate.kinds.context import Context
from kpsmigrate.kinds.loading import RuleFile
from kpsmigrate.kinds.rule_ids import told_apart, with_shown_ids
from kpsmigrate.python.apis import KERNEL_MARKS
from kpsmigrate.workspace.bundled_data import PACKS
from kpsmigrate.workspace.prefetching import MANY_FILES, Prefetch, search_ahead
from kpsmigrate.workspace.project import PYTHON_SUFFIXES
from kpsmigrate.workspace.tree import SourceTree


def plan_migration(
    tree: SourceTree,
    rule_files: Sequence[RuleFile],
    paths: Collection[str] | None = None,
    *,
    jobs: int = 0,
    progress: Progress | None = None,
    review: Reviewer | None = None,
    arbitrate: Arbiter | None = None,
    partial: bool = False,
    has_other_rules: bool = False,
) -> Plan:
    """Plan the unformatted edits to `paths` (default: every file). `jobs` is 0 for one process a core.

    With `partial`, the sure sites of a change land even if it is not whole. `has_other_rules` says that
    the project has more rules than these, which skip comments may be meant for.
    """
    rules = [rule for rule_file in rule_files for rule in rule_file.rules]
    selected = frozenset(tree.paths if paths is None else paths)
    passes = [rule_file for rule_file in rule_files if rule_file.rules]
    if any(rule.reads_cpp for rule in rules):
        tree = _first_reading(Context(tree, passes[0].rules, lambda: selected, jobs), rules, selected)
    run = _Run(tree, rules, selected, jobs, review, arbitrate, partial)
    for number, rule_file in enumerate(passes):
        if number and len(selected) >= MANY_FILES:
            gc.collect()  # or this pass and its workers would inherit all that the last one read
        for stage in rule_file.stages(run.tree):
            run.add_pass(stage, rule_file, progress)
    return run.plan(has_other_rules)


def _first_reading(context: Context, rules: list[Rule], selected: frozenset[str]) -> SourceTree:
    """The tree with all its sources known. A large one is read once for all that can be foreseen."""
    tree = context.tree
    sources, others = _inputs(tree, rules, selected)
    if len(sources) >= MANY_FILES and len(tree.disk) < len(sources) // 2:
        scanner, inputs = Scanner(context), sorted(sources + others)
        searches = [
            *(Prefetch(query, inputs) for query in (MAY_BE_OPAQUE, MAY_SKIP)),
            *(Prefetch(query, sources) for query in (INCLUDED_NAMES, DEFINITIONS)),
            Prefetch(KERNEL_MARKS, others),
            Prefetch(scanner.candidates, sources, keeps=True),
            *(search for matcher in scanner.cpp_matchers for search in matcher.foresee()),
        ]
        search_ahead(tree, searches, context.jobs, keep=tree.headers)
    return with_pasted_sources(tree)


class _Run:
    def __init__(
        self,
        tree: SourceTree,
        rules: list[Rule],
        paths: frozenset[str],
        jobs: int,
        review: Reviewer | None,
        arbitrate: Arbiter | None,
        partial: bool,
    ) -> None:
        self._rules, self._paths, self._jobs = rules, paths, jobs
        sources, others = _inputs(tree, rules, paths)
        self._inputs = sorted(sources + others)
        self._history = EditHistory(tree)
        self._skips = Skips(self._history)
        self._judges = Judges(self._skips.exempt, None, review, arbitrate, partial)
        self._repeats = RepeatGuard(tree)
        self._out_of_sight = OutOfSight(tree)
        self._refusals: dict[str, Diagnostic] = {}  # of whole files
        self._notes: list[str] = []
        self._held_rules: list[Rule] = []

    @property
    def tree(self) -> SourceTree:
        return self._history.tree

    @cached_property
    def _opaque(self) -> list[Opaque]:
        return list(opaque_files(self._history.original, self._inputs))

    @cached_property
    def _selected(self) -> frozenset[str]:
        return self._paths.difference(file.path for file in self._opaque)

    def add_pass(self, stage: RuleFile, rule_file: RuleFile, progress: Progress | None) -> None:
        """Rules spell names as the others leave them, so those that land run again without a held one."""
        rules = list(told_apart(stage.rules))
        is_before_words = rules[0].stage(self.tree) is Stage.CODE
        word_rules = [rule for rule in rule_file.rules if is_before_words and rule.kind == "word"]
        while True:
            scanner = Scanner(self._context(rules))
            found = scanner.scan(progress)
            settlement = self._settle(scanner, found, word_rules)
            dropped = settlement.dropped_rules
            self._held_rules += (rule for rule in rules if rule.id in dropped)
            if not (dropped and settlement.changes):
                break
            diagnostics = [diagnostic for diagnostic in settlement.diagnostics if diagnostic.rule in dropped]
            held = [each for each in settlement.held if each.rule in dropped]
            self._history.record(Settlement([], {}, diagnostics, held, dropped))
            rules = [rule for rule in rules if rule.id not in dropped]
        # A pack is meant for many releases, and a target for many projects, so they may name what one lacks.
        if rule_file.path.parent != PACKS and not any(rule.target for rule in rule_file.rules):
            self._notes += (note for matcher in scanner.cpp_matchers for note in matcher.notes(found))
        self._notes += scanner.targeting.notes()
        self._notes += (note for matcher in scanner.tree_matchers for note in matcher.notes())
        self._repeats.observe(self._history.tree, rules, found, settlement.changes)
        self._history.record(settlement)
        if any(rule.include for rule in rules):
            from kpsmigrate.kinds.include.adding import add_includes

            self._follow_up(list(add_includes(self._context(rules), settlement.changes)), None)
        if any(rule.retire for rule in rules):
            self._retire(scanner)

    def plan(self, has_other_rules: bool) -> Plan:
        history = self._history
        self._repeats.record(history.tree, self._scan_again)
        scanned = [path for path in self._inputs if path in self._selected and path not in self._refusals]
        ids = {rule.id for rule in self._rules}
        stale, notes = judge_idle(self._skips.idle(scanned), history.original, ids, has_other_rules)
        plan = history.plan([*self._refusals.values(), *stale])
        plan.notes += (file.note for file in self._opaque if file.path not in self._refusals)
        plan.notes += (*self._notes, *notes, *self._repeats.notes)
        plan.state = self._repeats.state
        return plan

    def _settle(self, scanner: Scanner, found: list[Outcome], word_rules: list[Rule]) -> Settlement:
        context = scanner.context
        self._note_refusals(scanner, found)
        repeats, unsure = self._repeats.screen(context.tree, context.rules, found)
        outcomes = [unsure.get(outcome, outcome) for outcome in found] if unsure else found
        if not context.partial:
            ending = {outcome.rule for outcome in found if outcome.ends is Ending.IN_ROOT}
            rules = [rule for rule in context.rules if rule.id in ending]
            outcomes = [*outcomes, *unchanged_sites(context, rules, found), *self._unlisted_sites(rules)]
            outcomes += waiting_for(self._held_rules, context.rules, found)
        for matcher in scanner.cpp_matchers:
            outcomes = [*outcomes, *left_behind(context, list(matcher.ended_rules()))]
        if word_rules:
            rewordings = Scanner(self._context(word_rules)).scan(None)
            outcomes = without_reworded(outcomes, set(rewordings) - self._skips.exempt(rewordings))
        judges = self._judges._replace(
            exempt=lambda outcomes: self._skips.exempt(outcomes) | repeats, audit=Audit(scanner)
        )
        return settle(context.tree, outcomes, judges)

    def _unlisted_sites(self, rules: list[Rule]) -> list[Diagnostic]:
        tree = self._history.tree
        return [
            Diagnostic(rule.id, unseen[0], 0, "out-of-sight", unseen[1], quiet=True)
            for rule in rules
            for is_code in [tree.is_source if rule.reads_cpp else lambda p: p.endswith(PYTHON_SUFFIXES)]
            if (unseen := self._out_of_sight.needing(rule.ended_words, is_code))
        ]

    def _context(self, rules: Sequence[Rule]) -> Context:
        return Context(self._history.tree, rules, self._changeable, self._jobs, self._judges.partial)

    def _changeable(self) -> frozenset[str]:
        """The selected files, at their current paths."""
        moved = self._history.first_paths
        arrived = (path for path, first in moved.items() if first in self._selected)
        return self._selected.difference(moved).union(arrived) if moved else self._selected

    def _scan_again(self, rules: Sequence[Rule], paths: set[str]) -> list[Outcome]:
        return Scanner(Context(self._history.tree, rules, lambda: paths, self._jobs)).scan(None)

    def _note_refusals(self, scanner: Scanner, found: list[Outcome]) -> None:
        context = scanner.context
        for diagnostic in found:
            if not diagnostic.rule and isinstance(diagnostic, Diagnostic):
                path = self._history.first_path(diagnostic.path)
                self._refusals[path] = diagnostic._replace(path=path)
        for file in self._opaque:
            if any(rule.applies_to(file.path) for rule in context.rules) and file.may_hold(
                context.tree, scanner.find_words
            ):
                self._refusals[file.path] = file.diagnostic

    def _follow_up(
        self, outcomes: list[Outcome], review: Reviewer | None, deletions: Sequence[Deletion] = ()
    ) -> None:
        tree = self._history.tree
        settlement = settle(tree, outcomes, Judges(self._skips.exempt, review=review))
        accepted = deletions and (not review or review(with_shown_ids(deletions), tree))
        self._history.record(settlement, deletions if accepted else ())

    def _retire(self, scanner: Scanner) -> None:
        for matcher in scanner.cpp_matchers:
            results = list(matcher.retire(self._context(scanner.context.rules)))
            if results and not (self._is_all_readable(scanner) and self._is_all_in_sight(scanner, results)):
                return
            outcomes = [result for result in results if not isinstance(result, Deletion)]
            self._follow_up(outcomes, self._judges.review, [r for r in results if isinstance(r, Deletion)])

    def _is_all_readable(self, scanner: Scanner) -> bool:
        """Nothing is known to be unused while a file that may use it cannot be read."""
        tree = self._history.tree
        for file in opaque_files(tree, [*tree.sources, *objective_cpp(tree)]):
            if file.may_hold(tree, scanner.find_words):
                advice = f"{file.advice} Until then nothing is retired, since it may be needed here."
                self._refusals[file.path] = file._replace(advice=advice).diagnostic
                return False
        return True

    def _is_all_in_sight(self, scanner: Scanner, results: Sequence[Outcome | Deletion]) -> bool:
        retiring = {result.rule for result in results}
        unseen = self._unlisted_sites([rule for rule in scanner.context.rules if rule.id in retiring])
        if unseen:
            self._notes.append(f"nothing is retired, since {unseen[0].path} may need it. {unseen[0].message}")
        return not unseen


def _inputs(tree: SourceTree, rules: list[Rule], paths: frozenset[str]) -> tuple[list[str], list[str]]:
    """The C++ files, and the other files, that these rules read in order to change them."""
    others = set(paths.intersection(tree.ending_in(PYTHON_SUFFIXES)))
    if not any(rule.reads_cpp for rule in rules):
        return [], sorted(others)
    others.update(paths.intersection((*tree.templates, *objective_cpp(tree))))
    sources = list(filter(paths.__contains__, tree.sources))
    return sources, sorted(others.difference(sources))
