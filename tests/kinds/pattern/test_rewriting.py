"""What takes the place of a match."""

from pathlib import Path

import pytest

from kpsmigrate.engine.planner import plan_migration
from kpsmigrate.kinds.loading import parse_rules
from kpsmigrate.workspace.project import Project
from kpsmigrate.workspace.tree import SourceTree
from tests.harness import assert_marked, assert_migrates
from tests.kinds.pattern.support import assert_body, rule

DOUBLED = rule("Doubled($X)", "$X * 2")
PLUS = rule("Plus($A, $B)", "$A + $B")
SWAP = rule("Old($A, $B)", "New($B, $A)")
NOTE = rule("Note($$$ARGS)", "Emit(0, $$$ARGS)")


@pytest.mark.parametrize(
    ("rules", "before", "after"),
    [
        (DOUBLED, "Doubled(a * b) / 3 + Doubled(-a)", "a * b * 2 / 3 + -a * 2"),
        (DOUBLED, "-Doubled(a) + (int)Doubled(a) + Doubled(a).b", "-(a * 2) + (int)(a * 2) + (a * 2).b"),
        (DOUBLED, "sizeof Doubled(a) + f(Doubled(a))[Doubled(a)]", "sizeof (a * 2) + f(a * 2)[a * 2]"),
        (PLUS, "Plus(Plus(a, b), Plus(c, d))", "a + b + (c + d)"),
        (
            DOUBLED + PLUS,
            "Doubled(Plus(a, b)) - Plus(Doubled(a), Doubled(b))",
            "(a + b) * 2 - (a * 2 + b * 2)",
        ),
        (DOUBLED + rule("$X.f()", "F($X)"), "Doubled(a).f()", "F(a * 2)"),
        (DOUBLED + rule("$A + $B", "Add($A, $B)"), "Doubled(a + b)", "Add(a, b) * 2"),
        (rule("Id($X)", "$X"), "Id(Id(a + b)) * Id(c) + Id(d * e)", "(a + b) * c + d * e"),
        (
            rule("At($P)", "$P->x"),
            "At(*p) + At(&a) + At(p + 1) + At(p[0])",
            "(*p)->x + (&a)->x + (p + 1)->x + p[0]->x",
        ),
        (rule("Set($A, $B)", "$A = $B"), "c ? Set(a, 1) : Set(a, b = 2)", "c ? a = 1 : a = b = 2"),
        (rule("Set($A, $B)", "$A = $B"), "Set(a, 1) ? b : c", "(a = 1) ? b : c"),
        (rule("Both($A, $B)", "$A, $B"), "f(Both(a, b)) + (Both(a, b))", "f((a, b)) + (a, b)"),
        (
            rule("More($A)", "$A > 1"),
            "Flag<More(a)>() + Flag<f(More(a))>()",
            "Flag<(a > 1)>() + Flag<f(a > 1)>()",
        ),
        (rule("Of($A)", "Flag<$A>()"), "Of(a >> 1) + Of(a + 1)", "Flag<(a >> 1)>() + Flag<a + 1>()"),
        (rule("Neg($X)", "-$X"), "a-Neg(b) + Neg(-b) + Neg(Neg(b))", "a- -b + - -b + - -b"),
        (rule("At($X)", "*$X"), "a/At(p)", "a/ *p"),
        (
            rule("As<$T>($X)", "$T($X)"),
            "As<long int>(a) + As<A*>(a) + As<A>(a)",
            "(long int)(a) + (A*)(a) + A(a)",
        ),
    ],
)
def test_parentheses_exactly_where_needed(rules, before, after):
    assert_body(rules, f"x = {before};", f"x = {after};")


