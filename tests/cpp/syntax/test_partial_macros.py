"""A macro may hold a piece of grammar, which gives the word beside it its meaning."""

import pytest

from tests.harness import assert_marked
from tests.kinds.name.support import rule
from tests.kinds.pattern.support import rule as pattern

VARIABLE = '[[rule]]\nkind = "variable"\nfrom = "x"\nto = "z"\n'
ACCESSES = [
    ("#define G g.", "G"),
    ("#define G (&g)->", "G"),
    ("#define H g.\n#define G H", "G"),
    ("#define AT(i) (&g)[i].", "AT(0)"),
    ("#define OF(object) object.", "OF(g)"),
    ("#define DOT .", "g DOT"),
    ("#ifdef A\n#define G p->\n#else\n#define G g.\n#endif", "G"),
]
QUALIFIERS = [
    ("#define IN a::", "IN"),
    ("#define IN(scope) scope::", "IN(a)"),
    ("#define J a::\n#define IN J", "IN"),
    ("#define COLONS ::", "a COLONS"),
    ("#define SPACE(name) name", "SPACE(a)::"),
]


def marking(code, chosen, old="x", new="z"):
    """`@` and `^` are two things of one name, of which one is renamed."""
    return code.replace(chosen, f"«{old}→{new}»").replace("@", old).replace("^", old)


@pytest.mark.parametrize("path", ["a.c", "a.cc"])
@pytest.mark.parametrize(("macros", "use"), ACCESSES)
def test_a_word_after_an_open_access_is_a_member(macros, use, path):
    head = f"struct S {{ int @; }}; struct S g, *p;\n{macros}\n"
    body = f"{use} @ = 3; if (!{use} @) {use} @++; return {use} @ + ^;"
    code = f"{head}int ^; int f() {{ {body} }}\n"
    assert_marked(rule("S::x", "S::z"), {path: marking(code, "@")})
    assert_marked(rule("x", "z"), {path: marking(code, "^")})
    assert_marked(VARIABLE, {path: marking(f"{head}int f(int ^) {{ {body} }}\n", "^")})


def test_an_open_access_may_start_a_longer_one():
    code = """struct S { int @; }; struct W { S in; int ^; } w; W in;
#define G w.
int f() { G in.@ = 2; return G ^; }
"""
    assert_marked(rule("S::x", "S::z"), marking(code, "@"))
    assert_marked(rule("W::x", "W::z"), marking(code, "^"))


def test_an_object_in_one_arm_and_a_pointer_in_the_other():
    code = """struct S { int «x→z»; }; struct O { int x; };
#ifdef SHARED
#define G g->
extern S* g;
#else
#define G g.
extern S g;
#endif
int f() { return G «x→z»; }
"""
    assert_marked(rule("S::x", "S::z"), code)


def test_a_member_in_only_some_configurations_is_a_finding():
    macro = "#ifdef R\n#define G c->\n#else\n#define G\n#endif\n"
    assert_marked(rule("x", "z"), macro + "int «x→z»; ⏸\nvoid f() { G x = 3; } ⚠macro-argument\n")


@pytest.mark.parametrize(("macros", "use"), QUALIFIERS)
@pytest.mark.parametrize(
    ("declaration", "statement"), [("int %;", "% = 3;"), ("int %();", "%();"), ("struct % {};", "% t;")]
)
def test_a_word_after_an_open_qualifier(macros, use, declaration, statement):
    inner, outer = (declaration.replace("%", mark) for mark in "@^")
    code = (
        f"namespace a {{ {inner} }} {outer}\n{macros}\nvoid f() {{ {use} {statement.replace('%', '@')} }}\n"
    )
    assert_marked(rule("a::x", "a::z"), marking(code, "@"))
    assert_marked(rule("x", "z"), marking(code, "^"))


