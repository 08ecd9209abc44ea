import re
from pathlib import Path

import pytest

from kpsmigrate.kinds.loading import load_rules
from tests.docs.test_rule_pages import side
from tests.harness import assert_migrates


@pytest.mark.parametrize("pack", ["torch", "cuda-13"])
def test_a_page_shows_what_its_pack_writes(pack):
    page = (Path(__file__).parents[2] / "docs" / f"{pack}.md").read_text()
    [diff] = re.findall(r"```diff\n([^`]*)```", page)
    assert_migrates(load_rules([pack])[0].path.read_text(), side(diff, "+"), side(diff, "-"))
