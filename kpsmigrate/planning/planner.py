"""Running rule files over a tree, one pass after another."""

from collections.abc import Collection, Sequence

from kpsmigrate.kinds.base import Deletion
from kpsmigrate.planning.context import Context
from kpsmigrate.planning.ledger import Ledger
from kpsmigrate.planning.plan import Plan
from kpsmigrate.planning.scanning import Progress, Scanner
from kpsmigrate.planning.settling import Reviewer, settle
from kpsmigrate.rulefiles import RuleFile
from kpsmigrate.tree import Tree


def plan_migration(
    tree: Tree,
    rule_files: Sequence[RuleFile],
    paths: Collection[str] | None = None,
    *,
    jobs: int = 0,
    progress: Progress | None = None,
    review: Reviewer | None = None,
) -> Plan:
    """Plan the unformatted edits to `paths` (default: every file). `jobs` is 0 for one process a core."""
    selected = frozenset(tree.paths if paths is None else paths)
    ledger = Ledger(tree)
    for rule_file in rule_files:
        if not rule_file.rules:
            continue
        scanner = Scanner(Context(ledger.tree, rule_file.rules, selected, jobs))
        settlement = settle(ledger.tree, scanner.scan(progress), review)
        ledger.record(settlement)
        if any(rule.include for rule in rule_file.rules):
            from kpsmigrate.kinds.include.adding import add_includes

            migrated = Context(ledger.tree, rule_file.rules, selected, jobs)
            ledger.record(settle(ledger.tree, list(add_includes(migrated, settlement.changes))))
        if any(rule.retire for rule in rule_file.rules):
            _retire(scanner, ledger, review)
    return ledger.plan()


def _retire(scanner: Scanner, ledger: Ledger, review: Reviewer | None) -> None:
    context = scanner.context
    for matcher in scanner.cpp_matchers:
        results = list(matcher.retire(Context(ledger.tree, context.rules, context.selected, context.jobs)))
        outcomes = [result for result in results if not isinstance(result, Deletion)]
        deletions = [result for result in results if isinstance(result, Deletion)]
        ledger.record(settle(ledger.tree, outcomes, review), deletions)
