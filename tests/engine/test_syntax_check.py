import re

import pytest

from kpsmigrate.core.edits import replace
from kpsmigrate.core.outcomes import Change
from kpsmigrate.cpp.syntax import parser as syntax
from kpsmigrate.engine.conflicts import Judges, settle
from tests.engine.support import findings, plan_for, rule, texts, tree_of

CALL = r"old\((\w+)\)"
PLACES = [
    "void f() { int y = old(x) * 2; }",
    "void f() { if (g(1, old(x))) { h(); } }",
    "void f() { for (int i = old(x); i < 3; ++i) g(); }",
    "void f() { if (a) { b(); } else if (old(x)) c(); }",
    "void f() { run([&] { return old(x); }); }",
    "void f() { k<<<1, old(x)>>>(p); }",
    "void f() { CHECK_AS(const T*, old(x)) }",
    "struct S { S() : m(old(x)) {} };",
    "int table[] = {1, old(x), 3};",
    "EXPORT API_V(2) int f(int y UNUSED = old(x));",
    "#define M(y) \\\n  do { g(old(x)); } while (0)",
    "void f() {\n#if A\n if (old(x)) {\n#else\n if (b) {\n#endif\n } }",
]


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("new", ["g($1 +)", "g($1", "g($1) $1 $1", "g(,$1)"])
def test_an_edit_that_adds_a_syntax_error_is_a_finding(place, new):
    plan = plan_for(place + "\n", rule(CALL, new))
    assert (texts(plan), [finding.code for finding in plan.findings]) == ({}, ["syntax-error"])


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("new", ["$1.template get<int>(0)", "(!$1 || y)", "GET_AS(const int*, $1)"])
def test_a_sound_edit_lands(place, new):
    assert texts(plan_for(place + "\n", rule(CALL, new))) == {
        "main.cc": place.replace("old(x)", new.replace("$1", "x")) + "\n"
    }


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        ("inline int f();\n", "inline", "HOST_DEVICE inline"),
        ("#define quiet\nint f(int a [[maybe_unused]]);\n", r"a \[\[\w+\]\]", "a quiet"),
        ("void f() { old(x); }\n", r"old\(x\);", "LOCK(x)"),
        ("void f() { old(x); }\n", r"old\(x\);", ""),
        ("old<float> x;\n", "old<float>", "unsigned long"),
        ("int x = old(a,\n#if A\nb\n#else\nc\n#endif\n);\n", r"old\(([^)]*)\)", "Emit(0, $1)"),
        ("void f() { g(old(x)); }\n", CALL, "(p ->* $1)"),
        ("void f() { old(x); }\n", CALL, "const A<int>* $1(1)"),
        ("#define M a /* old(x) */\n", CALL, "(("),
        ("// see old(x)\nint y;\n", CALL, "(("),
        ('#include "old.h"\n', r'#include "old.h"', "#include <a/b.h>\n#include <c>"),
        ("namespace a { namespace b {\nint x;\n} }\n", r"a \{ namespace b([^@]*)\} \}", "c$1}"),
    ],
)
def test_what_a_grammar_cannot_judge_lands(text, old, new):
    plan = plan_for(text, rule(old, new))
    assert (list(plan.files), findings(plan)) == (["main.cc"], [])


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        ("int y = old;\n", "old", "long long"),
        ("int y = 1 + old;\n", "old", ""),
        ("int y = old;\n", "old", "a::"),
        ("int y = old(x);\n", CALL, "$1.get() const"),
        ("void f() { g(old(x)); }\n", CALL, "h($1) // why"),
        ("#define M(x) old(x) + 1\n", CALL, "h(\n$1)"),
        ("namespace a { namespace b {\nint x;\n} }\n", r"a \{ namespace b", "c"),
    ],
)
def test_other_ways_to_break_code(text, old, new):
    plan = plan_for(text, rule(old, new))
    assert (texts(plan), findings(plan)) == ({}, ["main.cc:1 syntax-error"])


def test_only_the_breaking_change_and_its_ties_stay():
    files = {"a.cc": "int y = old(x) + fine(x);\n", "b.cc": "// old(x)\n"}
    plan = plan_for(files, [rule(CALL, "g($1 +)", atomic_group=True), rule(r"fine\(x\)", "x.fine()")])
    assert texts(plan) == {"a.cc": "int y = old(x) + x.fine();\n"}
    assert findings(plan) == ["a.cc:1 syntax-error", "b.cc:1 held-back"]


@pytest.mark.parametrize(("old", "new"), [("a::b", "::c"), ("a::", ""), ("a::", "c::d::"), ("b", "c")])
def test_swapping_names_needs_no_parse(monkeypatch, old, new):
    monkeypatch.delattr(syntax, "parse")
    assert texts(plan_for("a::b x;\n", rule(re.escape(old), new))) == {
        "main.cc": "a::b x;\n".replace(old, new)
    }


@pytest.mark.parametrize(("new", "codes"), [("g(", ["syntax-error"]), ("g()", [])])
def test_python_must_still_parse(new, codes):
    settled = settle(
        tree_of({"a.py": "x = f\n"}), [Change("r", "a.py", 4, (replace(4, 5, new),))], Judges(lambda _: set())
    )
    assert [diagnostic.code for diagnostic in settled.diagnostics] == codes
