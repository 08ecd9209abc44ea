"""Small programs in which `@` marks each word that names the renamed member."""

import re
from pathlib import Path

from kpsmigrate.engine.planner import plan_migration
from kpsmigrate.kinds.loading import parse_rules
from kpsmigrate.workspace.project import Project
from kpsmigrate.workspace.tree import SourceTree
from tests.harness import as_files
from tests.kinds.name.support import check, rule

# The rule is for `A::n` unless a test names another member, so a wrong type gives a wrong result.
TWO_CLASSES = "struct A { int @; }; struct B { int n; };\n"


def _case(code, old, path):
    files = code if isinstance(code, dict) else {path: code}
    files = files if old else files | {path: TWO_CLASSES + files[path]}
    scope, _, word = (old or "A::n").rpartition("::")
    return rule(f"{scope}::{word}", f"{scope}::New"), files, word


def assert_follows(code, old=None, path="main.cc"):
    rules, files, word = _case(code, old, path)
    check(rules, {name: text.replace("@", f"«{word}→New»") for name, text in files.items()})


def assert_doubted(code, old=None, path="main.cc"):
    """There is a finding, and not even --partial edits a word that has no mark."""
    rules, files, word = _case(code, old, path)
    before = as_files({name: text.replace("@", word) for name, text in files.items()})
    tree = SourceTree(Project(Path()), []).with_contents(before)
    plan = plan_migration(tree, [parse_rules(rules)], None, partial=True)
    assert plan.findings
    words = re.compile(rf"@|\b(?:{word}|New)\b")
    for name, after in plan.contents().items():
        pairs = zip(words.findall(files[name]), words.findall(after.decode()), strict=True)
        assert all(marked in ("@", result) for marked, result in pairs), after.decode()
    return plan
