"""The names in `from` and `to`, as lookup sees them."""

import pytest

from tests.harness import assert_migrates
from tests.kinds.pattern.support import rule

FULL = rule("a::b::Old($X)", "fresh::New($X)")
BARE = rule("Old($X)", "New($X)")
LIBRARY = """
#pragma once
namespace a { namespace b { int Old(int); } }
namespace other { int Old(int); }
namespace fresh { int New(int); }
"""


def with_library(code):
    return {"lib.h": LIBRARY, "main.cc": f'#include "lib.h"\n{code}\n'}


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("int x = {}(1);", "::a::b::Old"),
        ("namespace a {{ int x = {}(1); }}", "b::Old"),
        ("namespace a::b {{ int x = {}(1); }}", "Old"),
        ("namespace ab = a::b; int x = {}(1);", "ab::Old"),
        ("using namespace a::b; int x = {}(1);", "Old"),
        ("using a::b::Old; int x = {}(1);", "Old"),
        ("#define CALL {}(1)\nnamespace a {{ int x = CALL; }}", "b::Old"),
    ],
)
def test_name_resolves_to_the_full_name(code, name):
    assert_migrates(FULL, with_library(code.format(name)), with_library(code.format("fresh::New")))


@pytest.mark.parametrize(
    "code",
    [
        "int x = other::Old(1);",
        "namespace other { int x = Old(1); }",
        "namespace a::b { struct S { int Old(int); int f() { return Old(1); } }; }",
        "int x = z::a::b::Old(1);",
        "int a::b::Old(int x) { return x; }",
    ],
)
def test_other_names_stay(code):
    assert_migrates(FULL, with_library(code))


def test_a_function_that_a_block_declares_again_is_the_same():
    code = "int Old(int), New(int);\nint f() {{ int Old(int); return {}(1); }}"
    assert_migrates(BARE, code.format("Old"), code.format("New"))


def test_header_outside_the_root():
    assert_migrates(
        FULL, "using namespace a;\nint x = b::Old(1);", "using namespace a;\nint x = fresh::New(1);"
    )


def test_partial_name_matches_where_it_is_spelled_alike():
    before = "int New(int);\nnamespace a { int x = b::Old(1), y = other::Old(1); }"
    assert_migrates(
        rule("b::Old($X)", "New($X)"), with_library(before), with_library(before.replace("b::Old", "New"))
    )


@pytest.mark.parametrize(
    "code",
    [
        "#if A\nusing a::b::Old;\n#else\nusing other::Old;\n#endif\nint x = Old(1);",
        "\n\n\n\n\nint x = Old(thing_of_b);",
    ],
    ids=["arms", "by-arguments"],
)
def test_unsure_name_is_a_finding(code):
    assert_migrates(FULL, with_library(code), findings=["main.cc:7 pattern-ambiguous"])


@pytest.mark.parametrize(
    "code",
    [
        "struct S { int Old(int); int f() { return Old(1); } };",
        "struct S { int Old(int); int f(); };\nint S::f() { return Old(1); }",
        "struct B { int Old(int); };\nstruct S : B { int f() { return Old(1); } };",
        "int f(Callback Old) { return Old(1); }",
    ],
)
def test_bare_call_of_a_member_or_a_local_stays(code):
    assert_migrates(BARE, f"int Old(int);\n{code}")


def test_member_that_may_be_meant_is_a_finding():
    code = "struct S { int Old(int); int f() { return Old(1); } };"
    assert_migrates(BARE, code, findings=["main.cc:1 pattern-ambiguous"])


def test_alias_templates():
    code = """
        namespace lib { template <class T> struct Box; }
        namespace same { template <class T> using Box = lib::Box<T>; }
        namespace wide { template <class T> using Box = lib::Box<T*>; }
        struct IntBox;
        same::Box<int> a; wide::Box<int> b;
    """
    assert_migrates(rule("lib::Box<int>", "IntBox"), code, code.replace("same::Box<int>", "IntBox"))


