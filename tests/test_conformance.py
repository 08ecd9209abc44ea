"""The cases under fixtures/conformance: small migrations with exact results."""

import tomllib
from pathlib import Path

import pytest

from kpsmigrate.engine.planner import plan_migration
from kpsmigrate.kinds.loading import load_rules
from kpsmigrate.workspace.project import Project
from kpsmigrate.workspace.tree import SourceTree

CASES = sorted(
    path.parent for path in (Path(__file__).parents[1] / "fixtures/conformance").glob("*/case.toml")
)


def read_files(root):
    return {
        path.relative_to(root).as_posix(): path.read_bytes() for path in root.rglob("*") if path.is_file()
    }


@pytest.mark.usefixtures("lookup_path")
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case(case, tmp_path):
    rules = load_rules([str(case / "rules.toml")])
    tree = SourceTree(Project(tmp_path), []).with_contents(read_files(case / "before"))
    plan = plan_migration(tree, rules, partial=True)  # these cases judge single edits
    migrated = tree.with_contents({path: result.after for path, result in plan.files.items()})
    assert {path: migrated.read(path) for path in migrated.paths} == read_files(case / "after")

    again = plan_migration(migrated, rules, partial=True)
    expected = tomllib.loads((case / "case.toml").read_text("utf-8")).get("findings", [])
    assert not again.files
    assert {f"{finding.path}:{finding.line}" for finding in again.findings} == set(expected)
