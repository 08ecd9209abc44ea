"""One way to test a migration: small files in, with the checks that every migration must pass."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import dedent

from kpsmigrate.engine.planner import plan_migration
from kpsmigrate.kinds.loading import parse_rules
from kpsmigrate.workspace.project import Project
from kpsmigrate.workspace.tree import SourceTree

_EDIT = re.compile("«(.*?)→(.*?)»", re.DOTALL)
_FINDING = re.compile(" *⚠([a-z0-9-]+)")


def as_files(files):
    """Bytes by path. One text stands for main.cc, and None for a deleted file."""
    files = files if isinstance(files, dict) else {"main.cc": files}
    return {
        path: dedent(text).lstrip("\n").encode() if isinstance(text, str) else text
        for path, text in files.items()
    }


def write_files(root, files):
    for path, data in as_files(files).items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(data)


def assert_migrates(rules, before, after=None, findings=(), paths=None, partial=False, **settings):
    """Files that `after` omits must not change, and a second run must change nothing.

    `findings` holds "path:line code" for the first run. `partial` is for a change that is not whole.
    """
    before = as_files(before)
    rule_files = [parse_rules(dedent(text)) for text in ([rules] if isinstance(rules, str) else rules)]
    with TemporaryDirectory() as folder:
        tree = SourceTree(Project(Path(folder), **settings), []).with_contents(before)
        plan = plan_migration(tree, rule_files, paths, partial=partial)
        results = plan.contents()
        assert _readable(before | results) == _readable(before | as_files(after or {}))
        assert sorted(f"{f.path}:{f.line} {f.code}" for f in plan.findings) == sorted(findings)
        migrated = tree.with_contents(results | plan.state)
        assert not plan_migration(migrated, rule_files, paths, partial=partial).files
        if partial:
            plain = plan_migration(tree, rule_files, paths)
            assert plain.findings and plain.files != plan.files
    return plan


def _readable(files):
    return {path: data and data.decode("latin-1") for path, data in files.items()}


def assert_marked(rules, marked, **options):
    """As `assert_migrates`, with both sides in one text.

    `«old→new»` is an edit, or in a path a move, and `⚠code` anywhere in a line is a finding on that line.
    A `⏸` anywhere says that the change is not whole, so that its edits need --partial.
    """
    texts = {path: data.decode() for path, data in as_files(marked).items()}
    options.setdefault("partial", any("⏸" in text for text in texts.values()))
    texts = {path: re.sub(" *⏸", "", text) for path, text in texts.items()}
    findings = [
        _EDIT.sub(r"\1", f"{path}:{number} {code}")
        for path, text in texts.items()
        for number, line in enumerate(_EDIT.sub(r"\1", text).split("\n"), 1)
        for code in _FINDING.findall(line)
    ]
    before, after = (
        {_EDIT.sub(side, p): _FINDING.sub("", _EDIT.sub(side, text)).encode() for p, text in texts.items()}
        for side in (r"\1", r"\2")
    )
    after = dict.fromkeys(before) | after
    return assert_migrates(rules, before, after, findings, **options)
