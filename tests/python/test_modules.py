from pathlib import Path

import pytest

from kpsmigrate.python.modules import Modules
from kpsmigrate.workspace.project import Project
from kpsmigrate.workspace.tree import SourceTree
from tests.harness import as_files

STRAY = {"src/__init__.py": "# Licence\n", "src/lib/__init__.py": "from lib.a import f\n", "src/lib/a.py": ""}


@pytest.mark.parametrize(
    ("files", "path", "name"),
    [
        ({}, "tools/run.py", "run"),
        ({"src/app/__init__.py": ""}, "src/app/sub/a.py", "app.sub.a"),
        ({"app-stubs/__init__.pyi": ""}, "app-stubs/a.pyi", "app.a"),
        ({"__init__.py": ""}, "a.py", "root.a"),
        ({}, "src/lib/a.py", "lib.a"),
        ({"python/lib/__init__.py": ""}, "lib/a.py", "a"),
        (STRAY, "src/lib/a.py", "lib.a"),
        (STRAY, "lib/codegen.py", "codegen"),
        (STRAY | {"src/__init__.py": "VERSION = 1\n"}, "src/lib/a.py", "src.lib.a"),
        (STRAY | {"main.py": "from src import lib\n"}, "src/lib/a.py", "src.lib.a"),
        (STRAY | {"src/lib/__init__.py": "from lib.b import f\n"}, "src/lib/a.py", "src.lib.a"),
        (STRAY | {"lib/__init__.py": ""}, "src/lib/a.py", "src.lib.a"),
    ],
)
def test_module_names(files, path, name):
    tree = SourceTree(Project(Path("/root")), []).with_contents(as_files({path: ""} | files))
    assert ".".join(Modules(tree, {"lib"}).name_of(path)) == name
