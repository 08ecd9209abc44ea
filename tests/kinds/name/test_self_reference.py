"""A wrapper keeps what it wraps, since it would otherwise be defined by itself."""

import pytest

from tests.harness import assert_marked
from tests.kinds.name.support import rule

LIBRARY = "#include <lib.h>\n"


@pytest.mark.parametrize(
    "code",
    [
        "int New(int x) { return Old(x); } ⚠self-reference",
        "struct New { Old inner; }; ⚠self-reference",
        "struct New : Old {}; ⚠self-reference",
        "struct New { void f(); };\nvoid New::f() { Old::g(); } ⚠self-reference",
        "const int New = Old; ⚠self-reference",
        "auto New = [] { return Old(); }; ⚠self-reference",
        "enum { New = Old, ⚠self-reference\n Next = «Old→New» };",
        "#define New(x) Old(x) ⚠self-reference",
        "#define INNER(x) Old(x) ⚠self-reference\n#define New(x) INNER(x)",
        "#define INNER(x) Old(x) ⚠self-reference\nint New(int x) { return INNER(x); }",
        "#define New(x) Inner(x)\nint Inner(int x) { return Old(x); } ⚠self-reference",
        "int New();\nHooks all = {Old}; ⚠self-reference\nint New() { return all.first(); }",
        "int New();\nint A() { return Old(); } ⚠self-reference\n"
        "int B() { return A(); }\nint New() { return B(); }",
    ],
)
def test_the_definition_of_the_new_name_stays(code):
    assert_marked(rule("Old", "New"), f"{LIBRARY}{code}\nvoid User() {{ «Old→New»(); }}\n")


@pytest.mark.parametrize(
    "code",
    [
        "namespace n { int f(int); }\nint n::f(int x) { return lib::f(x); } ⚠self-reference",
        "namespace n { int f(int x) { return lib::f(x); } ⚠self-reference\n"
        "int g() { return «lib→n»::f(1); } }",
        "namespace n { int f(int); }\nnamespace other { int f(int x) { return «lib→n»::f(x); } }",
    ],
)
def test_a_namespace_is_judged_by_its_member(code):
    assert_marked(rule("lib", "n"), LIBRARY + code)


def test_a_macro_that_a_definition_in_another_file_expands():
    files = {
        "a.h": LIBRARY + "int New();\n#define RAW() Old() ⚠self-reference\n#define OTHER() «Old→New»()\n",
        "a.cc": '#include "a.h"\nint New() { return RAW(); }\nint User() { return OTHER(); }\n',
    }
    assert_marked(rule("Old", "New"), files)


def test_an_old_macro_stays_in_the_new_one():
    files = {"lib.h": "#define OLD 1\n", "a.h": '#include "lib.h"\n#define NEW (OLD + 1) ⚠self-reference\n'}
    assert_marked(rule("OLD", "NEW") + 'exclude = ["lib.h"]\n', files)


def test_a_function_that_calls_itself_is_renamed_whole():
    assert_marked(rule("Old", "New"), "int «Old→New»(int n) { return n ? «Old→New»(n - 1) : 0; }")


def test_the_members_of_a_namesake_are_no_part_of_the_new_class():
    code = """
        namespace «a→b» { struct T { T(); static T Make(); }; }
        «a→b»::T «a→b»::T::Make() { return «a→b»::T(); }
        namespace c { struct T { void f(); }; void T::f() { «a→b»::T other; } }
        """
    assert_marked(rule("a::T", "b::T"), code)


def test_a_call_through_a_shim_was_recursive_already():
    code = "namespace b { int f(int); }\nnamespace a { using b::f; }\nint b::f(int n) { return «a→b»::f(n); }"
    assert_marked(rule("a::f", "b::f"), code)


@pytest.mark.parametrize(
    ("declared", "wrapper", "wrapped"),
    [
        ("int New(); int Raw();", "int New() { return Raw(); }", "int Raw() {"),
        ("int Raw();\ninline int New() { return Raw(); }", "", "int Raw() {"),
        ("int Raw(); int Mid();\n#define New() Mid()", "int Mid() { return Raw(); }", "int Raw() {"),
        ("int New(); int Raw();\n#define RAW() ::Raw()", "int New() { return RAW(); }", "int Raw() {"),
        ("int New(); int Raw();", "int New() { return Retry(&Raw); }", "int Raw() {"),
        ("int New(); namespace n { int Raw(); }", "int New() { return n::Raw(); }", "int n::Raw() {"),
        (
            "int New(); struct P { int Raw(); }; P& Pool();",
            "int New() { return Pool().Raw(); }",
            "int P::Raw() {",
        ),
        ("int New(); extern int (*hook)();", "int New() { return hook(); }", "int (*hook)() = [] {"),
    ],
)
def test_a_definition_in_another_file(declared, wrapper, wrapped):
    files = {
        "a.h": f"{LIBRARY}{declared}\n",
        "a.cc": f'#include "a.h"\n{wrapper}\n',
        "b.cc": f'#include "a.h"\n{wrapped} return Old(); }}; ⚠self-reference\n'
        "struct Other { int Raw() { return «Old→New»(); } };\n"
        "namespace other { int Raw() { return «Old→New»(); } }\n",
    }
    assert_marked(rule("Old", "New"), files)
