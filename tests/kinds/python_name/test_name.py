import pytest

from kpsmigrate.core.errors import UserError
from kpsmigrate.kinds.loading import parse_rules
from tests.harness import assert_migrates


def move(old, new):
    return f'[[rule]]\nkind = "python-name"\nfrom = "{old}"\nto = "{new}"\n'


PACKAGE = move("lib.old", "lib.new")
FUNCTION = move("lib.util.f", "lib.tools.g")


def check(rules, before, after=None, findings=()):
    return assert_migrates(rules, {"app.py": before}, after and {"app.py": after}, findings)


@pytest.mark.parametrize(
    "text",
    [
        "import lib\nlib.older.f()\nlib.x.old.f()\n",
        "import lib\nfrom other import old\nold.f()\n",
        "import other as lib\nlib.old.f()\n",
        "import lib\ndef f(lib):\n    return lib.old\n",
        "import lib\nf = lambda lib: lib.old\n",
        "import lib\n[lib.old for lib in libs]\n",
        "import lib\nlib = 3\nlib.old\n",
        "import lib\nprint('lib.old', old=1)  # lib.old\n",
        "import lib\nx: Literal['lib.old']\n",
        "import lib\nself.lib.old\n",
        "from . import old\nimport lib\n",
    ],
)
def test_look_alikes_stay(text):
    check(PACKAGE, text)


@pytest.mark.parametrize(
    "text",
    [
        "import lib\nlib.@.f(lib.@)\n",
        "import lib.@\nlib.@.f()\n",
        "import os, lib.@.deep, sys\nlib.@.deep.f()\n",
        "import lib.@ as o\no.f()\n",
        "import lib.@.deep as deep\ndeep.f()\n",
        "import lib as l\nl.@.f()\n",
        "from lib import @\n@.f()\n",
        "from lib import a, @, z\n@.f()\n",
        "from lib import @ as o\no.f()\n",
        "from lib import (\n    a,  # one\n    @,  # two\n)\n@.f()\n",
        "from lib.@ import f, g as h\nf()\n",
        "from lib.@.deep import *\n",
        "from \\\n  lib.@ import f\n",
        "import lib\nalias = lib\nalias.@.f()\n",
        "import lib\n(lib\n  .@  # why\n  .f())\n",
        "import lib\nf'{lib.@.x!r:>{lib.@.width}} lib.old'\n",
        "from lib import @\ndef f(old=@.x):\n    return old\n",
        "from lib import @\nclass A(@.Base):\n    x = @.y\n    def f(self):\n        return @.z, self.old\n",
        "def f():\n    from lib import @\n    return @.f\ndef g(old):\n    return old.f\n",
        "def f():\n    global @\n    from lib import @\ndef g():\n    return @.f\n",
        "from lib import @\nmatch x:\n    case @.A(old=1): pass\n",
        "from lib import @\ndel @\n",
        "try:\n    import lib.@ as m\nexcept ImportError:\n    m = None\nm.f()\n",
        "import lib\ndef f(x: 'lib.@.T') -> \"list[lib.@.T]\": ...\n",
        "from lib import @\nx: Optional['@.T'] = cast('@.T', 'old.T')\n",
        "from lib import @\n__all__ = ['@', 'older']\n",
        "from lib import @\n__all__ = []\n__all__ += ['@']\n__all__.append('@')\n",
        "import lib\r\nlib.@.f()\r\n",
        "\ufeffimport lib\nprint('é', lib.@.f)",
        "import lib\nif x:\n\tlib.@.f()\n\x0c\n",
    ],
)
def test_a_package_is_renamed(text):
    check(PACKAGE, text.replace("@", "old"), text.replace("@", "new"))


