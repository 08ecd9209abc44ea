"""`mv` and `rename`, and how every view of a plan shows a move."""

import json
import os
import shutil

import pytest

from tests.cli.support import commit, git
from tests.harness import write_files
from tests.writing.support import snapshot

FILES = {
    "src/a.h": '#include "b.h"\nnamespace db { int Size(); }\n',
    "src/b.h": "int b;",
    "src/empty.h": "",
    "src/run.sh": "#!/bin/sh\n",
    "main.cc": '#include "src/a.h"\nint n = db::Size();\n',
}


@pytest.fixture
def project(tree):
    write_files(tree, FILES)
    (tree / "src/run.sh").chmod(0o755)
    commit(tree, {".gitignore": "build/\n"})
    return tree


@pytest.mark.parametrize(
    ("old", "new", "arrived"),
    [
        ("src/a.h", "lib/é x.h", "lib/é x.h"),
        ("src/a.h", "src/A.h", "src/A.h"),
        ("src/a.h", "lib/", "lib/a.h"),
        ("src/a.h", ".", "a.h"),
        ("src/run.sh", "bin/run", "bin/run"),
        ("src", "lib/core", "lib/core/empty.h"),
        ("src/", "src/v2", "src/v2/a.h"),
    ],
)
def test_the_patch_equals_the_move_and_undo_takes_it_back(project, cli, tmp_path, old, new, arrived):
    original, twin = snapshot(project), shutil.copytree(project, tmp_path / "twin")
    patch = cli("mv", old, new, "--diff").output
    assert b"rename from" in patch
    assert snapshot(project) == original
    git(twin, "apply", input=patch)
    assert cli("mv", old, new).status == 0
    assert (project / arrived).is_file()
    assert snapshot(project) == snapshot(twin)
    assert cli("undo").status == 0
    assert snapshot(project) == original


def test_a_swap_through_a_third_name(project, cli, tmp_path):
    steps = ("src/run.sh", "t"), ("src/empty.h", "src/run.sh"), ("t", "src/empty.h")
    options = []
    for number, (old, new) in enumerate(steps):
        write_files(tmp_path, {f"{number}.toml": f'[[rule]]\nkind = "file"\nfrom = "{old}"\nto = "{new}"\n'})
        options += ("--rules", tmp_path / f"{number}.toml")
    original, twin = snapshot(project), shutil.copytree(project, tmp_path / "twin")
    git(twin, "apply", input=cli("diff", *options).output)
    cli("apply", *options)
    assert snapshot(project)["src/empty.h"] == original["src/run.sh"]
    assert snapshot(project) == snapshot(twin)
    cli("undo")
    assert snapshot(project) == original


def test_paths_start_here_and_the_whole_root_follows(project, cli, monkeypatch):
    monkeypatch.chdir(project / "src")
    rule = '[[rule]]\nkind = "file"\nfrom = "src/a.h"\nto = "src/c.h"\n'
    assert cli("mv", "a.h", "c.h", "--rule").out == rule
    assert "Moved 1 file and made 1 edit in 1 file." in cli("mv", "a.h", "c.h").err
    assert (project / "main.cc").read_text().startswith('#include "src/c.h"')
    assert cli("mv", "a.h", "c.h", "--rule").out == rule


@pytest.mark.parametrize(
    ("old", "new", "status", "message"),
    [
        ("src/typo.h", "a.h", 2, "no such file"),
        ("src/a.h", "", 2, "a path is empty"),
        ("src/a.h", "../a.h", 2, "within the root"),
        ("src/a.h", "src", 2, "the same place"),
        ("src/a.h", ".git/a.h", 2, "nothing moves into"),
        ("build/out.h", "out.h", 2, "git ignores"),
        ("src/a.h", "src/b.h", 0, "src/b.h exists already"),
        ("src/a.h", "build/a.h", 0, "Git ignores build/a.h"),
        ("src/b.h", "b.h", 0, "The link alias.h"),
        ("alias.h", "other.h", 0, "This is a link"),
    ],
)
def test_a_move_that_cannot_be_made_says_why(project, cli, old, new, status, message):
    write_files(project, {"build/out.h": ""})
    os.symlink("src/b.h", project / "alias.h")
    original, run = snapshot(project), cli("mv", old, new)
    assert (run.status, message in run.out + run.err) == (status, True)
    assert snapshot(project) == original


def test_reports_show_the_move(project, cli):
    write_files(project, {"rules.toml": cli("mv", "src/b.h", "lib/b.h", "--rule").out})
    assert "src/b.h:1:1: edit: Move this file to lib/b.h." in cli("check").out
    assert "src/b.h => lib/b.h | 0" in cli("diff", "--stat").out
    edits = json.loads(cli("diff", "--format", "json").out)["edits"]
    assert [edit.get("moves_to") for edit in edits] == [None, "lib/b.h"]
    original, declined = snapshot(project), cli("apply", "-i", typed="n\n")
    assert "src/b.h => lib/b.h" in declined.err
    assert snapshot(project) == original
    cli("apply", "-i", typed="y\n")
    assert cli("check").status == 0


def test_undo_leaves_a_moved_file_that_was_edited(project, cli):
    cli("mv", "src/b.h", "lib/b.h")
    (project / "lib/b.h").write_text("int mine;")
    run = cli("undo")
    assert (run.status, "lib/b.h: left as it is" in run.out) == (1, True)
    assert [(project / path).read_text() for path in ("lib/b.h", "src/b.h")] == ["int mine;", "int b;"]


def test_rename_stays_in_the_old_scope(project, cli):
    assert 'to = "db::Count"' in cli("rename", "db::Size", "Count", "--rule").out
    assert 'to = "::Count"' in cli("rename", "db::Size", "::Count", "--rule").out
    assert "+int n = db::Count();" in cli("rename", "db::Size", "Count", "--diff").out
    assert cli("rename", "db::Size", "Count").status == 0
    assert "int Count();" in (project / "src/a.h").read_text()
    assert cli("rename", "db::Size", "a b").status == 2


def test_what_is_out_of_sight_holds_a_move_back(project, cli):
    commit(project, {"far/CMakeLists.txt": "add_library(a ../src/b.h)\n"})
    git(project, "sparse-checkout", "set", "src")
    commit(project / "vendor", {"v.cc": '#include "src/empty.h"\n#include "own/a.h"\n', "own/a.h": ""})
    assert "far/CMakeLists.txt:1. That file is outside the sparse" in cli("mv", "src/b.h", "b.h").out
    assert "waits for vendor/v.cc" in cli("mv", "src/empty.h", "empty.h").out
    assert "Moved 1 file" in cli("mv", "src/a.h", "a.h").err
