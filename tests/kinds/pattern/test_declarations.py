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
        (rule("Ref<$T>", "$T&"), "Ref<int&> r = x;"),
        (rule("Const<$T>", "const $T"), "const Const<int> a = 1;"),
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


@pytest.mark.parametrize(
    "code",
    [
        "#define C(T) const T\nC(Ptr<int>) p; ⚠pattern-misfit",
        "#define TWO(T) T a, b\nTWO(Ptr<int>); ⚠pattern-misfit",
        "#define P Ptr<int> ⚠pattern-misfit\nconst P p = q;",
        "#define P «Ptr<int>→int*»\nP p = q;",
    ],
)
def test_a_type_lands_where_macros_put_it(code):
    assert_marked(POINTER, code)


@pytest.mark.parametrize(
    "place", ["void f() { for (@;;) {} }", "void f() { @, g(); }", "#define L @", "Box b(Other(), @);"]
)
def test_other_places_where_a_result_would_declare(place):
    code = "struct Guard;\nint m;\n" + place.replace("@", "«Lock(m)→(Guard(m))»")
    assert_marked(rule("Lock($X)", "Guard($X)"), code)


def test_a_statement_of_the_replacement_declares_nothing():
    rules = rule("Lock($X);", "std::lock_guard<M>($X);")
    code = "#include <mutex>\nvoid f() { «Lock(m)→(std::lock_guard<M>(m))»; }"
    assert_marked(rules, code)


def test_other_ways_for_a_new_variable_to_do_harm():
    code = "#define E e\nvoid f() { Each(v, E); } ⚠pattern-unavailable"
    assert_marked(rule("Each($V, $F);", "for (auto& e : $V) $F(e);"), code)
    assert_body(rule("Loop($I);", "for (int $I : all) n++;"), "Loop(n);", finding="pattern-unavailable")
    assert_body(SWAP, "switch (n) { case 1: Swap(a, b); case 2: f(); }", finding="pattern-misfit")


def test_dependent_members_get_their_keywords():
    rules = rule("Get<$T>($X)", "$X.as<$T>()") + rule("Item<$T>", "$T::item")
    code = """
        template <class U> void f(U u, Box b) {
          auto v = u;
          «Item<U>→typename U::item» x = «Get<int>(v)→v.template as<int>()»;
          «Item<Box>→Box::item» y = «Get<int>(b)→b.as<int>()»;
        }
    """
    assert_marked(rules, code)


def test_a_using_declaration_takes_only_a_name():
    assert_marked(rule("lib::Max", "lib::maximum<>"), "using lib::Max; ⚠pattern-misfit")


def test_a_local_hides_the_word_that_is_a_whole_pattern():
    code = "int kOne;\nint f(int kOne) { return kOne; }\nint g() { return «kOne→1»; }"
    assert_marked(rule("kOne", "1"), code)
