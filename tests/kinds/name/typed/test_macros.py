"""Members that depend on macros."""

import pytest

from tests.kinds.name.support import check, rule
from tests.kinds.name.typed.support import assert_doubted, assert_follows


@pytest.mark.parametrize(
    "code",
    [
        "#define FIELD @\nint f(A a) { return a.FIELD; }",
        "#define FIELD n\nstruct S : A { int f(B b) { return b.FIELD; } };",
        "struct S { A in; }; B in;\n#define count in.@\nint f(S s) { return s.count; }",
        "#define GET() @\nint f(A a) { return a.GET(); }",
        "#define ID(x) x\nint f(A a) { return a.ID(@); }",
        "struct S { A in; }; B in;\n#define OF(s, path) s.path\nint f(S s) { return OF(s, in.@); }",
        "struct S { A in; }; B in; int i = __builtin_offsetof(S, in.@);",
        "#define WITH(T, code) { T x; code; }\nint f(B x) { WITH(A, x.@ = 1) return x.n; }",
        "#define EACH(x, v) for (auto& x : v)\nint f(B x) { A v[2]; EACH(x, v) { x.@++; } return x.n; }",
        "#define EACH(v) for (auto& it : v)\nint f(B it) { A v[2]; EACH(v) it.@++; return it.n; }",
        "#define ALL(F, ...) F(__VA_ARGS__)\n#define GET(x, m) o.m\nint f(A o) { return ALL(GET, 1, @); }",
        "#define OBJ a.\nint f(A a) { return OBJ @; }",
        "#define GET(m) o.m\n#define ALIAS GET\nint f(A o) { return ALIAS(@); }",
        "#define SECOND(x, m) o.m\n#define ALL(...) SECOND(__VA_ARGS__)\nint f(A o) { return ALL(1, @); }",
        "#define METHOD(name) int S::name(A x)\nstruct S { int g(A); }; B x; METHOD(g) { return x.@; }",
        "#define PARAMS A x\nB x; int g(PARAMS) { return x.@; }",
        "#define GETTER(T, name) T get_##name();\nstruct P { B get_x(); }; struct S : P { GETTER(A, x) }; "
        "int f(S s) { return s.get_x().@; }",
        "#define FIELD(T, name) T name##_;\nB x_; struct S { FIELD(A, x) int f() { return x_.@; } };",
        "#define EACH(d, v) for (d : v)\nint f(B x) { A v[2]; EACH(A& x, v) x.@++; return x.n; }",
        "#define DECL using Foo = A;\nDECL int f(Foo t) { return t.@; }",
        "#define FN(T, name) T name(int);\nB g(long); FN(A, g) int f() { return g(1).@; }",
        "#define OPS(T) T* operator->();\nstruct P { B* operator->(); }; struct S : P { OPS(A) }; "
        "int f(S s) { return s->@; }",
        "#define DISPATCH(T, ...) [&] { using data_t = T; return __VA_ARGS__(); }()\nusing data_t = B; "
        "int f() { return DISPATCH(A, [&] { return data_t().@; }); }",
    ],
)
def test_the_field_of_one_of_two_classes_follows(code):
    assert_follows(code)


@pytest.mark.parametrize(
    "code",
    [
        "#define INIT(m) m(0)\nstruct P { int @; P(int f) : INIT(@) {} };",
        "#define FIELDS(X) X(int, @) X(int, h)\n#define DECL(T, m) T m;\n#define COPY(T, m) m = o.m;\n"
        "struct P { FIELDS(DECL) void g(P o) { FIELDS(COPY) } }; int k(P p) { return p.@; }",
    ],
)
def test_a_member_follows(code):
    assert_follows(code, "P::f")


