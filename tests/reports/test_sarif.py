import json

import attrs
import pytest
import sarif_om

from kpsmigrate import __version__
from kpsmigrate.core.outcomes import Finding
from kpsmigrate.reports.edits import PlacedEdit
from kpsmigrate.reports.machine import Failure, as_sarif

# Microsoft generates these classes from the standard's schema. They know its keys, and which are required.
CLASSES = {
    "runs": sarif_om.Run,
    "tool": sarif_om.Tool,
    "driver": sarif_om.ToolComponent,
    "rules": sarif_om.ReportingDescriptor,
    **dict.fromkeys(("shortDescription", "fullDescription", "help"), sarif_om.MultiformatMessageString),
    "results": sarif_om.Result,
    "message": sarif_om.Message,
    "locations": sarif_om.Location,
    "physicalLocation": sarif_om.PhysicalLocation,
    "artifactLocation": sarif_om.ArtifactLocation,
    "region": sarif_om.Region,
    "invocations": sarif_om.Invocation,
    "toolExecutionNotifications": sarif_om.Notification,
}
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


def as_model(value, model):
    if isinstance(value, list):
        return [as_model(item, model) for item in value]
    if not isinstance(value, dict):
        return value
    names = {field.metadata["schema_property_name"]: field.name for field in attrs.fields(model)}
    return model(**{names[key]: as_model(item, CLASSES.get(key)) for key, item in value.items()})


@pytest.mark.parametrize("sites", [[], SITES, SITES * 5001], ids=["empty", "each-kind", "cut"])
def test_a_log_fits_the_standards_object_model(sites):
    (run,) = as_model(json.loads(as_sarif(sites, "sub/")), sarif_om.SarifLog).runs
    assert len(run.results) == min(len(sites), 25_000)
    assert {result.rule_id for result in run.results} == {rule.id for rule in run.tool.driver.rules}
    assert {result.level for result in run.results} <= {"error", "warning"}
    for region in (result.locations[0].physical_location.region for result in run.results):
        start = region.start_line, region.start_column
        assert min(start) >= 1
        assert region.end_line is None or (region.end_line, region.end_column) >= start
