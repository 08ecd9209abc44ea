"""Edits and findings for programs: JSON, SARIF 2.1.0 and GitHub's workflow commands."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import quote

from kpsmigrate import __version__
from kpsmigrate.changes import Finding
from kpsmigrate.reports.edits import PlacedEdit
from kpsmigrate.reports.text import printable

_SARIF_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_SARIF_LINK = re.compile(r"\[([^][]*)\](?=\()")
_GITHUB_TEXT = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_GITHUB_PROPERTY = _GITHUB_TEXT | str.maketrans({":": "%3A", ",": "%2C"})

Site = PlacedEdit | Finding


def as_json(edits: Sequence[PlacedEdit], findings: Sequence[Finding]) -> str:
    return json.dumps({"edits": [e._asdict() for e in edits], "findings": [f._asdict() for f in findings]})


def as_github(sites: Sequence[Site], prefix: str) -> Iterator[str]:
    """`prefix` leads from the top of the repository to the root, since that is where GitHub starts."""
    for site in sites:
        properties = {"file": prefix + site.path, "line": site.line, "col": site.column}
        properties["title"] = f"kpsmigrate ({_rule_id(site)})"
        listed = ",".join(
            f"{key}={str(value).translate(_GITHUB_PROPERTY)}" for key, value in properties.items()
        )
        yield printable(f"::{_level(site)} {listed}::{site.message.translate(_GITHUB_TEXT)}")


def as_sarif(sites: Sequence[Site], prefix: str) -> str:
    rules = [{"id": rule_id} for rule_id in sorted(set(map(_rule_id, sites)))]
    run = {
        "tool": {"driver": {"name": "kpsmigrate", "version": __version__, "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": [_sarif_result(site, prefix) for site in sites],
    }
    return json.dumps({"$schema": _SARIF_SCHEMA, "version": "2.1.0", "runs": [run]})


def _sarif_result(site: Site, prefix: str) -> dict[str, Any]:
    region = {"startLine": site.line, "startColumn": site.column}
    if isinstance(site, PlacedEdit):
        region |= {"endLine": site.end_line, "endColumn": site.end_column}
    location = {"artifactLocation": {"uri": quote(os.fsencode(prefix + site.path))}, "region": region}
    # In SARIF text, {0} is a placeholder and [a](b) a link, which a lambda resembles.
    text = _SARIF_LINK.sub(r"\\[\1\\]", site.message).replace("{", "{{").replace("}", "}}")
    return {
        "ruleId": _rule_id(site),
        "level": _level(site),
        "message": {"text": text},
        "locations": [{"physicalLocation": location}],
    }


def _rule_id(site: Site) -> str:
    return "/".join(filter(None, (site.rule, site.code))) if isinstance(site, Finding) else site.rule


def _level(site: Site) -> str:
    return "warning" if isinstance(site, Finding) else "error"
