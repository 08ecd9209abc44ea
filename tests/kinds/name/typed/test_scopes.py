"""Members that depend on scopes."""

import pytest

from tests.kinds.name.typed.support import assert_follows


@pytest.mark.parametrize(
    "code",
    [
        "namespace x { A g(int); } namespace y { B g(long); } int f() { using x::g; using y::g; "
        "return g(1).@ + g(1L).n; }",
        "B g(long); int f() { A g(int); return g(1L).@; } int h() { A g(int); B g(long); return g(1).@; }",
    ],
)
def test_the_field_of_one_of_two_classes_follows(code):
    assert_follows(code)


@pytest.mark.parametrize(
    "code",
    [
        "struct R { int f(long); }; struct P : R { using R::f; int @(int); }; int i = P().f(1L) + P().@(1);",
        "struct P { int @; void g() { f: @++; goto f; } enum class E { f }; E e = E::f; struct I { int f; "
        "} i{.f = @}; };",
        "struct P { int @; [[gnu::f]] void g(); void h() __attribute__((f)); };",
        "struct f {}; struct P { int @; void g() { struct f x; } };",
    ],
)
def test_a_member_follows(code):
    assert_follows(code, "P::f")


@pytest.mark.parametrize(
    "code",
    [
        "A x; int f() { using C = struct { B x; }; return x.@; }",
        "A x; int f(B y) { B (&x) = y; return x.n; }",
    ],
)
def test_only_a_local_hides_a_global(code):
    assert_follows(code)


@pytest.mark.parametrize("base", ["struct Base { A v; };", "using Base = P<T>;", "typedef P<T> Base;"])
def test_a_bare_name_is_no_member_of_a_base_that_the_outer_template_gives(base):
    inner = "struct S : Base { int f() { return v.n + this->v.@; } };"
    assert_follows(
        f"B v; template <class T> struct P {{ A v; }}; template <class T> struct O {{ {base} {inner} }};"
    )


@pytest.mark.parametrize("target", ["bool", "B", "::B", "B*", "B&", "unsigned long", "std::vector<B>"])
def test_a_conversion_that_is_defined_outside_its_class_sees_the_members(target):
    head = f"operator {target}() const"
    assert_follows(f"struct S : A {{ inline {head}; }}; inline S::{head} {{ throw @; }}")


def test_a_using_declaration_may_name_a_conversion():
    assert_follows(
        "struct P : A { operator B(); }; struct S : P { using P::operator B; int f() { return @; } };"
    )


def test_a_method_whose_name_is_in_parentheses():
    assert_follows("struct R {}; struct C : A { R f(R); }; int n; R (C::f)(R r) { return @ ? r : r; }")


def test_a_namespace_in_one_program_and_a_class_in_another():
    files = {
        "one.cc": "struct S { static void @(); };\nvoid f() { S::@(); }\n",
        "two.cc": "namespace S { void @(); }\nnamespace S { void @() { @(); } }\nvoid f() { S::@(); }\n",
    }
    assert_follows(files, "S::stop")
