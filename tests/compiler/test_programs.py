"""Whatever the rules and the findings, a plain `apply` leaves a program that builds and behaves as before."""

import itertools
import os

import pytest

from kpsmigrate.engine.planner import plan_migration
from kpsmigrate.kinds.loading import parse_rules
from kpsmigrate.workspace.project import Project
from kpsmigrate.workspace.tree import SourceTree
from tests.compiler.programs import PRELUDE, Program, behaviour, without_errors

SEEDS = range(int(os.environ.get("SEEDS", "12")))
KINDS = ["name"] * 8 + ["include", "include", "pattern", "pattern", "variable"]


@pytest.mark.parametrize("seed", SEEDS)
def test_the_program_builds_and_behaves_as_before(seed, tmp_path):
    for attempt in itertools.count():
        program = Program(f"{seed} {attempt}")
        files = without_errors(tmp_path, program.files)
        if files and isinstance(expected := behaviour(tmp_path, files), list) and expected:
            break
    tree = SourceTree(Project(tmp_path), []).with_contents(
        {p: t.encode() for p, t in (files | PRELUDE).items()}
    )
    changed = 0
    for kind in KINDS:
        rules, paths = program.choose_rules(kind), program.choose_paths()
        plan = plan_migration(tree, [parse_rules(rules)], paths)
        if plan.files:
            results = {path: result.after for path, result in plan.files.items()}
            migrated = tree.with_contents(results | plan.state)
            after = {path: migrated.read(path).decode() for path in files if path in migrated}
            assert behaviour(tmp_path, after) == expected, rules
            if not plan.findings:  # else one rule may have cleared the way for another
                assert not plan_migration(migrated, [parse_rules(rules)], paths).files, rules
            changed += 1
    assert changed  # holding everything back would pass too
