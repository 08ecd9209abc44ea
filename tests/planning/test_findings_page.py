"""docs/findings.md explains exactly the reason codes that the source can give."""

import ast
import re
from pathlib import Path

from tests.docs.walking import follow

TOP = Path(__file__).parents[2]
CODE = re.compile(r"[a-z]+(-[a-z0-9]+)*")
MAKER = re.compile(r"(?i)blocker|doubt|obstacle|problem|declin|opaque|refus|report|unsure")


def literals(node):
    options = (node.body, node.orelse) if isinstance(node, ast.IfExp) else (node,)
    values = (option.value for option in options if isinstance(option, ast.Constant))
    return [value for value in values if isinstance(value, str) and CODE.fullmatch(value)]


def codes_in(node):
    """A code is passed as `code=`, or just before its message to something that makes a finding."""
    if isinstance(node, ast.keyword) and node.arg == "code":
        return literals(node.value)
    is_maker = isinstance(node, ast.Call) and MAKER.search(ast.unparse(node.func))
    return [code for argument in node.args[:-1] for code in literals(argument)] if is_maker else []


def test_the_page_lists_each_code_and_no_other():
    paths = [
        path
        for path in (TOP / "kpsmigrate").rglob("*.py")
        if {"verify", "learn", "cli"}.isdisjoint(path.relative_to(TOP).parts)
    ]
    nodes = (node for path in paths for node in ast.walk(ast.parse(path.read_bytes())))
    page = (TOP / "docs/findings.md").read_text().partition("## Reason codes")[2].partition("\n## ")[0]
    assert set(re.findall(r"^\| `([\w-]+)` \|", page, re.M)) == {
        code for node in nodes for code in codes_in(node)
    }


def test_the_commands_on_the_page_do_what_it_shows(tmp_path):
    assert follow("findings.md", tmp_path)


def test_the_page_on_whole_changes_holds_one_back_and_releases_it(tmp_path):
    assert len(follow("whole-changes.md", tmp_path)) == 2
