import os

import pytest

from kpsmigrate.engine.refusals import MAX_NESTING
from kpsmigrate.workspace.project import Project
from kpsmigrate.workspace.tree import SourceTree
from tests.engine.support import findings, plan_for, rule, texts
from tests.harness import assert_marked, assert_migrates, write_files

RENAME = rule("old", "fresh")
CONFLICT = "<<<<<<< HEAD\nold();\n=======\nold(1);\n>>>>>>> topic\n"


@pytest.mark.parametrize(
    ("data", "finding"),
    [
        *(("old();\n".encode(name), "1 utf-16") for name in ("utf-16", "utf-16-le", "utf-16-be", "utf-32")),
        (b"\x7fELF\0\0old();", "1 binary"),
        (b"// note\rold();\r", "1 line-ends"),
        (CONFLICT.encode("utf-8-sig"), "1 merge-conflict"),
        (f"old();\n{CONFLICT}".replace("\n", "\r\n").encode(), "2 merge-conflict"),
        ("old" + "(" * 100_000 + ")" * 100_000, "1 too-deep"),
        ("{" * (MAX_NESTING + 1) + "old;" + "}" * (MAX_NESTING + 1), "1 too-deep"),
        ("#define A old" + "(" * 1000 + ")" * 1000, "1 too-deep"),
        ("#if A\n" * (MAX_NESTING + 1) + "old;\n" + "#endif\n" * (MAX_NESTING + 1), "1 too-deep"),
    ],
    ids=lambda value: repr(value[:14]),
)
def test_a_refused_file_is_named_and_the_others_are_migrated(data, finding):
    plan = plan_for({"bad.cc": data, "good.cc": "old();\n"}, RENAME, rule("ol", "x"))
    assert (texts(plan), findings(plan)) == ({"good.cc": "fresh();\n"}, [f"bad.cc:{finding}"])


@pytest.mark.parametrize(
    "text",
    [
        "{" * MAX_NESTING + "old;" + "}" * MAX_NESTING,
        "// :(\n" * 1000 + "old;\n",
        "#if A\nold();\n#endif\n" * 1000,
        "/*\n<<<<<<<<<<\n=======\n>>>>>>>>>>\n*/ old;\n",
    ],
    ids=lambda value: repr(value[:14]),
)
def test_near_misses_are_migrated(text):
    assert texts(plan_for(text, RENAME)) == {"main.cc": text.replace("old", "fresh")}


def test_a_file_without_the_words_of_a_rule_gets_a_note():
    plan = plan_for({"resource.h": "#define ID 1\n".encode("utf-16")}, RENAME)
    assert findings(plan) == []
    assert [note.partition(".  ")[0][:36] for note in plan.notes] == ["resource.h is left out: it is UTF-16"]


@pytest.mark.parametrize("data", [CONFLICT, b"\0old"])
def test_a_file_that_the_rule_excludes_is_no_finding(data):
    assert findings(plan_for({"a.cc": data}, rule("old", "fresh", exclude=["a.cc"]))) == []


def test_an_unreadable_file_is_named(tmp_path):
    (tmp_path / "folder.cc").mkdir()  # which even root cannot read as a file
    plan = plan_for(SourceTree(Project(tmp_path), ["folder.cc"]), RENAME)
    assert findings(plan) == ["folder.cc:1 unreadable"]
    assert "Is a directory" in plan.findings[0].message


def test_a_huge_file_is_refused_unread(tmp_path):
    write_files(tmp_path, {"huge.cc": "old();\n"})
    os.truncate(tmp_path / "huge.cc", 64 * 2**20 + 1)
    assert findings(plan_for(SourceTree(Project(tmp_path), ["huge.cc"]), RENAME)) == ["huge.cc:1 too-large"]


def test_a_header_is_not_retired_while_an_unreadable_file_may_include_it():
    rules = '[[rule]]\nkind = "include"\nfrom = "old.h"\nto = "new.h"\nretire = true\n'
    files = {"old.h": '#include "new.h"\n', "new.h": "", "a.cc": '#include "old.h"\n'.encode("utf-16")}
    assert_migrates(rules, files, findings=["a.cc:1 utf-16"], paths=["old.h"])


def test_a_file_with_digraphs_is_refused():
    rules = '[[rule]]\nkind = "variable"\nfrom = "a"\nto = "b"'
    assert_marked(
        rules, {"a.cc": "int f() <% int a<:2:>; %> ⚠unparsed", "b.cc": 'void g(int «a→b») { h("<%"); }'}
    )
