import json
import os
from pathlib import Path

import jsonschema
import pytest

from kpsmigrate import __version__
from kpsmigrate.changes import Finding
from kpsmigrate.reports.edits import PlacedEdit
from kpsmigrate.reports.machine import Failure, as_sarif

SCHEMA = os.environ.get("SARIF_SCHEMA")
FINDING = Finding("c:/a b#\udcff.cc", 1, 2, "r", "clash", "[&](int) {0} a[i]")
SITES = [
    FINDING,
    FINDING._replace(line=2),
    Finding("b.cc", 1, 1, "", "binary", "Exclude it."),
    PlacedEdit("a.cc", 1, 9, 2, 3, "old::Add", "old::\nAdd", "fresh::Sum"),
    PlacedEdit("gone.h", 1, 1, 1, 1, "r", "", None),
]


def test_a_log_holds_no_placeholder_link_or_odd_uri():
    log = json.loads(as_sarif([FINDING], "sub/"))
    advice = "The message says what is wrong there."
    rule = {
        "id": "r/clash",
        "shortDescription": {"text": "Needs a person: clash"},
        "fullDescription": {"text": f"Needs a person: clash. {advice}"},
        "help": {"text": advice},
    }
    location = {
        "artifactLocation": {"uri": "sub/c%3A/a%20b%23%FF.cc"},
        "region": {"startLine": 1, "startColumn": 2},
    }
    result = {
        "ruleId": "r/clash",
        "level": "warning",
        "message": {"text": r"\[&\](int) {{0}} a[i]"},
        "locations": [{"physicalLocation": location}],
    }
    assert log["version"] == "2.1.0"
    assert log["runs"] == [
        {
            "tool": {"driver": {"name": "kpsmigrate", "version": __version__, "rules": [rule]}},
            "columnKind": "unicodeCodePoints",
            "results": [result],
        }
    ]


def test_each_rule_is_described_once():
    (run,) = json.loads(as_sarif(SITES, ""))["runs"]
    assert [rule["id"] for rule in run["tool"]["driver"]["rules"]] == ["r/clash", "binary", "old::Add", "r"]


def test_a_log_that_github_would_reject_keeps_the_most_useful_results():
    crowded = [PlacedEdit("a.cc", line, 1, line, 2, "r", "a", "b") for line in range(1, 25_001)]
    assert "invocations" not in json.loads(as_sarif(crowded, ""))["runs"][0]
    rare = [crowded[0]._replace(rule="other"), crowded[0]._replace(path="z.cc"), FINDING, FINDING]
    (run,) = json.loads(as_sarif([*crowded, *rare], ""))["runs"]
    assert run["results"] == json.loads(as_sarif([*crowded[:-4], *rare], ""))["runs"][0]["results"]
    (notification,) = run["invocations"][0]["toolExecutionNotifications"]
    assert "25,000 of 25,004 results" in notification["message"]["text"]


def test_a_failure_outlasts_other_findings():
    sites = [*(FINDING._replace(line=line) for line in range(1, 25_001)), Failure(*FINDING)]
    results = json.loads(as_sarif(sites, ""))["runs"][0]["results"]
    assert (len(results), results[-1]["level"]) == (25_000, "error")


@pytest.mark.skipif(not SCHEMA, reason="set SARIF_SCHEMA to a copy of OASIS's sarif-schema-2.1.0.json")
@pytest.mark.parametrize("sites", [[], SITES])
def test_a_log_fits_the_standards_schema(sites):
    jsonschema.validate(json.loads(as_sarif(sites, "sub/")), json.loads(Path(SCHEMA).read_text()))
