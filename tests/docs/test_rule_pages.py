"""The examples of the pages on each kind of rule."""

import re
from pathlib import Path

import pytest

from tests.docs.walking import follow
from tests.harness import assert_migrates

DOCS = Path(__file__).parents[2] / "docs"


def side(diff, dropped):
    return "".join(f"{line[1:]}\n" for line in diff.splitlines() if not line.startswith(dropped)).encode()


@pytest.mark.parametrize(
    "page",
    ["rules.md", "name-rules.md", "pattern-rules.md", "file-rules.md"],
)
def test_examples(page):
    examples = re.findall(r"```toml\n([^`]*)```\n\n```diff\n([^`]*)```", (DOCS / page).read_text())
    assert examples
    for rules, diff in examples:
        assert_migrates(rules, side(diff, "+"), side(diff, "-"))


def test_the_move_on_the_page_of_file_rules(tmp_path):
    assert len(follow("file-rules.md", tmp_path)) == 2
