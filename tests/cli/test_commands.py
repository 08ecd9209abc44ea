import json

import pytest

from kpsmigrate.writing.journal import recorded_runs
from tests.cli.support import RULES, commit, git
from tests.harness import write_files
from tests.writing.support import snapshot

USE = "int a = old::Add(1);\n"
MIGRATED = "int a = fresh::Sum(1);\n"
WARN = '[[rule]]\nid = "warn"\nkind = "pattern"\nfrom = "Risky($X)"\nmessage = "Look at [this]."\n'
RETIRE = '[[rule]]\nkind = "include"\nfrom = "shim/old.h"\nto = "new.h"\nretire = true\n'
SHIMMED = {
    "shim/old.h": '#pragma once\n#include "new.h"\n',
    "new.h": "#pragma once\n",
    "b.cc": '#include "shim/old.h"\n',
}


def test_check_apply_check_undo(tree, cli):
    write_files(tree, {"a.cc": USE})
    original = snapshot(tree)
    checked = cli("check")
    assert checked.status == 1
    assert checked.out == "a.cc:1:9: edit: Replace `old::Add` with `fresh::Sum`. [move]\n"
    assert cli("diff").status == 0
    assert snapshot(tree) == original
    applied = cli("apply")
    assert (applied.status, applied.out) == (0, "")
    assert "Made 1 edit in 1 file." in applied.err
    assert (tree / "a.cc").read_text() == MIGRATED
    assert cli("check")[:2] == cli("apply")[:2] == cli("diff")[:2] == (0, b"")
    assert cli("undo") == (0, b"", "Restored 1 file.\n")
    assert snapshot(tree) == original
    assert "Nothing to undo" in cli("undo").err


@pytest.mark.parametrize("top", [".", ".."], ids=["root-is-top-level", "root-is-below"])
def test_the_piped_diff_gives_applys_tree(tree, cli, top, monkeypatch):
    monkeypatch.delenv("GIT_CEILING_DIRECTORIES")
    odd = {
        "é \udcff.cu": b"// \xb5\r\nint a = old::Add(1);\r\n",
        "-n.cc": b"\xef\xbb\xbfint a = old::Add(1);",
    }
    write_files(tree, {"rules.toml": RULES + RETIRE, **SHIMMED, **odd})
    (tree / "shim/old.h").chmod(0o755)
    commit(tree / top, {})
    patch = cli("diff").output
    cli("apply")
    applied = snapshot(tree)
    assert "shim" not in applied
    assert all(b"fresh::Sum" in applied[path][1] for path in odd)
    assert b".kpsmigrate" not in git(tree, "status", "--porcelain")
    cli("undo")
    assert not git(tree, "status", "--porcelain")
    git(tree, "apply", input=patch)
    assert snapshot(tree) == applied


def test_findings_fail_only_check_and_stay_out_of_the_patch(tree, cli):
    write_files(tree, {"rules.toml": RULES + WARN, "a.cc": "int a = old::Add(Risky(1));\n"})
    previewed = cli("diff")
    assert "Look at [this]." in previewed.err
    assert "Look" not in previewed.out
    (finding,) = json.loads(cli("check", "--format", "json").out)["findings"]
    assert finding | {"code": ""} == {
        "path": "a.cc",
        "line": 1,
        "column": 18,
        "rule": "warn",
        "code": "",
        "message": "Look at [this].",
    }
    applied = cli("apply")
    assert applied.status == 0
    assert applied.out.startswith("a.cc:1:20: ")
    assert "fresh::Sum(Risky(1))" in applied.out
    assert cli("check")[:2] == (1, applied.output)


@pytest.mark.parametrize("command", ["diff", "check", "apply"])
def test_each_command_speaks_each_format(tree, cli, command):
    def output(name):
        write_files(tree, {"rules.toml": RULES + WARN, "a.cc": USE + "int b = Risky(1);\n"})
        return cli(command, "--format", name, "--no-format", "--no-verify").out

    levels = ["warning"] if command == "apply" else ["error", "warning"]
    assert [edit["after"] for edit in json.loads(output("json"))["edits"]] == ["fresh::Sum"]
    assert [result["level"] for result in json.loads(output("sarif"))["runs"][0]["results"]] == levels
    assert [line.split()[0] for line in output("github").splitlines()] == [f"::{level}" for level in levels]


def test_the_command_line_wins_and_select_narrows(tree, cli):
    write_files(tree, {"both.toml": RULES + WARN, "warn.toml": WARN, "a.cc": USE + "int b = Risky(1);\n"})
    assert "[move]" not in cli("check", "--rules", "warn.toml").out
    assert cli("check", "-r", "both.toml", "--select", "move").out == cli("check").out


def test_a_skip_comment_is_stale_only_when_all_rules_ran(tree, cli):
    write_files(tree, {"warn.toml": WARN, "a.cc": "int a = 1;  // kpsmigrate: skip\n"})
    assert cli("check").status == cli("check", "--rules", "rules.toml").status == 1
    assert cli("check", "--select", "move").status == cli("check", "--rules", "warn.toml").status == 0


def test_every_cuda_suffix_counts_in_any_case(tree, cli):
    names = [f"k.{end}" for end in ("CU", "Cuh", "cu.h", "kps", "XPU", "hip", "inl", "inc", "MU")]
    write_files(tree, dict.fromkeys([*names, "k.txt"], USE))
    write_files(tree, {"kpsmigrate.toml": 'rules = "rules.toml"\nsuffixes = ".mu"'})
    assert [line.split(":")[0] for line in cli("check").out.splitlines()] == sorted(names)


