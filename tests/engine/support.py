"""A rule kind made of regexes, so that planning is tested apart from the real kinds."""

import re
from pathlib import Path

from kpsmigrate.core.edits import Copy, Edit
from kpsmigrate.core.outcomes import Change, Diagnostic
from kpsmigrate.core.tables import Table
from kpsmigrate.engine.planner import plan_migration
from kpsmigrate.kinds.base import CppMatcher, Rule
from kpsmigrate.kinds.loading import RuleFile
from kpsmigrate.workspace.project import Project
from kpsmigrate.workspace.tree import SourceTree
from tests.harness import as_files


class RegexRule(Rule):
    """`$1` in `to` copies a group. With `atomic_group`, its changes are one. With no `to`, it reports."""

    keys = ("atomic_group", "word")

    def feeds(self, other):
        return True

    @classmethod
    def matcher(cls, rules, context):
        return _Matcher(rules, context)


class _Matcher(CppMatcher):
    def __init__(self, rules, context):
        self.rules, self.context = rules, context
        self.words = {rule.table.values["word"] for rule in rules}

    def scan(self, source, words):
        for rule in self.rules:
            values = rule.table.values
            atomic_groups = (rule.id,) if values.get("atomic_group") else ()
            pattern = re.compile(f"(?=({values['from']}))")  # also finds matches inside matches
            for match in pattern.finditer(source.text) if self.context.may_change(source.path, rule) else ():
                if "to" not in values:
                    yield Diagnostic(
                        rule.id, source.path, match.start(), "reported", "Look here.", atomic_groups
                    )
                    continue
                pieces = re.split(r"\$(\d)", values["to"])
                parts = (Copy(*match.span(int(p) + 1)) if n % 2 else p.encode() for n, p in enumerate(pieces))
                yield Change(
                    rule.id, source.path, match.start(), (Edit(*match.span(1), tuple(parts)),), atomic_groups
                )


def rule(old, new=None, **keys):
    table = Table.parse("", "rules.toml")
    table.values.update({"kind": "regex", "from": old, "word": re.match(r"\w*", old)[0]} | keys)
    table.values.update({} if new is None else {"to": new})
    return RegexRule(table)


def tree_of(files):
    return SourceTree(Project(Path("/no/such/root")), []).with_contents(as_files(files))


def plan_for(files, *passes, **options):
    """Each pass is a rule or a list of rules. `files` may be a tree."""
    rule_files = [
        RuleFile(Path("r.toml"), "", tuple(p if isinstance(p, list) else [p]), None) for p in passes
    ]
    return plan_migration(files if isinstance(files, SourceTree) else tree_of(files), rule_files, **options)


def texts(plan):
    return {path: result.after and result.after.decode() for path, result in plan.files.items()}


def findings(plan):
    return [f"{finding.path}:{finding.line} {finding.code}" for finding in plan.findings]
