"""Edits and findings for programs: JSON, SARIF 2.1.0 and GitHub's workflow commands."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import quote

from kpsmigrate import __version__
from kpsmigrate.core.outcomes import Finding
from kpsmigrate.core.plan import HeldChange
from kpsmigrate.reports.edits import PlacedEdit
from kpsmigrate.reports.text import printable

_SARIF_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_MOST_SARIF_RESULTS = 25_000  # GitHub rejects a run with more
_SARIF_LINK = re.compile(r"\[([^][]*)\](?=\()")
_GITHUB_TEXT = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_GITHUB_PROPERTY = _GITHUB_TEXT | str.maketrans({":": "%3A", ",": "%2C"})

Site = PlacedEdit | Finding


class Failure(Finding):
    """A finding that fails the command, such as a kernel that differs."""


def as_json(edits: Sequence[PlacedEdit], findings: Sequence[Finding], held: Sequence[HeldChange]) -> str:
    return json.dumps(
        {
            "edits": list(map(_json_edit, edits)),
            "findings": [finding._asdict() for finding in findings],
            "held": [
                {"rule": rule, "edits": len(waiting), "files": len({edit.path for edit in waiting})}
                for rule, waiting, _ in held
            ],
        }
    )


def _json_edit(edit: PlacedEdit) -> dict[str, Any]:
    return {key: value for key, value in edit._asdict().items() if key != "moves_to" or value}


def as_github(sites: Sequence[Site], prefix: str) -> Iterator[str]:
    """`prefix` leads from the top of the repository to the root, since that is where GitHub starts."""
    for site in sites:
        properties = {"file": prefix + site.path, "line": site.line, "col": site.column}
        properties["title"] = f"kpsmigrate ({_rule_id(site)})"
        listed = ",".join(
            f"{key}={str(value).translate(_GITHUB_PROPERTY)}" for key, value in properties.items()
        )
        # The log shows only the text, and GitHub annotates no more than ten sites a step.
        text = f"{prefix}{site.path}:{site.line}:{site.column}: {site.message}"
        yield printable(f"::{_level(site)} {listed}::{text.translate(_GITHUB_TEXT)}")


def as_sarif(sites: Sequence[Site], prefix: str) -> str:
    kept = _most_useful(sites)
    rules = list(map(_sarif_rule, {_rule_id(site): site for site in kept}.values()))
    run = {
        "tool": {"driver": {"name": "kpsmigrate", "version": __version__, "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": [_sarif_result(site, prefix) for site in kept],
    }
    if note := sarif_note(sites):
        notification = {"level": "warning", "message": _sarif_text(note)}
        run["invocations"] = [{"executionSuccessful": True, "toolExecutionNotifications": [notification]}]
    return json.dumps({"$schema": _SARIF_SCHEMA, "version": "2.1.0", "runs": [run]})


def sarif_note(sites: Sequence[Site]) -> str | None:
    """What to tell of a log that is cut."""
    if len(sites) <= _MOST_SARIF_RESULTS:
        return None
    return (
        f"SARIF holds {_MOST_SARIF_RESULTS:,} of {len(sites):,} results, since GitHub takes no more. "
        "`--format json` lists them all."
    )


def _most_useful(sites: Sequence[Site]) -> list[Site]:
    """What needs a person comes before what `apply` mends, and a file not yet shown before a repeat."""
    repeats: Counter[tuple[str, str]] = Counter()
    ranks = []
    for site in sites:
        repeats[place := (site.path, _rule_id(site))] += 1
        ranks.append((not isinstance(site, Failure), isinstance(site, PlacedEdit), repeats[place]))
    best = sorted(range(len(sites)), key=ranks.__getitem__)[:_MOST_SARIF_RESULTS]
    return [sites[index] for index in sorted(best)]


def _sarif_rule(site: Site) -> dict[str, Any]:
    """GitHub's code scanning asks for all three texts."""
    if isinstance(site, Finding):
        title, advice = f"Needs a person: {site.code}", "The message says what is wrong there."
    else:
        title, advice = f"Not migrated: {site.rule}", "Run `kpsmigrate apply`."
    texts = {"shortDescription": title, "fullDescription": f"{title}. {advice}", "help": advice}
    return {"id": _rule_id(site), **{key: _sarif_text(text) for key, text in texts.items()}}


def _sarif_result(site: Site, prefix: str) -> dict[str, Any]:
    region = {"startLine": site.line, "startColumn": site.column}
    if isinstance(site, PlacedEdit):
        region |= {"endLine": site.end_line, "endColumn": site.end_column}
    location = {"artifactLocation": {"uri": quote(os.fsencode(prefix + site.path))}, "region": region}
    return {
        "ruleId": _rule_id(site),
        "level": _level(site),
        "message": _sarif_text(site.message),
        "locations": [{"physicalLocation": location}],
    }


def _sarif_text(text: str) -> dict[str, str]:
    """There, {0} is a placeholder and [a](b) a link, which a lambda resembles."""
    return {"text": _SARIF_LINK.sub(r"\\[\1\\]", text).replace("{", "{{").replace("}", "}}")}


def _rule_id(site: Site) -> str:
    return "/".join(filter(None, (site.rule, site.code))) if isinstance(site, Finding) else site.rule


def _level(site: Site) -> str:
    return "error" if isinstance(site, PlacedEdit | Failure) else "warning"
