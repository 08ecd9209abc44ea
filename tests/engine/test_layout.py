"""White space, comments and line splices between tokens decide nothing."""

import random
import re

import pytest

from kpsmigrate.cpp.preprocess.lexer import tokens
from kpsmigrate.engine.planner import plan_migration
from kpsmigrate.kinds.loading import parse_rules
from kpsmigrate.workspace.project import Project
from kpsmigrate.workspace.tree import SourceTree
from tests.harness import as_files, assert_marked

GAPS = (" ", "\t\t", ' /* { ( " :: */ ', " /* a\n b */ ", " \\\n")
GAPS_OUTSIDE_DIRECTIVES = (*GAPS, "\n", " // ) } using\n")
DIRECTIVE_HEAD = re.compile(r"#define \w+(\([^)]*\)| |$)|#\w+")
SHIMS = "struct T {};\nnamespace a { struct T {}; }\nnamespace b { namespace c { using a::T; } }\n"


def rule(old, new, kind="name", extra=""):
    return f'[[rule]]\nkind = "{kind}"\nfrom = "{old}"\nto = "{new}"\n{extra}\n'


CASES = [
    (
        rule("a::T", "a::Z"),
        {"t.h": "namespace a { struct T; }\nusing namespace a;", "m.cc": '#include "t.h"\nT* t;'},
    ),
    (rule("a::T", "a::Z"), SHIMS + "#define OPEN(n) using namespace n;\nnamespace b { OPEN(c) T t; }"),
    (rule("a::T", "a::Z"), SHIMS + "#define ALIAS(name) namespace name = a;\nALIAS(d) d::T t;"),
    (rule("a::T", "b::T"), "namespace a { int T; }\nusing namespace a;"),
    (rule("a::T", "b::T"), "#define BEGIN namespace a {\n#define END }\nBEGIN int T; int q; END"),
    (
        rule("a::Old", "a::New"),
        {"in.h": "#pragma once\nextern int Old;", "m.cc": 'namespace a {\n#include "in.h"\n}'},
    ),
    (rule("vec_add", "plus"), "int vec_add();\n#define CAT(a, b) a##b\nint a = CAT(vec_, add)();"),
    (rule("f", "g"), 'int f();\n#define EXPORT(x) Add("op." #x, x)\nint a = EXPORT(f), b = Find("op.f");'),
    (rule("g::trade", "g::swap"), "namespace g { struct P; void trade(P&, P&); }\nint a = std::sort(0, 0);"),
    (
        rule("T", "Z"),
        "struct T; template <class> struct B { using T = int; }; template <> struct B<int> {};\n"
        "struct D : B<int> { T t; };",
    ),
    (rule("A::n", "A::m"), "struct F { int operator()(int); }; struct A { F n; }; int i = unknown().n(1);"),
    (rule("ctx", "dev", "variable"), "struct A { void operator()(C& ctx) const { use(ctx); } };"),
    (rule("ctx", "dev", "variable"), "void f() { std::string&& ctx(std::move(a)); g(ctx); }"),
    (rule("Old($X)", "New($X)", "pattern", 'include = "new.h"'), "int x = Old(1);"),
    (rule("lib::Old($X)", "New($X)", "pattern"), "int x = (lib::Old)(1);"),
    (rule("$V.at($I)", "$V[$I]", "pattern"), "struct S { int operator[](int i) { return (*this).at(i); } };"),
    (rule("a.h", "sub/b.h", "file"), {"a.h": "int a;", "m.cc": '#define H "a.h"\n#include H\n'}),
]


def laid_out(line, gaps):
    """With some gap between every two tokens, or with none where they stay apart without one."""
    head = DIRECTIVE_HEAD.match(line)
    text = head[0] if head else ""
    for token in tokens(line, len(text)):
        gap = gaps(GAPS if head else GAPS_OUTSIDE_DIRECTIVES)
        is_joined = re.fullmatch(r"\w\w|[<>:]{2}", text[-1:] + token.text[0])
        text += (gap or (" " if is_joined else "")) + token.text
    return text


def outcome(rules, files, folder):
    plan = plan_migration(SourceTree(Project(folder), []).with_contents(files), [parse_rules(rules)])
    code = {
        path: [each.text for each in tokens(data.decode()) if not each.text.startswith(("//", "/*"))]
        for path, data in (files | plan.contents()).items()
        if data is not None
    }
    return code, {(finding.path, finding.code) for finding in plan.findings}, bool(plan.files)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize(("rules", "files"), CASES)
def test_the_result_has_the_same_tokens(rules, files, seed, tmp_path):
    files = as_files(files)
    gaps = random.Random(seed).choice if seed else lambda choices: ""
    changed = {
        path: "\n".join(laid_out(line, gaps) for line in data.decode().split("\n")).encode()
        for path, data in files.items()
    }
    expected = outcome(rules, files, tmp_path)
    assert any(expected[1:])
    assert outcome(rules, changed, tmp_path) == expected


def test_a_comment_in_a_macro_hides_no_brace():
    files = {
        "a.h": "#define BEGIN /* }\n */ namespace a { // }\n#define END }\nBEGIN int «Old→New»; END\n",
        "m.cc": '#include "a.h"\nBEGIN int b = «Old→New»; END\n',
    }
    assert_marked(rule("a::Old", "a::New"), files)


def test_a_header_has_a_using_directive_for_an_enum():
    files = {
        "a.h": "enum class E { «Old→New» };\nusing enum E;\n",
        "m.cc": '#include "a.h"\nE e = «Old→New»;\n',
    }
    assert_marked(rule("E::Old", "E::New"), files)