def test_a_declared_encoding_survives():
    text = "# coding: gbk\nimport lib\nprint('中文', lib.@.f)\n"
    check(PACKAGE, text.replace("@", "old").encode("gbk"), text.replace("@", "new").encode("gbk"))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("from lib import old\nnew = 1\nold.f()\n", "from lib import new as old\nnew = 1\nold.f()\n"),
        (
            "from lib import old\ndef f(new):\n    old.f()\n",
            "from lib import new as old\ndef f(new):\n    old.f()\n",
        ),
        (
            "from lib import old\nold.f()\ndef f(new):\n    return new\n",
            "from lib import new\nnew.f()\ndef f(new):\n    return new\n",
        ),
        ("from lib import old, new\nold.f(new)\n", "from lib import new\nnew.f(new)\n"),
        ("from lib import old as new\nnew.f()\n", "from lib import new\nnew.f()\n"),
        ("import lib.old as old\nold.f()\n", "import lib.new as old\nold.f()\n"),
        (
            "try:\n    from lib import old\nexcept ImportError:\n    import old\nold.f()\n",
            "try:\n    from lib import new as old\nexcept ImportError:\n    import old\nold.f()\n",
        ),
    ],
)
def test_a_new_name_captures_nothing(before, after):
    check(PACKAGE, before, after)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("from lib.util import f\nf()\n", "from lib.tools import g\ng()\n"),
        ("from lib.util import f as h\nh()\n", "from lib.tools import g as h\nh()\n"),
        ("from lib.util import e, f\ne(f)\n", "from lib.util import e\nfrom lib.tools import g\ne(g)\n"),
        (
            "from lib.util import (\n    e,\n    f,  # why\n)\nf()\n",
            "from lib.util import (\n    e,\n)\nfrom lib.tools import g  # why\ng()\n",
        ),
        ("if x: from lib.util import f, e\n", "if x: from lib.util import e; from lib.tools import g\n"),
        ("import lib.util\nlib.util.f()\n", "import lib.tools\nlib.tools.g()\n"),
        (
            "import lib.util\nlib.util.f(lib.util.e)\n",
            "import lib.util\nimport lib.tools\nlib.tools.g(lib.util.e)\n",
        ),
        ("from lib import util\nutil.f()\n", "from lib import tools\ntools.g()\n"),
        (
            "from lib import util\nutil.f(util.e)\n",
            "from lib import util\nfrom lib import tools\ntools.g(util.e)\n",
        ),
        ("import lib.util as u\nu.f()\n", "from lib import tools\ntools.g()\n"),
        (
            "from lib import util\ntools = 1\nutil.f()\n",
            "from lib import tools as lib_tools\ntools = 1\nlib_tools.g()\n",
        ),
        (
            "def h():\r\n    from lib.util import e, f\r\n",
            "def h():\r\n    from lib.util import e\r\n    from lib.tools import g\r\n",
        ),
    ],
)
def test_an_attribute_changes_module(before, after):
    check(FUNCTION, before.encode(), after.encode())


@pytest.mark.parametrize(
    ("old", "new", "before", "after"),
    [
        ("a", "b", "import a\na.f()\n", "import b\nb.f()\n"),
        ("a", "b", "import a\nb = a.f()\n", "import b as a\nb = a.f()\n"),
        ("a", "x.a", "import a\na.f()\n", "import x.a\nx.a.f()\n"),
        ("a", "a.core", "from a import f\n", "from a.core import f\n"),
        ("a.m", "m", "from a import m, n\nm.f()\n", "from a import n\nimport m\nm.f()\n"),
        ("a.m", "b.m", "import a.m\na.m.f(a.x)\n", "import b.m\nimport a\nb.m.f(a.x)\n"),
        (
            "numpy.float",
            "builtins.float",
            "import numpy as np\nnp.float(np.e)\n",
            "import numpy as np\nfloat(np.e)\n",
        ),
        ("a.C.x", "a.C.y", "from a import C\nC.x()\n", "from a import C\nC.y()\n"),
    ],
)
def test_moves_of_other_shapes(old, new, before, after):
    check(move(old, new), before, after)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "import top.new as new\ndef f():\n    new.f()\n    from lib import old\n",
            "import top.new as new\ndef f():\n    new.f()\n    from top import new as old\n",
        ),
        ("import lib.old\nlib.x\nimport lib\n", "import top.new\nimport lib\nlib.x\nimport lib\n"),
    ],
)
def test_an_import_does_not_serve_the_code_above_it(before, after):
    check(move("lib.old", "top.new"), before, after)


def test_the_longest_rule_decides():
    rules = PACKAGE + move("lib.old.f", "lib.g")
    check(rules, "import lib\nlib.old.f(lib.old.h)\n", "import lib\nlib.g(lib.new.h)\n")


def test_relative_imports_and_stubs():
    files = {
        "src/lib/__init__.py": "from . import @\n__all__ = ['@']\n",
        "src/lib/a/__init__.py": "from ..@.core import f\nfrom . import old\n",
        "src/lib/a/b.pyi": "from .. import @ as @\ndef f() -> @.T: ...\n",
    }
    before, after = (
        {path: text.replace("@", name) for path, text in files.items()} for name in ("old", "new")
    )
    assert_migrates(PACKAGE, before, after)