def test_only_a_terminal_gets_a_progress_bar(tree, cli, monkeypatch):
    monkeypatch.setattr("kpsmigrate.cli.progress._INTERVAL_S", 0)
    write_files(tree, {"a.cc": USE, "b.cc": USE})
    assert "Scanning" not in cli("check").err
    monkeypatch.setattr("kpsmigrate.cli.progress.is_terminal", lambda stream: True)
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    run = cli("check")
    assert ("Scanning" in run.err, "1/2" in run.err, "Scanning" in run.out) == (True, True, False)


def test_stat_and_colour(tree, cli):
    write_files(tree, {"a.cc": USE})
    assert cli("diff", "--stat").out == "a.cc | 2 +-\n"
    assert "\x1b[1;7;32mfresh" in cli("diff", "--color", "always").out


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["gone.cc"], "gone.cc"),
        (["--rules", "gone.toml"], "gone.toml"),
        (["--rules", "."], "cannot be read"),
        (["--select", "mvoe"], "Did you mean 'move'"),
        (["--root", "gone"], "--root"),
        (["--root", "sub"], "no rules are given"),
        (["--since", "main"], "--since"),
        (["-j", "-1"], "--jobs"),
        (["--format", "xml"], "--format"),
        (["\x1b[2J"], r"\x1b[2J"),
    ],
)
def test_bad_input_exits_2_and_writes_nothing(tree, cli, arguments, named):
    write_files(tree, {"a.cc": USE, "sub/b.cc": USE})
    everything = snapshot(tree.parent)
    run = cli("apply", *arguments)
    assert (run.status, run.out) == (2, "")
    assert named in run.err
    assert snapshot(tree.parent) == everything


def test_check_and_an_unformatted_diff_run_no_formatter(tree, cli):
    settings = 'rules = ["rules.toml"]\nclang-format = "./format"\n'
    script = f"#!/bin/sh\ntouch '{tree}/ran'\nexit 1\n"
    write_files(tree, {"kpsmigrate.toml": settings, "format": script, ".clang-format": "{}", "a.cc": USE})
    (tree / "format").chmod(0o755)
    cli("check")
    cli("diff", "--no-format")
    assert not (tree / "ran").exists()
    cli("diff")
    assert (tree / "ran").exists()


def test_every_command_notices_an_interrupted_run(tree, cli):
    write_files(tree, {"a.cc": USE})
    cli("apply")
    recorded_runs(tree)[-1].reopen()
    for command, status in (("diff", 0), ("check", 0), ("apply", 2)):
        run = cli(command)
        assert (run.status, "kpsmigrate undo" in run.err) == (status, True)
    assert cli("undo").status == 0
    assert (tree / "a.cc").read_text() == USE


def test_apply_says_how_to_undo_it_from_here(tree, cli, monkeypatch):
    write_files(tree, {"a.cc": USE})
    monkeypatch.chdir(tree.parent)
    assert "`kpsmigrate undo --root tree`" in cli("apply", "tree").err
    assert cli("undo", "--root", "tree").err == "Restored 1 file.\n"


def test_a_crash_is_not_taken_for_a_result(tree, cli, monkeypatch):
    monkeypatch.setattr("kpsmigrate.cli.opening.list_root", lambda root: 1 / 0)
    run = cli("check")
    assert (run.status, "ZeroDivisionError" in run.err) == (2, True)


def test_undo_exits_1_for_a_file_edited_since(tree, cli):
    write_files(tree, {"a.cc": USE, "b.cc": USE})
    cli("apply")
    write_files(tree, {"a.cc": "mine"})
    run = cli("undo")
    assert run.status == 1
    assert run.out.startswith("a.cc: left as it is. It was edited since.")
    assert [(tree / name).read_text() for name in ("a.cc", "b.cc")] == ["mine", USE]


@pytest.mark.parametrize(
    ("typed", "accepted"),
    [("y\nn\ny\n", "ac"), ("n\n\nwhat\na\n", "bc"), ("Y\nq\n", "a"), ("y\ny\n", "")],
    ids=["each", "all", "quit", "input-ends"],
)
def test_interactive_writes_what_was_accepted(tree, cli, typed, accepted):
    write_files(tree, {f"{name}.cc": USE for name in "abc"})
    run = cli("apply", "--interactive", typed=typed)
    assert run.status == (0 if accepted else 2)
    assert f"1 + {MIGRATED}" in run.err
    assert "".join(name for name in "abc" if (tree / f"{name}.cc").read_text() == MIGRATED) == accepted


def test_interactive_asks_once_for_a_whole_rename(tree, cli):
    rule = '[[rule]]\nkind = "variable"\nfrom = "ctx"\nto = "dev"\n'
    write_files(
        tree, {"rules.toml": rule, "a.cc": "int f(int ctx) { return ctx; }\nint g(int ctx) { return ctx; }\n"}
    )
    cli("apply", "-i", typed="n\ny\n")
    assert (tree / "a.cc").read_text() == "int f(int ctx) { return ctx; }\nint g(int dev) { return dev; }\n"


@pytest.mark.parametrize(("typed", "stays"), [("y\ny\n", False), ("y\nn\n", True), ("n\n", True)])
def test_interactive_asks_before_it_deletes(tree, cli, typed, stays):
    write_files(tree, {"rules.toml": RETIRE, **SHIMMED})
    assert cli("apply", "-i", typed=typed).status == 0
    assert (tree / "shim/old.h").exists() == stays


def test_a_refusal_of_the_system_names_the_file(tree, cli, monkeypatch):
    monkeypatch.setattr("kpsmigrate.writing.undoing.undo", lambda root: (root / "gone").read_bytes())
    assert cli("undo") == (2, b"", f"error: {tree}/gone: No such file or directory\n")
