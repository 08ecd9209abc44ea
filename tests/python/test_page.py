import re
from pathlib import Path

import pytest

from tests.harness import assert_migrates

PAGE = (Path(__file__).parents[2] / "docs/python.md").read_text()
EXAMPLES = re.findall(r"```toml\n([^`]*)```\n\n```diff\n([^`]*)```", PAGE)


def test_each_diff_is_an_example():
    assert len(EXAMPLES) == PAGE.count("```diff") > 0


@pytest.mark.parametrize(("rules", "diff"), EXAMPLES, ids=range(len(EXAMPLES)))
def test_example(rules, diff):
    lines = diff.splitlines()
    before, after = ("".join(f"{line[1:]}\n" for line in lines if line[:1] != sign) for sign in "+-")
    assert_migrates(rules, {"app.py": before}, {"app.py": after})
