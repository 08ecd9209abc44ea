import pytest

from tests.harness import assert_marked


def rule(old, new):
    return f'[[rule]]\nkind = "python-name"\nfrom = "{old}"\nto = "{new}"\n'


@pytest.mark.parametrize(
    "wrapper",
    [
        "import json ⚠self-reference\ndef loads(s):\n    return json.loads(s.strip())\n",
        "from json import dumps, loads ⚠self-reference\n",
        "import json ⚠self-reference\nloads = json.loads\n",
    ],
)
def test_the_module_that_provides_the_new_name_stays(wrapper):
    files = {"util.py": wrapper, "app.py": "from «json→util» import loads\nloads('1')\n"}
    assert_marked(rule("json.loads", "util.loads"), files)


@pytest.mark.parametrize(("old", "path"), [("yaml", "new.py"), ("json", "new/__init__.py")])
def test_a_module_never_imports_itself_in_place_of_a_library(old, path):
    assert_marked(rule(old, "new"), {path: f"import {old} ⚠self-reference\n"})


@pytest.mark.parametrize("shim", [{}, {"old/__init__.py": "from new import *\n"}])
def test_a_package_that_has_moved_follows(shim):
    files = {"new/__init__.py": "", "new/a.py": "", "new/b.py": "from «old→new».a import f\n"}
    assert_marked(rule("old", "new"), files | shim)
