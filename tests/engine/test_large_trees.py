"""A large tree is searched ahead of time and on several cores, which must change no result."""

import shutil
from pathlib import Path

import pytest

from kpsmigrate import open_migration
from kpsmigrate.cpp import codebase
from kpsmigrate.cpp.preprocess import source_file as source_file
from kpsmigrate.cpp.preprocess.lexer import lex
from kpsmigrate.cpp.semantics import declaring
from kpsmigrate.engine import planner
from kpsmigrate.workspace import prefetching as searches
from kpsmigrate.workspace.project import Project
from kpsmigrate.workspace.tree import SourceTree
from kpsmigrate.workspace.words import WordFinder
from tests.harness import write_files

KERNELS = Path(__file__).parents[2] / "kernels"
ODD_FILES = {
    "binary.cc": b"int ctx;\0",
    "stale.cc": "int x;  // kpsmigrate: skip\n",
    "kernel.py": 'import cupy\ncupy.RawKernel("__global__ void k(const Context& ctx) {}", "k")\n',
}


@pytest.fixture
def root(tmp_path):
    write_files(shutil.copytree(KERNELS, tmp_path / "tree"), ODD_FILES)
    return tmp_path / "tree"


def count_as_large(monkeypatch):
    for module in (searches, planner):
        monkeypatch.setattr(module, "MANY_FILES", 1)


@pytest.mark.parametrize("jobs", [1, 3])
def test_the_plan_is_the_same(root, monkeypatch, jobs):
    plain = open_migration(["paddle"], root=root).plan(reflow=False, jobs=1)
    count_as_large(monkeypatch)
    assert open_migration(["paddle"], root=root).plan(reflow=False, jobs=jobs) == plain
    assert "kernel.py" in plain.files
    assert {"binary", "stale-skip"} <= {finding.code for finding in plain.findings}


def test_word_indexes_change_no_plan(root, tmp_path, monkeypatch):
    write_files(tmp_path, {"move.toml": '[[rule]]\nkind = "name"\nfrom = "a::b"\nto = "c"\n'})
    macros = "#define IN_A namespace a {\n#define OUT }\n"
    files = {
        "m.h": macros,
        "a.h": '#include "m.h"\nIN_A int far(); OUT\n',
        "b.h": "\ufeffnamespace a { int x; }",
    }
    write_files(
        root, files | {"c.cc": '#include "a.h"\n#include "b.h"\nnamespace a::b { int y = far() + x; }'}
    )
    rules = ["paddle", str(tmp_path / "move.toml")]
    plain = open_migration(rules, root=root).plan(reflow=False)
    monkeypatch.setattr(codebase, "_INDEXES_BEFORE_WORD_INDEX", 0)
    monkeypatch.setattr(declaring, "_NAMES_BEFORE_WORD_INDEX", 0)
    assert open_migration(rules, root=root).plan(reflow=False) == plain
    assert b"a::far() + a::x" in plain.files["c.cc"].after


def test_a_file_that_is_saved_while_workers_scan(tmp_path, monkeypatch):
    """Offsets into the old bytes must not be applied to the new ones."""
    rules = '[[rule]]\nkind = "variable"\nfrom = "a"\nto = "b"\n'
    write_files(tmp_path, {"rules.toml": rules, **{f"{n}.cc": "void f(int a);\n" for n in range(40)}})
    count_as_large(monkeypatch)

    def save(*_):
        (tmp_path / "0.cc").write_text("// Saved since.\n")

    plan = open_migration([str(tmp_path / "rules.toml")], root=tmp_path).plan(
        reflow=False, jobs=2, progress=save
    )
    assert plan.files["0.cc"][:2] == (b"void f(int a);\n", b"void f(int b);\n")


def test_replaced_files_are_not_looked_for_on_disk(tmp_path, monkeypatch):
    """One that is missing there would count as unreadable."""
    count_as_large(monkeypatch)
    tree = SourceTree(Project(tmp_path), []).with_contents({"a.h": b"int a;\n"})
    searches.search_ahead(tree, [searches.Prefetch(WordFinder(["a"]).query, tree.paths)], 1)
    assert not tree.disk.errors


def test_a_file_is_lexed_a_few_times_at_most(tmp_path, monkeypatch):
    monkeypatch.setattr(codebase, "_KEPT_SOURCE_FILES", 0)
    lexed = []
    monkeypatch.setattr(source_file, "lex", lambda text: lexed.append(text) or lex(text))
    code = codebase.Codebase(SourceTree(Project(tmp_path), []).with_contents({"a.cc": b"int a;\n"}))
    assert {code.source_file("a.cc").code for _ in range(20)} == {"int a;\n"}
    assert len(lexed) == 4


def test_findings_do_not_depend_on_the_number_of_jobs(tmp_path):
    rules = '[[rule]]\nkind = "variable"\nfrom = "a"\nto = "b"\nmacros = true\n'
    clash, plain = "void f(int a, int b) { USE; }\n", "void g(int a) { USE; }\n"
    files = {"a.cc": '#include "z.h"\n' + clash, "z.h": "#define USE a\n" + clash}
    write_files(
        tmp_path, files | {"rules.toml": rules} | dict.fromkeys(["b.cc", "c.cc"], '#include "z.h"\n' + plain)
    )
    migration = open_migration([str(tmp_path / "rules.toml")], root=tmp_path)
    one, two = (migration.plan(reflow=False, jobs=jobs).findings for jobs in (1, 2))
    assert one == two
    assert "held-back" in {finding.code for finding in one}
