"""Reports keep users' text as text."""

import json
from unittest.mock import ANY
from xml.etree.ElementTree import fromstring

from hypothesis import given
from hypothesis import strategies as st

from kpsmigrate.verify.documents import as_junit, as_markdown
from kpsmigrate.verify.reporting import as_json
from kpsmigrate.verify.verdicts import Gap, Report, Result, Verdict
from tests.verify.support import needs

TEXTS = st.text(st.characters(exclude_categories=()) | st.sampled_from("|<>`&\n\r\0\x1b]\uffff"), max_size=12)


@given(TEXTS, TEXTS, st.sampled_from(Verdict))
def test_any_text_leaves_the_documents_well_formed(name, reason, verdict):
    report = Report([Result(name, name, verdict, reason)], [Gap(name, 1, reason)], [reason])
    (case,) = fromstring(as_junit(report).encode()).iter("testcase")
    assert case[0].tag == {0: "system-out", 1: "failure", 3: "error"}[verdict.exit_status]
    assert json.loads(as_json(report))["verdict"] == verdict
    lines = as_markdown(report).encode().decode().split("\n")
    bare = [
        line.replace("\\\\", "").replace("\\|", "").replace("\\<", "") for line in lines if line[:4] != "    "
    ]
    assert [line.count("|") for line in bare if "|" in line] == [4, 4, 4]
    assert not any("<" in line for line in bare)


def test_a_failure_outranks_what_is_unproven():
    verdicts = (Verdict.MATCHED, Verdict.SLOWER, Verdict.UNPROVEN)
    assert Report([Result("", "", verdict) for verdict in verdicts]).verdict.exit_status == 1


@needs("g++")
def test_one_run_gives_every_form_of_report(workspace):
    workspace.commit({"a.cc": "int Get() { return 1; }\n", "b.cc": "", "c.h": ""})
    workspace.write({"a.cc": "int Get() { return 2; }\n", "b.cc": "// a comment\n", "c.h": "int c;\n"})
    arguments = ("verify", "--base", "HEAD", *workspace.describe_build("a.cc", "b.cc"))
    run = workspace.cli(*arguments, "--markdown", "../out/summary.md", "--junit", "../out/junit.xml")
    assert (run.status, run.out.splitlines()) == (
        3,
        [
            "unproven   a.cc",
            "    The code differs, and only a suite's kernels can be run.",
            ANY,
            "identical  b.cc",
            "Changed, but covered by no compile:",
            "    c.h",
        ],
    )
    assert "    host: Get(): code differs from offset 0x" in run.out
    assert "1 identical, 1 unproven" in run.err
    assert "| unproven | a.cc |" in (workspace.root / "../out/summary.md").read_text()
    assert fromstring((workspace.root / "../out/junit.xml").read_bytes()).get("errors") == "1"
    annotations = workspace.cli(*arguments, "--format", "github").out.splitlines()
    assert [line.split(",")[0] for line in annotations] == ["::error file=a.cc", "::warning file=c.h"]
    sarif = json.loads(workspace.cli(*arguments, "--format", "sarif").out)
    assert [result["ruleId"] for result in sarif["runs"][0]["results"]] == [
        "verify/unproven",
        "verify/uncovered",
    ]