def test_words_stay_apart():
    assert_body(rule("$X.f()", "F($X)"), "return(a).f().f();", "return F(F((a)));")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("#define D(x) Doubled(x)", "#define D(x) ((x) * 2)"),
        ("#define D(x) f(Doubled(x.a), Doubled(f(x)));", "#define D(x) f((x.a) * 2, f(x) * 2);"),
        ("#define N 1 + 2\nint x = Doubled(N);", "#define N 1 + 2\nint x = (N) * 2;"),
        ("#define N (1 + 2)\nint x = Doubled(N);", "#define N (1 + 2)\nint x = N * 2;"),
        ("#define INV(x) 1 / x\nint x = INV(Doubled(a));", "#define INV(x) 1 / x\nint x = INV((a * 2));"),
        ("#define INV(x) 1 / (x)\nint x = INV(Doubled(a));", "#define INV(x) 1 / (x)\nint x = INV(a * 2);"),
        (
            "#define NOT(x) !x\n#define F(a, b) f(a, NOT(b))\nint x = F(Doubled(a), Doubled(b));",
            "#define NOT(x) !x\n#define F(a, b) f(a, NOT(b))\nint x = F(a * 2, (b * 2));",
        ),
        (
            "int x = 1 /\n#if A\nDoubled(a);\n#else\nDoubled(b);\n#endif",
            "int x = 1 /\n#if A\n(a * 2);\n#else\n(b * 2);\n#endif",
        ),
    ],
)
def test_grouping_survives_the_preprocessor(before, after):
    assert_migrates(DOUBLED, before, after)


def test_new_commas_do_not_split_the_arguments_of_a_macro():
    rules = rule("Old($X)", "New<A, B>($X)")
    assert_body(rules, "CHECK(Old(a)); f(Old(a));", "CHECK((New<A, B>(a))); f(New<A, B>(a));")
    code = "#define ALL(...) f(__VA_ARGS__)\nint x = ALL(Old(a));"
    assert_migrates(rules, code, code.replace("Old", "New<A, B>"))
    assert_body(rule("Check($X)", "CHECK($X)"), "Check(Same<A, B>());", "CHECK((Same<A, B>()));")
    assert_body(rule("Old<$T>", "New<$T, 2>"), "DECLARE(Old<int>);", finding="pattern-misfit")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Old(a /* in */ + 1, b)", "New(b, a /* in */ + 1)"),
        ("Old(/*x=*/a, b /* last */)", "New(b /* last */, /*x=*/a)"),
        ("Old(a,  // about a\n    b)", "New(b, a  // about a\n    )"),
        ("Old(a, b  // about b\n    )", "New(b,  // about b\n    a)"),
        ("Old /* why */ (a, b)", "/* why */ New(b, a)"),
    ],
)
def test_comments_are_kept(before, after):
    assert_body(SWAP, f"{before};", f"{after};")


def test_line_comment_stays_after_its_comma():
    rules = rule("Old($A, $B)", "New($A, 0, $B)")
    assert_migrates(rules, b"int x = Old(a,  // a\r\n  b);\r\n", b"int x = New(a,  // a\r\n  0, b);\r\n")


def test_replacement_of_several_lines_follows_the_file():
    rules = rule("Old($X);", "A($X);\nB('\u00b5');")
    before = b"#define M Old(1);\r\nvoid f() {\r\n\tOld(\xb5);\r\n}"
    after = b"#define M A(1); \\\r\nB('\xc2\xb5');\r\nvoid f() {\r\n\tA(\xb5);\r\n\tB('\xc2\xb5');\r\n}"
    assert_migrates(rules, before, after)


@pytest.mark.parametrize(
    "effect", ["i++", "--i", "a = 1", "f(a += 1)", "a <<= 1", "p[i++]", "f(a)", "a.b().c", "new A"]
)
def test_side_effects_are_neither_dropped_nor_repeated(effect):
    assert_body(rule("Square($X)", "$X * $X"), f"Square({effect});", finding="pattern-side-effect")
    assert_body(rule("Old($X, $$$REST)", "New($X)"), f"Old(1, 2, {effect});", finding="pattern-side-effect")
    assert_body(SWAP, f"Old({effect}, 1);", f"New(1, {effect});")


@pytest.mark.parametrize(
    "harmless",
    [
        "a == b",
        "a <= b",
        "sizeof(f(a))",
        "int(a)",
        "static_cast<T>(a)",
        '"i++"',
        "[=] { return a; }",
        "A{.x = 1}",
        "a - -b",
    ],
)
def test_what_is_no_side_effect(harmless):
    assert_body(rule("Old($X)", "New()"), f"Old({harmless});", "New();")


