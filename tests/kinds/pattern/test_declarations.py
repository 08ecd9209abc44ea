"""Replacements that stand in declarations, make them or drop them."""

import pytest

from tests.harness import assert_marked, assert_migrates
from tests.kinds.pattern.support import assert_body, rule

POINTER = rule("Ptr<$T>", "$T*")
SWAP = rule("Swap($A, $B);", "auto t = $A; $A = $B; $B = t;")
NO_STATE = rule("State* $S = Init();", "") + rule("Free($S, $P)", "Free($P)")


@pytest.mark.parametrize(
    ("rules", "code"),
    [
        (POINTER, "const Ptr<int> p = q;"),
        (POINTER, "Ptr<int> p, q;"),
        (POINTER, "Ptr<int[2]> p;"),
        (POINTER, "x = Ptr<int>{};"),
        (rule("Text*", "Handle"), "const Text* p;"),
        (rule("Text*", "Handle"), "Text *p, q;"),
        (rule("Const<$T>", "const $T"), "Const<int*> p = q;"),
        (rule("Const<$T>", "const $T"), "Const<A>::type b;"),
        (rule("Two<$T>($A, $B);", "$T $A, $B;"), "Two<int*>(a, b);"),
        (rule("Make<$T>($V, $$$A);", "$T $V($$$A);"), "Make<Box>(b);"),
    ],
)
def test_a_type_that_would_change_its_meaning(rules, code):
    assert_body(rules, code, finding="pattern-misfit")


def test_pointer_types_where_they_fit():
    before = "Ptr<int> p; Ptr<int> const q = p; x = Ptr<int>(p); f<Ptr<const int>>();"
    assert_body(POINTER, before, "int* p; int* const q = p; x = (int*)(p); f<const int*>();")
    assert_body(rule("Text*", "View*"), "const Text* p;", "const View* p;")


def test_a_result_that_would_declare():
    code = """
        struct Guard { Guard(int); };
        void f(int m) { «Lock(m)→(Guard(m))»; «Lock→Guard»(m + 1); }
        void h(int m) { Box b(«Lock(m)→(Guard(m))»); g(«Lock→Guard»(m)); }
    """
    assert_marked(rule("Lock($X)", "Guard($X)"), code)
    assert_body(rule("Lock($X)", "Call($X)"), "Lock(m);", "Call(m);")
    assert_body(rule("As<$T>($X)", "$T($X)"), "As<int>(m);", "(int(m));")
    assert_body(rule("$T $V = $X;", "$T $V($X);"), "Box b = int(m);", "Box b((int(m)));")


@pytest.mark.parametrize(
    "code",
    ["Swap(a, t);", "int t; Swap(a, b);", "Swap(a, b); int t;", "int t; { Swap(a, b); use(t); }"],
)
def test_a_new_variable_hides_nothing(code):
    assert_body(SWAP, code, finding="pattern-unavailable")


def test_a_new_variable_is_declared_once_in_a_block():
    swapped = "auto t = a; a = b; b = t;"
    assert_body(SWAP, "Swap(a, b); Swap(c, d);", f"{swapped} Swap(c, d);", "pattern-unavailable")
    assert_body(SWAP, "int t; { Swap(a, b); }", f"int t; {{ {swapped} }}")
    each = rule("Each($V, $F);", "for (auto& e : $V) $F(e);")
    assert_body(each, "int e; Each(v, f);", "int e; for (auto& e : v) f(e);")
    assert_body(each, "Each(v, [&](int x) { g(x, e); });", finding="pattern-unavailable")


def test_a_declaration_goes_with_the_uses_of_its_name():
    assert_body(NO_STATE, "State *s = Init(); Free(s, p); x.s = 1;", " Free(p); x.s = 1;")
    assert_body(NO_STATE, "State *s = Init(); Use(s);", finding="pattern-misfit")
    code = "extern State* s;\nvoid f(int s) { Use(s); }\n"
    assert_migrates(rule("extern State* $S;", ""), code, "void f(int s) { Use(s); }\n")


@pytest.mark.parametrize(
    "code",
    [
        "struct A« : public lib::Base<int, B>→» {};",
        "class A final«\n    : virtual lib::Base<int, B>→» {};",
        "struct A : «lib::Base<int, B>, →»private C {};",
        "struct A : C«, public lib::Base<int, B>→», D {};",
        "namespace lib { template <class T> struct A« : Base<T, T>→» { int x; }; }",
        "struct A : Wrap<lib::Base<int, B>>, lib::Base<int, B>::Inner {}; lib::Base<int, B> b;",
        "struct A : lib::Base<int, B> { A() : Base() {} }; ⚠pattern-misfit",
    ],
)
def test_dropping_a_base_class(code):
    assert_marked(rule(": lib::Base<$A, $R>", ""), code)
