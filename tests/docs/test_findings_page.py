"""docs/findings.md explains exactly the reason codes that the source can give."""

import re
from pathlib import Path
from typing import get_args

from kpsmigrate.core.reasons import Reason
from tests.docs.walking import follow

TOP = Path(__file__).parents[2]


def test_the_page_lists_each_code_and_no_other():
    page = (TOP / "docs/findings.md").read_text().partition("## Reason codes")[2].partition("\n## ")[0]
    assert set(re.findall(r"^\| `([\w-]+)` \|", page, re.M)) == set(get_args(Reason))


def test_the_commands_on_the_page_do_what_it_shows(tmp_path):
    assert len(follow("findings.md", tmp_path)) == 5
