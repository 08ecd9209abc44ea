"""A line in a header may have readers that are not among the sources."""

import subprocess

import pytest

from kpsmigrate.engine.planner import plan_migration
from kpsmigrate.kinds.loading import parse_rules
from kpsmigrate.workspace.project import Project
from kpsmigrate.workspace.tree import SourceTree
from tests.harness import assert_marked, write_files
from tests.kinds.include.test_losses import FORWARDS, MOVE, NEW

USER = '#include "inner.h"\nint n = Cells();\n'


def git(folder, *arguments):
    subprocess.run(["git", "-C", folder, *arguments], check=True, capture_output=True)


def leave_out_of_checkout(root):
    git(root, "add", ".")
    git(root, "update-index", "--skip-worktree", "app/main.cc")
    (root / "app/main.cc").unlink()


def make_repository(root):
    git(root / "app", "init")


@pytest.mark.parametrize("hide", [leave_out_of_checkout, make_repository])
@pytest.mark.parametrize(("extra", "held"), [("int Cells();\n", ["inner.h"]), ("", [])])
def test_a_header_keeps_what_a_file_out_of_sight_may_need(tmp_path, hide, extra, held):
    line = '#include "old.h"\n'
    write_files(
        tmp_path, NEW | {"old.h": FORWARDS + extra, "inner.h": line, "a.cc": line, "app/main.cc": USER}
    )
    git(tmp_path, "init")
    hide(tmp_path)
    plan = plan_migration(SourceTree(Project(tmp_path)), [parse_rules(MOVE)], None)
    assert [(each.path, each.code) for each in plan.findings] == [(path, "out-of-sight") for path in held]
    assert set(plan.files) == {"a.cc", "inner.h"}.difference(held)


def test_so_it_does_for_objective_cpp():
    files = {
        "old.h": FORWARDS + "int Cells();\n",
        "inner.h": '#include "old.h" ⚠out-of-sight\n',
        "other.h": '#include "«old→new».h"\n',
        "view.mm": USER.replace("include", "import"),
    }
    assert_marked(MOVE, NEW | files)
