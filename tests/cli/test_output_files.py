import json

import pytest

from kpsmigrate.reports import machine
from tests.cli.support import commit, git
from tests.harness import write_files
from tests.writing.support import snapshot

USE = b"// \xb5\r\nint a = old::Add(1);\r\n"


def test_the_output_file_is_a_patch_with_every_byte(tree, cli):
    commit(tree, {"a.cc": USE})
    assert cli("diff", "--output", "../new/changes.patch")[:2] == (0, b"")
    git(tree, "apply", "../new/changes.patch")
    assert (tree / "a.cc").read_bytes() == USE.replace(b"old::Add", b"fresh::Sum")


@pytest.mark.parametrize("options", [[], ["--stat"], ["--format", "json"], ["--format", "github"]])
def test_the_output_file_gets_what_a_pipe_would(tree, cli, options):
    write_files(tree, {"é.cc": USE, "out": "An earlier, longer result.\n" * 100})
    piped = cli("diff", *options)
    assert cli("diff", "-o", "out", *options) == (0, b"", piped.err)
    assert (tree / "out").read_bytes() == piped.output != b""


@pytest.mark.parametrize("name", ["a.cc", "b.py", "rules.toml", "link", ".", "a.cc/out"])
def test_a_mistaken_output_file_loses_nothing(tree, cli, name):
    write_files(tree, {"a.cc": USE, "b.py": "b = 1\n"})
    (tree / "link").symlink_to("a.cc")
    before = snapshot(tree)
    run = cli("diff", "--output", name)
    assert (run.status, "Traceback" in run.err, snapshot(tree)) == (2, False, before)


def test_a_failed_run_keeps_the_earlier_output(tree, cli):
    write_files(tree, {"out.patch": "earlier\n"})
    assert cli("diff", "-r", "missing", "-o", "out.patch").status == 2
    assert (tree / "out.patch").read_text() == "earlier\n"


def test_a_sarif_log_that_is_cut_comes_with_a_note(tree, cli, monkeypatch):
    monkeypatch.setattr(machine, "_MOST_SARIF_RESULTS", 2)
    write_files(tree, {"a.cc": USE, "b.cc": USE, "c.cc": USE})
    run = cli("check", "--format", "sarif")
    assert len(json.loads(run.out)["runs"][0]["results"]) == 2
    assert "note: SARIF holds 2 of 3 results" in run.err
