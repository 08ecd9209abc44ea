from pathlib import Path

import pytest

from kpsmigrate.engine.planner import plan_migration
from kpsmigrate.kinds.loading import load_rules, select_rules
from kpsmigrate.workspace.project import Project
from kpsmigrate.workspace.tree import SourceTree

SUITE = Project(Path(__file__).parents[2] / "kernels")
RULE_FILES = [rule_file for rule_file in load_rules(["paddle"]) if rule_file.rules]


@pytest.mark.parametrize("rule", [rule.id for rule_file in RULE_FILES for rule in rule_file.rules])
def test_every_rule_has_work_in_the_suite(rule):
    assert plan_migration(SourceTree(SUITE), select_rules(RULE_FILES, [rule]), partial=True).files


def test_the_packs_finish_the_suite():
    tree = SourceTree(SUITE)
    plan = plan_migration(tree, RULE_FILES)
    assert plan.findings == []
    migrated = tree.with_contents({path: result.after for path, result in plan.files.items()})
    assert not plan_migration(migrated, RULE_FILES).files
