"""Places with a rule of their own, beyond precedence."""

import pytest

from tests.harness import assert_marked
from tests.kinds.pattern.support import rule


@pytest.mark.parametrize(
    ("old", "code"),
    [
        ("Log($X);", "#define M(x) Log(x) ⚠pattern-incomplete"),
        ("Log($X);", "#define M(x) Log(x) ⚠pattern-incomplete\nvoid f() { M(1); }"),
        ("Log($X);", "#define M(x) Log(x)\nint f() { return M(1); }"),
        ("Log($X);", "#define M(x) ++n; Log(x) ⚠pattern-incomplete"),
        ("Log($X);", "#define M(x) if (on) Log(x) ⚠pattern-incomplete"),
        ("Log($X);", "#define A(x) return Log(x)\n#define B(x) a = Log(x)\n#define C(x) g(Log(x))"),
        (
            "Log($X);",
            "#define TRY(s) try { s; } catch (...) {}\nvoid f() { TRY(Log(1)); } ⚠pattern-incomplete",
        ),
        ("Log($X);", "#define EQ(a, b) g(a == b)\nvoid f() { EQ(Log(1), 2); }"),
        ("Flush();", "#define M Flush() ⚠pattern-incomplete"),
        ("Open($X); Close($X);", "#define M(x) Open(x); Close(x) ⚠pattern-incomplete"),
        ("Open($X); Close($X);", "#define M(x) Open(x)"),
        ("return Old($X);", "#define M(x) return Old(x) ⚠pattern-incomplete"),
        ("Lock $L($M);", "#define M Lock lock(mutex) ⚠pattern-incomplete"),
        ("if ($C) Die();", "#define M(c) if (c) Die() ⚠pattern-incomplete"),
    ],
)
def test_a_statement_whose_semicolon_is_left_to_a_macro_is_reported(old, code):
    assert_marked(rule(old, "New();"), code)


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("small<$T>", "Small<$T>()", "template <class T> requires «small<T>→(Small<T>())» void f();"),
        (
            "small<$T>",
            "sizeof($T) < 4",
            "template <class T> void f() requires A<T> && «small<T>→(sizeof(T) < 4)»;",
        ),
        ("small<$T>", "Small<$T>", "template <class T> requires «small→Small»<T> || A<T> void f();"),
        ("small<$T>", "Small<$T>()", "template <class T> requires(«small<T>→Small<T>()») void f();"),
        ("At($V, $I)", "$V[$I]", "int a = «At(v, [] { return 1; }())→v[([] { return 1; }())]»;"),
        ("Run($F)", "$F()", "int a = v[«Run([] { return 1; })→([] { return 1; }())»];"),
        ("Drop($P)", "delete $P", "void f() { «Drop([] { return p; }())→delete ([] { return p; }())»; }"),
        ("Count($X)", "$X.count()", "int a = «Count(3ms)→3ms .count()» + «Count(x3)→x3.count()»;"),
        ("Next($X)", "$X + 1u", "int a = f(«Next(b)→b + 1u »...);"),
        ("Id($X)", "$X", "decltype(Id(a)) b = a; ⚠pattern-misfit"),
        ("$P.first", "Head($P)", "decltype(p.first) b = 1; ⚠pattern-misfit"),
        ("Id($X)", "$X", "decltype(«Id(a)→a» + 1) b = 1;"),
        ("Old($X)", "New($X)", "decltype(«Old→New»(a)) b = 1;"),
        ("Run($X)", "Later([] { return $X; })", "void f(int a) { Run(a + 1); } ⚠pattern-misfit"),
        ("Run($X)", "Later([] { return $X; })", "struct S { int a; void f() { Run(a); } }; ⚠pattern-misfit"),
        ("Run($X)", "Later([] { return $X; })", "int a; void f() { «Run(a)→Later([] { return a; })»; }"),
        ("Run($X)", "Later([&] { return $X; })", "void f(int a) { «Run(a)→Later([&] { return a; })»; }"),
        ("Pair($A, $B)", "{$A, $B}", "P p = c ? Pair(1, 2) : q; ⚠pattern-misfit"),
        ("Pair($A, $B)", "{$A, $B}", "P p = f(«Pair(1, 2)→{1, 2}»);"),
        ("Get();", "", "int f() { return ({ Get(); }); } ⚠pattern-misfit"),
        ("Get();", "Lock(); Take();", "int f() { return ({ «Get→Lock(); Take»(); }); }"),
        ("At($X)", "&$X", "struct B { int v; void f() { g(At(B::v)); } }; ⚠pattern-misfit"),
        ("At($X)", "&$X", "namespace n { int v; } int* p = «At(n::v)→&n::v»;"),
        ("Init();", "int ok = Start();", "void f() { if (a) goto out; Init(); out:; } ⚠pattern-misfit"),
        ("Init();", "int ok = Start();", "void f() { «Init→int ok = Start»(); goto out; out:; }"),
    ],
)
def test_a_replacement_fits_its_place_or_is_reported(old, new, code):
    assert_marked(rule(old, new), code)


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("$A < $B", "Less($A, $B)", "int y = v.head<3>(i) + p->get<true>(a, b) + («v.n < 3→Less(v.n, 3)»);"),
        ("$A.head<3>($I)", "Head($A, $I)", "int y = 2 * «v.head<3>(i)→Head(v, i)»;"),
        ("$A[$I]", "$A.at($I)", "int y = (p->*«calls[i]→calls.at(i)»)() + a.*«fields[i]→fields.at(i)»;"),
    ],
)
def test_what_the_grammar_alone_would_group_wrongly(old, new, code):
    assert_marked(rule(old, new), code)


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("$F($X, old)", "$F($X, fresh)", "int a = zeros({2, 3}, «old→fresh»);"),
        ("$F(twice($X))", "$F($X + $X)", "#define HALF(x) x / 2\nint a = HALF(«twice(n)→(n + n)»);"),
        ("$F(twice($X))", "$F($X + $X)", "int a = half(«twice(n)→n + n»);"),
        (
            "CHECK_$OP(twice($X))",
            "CHECK_$OP($X + $X)",
            "#define CHECK_ODD(x) x % 2\nint a = CHECK_ODD(«twice(n)→(n + n)»);",
        ),
        (
            "M($$$A, twice($X))",
            "M($$$A, $X + $X)",
            "#define M(a, b, c) g(a, b, c / 2)\nint a = M(1, 2, «twice(n)→(n + n)»);",
        ),
        (
            "M($$$A, twice($X))",
            "M($$$A, $X + $X)",
            "#define M(a, b, c) g(a, b / 2, c)\nint a = M(1, 2, «twice(n)→n + n»);",
        ),
    ],
)
def test_an_argument_fits_the_callee_and_position_that_captures_give_it(old, new, code):
    assert_marked(rule(old, new), code)


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("HALF($X)", "half($X)", "int a = HALF(n + m); ⚠pattern-misfit"),
        ("HALF($X)", "half($X)", "int a = «HALF→half»(n * m), b = «HALF→half»((n + m));"),
        ("HALF($$$X)", "half($$$X)", "int a = HALF(n + m); ⚠pattern-misfit"),
        ("f(HALF($X))", "g($X)", "int a = f(HALF(n + m)); ⚠pattern-misfit"),
        ("f($X)", "g($X)", "int a = «f→g»(HALF(n + m));"),
        ("$F($X + $X)", "$F(twice($X))", "int a = HALF(n + n); ⚠pattern-misfit"),
        ("OUTER($X)", "half($X)", "#define OUTER(x) HALF(x)\nint a = OUTER(n + m); ⚠pattern-misfit"),
    ],
)
def test_an_argument_that_its_macro_regroups_is_reported(old, new, code):
    assert_marked(rule(old, new), f"#define HALF(x) x / 2\nint half(int);\n{code}")


def test_an_array_type_has_no_subscript():
    code = """
        #include <lib.h>
        struct S {};
        int all[4];
        int a = sizeof(S[2]) + sizeof(S[2][3]) + sizeof(lib::Item[2]) + typeid(S[2]).hash_code();
        int b = sizeof(«all[2]→at(all, 2)») + sizeof(«x[0]→at(x, 0)»);
        int f(int i) { return sizeof(«x[i]→at(x, i)»); }
        """
    assert_marked(rule("$A[$I]", "at($A, $I)"), code)


@pytest.mark.parametrize("place", ["void f() { switch (x) { case 1: @ } }", "struct S { public: @ };"])
def test_a_label_does_not_make_a_value_of_a_type(place):
    code = place.replace("@", "Ptr<int> a, b;") + " ⚠pattern-misfit\n"
    assert_marked(rule("Ptr<$T>", "$T*"), code)


def test_a_loop_macro_after_a_label_takes_one_statement():
    code = "#define LOOP for (;;)\nvoid f() { again: LOOP «Old(1);→{ A(1); B(); }» }\n"
    assert_marked(rule("Old($X);", "A($X); B();"), code)
