from pathlib import Path

import pytest

from kpsmigrate.engine.examples import try_examples
from kpsmigrate.engine.planner import plan_migration
from kpsmigrate.kinds.loading import load_rules, select_rules
from kpsmigrate.workspace.project import Project
from kpsmigrate.workspace.tree import SourceTree

SUITE = Project(Path(__file__).parents[1] / "kernels")
RULE_FILES = [rule_file for rule_file in load_rules(["paddle"]) if rule_file.rules]


@pytest.mark.parametrize("rule_file", RULE_FILES, ids=lambda rule_file: rule_file.path.stem)
def test_every_rule_has_an_example_that_passes(rule_file):
    trials = list(try_examples(rule_file))
    assert [(trial.rule.id, trial.got) for trial in trials if not trial.passed] == []
    assert {trial.rule for trial in trials} == set(rule_file.rules)


@pytest.mark.parametrize("rule", [rule.id for rule_file in RULE_FILES for rule in rule_file.rules])
def test_every_rule_has_work_in_the_suite(rule):
    assert plan_migration(SourceTree(SUITE), select_rules(RULE_FILES, [rule]), partial=True).files


def test_the_packs_finish_the_suite():
    tree = SourceTree(SUITE)
    plan = plan_migration(tree, RULE_FILES)
    assert plan.findings == []
    migrated = tree.with_contents({path: result.after for path, result in plan.files.items()})
    assert not plan_migration(migrated, RULE_FILES).files