@pytest.mark.parametrize(
    ("rules", "code", "finding"),
    [
        (DOUBLED, "int x = Doubled(args...);", "pattern-pack"),
        (DOUBLED, "#define D(...) Doubled(__VA_ARGS__)", "pattern-pack"),
        (DOUBLED, "#define D(p) p##Doubled(1)", "pattern-pasted"),
        (rule("F($A, $$$B)", "G($$$B)"), "#define D(...) F(1, ##__VA_ARGS__)", "pattern-pasted"),
        (DOUBLED, "int x = Doubled({1});", "pattern-misfit"),
        (rule("kMax", "Max()"), "int x = kMax::value;", "pattern-misfit"),
        (SWAP, "int x = Old(a,\n#if A\nb\n#else\nc\n#endif\n);", "pattern-directive"),
        (DOUBLED, "int x = Doubled(a\n#if A\n, b\n#endif\n);", "pattern-incomplete"),
        (DOUBLED, "#if Doubled(N) > 2\n#endif", "pattern-directive"),
        (DOUBLED, "#define OPEN Doubled(a", "pattern-incomplete"),
    ],
)
def test_findings(rules, code, finding):
    assert_migrates(rules, code, findings=[f"main.cc:1 {finding}"])


@pytest.mark.parametrize("arguments", ["a,\n#if A\nb,\n#endif\nc", "1,\n#if A\nb\n#else\nc\n#endif\n"])
def test_list_carries_its_conditionals(arguments):
    assert_migrates(NOTE, f"int x = Note({arguments});", f"int x = Emit(0, {arguments});")


def test_edits_of_other_kinds_inside_captures():
    rules = SWAP + '[[rule]]\nkind = "variable"\nfrom = "ctx"\nto = "dev"\n'
    assert_migrates(
        rules, "int f(int ctx) { return Old(ctx, ctx + 1); }", "int f(int dev) { return New(dev + 1, dev); }"
    )


def test_nesting_has_a_limit():
    code = "int x = a" + ".f()" * 101 + ";"
    plan = plan_migration(
        SourceTree(Project(Path()), []).with_contents({"a.cc": code.encode()}),
        [parse_rules(rule("$X.f()", "$X.g()"))],
    )
    assert plan.files["a.cc"].after.decode() == "int x = a.f()" + ".g()" * 100 + ";"
    assert [finding.code for finding in plan.findings] == ["pattern-too-deep"]


def test_skipping_an_outer_match_keeps_the_grouping():
    code = "int x = Doubled(  // kpsmigrate: skip[outer]\n\n  Plus(a, b)) + 1;"
    assert_migrates(rule("$X + 1", "$X - 1", id="outer") + PLUS, code, code.replace("Plus(a, b)", "a + b"))


@pytest.mark.parametrize(
    "place",
    ["if (a) b(); else @ c(1);", "do @ while (0);", "switch (a) { default: @ }"],
)
def test_a_deleted_statement_leaves_a_block_where_one_is_needed(place):
    assert_body(rule("Trace($X);", ""), place.replace("@", "Trace(1);"), place.replace("@", "{}"))


@pytest.mark.parametrize(
    ("rules", "before", "after"),
    [
        (SWAP, "Old(a,\n    b)", "New(b,\n    a)"),
        (SWAP, "Old(\n  a,\n  b\n)", "New(\n  b,\n  a\n)"),
        (NOTE, "Note(\n  a,\n  b)", "Emit(0,\n  a,\n  b)"),
        (rule("Old($A, $B, $C)", "New($A, $C)"), "Old(a,\n  b,\n  c)", "New(a,\n  c)"),
        (rule("$X.Old()", "$X.New(1)"), "a\n  .Old()", "a\n  .New(1)"),
    ],
)
def test_line_breaks_are_kept(rules, before, after):
    assert_migrates(rules, f"int x = {before};", f"int x = {after};")
    for line_break in (" \\\n", " \\\r\n"):
        assert_migrates(
            rules, *(f"#define X {each}".replace("\n", line_break).encode() for each in (before, after))
        )


def test_folds_and_expansions():
    assert_body(DOUBLED, "x = (Doubled(a) + ... + Doubled(b));", "x = ((a * 2) + ... + (b * 2));")
    assert_body(DOUBLED, "f(Doubled(a)...);", "f(a * 2 ...);")


@pytest.mark.parametrize("code", ["#define S(x) Square(x)", "int y = Square(NEXT);\n#define NEXT (i++)"])
def test_effects_behind_macros(code):
    assert_migrates(rule("Square($X)", "$X * $X"), code, findings=["main.cc:1 pattern-side-effect"])


