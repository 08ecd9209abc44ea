import json
import os
from pathlib import Path

import jsonschema
import pytest

from kpsmigrate import __version__
from kpsmigrate.changes import Finding
from kpsmigrate.reports.edits import PlacedEdit
from kpsmigrate.reports.machine import as_sarif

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


@pytest.mark.skipif(not SCHEMA, reason="set SARIF_SCHEMA to a copy of OASIS's sarif-schema-2.1.0.json")
@pytest.mark.parametrize("sites", [[], SITES])
def test_a_log_fits_the_standards_schema(sites):
    jsonschema.validate(json.loads(as_sarif(sites, "sub/")), json.loads(Path(SCHEMA).read_text()))
