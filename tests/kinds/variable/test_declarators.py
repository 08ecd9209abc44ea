"""Declarations whose shape hides the name, or the end of its scope."""

import pytest

from tests.harness import assert_marked

RULE = '[[rule]]\nkind = "variable"\nfrom = "ctx"\nto = "dev_ctx"\n'

ANY_TYPE = {
    "conversion-call": "void f() { int @ = s.operator std::string().size() + S::operator int(); g(@); }",
    "operator-call": "void f() { T* @ = &operator*(); operator[](@).g(); }",
    "alternative-tokens": "void f(int and a) { T bitand @ = a; @ xor_eq 1; }",
    "unbraced-switch": "void f() { switch (int @ = 1) case 1: ++@; g(ctx); }",
    "throw-as-an-operand": "void f() { int @ = a ? b : throw c; g(@); }",
    "new-constant": "void f() { auto @ = new const S{2}; delete[] (T*) @; }",
    "before-an-ellipsis": "void f(const char* @...) { g(@); }",
    "pack-of-arrays": "template <int... N> void f(int (&...@)[N]) { g(@...); }",
    "bound-is-another": "const int ctx = 2; void f() { int @[ctx]; g(@); }",
    "deleted-function": "bool operator<(A @, B b) = delete;",
    "pointer-as-a-default": "template <class T = const U*, class = V&> void f(T @) { g(@); }",
    "comparison-in-arguments": "template <class T> enable_if_t<sizeof(T) >= 4> f(T @) { g(@); }",
    "macro-for-constexpr": "void f() { if CONSTEXPR (int @ = 1; @) g(@); }",
    "macro-for-access": "class S { signals: void f(int @); public slots: void g(int @) { h(@); } };",
    "constructor-after-a-macro": "struct S { HOST_DEVICE S(int @) : a(@), b(@) {} int a, b; };",
    "function-in-capitals": "INLINE T* GEMM(M& @) NOEXCEPT { return g(@); }",
    "types-in-capitals": "API inline OUT_T copy(IN_T @, IN_T b, OUT_T c) { return g(@); }",
    "value-in-arms": "void f() { int @\n#if A\n= 1;\n#else\n= 2;\n#endif\ng(@); }",
    "decltype-base": "struct A { int ctx; } a; void f(int @) { struct L : decltype(a) { int b = ctx; }; }",
    "in-an-argument": "#define SET(l, r) l = *r\nstruct T; void f() { SET(T& @, g()); h(@); }",
    "argument-passed-on": "#define A(l) l = 1\n#define B(l) A(l)\nvoid f() { { B(int @); h(@); } h(ctx); }",
    "argument-heads-a-loop": "#define EACH(d, c) for (d : c)\nvoid f() { EACH(int @, a) g(@); h(ctx); }",
    "argument-in-a-block": "#define ONCE(s) do { s } while (0)\nvoid f() { ONCE(int @ = 1; g(@);); h(ctx); }",
    "type-from-a-macro": "#define ENTRY(T) struct { T* next; }\nvoid f() { ENTRY(n) @ = {0}; g(@); }",
    "type-from-an-unknown-macro": "void f(ElfW(Addr) @, const PTR(A) b) { g(@); }",
    "access-after-a-macro": "class S { Q_OBJECT signals: void f(int @) { g(@); } };",
    "value-of-a-decltype": "void f() { auto @ = decltype(a){a} + decltype(a)(1); g(@); }",
    "attribute": "void f(int @) { int a [[ctx, gnu::aligned(sizeof @)]] __attribute__((ctx, format(ctx))); }",
    "derived-class": "struct A { int ctx; }; void f(int @) { struct alignas(8) L : A { int b = ctx; }; }",
    "pasted-operator": "#define OP(op) S& operator op##=(S& a, S @) { return g(@); }",
    "macro-for-a-reference": "#define REF &\nvoid f() { T REF @ = a; g(@); }",
    "unnamed-class-of-an-alias": "void f(int @) { using C = struct { int ctx; }; g(@); }",
    "reference-in-parentheses": "struct B {}; void f() { B (&@) = y; g(@); }",
    "label-address": "void f(int @) { goto ctx; ctx: g(&&ctx, a && @); }",
    "gnu-designator": "void f(int @) { P p = {ctx: @, a: 1, ctx: @}; }",
    "function-pointer-of-a-named-type": "void f() { R (*@)(R) = g; @(1); }",
    "pointer-to-member-function": "void f() { int (S::*@)() = &S::f; (s.*@)(); }",
    "pointer-to-arrays": "struct R {}; void f() { R (*@)[2][2] = a; g(@); }",
    "after-a-line-splice": "void f() { int \\\n @ = 2; g(@); }",
    "wrapped-by-a-macro": "#define UNUSED(x) x __attribute__((unused))\nint f(int UNUSED(@)) { return @; }",
    "after-an-attribute": "void f() { int a = 1, __attribute__((cleanup(r))) @ = 2; g(@); }",
    "rvalue-reference": "void f() { std::string&& @(std::move(a)); g(@); }",
    "second-initialised-pointer": "void f() { R *b(&a), *@(b); g(@); }",
    "initialised-in-a-loop": "void f() { for (R *@(a), *e(a + 2); @ != e; ++@) {} }",
    "type-named-as-an-earlier-loop": "void f() { for (int node = 0;;) {} node* @; g(@); }",
    "loop-over-a-macro": "#define ADD(x) n += x;\nvoid f() { for (int @ = 0;;) ADD(@) n += ctx; }",
    "body-in-arms": "void f() { for (int @ = 0;;)\n#if A\ng(@);\n#else\nh(@);\n#endif\ng(ctx); }",
    "else-in-arms": "void f() { if (int @ = n) g();\n#if A\nelse g(@);\n#else\nelse h(@);\n#endif\n}",
    "requires-expression": "template <class T> int f(T @) requires requires { @.n; } { return @.n; }",
    "requires-parameters": "template <class T> int f(T @) requires requires(T a) { a.n; } { return @.n; }",
    "requires-clause": "template <class T> int f(T @) requires (sizeof(T) > 1) { return @.n; }",
    "bracketed-function-name": "int (max)(C& @) { return @.n; }",
    "returns-function-pointer": "int (*pick(int @))(int) { return table[@]; }",
    "member-function-pointer": "int f(int (C::*@)() const, C c) { return (c.*@)(); }",
    "local-function-pointer": "void f() { C (*@)(int) = g; @(1); }",
    "after-class-body": "void f() { struct { int a; } b, @ = {1}; g(@.a); }",
    "after-enum-body": "void f() { enum E { A } @ = A; g(@); }",
    "after-plain-block": "void f(int @) { { g(); } @ = 1; if (@) {} *@ = 2; }",
    "lambda-returns-struct": "void f() { auto g = []() -> struct S { int @ = 1; return {@}; }; }",
    "local-extern": "void f(int @) { { extern int ctx; g(ctx); } g(@); }",
    "shared-memory": "__global__ void f() { extern __shared__ int @[]; g(@); }",
    "unroll-count": "void f() { constexpr int @ = 2;\n#pragma unroll 2 * @\nfor (;;) {} }",
}


