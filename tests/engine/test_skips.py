import pytest

from tests.engine.support import findings, plan_for, rule, texts
from tests.harness import assert_migrates

RENAME = rule("old", "fresh", id="rename")


@pytest.mark.parametrize(
    "exempt",
    [
        "old();  // kpsmigrate: skip\n",
        "old();  //kpsmigrate:skip -- see [1]\n",
        "old();  // kpsmigrate: skip\r\n",
        "old();  // NOLINT kpsmigrate: skip\n",
        "old();  // NOLINT_kpsmigrate: skip\n",
        "old();  // 保留kpsmigrate: skip\n",
        "/* kpsmigrate: skip */ old();\n",
        "// kpsmigrate: skip\nold();\n",
        "\ufeff// kpsmigrate: skip\r\nold();\r\n",
        "// kpsmigrate: skip, because\n// of a long reason\nold();\n",
        "/*\n * kpsmigrate: skip\n */\nold();\n",
        "// kpsmigrate: skip\n#define A old()\n",
        "#define A old()  // kpsmigrate: skip\n",
        "#define A \\\n  /* kpsmigrate: skip */ \\\n  old()\n",
        "old();  // kpsmigrate: skip[rename]\n",
        "old();  // kpsmigrate: skip [other, rename] reason\n",
    ],
)
def test_a_comment_exempts_one_line(exempt):
    plan = plan_for({"a.cc": f"{exempt}old();\n".encode()}, RENAME)
    assert texts(plan) == {"a.cc": f"{exempt}fresh();\n"}
    assert (findings(plan), plan.notes) == ([], [])


@pytest.mark.parametrize(
    "text",
    [
        'old("// kpsmigrate: skip");\n',
        'auto s = R"(\n// kpsmigrate: skip\n)"; old();\n',
        "old();  // kpsmigrate: skipped\n",
    ],
)
def test_what_is_no_skip_comment(text):
    plan = plan_for(text, RENAME)
    assert (texts(plan), findings(plan)) == ({"main.cc": text.replace("old", "fresh")}, [])


def test_an_id_exempts_its_own_rule_only():
    plan = plan_for("old(a);  // kpsmigrate: skip[rename]\n", [RENAME, rule(r"a(?=\))", "b")])
    assert texts(plan) == {"main.cc": "old(b);  // kpsmigrate: skip[rename]\n"}


def test_an_id_may_hold_commas_and_brackets():
    plan = plan_for("old();  // kpsmigrate: skip[x, F($A, $B[0])]\n", rule("old", "fresh", id="F($A, $B[0])"))
    assert (texts(plan), findings(plan)) == ({}, [])


def test_a_finding_is_exempt_too():
    assert findings(plan_for("old();  // kpsmigrate: skip\nold();\n", rule("old"))) == ["main.cc:2 reported"]


def test_a_skipped_edit_holds_back_its_ties_without_a_finding():
    plan = plan_for(
        {"a.cc": "old();  // kpsmigrate: skip\n", "b.cc": "old();\n"}, rule("old", "b", atomic_group=True)
    )
    assert (texts(plan), findings(plan)) == ({}, [])


def test_a_change_is_held_by_a_line_that_it_alters_and_not_by_one_that_it_carries():
    call = rule(r"call\(([^@]*?)\);", "run($1);")
    carried = "call(\n  old(),  // kpsmigrate: skip\n  1);\n"
    assert texts(plan_for(carried, [call, RENAME])) == {"main.cc": carried.replace("call", "run")}
    assert texts(plan_for("call(\n  1);  // kpsmigrate: skip\n", call)) == {}


@pytest.mark.parametrize("comment", ["// kpsmigrate: skip", "// kpsmigrate: skip[rename]"])
def test_a_comment_that_exempts_nothing_is_stale(comment):
    plan = plan_for({"a.cc": f"{comment}\n\nold();\n", "b.cc": f"int w;\nint x;  {comment}\n"}, RENAME)
    assert findings(plan) == ["a.cc:1 stale-skip", "b.cc:2 stale-skip"]


def test_a_comment_that_a_later_pass_uses_is_not_stale():
    plan = plan_for("first();\nold();  // kpsmigrate: skip\n", rule("first", "a_longer_name"), RENAME)
    assert (texts(plan), findings(plan)) == (
        {"main.cc": "a_longer_name();\nold();  // kpsmigrate: skip\n"},
        [],
    )


def test_comments_for_other_rules_are_not_stale():
    plan = plan_for("int x;  // kpsmigrate: skip[renam]\n", RENAME)
    assert (findings(plan), plan.notes) == ([], ["main.cc:1: skip[renam] names no rule of this run."])
    assert findings(plan_for("int x;  // kpsmigrate: skip\n", RENAME, has_other_rules=True)) == []
    assert findings(plan_for({"a.cc": "// kpsmigrate: skip\n", "b.cc": ""}, RENAME, paths=["b.cc"])) == []


def test_python_comments():
    rules = '[[rule]]\nkind = "python-keyword"\nfunction = "m.f"\nfrom = "a"\nto = "b"\n'
    kept = "import m\n# kpsmigrate: skip\nm.f(a=1)\nm.f(a=2)  # kpsmigrate: skip\n"
    assert_migrates(rules, {"u.py": f"{kept}m.f(a=3)\n"}, {"u.py": f"{kept}m.f(b=3)\n"})


@pytest.mark.parametrize("other", ["a.h", "z.h"])
def test_sorting_includes_keeps_a_comment_above_its_line(other):
    rules = '[[rule]]\nkind = "include"\nfrom = "old/"\nto = "new/"\n'
    kept = '// kpsmigrate: skip\n#include "old/k.h"\n'
    lines = sorted([f'#include "old/{other}"\n', kept], reverse=other == "z.h")
    assert_migrates(rules, "".join(lines), "".join(lines).replace(f"old/{other}", f"new/{other}"))
