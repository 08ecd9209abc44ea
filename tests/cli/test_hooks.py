import json
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.cli.support import commit, git
from tests.harness import write_files

HOOKS = Path(__file__).parents[2] / ".pre-commit-hooks.yaml"


def test_the_hooks_let_a_clean_commit_through_in_a_linked_work_tree(tree, tmp_path, monkeypatch):
    """There the commit message's file lies outside the root. The hooks use the installed tool."""
    hooks = [
        hook | {"language": "system", "entry": f"{sys.executable} -m {hook['entry']}"}
        for hook in yaml.safe_load(HOOKS.read_text())
    ]
    commit(tree, {".pre-commit-config.yaml": json.dumps({"repos": [{"repo": "local", "hooks": hooks}]})})
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "home"))
    stages = (f"--hook-type={stage}" for stage in ("pre-commit", "prepare-commit-msg", "commit-msg"))
    subprocess.run([sys.executable, "-m", "pre_commit", "install", *stages], check=True)
    git(tree, "worktree", "add", linked := tmp_path / "linked")

    write_files(linked, {"a.cc": "int a = old::Add(1);\n"})
    git(linked, "add", "a.cc")
    with pytest.raises(subprocess.CalledProcessError):
        git(linked, "commit", "--message=old")
    git(linked, "commit", "--all", "--message=migrated")
    assert git(linked, "show", "HEAD:a.cc") == b"int a = fresh::Sum(1);\n"