def test_a_family_may_change_its_prefix():
    assert_body(
        rule("CHECK_$OP($$$A)", "EXPECT_$OP($$$A)"), "CHECK_EQ(a, b); CHECK(a);", "EXPECT_EQ(a, b); CHECK(a);"
    )


def test_what_cannot_be_read_is_a_finding():
    assert_body(DOUBLED, "x = + Doubled(a) b c @;", finding="unparsed")


@pytest.mark.parametrize(
    "new",
    [
        "x = ok && $X;",
        "x = ok ? $X : 0;",
        "x = sizeof($X);",
        "while (ok) x += $X;",
        "Later([&] { x = $X; });",
    ],
)
def test_an_effect_runs_as_often_as_before(new):
    assert_body(rule("Old($X);", new), "Old(++n);", finding="pattern-side-effect")
    assert_body(rule("Old($X);", new), "Old(n);", new.replace("$X", "n"))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Old($X);", "for (auto e : $X) f(e);"),
        ("Old($X);", "do { f($X); } while (0);"),
        ("Old($X);", "if ($X) f();"),
        ("WHEN(ok, $X);", "if (ok) f($X);"),
    ],
)
def test_places_that_keep_an_effect(old, new):
    assert_body(rule(old, new), old.replace("$X", "g()"), new.replace("$X", "g()"))


def test_a_call_that_reads_as_a_parameter():
    rules = rule("Square($X)", "$X * $X")
    assert_migrates(rules, "Box b(Square(Next()));", findings=["main.cc:1 pattern-side-effect"])
    code = "int Square(int), a;\nBox b(Square(a * a));"
    assert_migrates(rules, code, code.replace("Square(a * a)", "a * a * (a * a)"))


def test_a_shift_may_be_output():
    rules = rule("Old($X)", "New()")
    assert_body(rules, "int a; Old(a << 1);", "int a; New();")
    assert_body(rules, "Stream a; Old(a << 1);", finding="pattern-side-effect")


def test_new_does_not_take_the_operator_after_it():
    assert_body(rule("Make<$T>()", "new $T"), "x = Make<A>() && b;", "x = (new A) && b;")
    assert_body(rule("Make<$T>()", "new $T()"), "x = Make<A*>();", "x = new A*();")


@pytest.mark.parametrize(
    "code",
    [
        "#define UP @\nvoid f() { if (a) UP }",
        "#define WHEN(c, s) if (c) s\nvoid f() { WHEN(a, @) }",
        "#define EACH(p) for (auto p : all)\nvoid f() { EACH(p) @ }",
    ],
)
def test_statements_stay_together_under_a_macro(code):
    rules = rule("Old($X);", "A($X); B();")
    assert_migrates(rules, code.replace("@", "Old(1);"), code.replace("@", "{ A(1); B(); }"))


