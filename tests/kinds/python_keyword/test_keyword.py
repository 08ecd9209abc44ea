import pytest

from kpsmigrate.core.errors import UserError
from kpsmigrate.kinds.loading import parse_rules
from tests.harness import assert_migrates


def rename(function, new="axis"):
    return f'[[rule]]\nkind = "python-keyword"\nfunction = "{function}"\nfrom = "dim"\nto = "{new}"\n'


def check(function, files, findings=(), partial=False):
    """`@` marks each `dim` that becomes `axis`."""
    files = files if isinstance(files, dict) else {"app.py": files}
    before, after = (
        {path: text.replace("@", name) for path, text in files.items()} for name in ("dim", "axis")
    )
    assert_migrates(rename(function), before, after, findings, partial=partial)


@pytest.mark.parametrize(
    "text",
    [
        "import lib\nlib.mean(x, dim=1)\nlib.sum(dim)\n",
        "import other\nother.sum(dim=1)\nsum(dim=1)\nx.sum(dim=1)\n",
        "from lib import sum\ndef f(sum):\n    sum(dim=1)\n",
        "import lib\nlib.sum(g(dim=1), @=dim)\n",
        "import lib as l\nl.sum(x, @ = 1)\n",
        "from lib import sum as total\ntotal(@=1)\n",
        "from lib import *\nsum(@=1)\n",
        "import lib\ntotal = lib.sum\ntotal(@=1)\n",
        "import lib\ntotal = lib.sum  # short\ntotal(@=1)\n",
        "import lib; total = lib.sum; total(@=1)\n",
        "import lib\ntry: total = lib.sum\nfinally: total(@=1)\n",
        "import functools, lib\nfunctools.partial(lib.sum, @=1)\n",
        "import lib\nlib.sum(**{'@': 1})\nlib.sum(**dict(@=1))\n",
    ],
)
def test_calls(text):
    check("lib.sum", text)


def test_the_definition_and_its_uses_follow():
    definition = """
        def sum(x, @=None, *, keep=False):
            def inner(dim):
                return dim
            return g(x.dim, dim=@), lambda: @, f"{@}"
        def mean(x, dim):
            return sum(x, @=dim)
    """
    files = {
        "lib/__init__.py": "from .math import sum\n",
        "lib/math.py": definition,
        "lib/math.pyi": "def sum(x, @: int = ...): ...\n",
        "app.py": "import lib\nfrom lib.math import sum\nlib.sum(@=1), sum(@=2)\n",
    }
    check("lib.sum", files)
    check("lib.math.sum", files)


def test_a_self_documenting_field_shows_the_new_name():
    files = {"lib.py": "def sum(dim):\n    return f'{dim=}'\n"}
    assert_migrates(rename("lib.sum"), files, {"lib.py": "def sum(axis):\n    return f'{axis=}'\n"})


def test_constructors():
    text = """
        class Pool:
            def __init__(self, @):
                self.dim = @
            def copy(self):
                return Pool(@=self.dim)
        class Same(Pool): ...
        class Own(Pool):
            def __init__(self, dim):
                super().__init__(@=dim)
        Same(@=1), Own(dim=1)
    """
    check("app.Pool", text)


def test_methods():
    text = """
        class Tensor:
            def sum(self, @):
                return self.sum(@=@)
        class Other:
            def sum(self, dim): ...
        def f(a: Tensor, b: Other, c):
            a.sum(@=1), b.sum(dim=1), Tensor().sum(@=1), Tensor.sum(a, @=1)
            c.sum(dim=1)
    """
    check("app.Tensor.sum", text, ["app.py:8 unknown-callee"], partial=True)


def test_an_override_is_reported():
    text = "import lib\nclass Mine(lib.Tensor):\n    def sum(self, dim): ...\n"
    check("lib.Tensor.sum", text, ["app.py:3 override"])


def test_a_clash_in_the_definition_holds_the_calls_back():
    files = {"lib.py": "def sum(dim):\n    axis = 1\n", "app.py": "import lib\nlib.sum(dim=1)\n"}
    check("lib.sum", files, ["lib.py:1 name-clash", "app.py:2 held-back"])


def test_a_definition_outside_the_paths_does_not_hold_calls_back():
    files = {"lib.py": "def sum(dim=0, axis=0): ...\n", "app.py": "import lib\nlib.sum(dim=1)\n"}
    assert_migrates(rename("lib.sum"), files, {"app.py": "import lib\nlib.sum(axis=1)\n"}, paths=["app.py"])


@pytest.mark.parametrize(
    ("call", "code"), [("lib.sum(dim=1, axis=2)", "name-clash"), ("lib.sum(**options)", "unpacked-keywords")]
)
def test_doubtful_calls(call, code):
    check("lib.sum", f"import lib\n{call}\n", [f"app.py:2 {code}"])


def test_a_dataclass_field_is_reported():
    files = {"lib.py": "class Pool(NamedTuple):\n    dim: int\nPool(dim=1)\n"}
    check("lib.Pool", files, ["lib.py:2 definition-must-move", "lib.py:3 held-back"])


def test_a_name_and_its_keyword_change_in_one_pass():
    rules = rename("lib.sum") + '[[rule]]\nkind = "python-name"\nfrom = "lib.sum"\nto = "lib.total"\n'
    before, after = "from lib import sum\nsum(dim=1)\n", "from lib import total\ntotal(axis=1)\n"
    assert_migrates(rules, {"app.py": before}, {"app.py": after})


@pytest.mark.parametrize("rules", [rename("sum"), rename("lib.sum", "a.b"), rename("lib.sum", "dim")])
def test_bad_rules_are_refused(rules):
    with pytest.raises(UserError):
        parse_rules(rules)


def test_one_keyword_of_two_functions():
    before, after = (f"import lib\nlib.sum({name}=1), lib.mean({name}=1)\n" for name in ("dim", "axis"))
    assert_migrates(rename("lib.sum") + rename("lib.mean"), {"app.py": before}, {"app.py": after})
