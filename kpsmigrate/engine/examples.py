"""Running the examples of a rule file."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from kpsmigrate.core.outcomes import Finding
from kpsmigrate.engine.planner import plan_migration
from kpsmigrate.kinds.base import Example, Rule
from kpsmigrate.kinds.loading import RuleFile
from kpsmigrate.workspace.project import Project
from kpsmigrate.workspace.tree import SourceTree


class Trial(NamedTuple):
    rule: Rule
    number: int  # of the example within its rule
    wanted: bytes
    got: bytes
    findings: list[Finding]

    @property
    def passed(self) -> bool:
        return self.wanted == self.got


def try_examples(rule_file: RuleFile) -> Iterator[Trial]:
    """An example may show its rule alone, or together with the other rules of the file."""
    for rule in rule_file.rules:
        for number, example in enumerate(rule.examples, 1):
            alone = _try(rule_file, [rule], rule, number, example)
            if alone.passed or alone.got == example.before.encode():
                yield alone
            else:
                together = _try(rule_file, rule_file.rules, rule, number, example)
                yield together if together.passed else alone


def _try(rule_file: RuleFile, rules: Sequence[Rule], rule: Rule, number: int, example: Example) -> Trial:
    path = "example.cu" if rule.reads_cpp else "example.py"
    before = example.before.encode()
    with TemporaryDirectory() as empty:
        tree = SourceTree(Project(Path(empty)), []).with_contents({path: before})
        unlimited = replace(rule_file, rules=tuple(each.unlimited() for each in rules))
        plan = plan_migration(tree, [unlimited], partial=True)  # an example is a piece of a program
    got = plan.files[path].after or b"" if plan.files else before
    return Trial(rule, number, example.after.encode(), got, plan.findings)
