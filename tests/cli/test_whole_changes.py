"""Changes that are held back, as the commands show and release them."""

import json

import pytest

from tests.cli.support import commit, git
from tests.formatting.support import needs_clang_format
from tests.harness import write_files

RENAME = {
    "rules.toml": '[[rule]]\nid = "size"\nkind = "name"\nfrom = "geo::Area"\nto = "geo::Size"\n',
    "lib/geo.h": "namespace geo { int Area(int); }\n",
}
USER = '#include "lib/geo.h"\nint a = geo::Area(2);\n'
FIELD = {
    "rules.toml": '[[rule]]\nid = "size"\nkind = "name"\nfrom = "Box::area"\nto = "Box::size"\n',
    "a.cc": "struct Box { int area; };\ntemplate <class T> int Of(T t) { return t.area; }\n",
}
RETIRE = {
    "rules.toml": '[[rule]]\nkind = "include"\nfrom = "old.h"\nto = "new.h"\nretire = true\n',
    "new.h": "struct Grid {};\n",
    "old.h": '#include "new.h"\n',
    "lib/a.cc": '#include "old.h"\n',
}


def test_reports_lead_with_the_blocker_and_count_what_waits(tree, cli):
    write_files(tree, FIELD)
    applied = cli("apply")
    assert (applied.status, (tree / "a.cc").read_text()) == (0, FIELD["a.cc"])
    assert "a.cc:2:43: member-access" in applied.out and "Held 1 edit back." in applied.err
    assert cli("diff").out == "" and cli("check").status == 1
    previewed, checked = (json.loads(cli(command, "--format", "json").out) for command in ("diff", "check"))
    assert previewed["held"] == checked["held"] == [{"rule": "size", "edits": 1, "files": 1}]
    assert (previewed["edits"], [edit["waits"] for edit in checked["edits"]]) == ([], [True])


@pytest.mark.parametrize(("typed", "renamed"), [("e\ny\n", 2), ("l\ny\n", 1), ("w\n", 0), ("e\nn\n", 0)])
def test_a_doubtful_site_can_be_answered_for(tree, cli, typed, renamed):
    write_files(tree, FIELD)
    assert cli("apply", "-i", typed=typed).status == 0
    assert (tree / "a.cc").read_text() == FIELD["a.cc"].replace("area", "size", renamed)


def test_after_a_partial_run_check_fails_in_any_clone(tree, cli, tmp_path):
    commit(tree, FIELD)
    cli("apply", "--partial")
    git(tree, "commit", "--quiet", "--all", "--message=half")
    git(tmp_path, "clone", "--quiet", tree, "clone")
    checked = cli("check", "--root", tmp_path / "clone", tmp_path / "clone")
    assert "int size;" in (tmp_path / "clone/a.cc").read_text()
    assert checked.status == 1 and "a.cc:2:43: member-access" in checked.out


def test_a_folder_at_a_time(tree, cli):
    write_files(tree, RENAME | {"app/a.cc": USER})
    assert "outside-paths" in cli("apply", "lib").out and "Area" in (tree / "lib/geo.h").read_text()
    cli("apply", "lib", "--partial")
    assert "Size" in (tree / "lib/geo.h").read_text() and cli("check", "lib").status == 1
    cli("apply", "app")
    assert "Size" in (tree / "app/a.cc").read_text() and cli("check").status == 0


def test_nothing_is_renamed_away_or_retired_in_a_sparse_checkout(tree, cli):
    rules = {"rules.toml": RENAME["rules.toml"] + RETIRE["rules.toml"]}
    commit(tree, RENAME | RETIRE | rules | {"app/a.cc": '#include "old.h"\n' + USER})
    git(tree, "sparse-checkout", "init", "--cone")
    git(tree, "sparse-checkout", "set", "lib")
    assert "out-of-sight: It waits for app/a.cc" in cli("apply").out
    assert git(tree, "diff", "--name-status").split() == [b"M", b"lib/a.cc"]


@pytest.mark.parametrize(("text", "is_needed"), [('#include "old.h"\n' + USER, True), ("int b;\n", False)])
def test_a_nested_repository_keeps_what_it_may_need(tree, cli, text, is_needed):
    commit(tree, RENAME | RETIRE | {"rules.toml": RENAME["rules.toml"] + RETIRE["rules.toml"]})
    commit(tree / "plugin", {"b.cc": text})
    assert ("plugin/b.cc" in cli("apply").out) == is_needed
    assert ("Area" in (tree / "lib/geo.h").read_text()) == (tree / "old.h").exists() == is_needed


def test_an_included_file_that_git_ignores_holds_a_rename(tree, cli):
    commit(tree, RENAME | {".gitignore": "made/\n", "a.cc": '#include "made/table.inc"\n'})
    write_files(tree, {"made/table.inc": USER})
    assert "out-of-sight: It waits for made/table.inc" in cli("apply").out
    (tree / "made/table.inc").unlink()
    assert "Made 1 edit" in cli("apply").err


def test_a_work_tree_inside_another_checkout_is_its_own_root(tree, cli, monkeypatch):
    commit(tree, RENAME)
    git(tree, "worktree", "add", "--quiet", "inner")
    (tree / "inner/kpsmigrate.toml").unlink()
    cli("apply")
    monkeypatch.chdir(tree / "inner")
    assert cli("check", "-r", "rules.toml").status == 1
    cli("undo")
    assert "Size" in (tree / "lib/geo.h").read_text()


def test_undo_restores_a_deleted_header_on_its_own_branch_only(tree, cli):
    commit(tree, RETIRE)
    cli("apply")
    git(tree, "commit", "--quiet", "--all", "--message=migrated")
    git(tree, "checkout", "--quiet", "--orphan", "site")
    git(tree, "rm", "--quiet", "--force", "-r", "lib", "new.h")
    assert cli("undo").status == 1 and not (tree / "old.h").exists()
    git(tree, "checkout", "--quiet", "--force", "main")
    assert cli("undo").status == 0 and (tree / "old.h").read_text() == RETIRE["old.h"]


def test_the_last_line_says_that_nothing_was_compiled(tree, cli):
    commit(tree, RENAME)
    assert cli("apply").err.splitlines()[-1] == "Your own files were not compiled."
    cli("undo")
    write_files(tree, {"my build/compile_commands.json": "[]"})
    command = "kpsmigrate undo && kpsmigrate apply --compile-commands 'my build/compile_commands.json'"
    assert cli("apply").err.splitlines()[-1].endswith(command)


@needs_clang_format
@pytest.mark.parametrize(("middle", "order"), [("int m;\n", "mz"), ("#ifdef WIDE\nint m;\n#endif\n", "zm")])
def test_formatting_sorts_no_include_past_one_that_depends_on_it(tree, cli, middle, order):
    files = {
        "rules.toml": '[[rule]]\nkind = "include"\nfrom = "y.h"\nto = "z.h"\n',
        ".clang-format": "BasedOnStyle: LLVM\n",
        "z.h": "#define WIDE\n",
        "m.h": middle,
        "main.cc": '#include "y.h"\n#include "m.h"\n',
    }
    write_files(tree, files)
    assert ("stands unformatted" in cli("apply").err) == (order == "zm")
    assert (tree / "main.cc").read_text() == "".join(f'#include "{name}.h"\n' for name in order)
