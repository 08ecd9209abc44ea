"""docs/design.md names files that exist, and its example of a kind works."""

import re
import sys
from pathlib import Path
from types import ModuleType

from kpsmigrate.kinds import KINDS
from tests.harness import assert_marked

TOP = Path(__file__).parents[2]
PAGE = (TOP / "docs/design.md").read_text()


def test_the_paths_exist():
    paths = set(re.findall(r"`(\w+/[\w/.]*)`", PAGE)) - {"kpsmigrate/kinds/nodiscard.py"}
    assert [
        path for path in paths if not ((TOP / path).exists() or (TOP / "kpsmigrate" / path).exists())
    ] == []


def test_the_example_kind(monkeypatch):
    module = ModuleType("kpsmigrate.kinds.nodiscard")
    exec(re.search(r"```python\n(.*?)```", PAGE, re.S)[1], vars(module))
    monkeypatch.setitem(sys.modules, module.__name__, module)
    monkeypatch.setitem(KINDS, "nodiscard", "nodiscard:NodiscardRule")
    assert_marked('[[rule]]\nkind = "nodiscard"\nfrom = "f"', "«→[[nodiscard]] »int f(); int a = f();")