def test_a_statement_that_cannot_be_parsed_is_a_finding():
    assert_marked(RULE, "void f() { odd thing ctx = 1 2; g(ctx); } ⚠unparsed")


@pytest.mark.parametrize("text", ANY_TYPE.values(), ids=ANY_TYPE)
def test_a_variable_is_renamed_wholly(text):
    assert_marked(RULE, text.replace("@", "«ctx→dev_ctx»"))


def test_a_type_that_stands_before_a_block():
    assert_marked(RULE + 'types = ["C"]', "void f() { C a = [] { return g(); }(), «ctx→dev_ctx» = a; }")


def test_the_parameter_of_a_local_function_type_is_no_use():
    assert_marked(RULE + 'types = ["C"]', "int f(C «ctx→dev_ctx») { typedef int G(Other* ctx); }")


@pytest.mark.parametrize(
    "text",
    [
        "T *f(a, @) int a; T *@; { return @; }\nint g() { return ctx; }",
        "int f(@) { return @; }\nint g() { return ctx; }",
        "int f(a, @) char *a; { return @; }",
        "f(@) int @; { return @; }",
        "static f(a, @) { return @; }",
        "void f() { register @ = 1; g(@); }",
        "void f() { _Atomic(int) @ = 1; g(@); }",
        "typedef int ctx; int f(ctx) { return sizeof(ctx); }",
        "HANDLER(ctx) { return ctx; }",
    ],
)
def test_in_c(text):
    assert_marked(RULE, {"main.c": text.replace("@", "«ctx→dev_ctx»")})


def test_names_spelled_as_a_standard_library_does():
    marked = "CONSTEXPR _Tp* __get(_Alloc& __a, size_type @) NOEXCEPT { return __a.g(@); }"
    assert_marked(RULE.replace('"ctx"', '"__n"'), marked.replace("@", "«__n→dev_ctx»"))


@pytest.mark.parametrize(
    "text",
    [
        "#define SET(l, r) auto t = r; l = *t\nvoid f() { SET(int ctx, g(ctx)); }",
        "#define IF(c, s) if (c) s\nvoid f() { IF(a, int ctx = 1;) g(ctx); }",
        "void f() { SET(int ctx, g()); h(ctx); }",
    ],
)
def test_an_argument_whose_scope_is_in_doubt(text):
    assert_marked(RULE, text + " ⚠macro-argument")


def test_a_macro_that_its_header_undefines_takes_no_arguments_elsewhere():
    header = "#define res(i, j) r_##i##j\nint a = res(0, 0);\n#undef res\n"
    marked = '#include "a.h"\nvoid f(int @) { M res(@, @); }'.replace("@", "«ctx→dev_ctx»")
    assert_marked(RULE, {"a.h": header, "main.h": marked})


def test_a_parameter_of_a_member_that_a_macro_defines():
    marked = "#define NEW_IF(c) void* f(int @) { return g<c>(@); }\n#define NEW NEW_IF(1)\nstruct S { NEW };"
    assert_marked(RULE, marked.replace("@", "«ctx→dev_ctx»"))