def test_definition_of_the_replacement_stays():
    rules = rule("lib::Box<int>", "lib::IntBox")
    code = "namespace lib {\nusing IntBox = Box<int>;\n}\nusing IntBox = lib::Box<int>;\n"
    assert_migrates(rules, code, code.replace("lib::Box<int>", "lib::IntBox"))
    code = "lib::Box<int> early;\nnamespace lib { typedef Box<int> IntBox; }\n"
    assert_migrates(rules, code, findings=["main.cc:1 pattern-unavailable"])


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("$A % $B", "MOD($A, $B)", "#define MOD(a, b) ((a) % (b))"),
        ("$A + $B", "ADD($A, $B)", "int add(int a, int b) { return a + b; }\n#define ADD(a, b) add(a, b)"),
        ("$C.device()", "dev", "void f(C c) { auto& dev = c.device(); }"),
        ("Old<$T>", "New<$T>", "template <class T> struct New : Old<T> {};"),
        ("$X.size() == 0", "$X.empty()", "struct S { bool empty() { return (*this).size() == 0; } };"),
        ("$X->size() == 0", "$X->empty()", "bool S::empty() const { return this->size() == 0; }"),
        ("!($A == $B)", "$A != $B", "bool operator!=(T a, T b) { return !(a == b); }"),
        ("$A = $A + $B", "$A += $B", "T& T::operator+=(T b) { if (b) { *this = *this + b; } }"),
        ("$V.at($I)", "$V[$I]", "struct S { int operator[](int i) { return (*this).at(i); } };"),
    ],
)
def test_nothing_comes_to_be_defined_by_itself(old, new, code):
    assert_migrates(rule(old, new), code, findings=["main.cc:1 pattern-recursion"])


def test_an_operator_may_use_its_namesake_on_a_field():
    code = "int S::operator[](int i) { return items.at(i); }"
    assert_migrates(rule("$V.at($I)", "$V[$I]"), code, code.replace(".at(i)", "[i]"))


def test_a_member_may_call_its_namesake_in_another_object():
    code = "struct S { bool empty() { return items.size() == 0; } };"
    assert_migrates(rule("$X.size() == 0", "$X.empty()"), code, code.replace("size() == 0", "empty()"))


def test_replacement_never_calls_itself():
    code = "namespace fresh { int New(int x) { return a::b::Old(x); } }"
    assert_migrates(FULL, with_library(code), findings=["main.cc:2 pattern-recursion"])
    code = "int New(int x) { return a::b::Old(x); }"
    assert_migrates(FULL, with_library(code), with_library(code.replace("a::b::Old", "fresh::New")))


def test_hidden_namespace_gets_a_leading_scope():
    code = "namespace z { namespace fresh {} int x = a::b::Old(1); }"
    assert_migrates(FULL, with_library(code), with_library(code.replace("a::b::Old", "::fresh::New")))


@pytest.mark.parametrize("code", ["int f(int New) { return Old(New); }", "#define CALL(New) Old(New)"])
def test_hidden_function_is_a_finding(code):
    assert_migrates(BARE, f"int New(int);\n{code}", findings=["main.cc:2 pattern-unavailable"])


@pytest.mark.parametrize("new", ["lib::Pick($X)", "static_cast<int>($X)", "Pick($X, nullptr)"])
def test_cpp_is_not_written_where_a_c_compiler_reads(new):
    use = "#include <lib.h>\nint f(void) { return Old(1); }\n"
    files = {"a.c": '#include "shared.h"\n', "shared.h": use, "b.cc": use}
    after = {"b.cc": use.replace("Old(1)", new.replace("$X", "1"))}
    assert_migrates(rule("Old($X)", new), files, after, ["shared.h:2 pattern-misfit"])


def test_the_standard_name_of_a_c_function_is_reported():
    code = "int a = std::strlen(s) + other::strlen(s);"
    assert_migrates(rule("strlen($S)", "Length($S)"), code, findings=["main.cc:1 pattern-ambiguous"])


def test_an_array_type_is_no_subscript():
    code = "template <class T> struct P<T[2]> {};\nstruct S {};\n"
    code += "constexpr int k[2] = {};\nQ<S[3], int[4], k[1]> q;"
    assert_migrates(rule("$A[$B]", "At($A, $B)"), code, code.replace("k[1]", "At(k, 1)"))
