"""Objects that something which cannot be followed may declare again."""

import pytest

from tests.kinds.name.typed.support import assert_doubted, assert_follows

CAT = "#define CAT(a, b) a##b\n"
EACH = "#define EACH(v, c) for (auto& v : c)\n"


@pytest.mark.parametrize(
    "code",
    [
        '#include "form.h"\nA x; struct S : Form { int f() { return x.n; } };',
        '#include "form.h"\nB x; struct S : Form { int f(); }; int S::f() { return x.@; }',
        '#include "form.h"\nA get() { return {}; } int Form::f() { return get().n; }',
        '#include "form.h"\nvoid g() { static A x; struct S : Form { int f() { return x.n; } }; }',
        "A x; struct S : lib::Box<B> { int f() { return x.n; } };",
        "struct P { B x; }; A x; struct S : LIB_BASE(P) { int f() { return x.n; } };",
        "#define DERIVES(b) : b\nstruct P { B x; }; A x; struct S DERIVES(P) { int f() { return x.n; } };",
        "#define MODEL(name) struct name : P\nstruct P { B x; }; A x; MODEL(S) { int f() { return x.n; } };",
        'struct F { B x; }; A x; TEST_CASE_METHOD(F, "name") { x.n = 1; }',
        "struct F { A x; }; B x; BENCHMARK_F(F, Name)(int state) { x.@ = 1; }",
    ],
)
def test_a_base_that_cannot_be_followed_may_have_the_object(code):
    assert_doubted(code)


@pytest.mark.parametrize(
    "code",
    [
        "A x; struct S { FIELD(B, x); int f() { return x.n; } };",
        "struct P { A x; }; struct S : P { FIELD(B, x); }; int f(S s) { return s.x.n; }",
        "struct S { A x; int f(V v) { foreach (const B& x, v) return x.n; } };",
        "void f(A x, V v) { EACH(x, v) { x.n++; } }",
        "struct S { A* x; int f() { LOCAL(B, x); return x->n; } };",
        "A* x; int f() { g_autoptr(B) x = 0; return x->n; }",
        "void f(V v) { struct A* p; EACH(struct B, p, v) { p->n++; } }",
        "A x; HANDLER(OnClick, x) { x.n = 1; }",
        "A* x; int f() { B lib_far lib_near * lib_only x = 0; return x->n; }",
        'A x; int f() {\n#include "locals.inc"\nreturn x.n; }',
        'A x; struct S {\n#include "fields.inc"\nint f() { return x.n; } };',
    ],
)
def test_what_is_defined_outside_the_root_may_declare_the_object(code):
    assert_doubted(code)


@pytest.mark.parametrize(
    "code",
    [
        "#define TEMP(T, name) T name##_tmp\nA a_tmp; int f() { TEMP(B, a); return a_tmp.n; }",
        CAT + "#define FIELD(T, m) T CAT(m, _);\nA x_; struct S { FIELD(B, x) int f() { return x_.n; } };",
        CAT + "#define LET_1(v) B v\nA x; int f() { CAT(LET_, 1)(x); return x.n; }",
        "#define VARS(T, ...) T __VA_ARGS__\nA x; int f() { VARS(B, w, x); return x.n; }",
        "#define GUARDED(d) d\nA x; struct S { GUARDED(B x); int f() { return x.n; } };",
        "#define FN(name, params) int name params\nA x; FN(f, (B x)) { return x.n; }",
        "#define CATCH catch (B& e)\nA e; int f() { try {} CATCH { return e.n; } return e.@; }",
        "#define IMPL(v, e) { B v; e; }\n#define WITH(v, e) IMPL(v, e)\nA x; void f() { WITH(x, x.n++) }",
        "#define WITH(d, e) { d; e; }\nA x; void f() { WITH(B x, x.n++) x.@++; }",
        EACH + "void f(A x) { B c[2]; f(x); EACH(x, c) if (x.n) f({}); else x.n++; }",
        EACH + "void f(A x) { B c[2]; f(x); EACH(x, c) do { f({}); } while (x.n); }",
        "#define VARS(T, ...) T __VA_ARGS__\nvoid f(A x) { f(x); if (f) { VARS(B, w, x); f({}); x.n++; } }",
        EACH + "A x; void f() { B c[2]; EACH(x, c) if (x.n) f(); else x.n++; }",
        "#define BEGIN(c) for (auto& x : c) {\n#define END }\nA x; void f() { B c[2]; BEGIN(c) x.n++; END }",
        "#ifdef FAST\n#define SETUP A x\n#else\n#define SETUP\n#endif\nB x; int f() { SETUP; return x.n; }",
        "#define SETUP A x\nB x; int f() {\n#ifdef FAST\nSETUP;\n#endif\nreturn x.n; }",
        "#define DECL A x;\nstruct P { B x; }; struct S : P {\n#if F\nDECL\n#endif\nint i = x.n; };",
    ],
)
def test_a_macro_of_the_root_may_declare_the_object(code):
    assert_doubted(code)


@pytest.mark.parametrize(
    "head",
    [
        "#if GPU\nusing Base = P;\n#else\nusing Base = Q;\n#endif\nstruct S : Base",
        "struct S\n#if GPU\n: P\n#endif\n",
        "struct S : std::conditional_t<(sizeof(int) > 1), Q, P>",
    ],
)
def test_a_base_that_only_some_builds_have_does_not_settle_the_object(head):
    assert_doubted(f"struct P {{ B x; }}; struct Q {{}}; A x;\n{head} {{ int f() {{ return x.@; }} }};")


def test_a_list_that_a_class_includes_may_declare_the_object():
    code = 'A x; struct S {\n#define FIELD(T, m) T m;\n#include "list.def"\nint f() { return x.n; } };'
    assert_doubted({"main.cc": code, "list.def": "FIELD(B, x)"})


@pytest.mark.parametrize(
    "code",
    [
        "A x; struct S : lib::Object { Q_OBJECT int f() { return x.@; } };",
        '#include "form.h"\nstruct P { A x; }; struct S : P, Form { int f(A y) { return x.@ + y.@; } };',
        "A* x; int f() { CHECK(x); CHECK_NE(x, nullptr); return x->@; }",
        "void f(V* all) { A* p; LIST_FOREACH(p, all, link) { p->@++; } }",
        "struct P { A mu; }; struct S : P { int v GUARDED_BY(mu); int f() REQUIRES(mu) { mu.@++; } };",
        "struct RPC { RPC(A); }; A x; struct S : RPC { S() : RPC(x) { x.@ = 1; } };",
        'A x; TEST_CASE("name") { x.@ = 1; }',
        "#define TRACE(v) log(v)\nA x; int f() { TRACE(x); return x.@; }",
        "#define SETUP B x\nint f() { static SETUP; struct S { A x; int g() { return x.@; } }; return x.n; }",
        "A c; struct S : std::stack<B> { int f() { return c.back().n; } };",
    ],
)
def test_what_shows_no_sign_of_a_declaration_hides_nothing(code):
    assert_follows(code)