def test_the_package_itself_is_left_to_be_moved():
    files = {"lib/__init__.py": "", "lib/old/__init__.py": "from . import a\nfrom ..old.b import c\n"}
    after = {"lib/old/__init__.py": "from . import a\nfrom ..new.b import c\n"}
    assert_migrates(PACKAGE, files, after, ["lib/old/__init__.py:1 module-must-move"], partial=True)


def test_a_module_that_changes_parent_keeps_its_neighbours():
    files = {"lib/__init__.py": "", "lib/m.py": "from .helper import h\n"}
    after = {"lib/m.py": "from lib.helper import h\n"}
    assert_migrates(move("lib.m", "lib.sub.m"), files, after, ["lib/m.py:1 module-must-move"], partial=True)


def test_a_name_that_other_files_take_from_the_importer_stays_there():
    files = {"api.py": "from lib.util import f\n", "user.py": "from api import f\nf()\n"}
    assert_migrates(FUNCTION, files, {"api.py": "from lib.tools import g as f\n"})


def test_a_rename_within_a_module_takes_the_definition_along():
    files = {
        "m.py": "__all__ = ['@']\ndef @(n):\n    return @(n - 1)\n",
        "user.py": "from m import @\n@(1)\n",
    }
    before, after = ({path: text.replace("@", name) for path, text in files.items()} for name in "fg")
    assert_migrates(move("m.f", "m.g"), before, after)


def test_a_shim_stays():
    assert_migrates(move("m.f", "m.g"), {"m.py": "def g(): ...\nf = g\n"})


def test_a_definition_that_cannot_be_renamed_holds_its_users_back():
    files = {"m.py": "def f(): ...\ndef h(g):\n    return f(g)\n", "user.py": "import m\nm.f()\n"}
    assert_migrates(move("m.f", "m.g"), files, None, ["m.py:1 name-clash", "user.py:2 held-back"])


def test_a_definition_that_must_change_module_is_reported():
    files = {"lib/__init__.py": "", "lib/util.py": "def f(): ...\n", "lib/tools.py": ""}
    assert_migrates(FUNCTION, files, None, ["lib/util.py:1 definition-must-move"])


@pytest.mark.parametrize(
    ("text", "finding"),
    [
        ("import importlib\nimportlib.import_module('lib.old.x')\n", "name-in-string"),
        ("from unittest import mock\nmock.patch('lib.old.f')\n", "name-in-string"),
        ("import lib\ngetattr(lib, 'old')\n", "name-in-string"),
        ("'''Usage:\n>>> import lib.old\n'''\n", "name-in-string"),
        ("from lib import *\nold.f()\n", "star-import"),
        ("import lib\nprint 'lib.old'\n", "python-syntax"),
    ],
)
def test_doubts(text, finding):
    check(PACKAGE, text, None, [f"app.py:2 {finding}"])


def test_a_name_with_two_meanings_is_reported():
    text = "if x:\n    import lib as m\nelse:\n    import other as m\nm.old.f()\n"
    check(PACKAGE, text, None, ["app.py:5 ambiguous-name"])


def test_files_that_cannot_be_decoded_are_named():
    files = {"a.py": "import lib.old\n".encode("utf-16"), "b.py": b"import lib.old\n\n\nx = '\xe9'\n"}
    assert_migrates(PACKAGE, files, None, ["a.py:1 utf-16", "b.py:1 python-syntax"])


@pytest.mark.parametrize(
    "code", ["+".join("a" * 30_000), "(" * 50_000 + ")" * 50_000], ids=["sum", "brackets"]
)
def test_a_file_that_python_finds_too_deep_is_refused(code):
    check(PACKAGE, f"import lib.old\nx = {code}\n", None, ["app.py:1 too-deep"])


def test_a_broken_file_that_cannot_match_is_not_parsed():
    check(PACKAGE, "print 'hello'\n")


def test_skip_comments():
    check(
        PACKAGE,
        "import lib\nlib.old.f()  # kpsmigrate: skip\n\nlib.old.g()\n",
        "import lib\nlib.old.f()  # kpsmigrate: skip\n\nlib.new.g()\n",
    )


@pytest.mark.parametrize("name", ["a::b", "a..b", "a.class", "", "lib.new"])
def test_bad_names_are_refused(name):
    with pytest.raises(UserError, match="`from`"):
        parse_rules(move(name, "lib.new"))


def test_imports_that_were_repeated_before_both_stay():
    text = "from lib.@ import f\nf()\nfrom lib.@ import f\n"
    check(PACKAGE, text.replace("@", "old"), text.replace("@", "new"))