@pytest.mark.parametrize(
    ("new", "code"),
    [
        ("b::f", "#define IN a::\nint n = IN f(); ⚠macro-argument"),
        ("a::g", "#define IN a::\n#define CALL IN f() ⚠macro-argument"),
        ("a::g", "#define MEMBER ::f() ⚠macro-argument\nint n = a MEMBER;"),
    ],
)
def test_a_qualifier_that_cannot_follow_is_a_finding(new, code):
    assert_marked(rule("a::f", new), f"#include <lib.h>\n{code}\n")


def test_a_qualifier_that_some_builds_do_without():
    code = """#ifdef FLAT
#define SPACE(name)
#else
#define SPACE(name) lib::name
#endif
namespace lib::util { struct «Equals→Same» { struct Text {}; }; }
SPACE(util)::«Equals→Same»::Text compare;
"""
    assert_marked(rule("lib::util::Equals", "lib::util::Same"), code)


@pytest.mark.parametrize(
    ("body", "use"),
    [
        ("k =", "M"),
        ("k +=", "M"),
        ("out <<", "M"),
        ("in >>", "M"),
        ("k &&", "M"),
        ("k++,", "M"),
        ("++", "M"),
        ("(void)", "M"),
        ("case 1:", "switch (k) { M"),
    ],
)
def test_an_operand_is_not_declared(body, use):
    end = " }" * use.count("{")
    assert_marked(rule("x", "z"), f"#define M {body}\nint «x→z», k;\nvoid f() {{ {use} «x→z»;{end} }}\n")


@pytest.mark.parametrize("body", ["int *", "T &&", "Array<int>", "A<B<int>>", "int k,"])
def test_a_type_declares_the_word_after_it(body):
    assert_marked(rule("x", "z"), f"#define M {body}\nint «x→z»;\nvoid f() {{ M x = g(); h(x); }}\n")


@pytest.mark.parametrize(
    ("old", "body", "code"),
    [
        ("a::x", "using namespace", "namespace a { int @; } M a; int n = @;"),
        ("a::x", "using", "namespace a { int @; } M a::@; int n = @;"),
        ("S::x", "typedef", "struct S { int @; }; struct O { int x; }; M S Q; int f(Q q) { return q.@; }"),
        ("B::x", ": public", "struct B { virtual int @(); }; struct D M B { int @(); };"),
        ("S::x", "struct", "M S { int @(); int f() { return @(); } }; int x();"),
        ("E::x", "enum", "M E { @ = 3 }; int n = E::@ + @;"),
        ("x", "extern", "int @; int f() { M int @; return @; }"),
        ("x", "for", "int @; int f() { M (int x = 0; x < 3; ++x) g(x); return @; }"),
        ("x", "if", "int @; int f() { M (int x = g()) h(x); return @; }"),
        ("x", "goto", "int @; int f() { M x; x: return @; }"),
    ],
)
def test_a_keyword_under_another_name(old, body, code):
    assert_marked(rule(old, old[:-1] + "z"), marking(f"#define M {body}\n{code}\n", "@"))


@pytest.mark.parametrize("parameters", ["TAKES", "(int) const"])
def test_an_override_whose_parameters_a_macro_holds_is_a_finding(parameters):
    code = """#define TAKES (int a) const
struct B { virtual int «f→g» TAKES { return a; } }; ⏸
struct D : B { int f %s { return 2; } }; ⚠unresolved
"""
    assert_marked(rule("B::f", "B::g"), code % parameters)


@pytest.mark.parametrize("body", ["s.", "a::"])
def test_a_pattern_matches_no_call_of_a_member(body):
    assert_marked(pattern("f($X)", "g($X)"), f"#define M {body}\nint n = M f(1) + «f→g»(2);\n")


def test_a_replacement_after_an_open_operator_keeps_its_meaning():
    code = "#define LESS 9 -\nint f() { return LESS «next(2)→(2 + 1)»; }\n"
    assert_marked(pattern("next($X)", "$X + 1"), code)


@pytest.mark.parametrize(("body", "call"), [(", 2", "f(k M)"), ("2,", "f(M k)")])
def test_a_macro_that_adds_an_argument_is_a_pack(body, call):
    assert_marked(pattern("f($X)", "g($X)"), f"#define M {body}\nint n = {call}; ⚠pattern-pack\n")