@pytest.mark.parametrize(
    ("old", "new", "marked"),
    [
        ("Old($X);", "", "#define THRICE for (int j = 0; j < 3; j++)\nvoid f() { THRICE «Old(1);→{}» g(); }"),
        ("Old($X);", "A($X); B();", "#define LOOP for (;;)\nvoid f() { LOOP «Old(1);→{ A(1); B(); }» }"),
        ("Old($X);", "A($X); B();", "#define TRACE g();\nvoid f() { TRACE «Old(1);→A(1); B();» }"),
        ("Old($X);", "A($X); B();", "void f() { if (Old(1); n) g(); } ⚠pattern-misfit"),
        ("Box<$T>", "Bag<$T, 1>", "int f() { return va_arg(a, Box<int>).v; } ⚠pattern-misfit"),
        ("Old($X);", "New($X);", "void f() { for («Old(1);→New(1);» i < n; ++i, Old(2)) {} }"),
        ("Old($X);", "A($X); B();", "void f() { for (Old(1); i < n; ++i) {} } ⚠pattern-misfit"),
        ("Old($X);", "A($X); B();", "void f() { switch (n) «Old(1);→{ A(1); B(); }» }"),
        ("Old($X);", "A($X); B();", "void f() { if (n) again: «Old(1);→{ A(1); B(); }» }"),
        ("Old($X);", "A($X); B();", "void f() { again: «Old(1);→A(1); B();» }"),
        ("Old($X);", "A($X); B();", "void f() { if (n) [[likely]] «Old(1);→{ A(1); B(); }» }"),
        ("Old($X);", "A($X); B();", "void f() {\n#pragma omp master\n«Old(1);→{ A(1); B(); }» }"),
        ("Old($X);", "", "void f() {\n#pragma omp atomic\nOld(1); } ⚠pattern-misfit"),
        ("Old($X)", "$X + 1", "int f() { return a ? 2 * «Old(a)→(a + 1)» : throw «Old(2)→2 + 1»; }"),
        ("throw Old($X)", "throw New($X)", "int f() { return a ? b : «throw Old(2)→throw New(2)»; }"),
        ("F($A, $B)", "G($B, $A)", "#define TWO 1, 2\nint a = F(TWO, 3); ⚠pattern-pack"),
        ("F($A, $B)", "G($B, $A)", "#define TWO 1, 2\nint a = F(TWO); ⚠pattern-pack"),
        ("F($A, $B)", "G($B, $A)", "template <class... A> int f(A... a) { return F(a...); } ⚠pattern-pack"),
        ("F($A, $B)", "G($B, $A)", "#define P Pair<A, B>\nint a = «F(P(), 3)→G(3, P())»;"),
        ("F($A, $B)", "G($B, $A)", "int f(P p) { return «F(p.a < p.b, p.b > -1)→G(p.b > -1, p.a < p.b)»; }"),
        ("(int)$X", "int($X)", "int a = «(int)b→int(b)» + sizeof(int) - 1;"),
        ("P<$T>(new $T())", "Make<$T>()", "auto a = «P<const S>(new const S())→Make<const S>()»;"),
        ("Old($X)", "$X + 1", "#define TIMES *\nint a = 2 TIMES «Old(b)→(b + 1)»;"),
        ("Old($X)", "$X + 1", "#define APPLY(op) return «Old(a)→(a + 1)» op b;"),
        (
            "$A < $B",
            "Less($A, $B)",
            "bool f() { return !operator<(a) || operator()<T>(b) || «c < d→Less(c, d)»; }",
        ),
        ("$A < $B", "Less($A, $B)", "#define APPLY(op) return static_cast<T>(a) op b;"),
        ("F($X)", "G($X)", "int f() { return «F(this->B<T, U>::g(a))→G(this->B<T, U>::g(a))»; }"),
        (
            "$A * $B",
            "Mul($A, $B)",
            '#define POP() _Pragma("a")\nvoid f() { POP() *out << typeid(T*).name(); }',
        ),
        ("Box<$T>", "Bag<$T, 1>", "int a = f.operator()<«Box<int>→Bag<int, 1>»>();"),
        ("Is<$T>", "Has<$T>", "enum { A = b < c, D = «Is<T>→Has<T>»::value };"),
        ("Is<$T>", "Has<$T>", "struct S { int a = f(b < c, «Is<T>→Has<T>»::value); int b, c; };"),
        ("Old($X)", "New($X)", "bool b = «Old(1)→New(1)» && Base::operator bool();"),
        ("$X.size() == 0", "$X.empty()", "#define NOT(x) !x\nbool a = NOT(v.size() == 0); ⚠pattern-misfit"),
        ("$X.size() == 0", "$X.empty()", "#define NOT(x) !(x)\nbool a = NOT(«v.size() == 0→v.empty()»);"),
        ("$X.size() == 0", "$X.empty()", "#define NONE v.size() == 0 ⚠pattern-misfit\nbool a = !NONE;"),
        ("Box<$T>", "Bag<$T, 1>", "int «Box<int>→Bag<int, 1>»::*p;"),
        ("Box<$T>", "Bag<$T, 1>", "using F = int (W<«Box<int>→Bag<int, 1>»>::*)();"),
        ("Box<$T>", "$T*", "int Box<A>::*p; ⚠pattern-misfit"),
        ("Box<$T>", "Bag<$T, 1>", "int a = s.operator const «Box<int>→Bag<int, 1>»*()->v;"),
        ("Box<$T>", "Bag<$T, 1>", "void f() { b.~«Box<int>→Bag<int, 1>»(); }"),
        ("Box<$T>", "Bag<$T, 1>", "struct S : decltype(«Box<int>→Bag<int, 1>»()) {};"),
        ("Box<$T>", "Bag<$T, 1>", "template <class T = const «Box<int>→Bag<int, 1>»*> void f();"),
    ],
)
def test_places_that_macros_and_statement_heads_make(old, new, marked):
    assert_marked(rule(old, new), marked)
