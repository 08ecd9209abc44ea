"""What only a process of its own shows: terminals, pipes, imports, rivals and other programs."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.cli.support import commit, on_a_terminal
from tests.harness import write_files

USE = "int a = old::Add(1);\n"
COMMAND = [sys.executable, "-m", "kpsmigrate"]
HOOKS = Path(__file__).parents[2] / ".pre-commit-hooks.yaml"


def shown_diff(**environment):
    environment = {"PATH": os.environ["PATH"], "TERM": "xterm", "PAGER": "", **environment}
    return on_a_terminal([*COMMAND, "diff"], env=environment)[1]


def test_a_terminal_gets_colour_and_a_pager(tree):
    write_files(tree, {"a.cc": USE})
    assert "\x1b[1;7;32mfresh" in shown_diff()
    plain = shown_diff(NO_COLOR="1", PAGER="sed 's/^/paged/'")
    assert "paged   1 + int a = fresh::Sum(1);" in plain
    # A slow run also draws a progress bar, which moves the cursor.
    assert not re.search(r"\x1b\[[\d;]*m", plain)
    assert "1 + int" in shown_diff(NO_COLOR="1", PAGER="no-such-pager")


@pytest.mark.parametrize(("arguments", "unwanted"), [(["--help"], "tree_sitter"), (["apply"], "libcst")])
def test_slow_libraries_stay_unloaded(tree, arguments, unwanted):
    write_files(tree, {"a.cc": USE})
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], *arguments]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"rich", "pydantic", "numpy", "cuda", unwanted}


@pytest.mark.parametrize(("command", "status"), [("diff", 0), ("check", 1)])
def test_a_closed_pipe_is_no_error(tree, command, status):
    write_files(tree, {"a.cc": USE})
    with subprocess.Popen([*COMMAND, command], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert b"rror" not in process.stderr.read()
    assert process.returncode == status


def test_closed_streams_are_no_error(tree):
    write_files(tree, {"a.cc": USE})
    assert subprocess.call(["sh", "-c", '"$@" <&- >&- 2>&-', "sh", *COMMAND, "apply"]) == 0
    assert "fresh::Sum" in (tree / "a.cc").read_text()


def test_two_runs_at_once_take_turns(tree):
    other = '[[rule]]\nkind = "name"\nfrom = "old::Mul"\nto = "fresh::Mul"\n'
    write_files(
        tree, {"other.toml": other} | {f"{n}.cc": "int a = old::Add(old::Mul());\n" for n in range(60)}
    )
    runs = [subprocess.Popen([*COMMAND, "apply", "--rules", name]) for name in ("rules.toml", "other.toml")]
    assert [run.wait() for run in runs] == [0, 0]
    assert {path.read_text() for path in tree.glob("*.cc")} == {"int a = fresh::Sum(fresh::Mul());\n"}


def test_the_shell_completes_packs_and_rule_files(tree):
    def completions(line):
        asking = {
            "_KPSMIGRATE_COMPLETE": "complete_bash",
            "COMP_WORDS": line,
            "COMP_CWORD": str(line.count(" ")),
        }
        return subprocess.check_output(COMMAND, env=os.environ | asking, text=True).split()

    assert completions("kpsmigrate ap") == ["apply"]
    assert {"kps", "rules.toml"} <= set(completions("kpsmigrate diff --rules "))


def test_the_hooks_run_under_pre_commit(tree, tmp_path):
    """The hooks use the installed tool here, where they would install it."""
    hooks = HOOKS.read_text().replace("language: python", "language: system")
    hooks = hooks.replace("entry: kpsmigrate", f"entry: {sys.executable} -m kpsmigrate")
    config = "repos:\n- repo: local\n  hooks:\n" + "".join(f"  {line}\n" for line in hooks.splitlines())
    commit(tree, {".pre-commit-config.yaml": config, "a.cc": USE})

    def run():
        command = [sys.executable, "-m", "pre_commit", "run", "--all-files"]
        environment = os.environ | {"PRE_COMMIT_HOME": str(tmp_path / "home")}
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    first = run()
    assert first.returncode == 1
    assert "a.cc:1:9: edit" in first.stdout
    assert "fresh::Sum" in (tree / "a.cc").read_text()
    assert run().returncode == 0
