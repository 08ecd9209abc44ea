"""After random moves in random trees, every include and every entry leads to the file that it led to."""

import posixpath
import random
import re

import pytest

from kpsmigrate.engine.planner import plan_migration
from kpsmigrate.kinds.loading import parse_rules
from kpsmigrate.workspace.project import Project
from kpsmigrate.workspace.tree import SourceTree
from tests.kinds.file.support import rules_for

FOLDERS = ("", "inc", "inc/lib", "src", "src/a", "src/a/b", "app")
NAMES = ("x.h", "y.h", "z.h", "u.c", "v.c")


def place(folder, name):
    return posixpath.normpath(posixpath.join(folder, name))


def found(files, includer, line):
    """As a compiler finds it."""
    folders = re.search(r"include_directories\((.*?)\)", files["CMakeLists.txt"])[1].split()
    beside = [posixpath.dirname(includer)] if line[0] == '"' else []
    return next((path for folder in beside + folders if (path := place(folder, line[1:-1])) in files), None)


def meanings(files):
    """By the number that each file holds, the numbers of those that it names."""

    def numbers(paths):
        return sorted(files[path].split()[1] if path in files else "none" for path in paths)

    named = {
        text.split()[1]: numbers(found(files, path, line) for line in re.findall(r"#include (\S+)", text))
        for path, text in files.items()
        if path != "CMakeLists.txt"
    }
    return named, numbers(re.search(r"add_library\(l (.*)\)", files["CMakeLists.txt"])[1].split())


def random_tree(choose):
    paths = sorted({place(choose.choice(FOLDERS), choose.choice(NAMES)) for _ in range(12)})
    present = [folder for folder in ("inc", "src") if any(path.startswith(f"{folder}/") for path in paths)]
    folders = choose.sample([".", *present], choose.randint(1, 1 + len(present)))
    files = {path: f"// {number}\n" for number, path in enumerate(paths)}
    files["CMakeLists.txt"] = f"include_directories({' '.join(folders)})\nadd_library(l {' '.join(paths)})\n"
    for path in paths:
        for header in choose.sample(paths, 3):
            name = posixpath.relpath(header, choose.choice([posixpath.dirname(path) or ".", *folders]))
            line = choose.choice(['"{}"', '"{}"', "<{}>"]).format(name)
            if header != path and header.endswith(".h") and found(files, path, line) == header:
                files[path] += f"#include {line}\n"
    return files, paths


@pytest.mark.parametrize("first_seed", range(0, 400, 100))
def test_everything_leads_where_it_did(tmp_path, first_seed):
    moved = 0
    for seed in range(first_seed, first_seed + 100):
        choose = random.Random(seed)
        files, paths = random_tree(choose)
        moves = {
            old: place(choose.choice([*FOLDERS, "new"]), choose.choice("xyw") + old[-2:])
            for old in choose.sample(paths, 2)
        }
        moves |= (
            {f"{choose.choice(FOLDERS[1:])}/": choose.choice(["to/", "src/to/", "app/"])} if seed % 2 else {}
        )
        rules = parse_rules(rules_for({old: new for old, new in moves.items() if old != new}))
        tree = SourceTree(Project(tmp_path), []).with_contents(
            {p: text.encode() for p, text in files.items()}
        )
        plan = plan_migration(tree, [rules])
        after = tree.with_contents(plan.contents())
        assert meanings({path: after.read(path).decode() for path in after.paths}) == meanings(files), seed
        moved += bool(plan.moves)
    assert moved > 70