@pytest.mark.parametrize(
    "code",
    [
        "#define N(p) p->@\nint f(A* p) { return N((long)p); }",
        "#define CLASS(N) struct N : A\nCLASS(S) { int g() { return @; } }; int f(S s) { return s.@; }",
        "#define BEGIN(N) struct N : A {\n#define END };\nBEGIN(S) int g() { return @; "
        "} END int f(S s) { return s.@; }",
        "struct S { B x; A y; };\n#define x y\nint f(S s) { return s.x.@; }",
        "#define P1(F, a) F(a)\n#define P2(F, a, b) F(a) + F(b)\n#define PICK(a, b, c, M, ...) M\n"
        "#define ALL(F, ...) PICK(F, __VA_ARGS__, P2, P1)(F, __VA_ARGS__)\n#define GET(m) o.m\n"
        "#define SUM(T, ...) int sum(T o) { return ALL(GET, __VA_ARGS__); }\nSUM(A, @)",
        "#define CAT(a, b) a##b\n#define P1(a) o.a\n#define ALL(...) CAT(P, 1)(__VA_ARGS__)\n"
        "int f(A o) { return ALL(@); }",
        "#define CAT(a, b) a##b\n#define P1(a) o.a\nstruct S : B { int f(A o) { return CAT(P, 1)(@); } };",
        "#define P1(a) o.a\n#define PICK(a, M) M\n#define ALL(...) PICK(1, P1)(__VA_ARGS__)\n"
        "int f(A o, int n) { return ALL(@); }",
        "#define TYPE(name) typedef A name##_t;\nTYPE(foo) int f(foo_t t) { return t.@; }",
        "#define DECL(name) struct name##Impl : A {};\nDECL(Foo) int f(FooImpl t) { return t.@; }",
        "#define DECL(name) namespace name { using T = A; }\nDECL(x) int f(x::T t) { return t.@; }",
        "#define VAR A v;\nB v; namespace x { VAR int f() { return v.@; } }",
        "#define VAR(name) A name;\nB v; namespace x { VAR(v) int f() { return v.@; } }",
        "#define T B\n#undef T\nusing T = A; int f(T t) { return t.@; }",
        "#define g(x) B()\n#undef g\nA g(int); int f() { return g(1).@; }",
        "struct S { B h(int); A g(int); };\n#define h(x) g(x)\nint f(S s) { return s.h(1).@; }",
    ],
)
def test_the_field_of_one_of_two_classes_is_left_to_a_person(code):
    assert_doubted(code)


@pytest.mark.parametrize(
    "code",
    [
        "struct P { virtual int @(); };\n#define CLASS(N) struct N : P\nCLASS(S) { int @() { return 1; } };",
        "struct P { virtual int @(); };\n#define BASES : public P\nstruct S BASES { int @(); };",
        "#define METHOD(m) virtual int m\nstruct P { METHOD(@)(int); }; struct S : P { METHOD(@)(int); }; "
        "int g(P p) { return p.@(1); }",
        "#define METHOD(m) virtual int m\nstruct P { virtual int @(int); }; struct S : P { METHOD(@)(int); "
        "};",
        "#define FWD(m) int m() { return in.m(); }\nstruct P { int @(); }; struct W { P in; FWD(f) }; "
        "int g(W w) { return w.f(); }",
        "#define INIT(m) m(m)\nstruct P { int @; P(int f) : INIT(f) {} };",
    ],
)
def test_a_member_is_left_to_a_person(code):
    assert_doubted(code, "P::f")


@pytest.mark.parametrize(
    "code",
    [
        "#define FWD(m) int m() { return in.m(); }\nstruct P { int f(); }; struct W { P in; FWD(f) }; "
        "int g(W w) { return w.@(); }",
    ],
)
def test_the_member_of_w_is_left_to_a_person(code):
    assert_doubted(code, "W::f")


def test_a_file_that_a_function_includes_sees_its_locals():
    assert_follows({"main.cc": 'B x; int f(A x) {\n#include "body.inc"\n}', "body.inc": "return x.@;"})


LIST = "#define KINDS(X) X(TTY, tty)\n#define INIT(name) void uv_##name##_init();\nINIT(idle)\n"


def test_an_item_of_a_list_is_pasted_only_by_the_macros_that_the_list_is_given():
    enum = "#define X(upper, lower) UV_##upper,\nenum { KINDS(X) };\n"
    check(rule("uv_tty_init", "New"), LIST + enum + "void «uv_tty_init→New»();")


def test_a_list_may_paste_a_name():
    calls = "#define X(upper, lower) uv_##lower##_init();\nvoid f() { KINDS(X) }\n"
    check(rule("uv_tty_init", "New"), LIST + "void uv_tty_init(); ⚠token-paste\n" + calls)


def test_a_macro_may_be_empty_in_some_configurations():
    macro = "#ifdef Q\n#define LOCAL A x;\n#else\n#define LOCAL\n#endif\n"
    assert_follows(macro + "int f(A x) { { LOCAL return x.@; } }")


def test_a_class_that_is_defined_under_a_macros_name_is_no_librarys():
    assert_doubted("#define IMPL Fast\nstruct IMPL { A a; };\nint f(Fast fast) { return fast.a.@; }")


def test_a_struct_whose_typedef_a_macro_names_is_a_finding():
    assert_doubted("#define TYPE A\ntypedef struct { int @; } TYPE;\nint f(A a) { return a.@; }", "A::n")
