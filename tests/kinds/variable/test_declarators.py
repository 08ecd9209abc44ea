"""Declarations whose shape hides the name, or the end of its scope."""

import pytest

from tests.harness import assert_marked

RULE = '[[rule]]\nkind = "variable"\nfrom = "ctx"\nto = "dev_ctx"\n'

ANY_TYPE = {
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


def test_the_parameter_of_a_local_function_type_is_no_use():
    assert_marked(RULE + 'types = ["C"]', "int f(C «ctx→dev_ctx») { typedef int G(Other* ctx); }")


def test_an_old_style_definition_in_c():
    marked = "T *f(a, @) int a; T *@; { return @; }\nint g() { return ctx; }"
    assert_marked(RULE, {"main.c": marked.replace("@", "«ctx→dev_ctx»")})
