"""How the marked token is read, told by the types of the nodes above it."""

import pytest

from kpsmigrate.cpp.syntax import parsing
from kpsmigrate.cpp.syntax.tree import node_at, run_around
from tests.cpp.support import marked_variant

READINGS = {
    "void f() { T x(@y); }": "argument_list init_declarator declaration",
    "struct Y {}; void f() { T x(@Y); }": "parameter_declaration parameter_list",
    "int y; T x(@y);": "argument_list",
    "T x(@Y);": "parameter_declaration",
    "void f() { V<T> a(m * @k); }": "binary_expression argument_list",
    "void f() { T* @p(q); }": "pointer_declarator init_declarator",
    "void f() { const T& @r(a.b()); }": "reference_declarator",
    "void f() { T& @r(q); }": "reference_declarator",
    "void f(int a) { a * @b; }": "binary_expression expression_statement",
    "void f() { archive & @x; }": "binary_expression expression_statement compound_statement",
    "void f() { ok && @g(x); }": "call_expression binary_expression",
    "void f() { g(*@p)(1); }": "pointer_expression",
    "struct T {}; void f() { T (@x); }": "parenthesized_declarator declaration",
    '#include "lib.h"\nvoid f() { Guard (@x); }': "parenthesized_declarator declaration",
    '#include "lib.h"\nvoid f() { Lock (@x); }': "argument_list call_expression",
    "void f(int a) { x = a @< b && c > ::d; }": "binary_expression binary_expression",
    "void f(int a) { x = a@<b&&c>::d; }": "binary_expression binary_expression",
    "bool f(int n) { return unseen @< n && k > (2); }": "binary_expression binary_expression",
    "bool f(int n) { return unseen @< sizeof(n) && k > (2); }": "template_argument_list",
    '#include "lib.h"\nbool x = limit @< b && c > ::d;': "binary_expression",
    '#include "lib.h"\nbool x = Both @< b && c > ::d;': "template_argument_list",
    "void f(int a) { g(a @< b, c > (d)); }": "binary_expression argument_list",
    "void f() { v = {K * @N, N, 1}; }": "binary_expression initializer_list",
    "void f() @{};": "compound_statement function_definition",
    "void f() { EACH(i, n) { @g(); } }": "call_expression expression_statement",
    "void f() { if (a) T @b; }": "declaration compound_statement if_statement",
    "class API @Widget FINAL : Base { int a; };": "class_specifier",
    "struct stat @info;": "declaration",
    "struct A { API Foo @x GUARDED_BY(mu); };": "field_declaration field_declaration_list",
    "struct A { int (A::*@f)(); };": "pointer_declarator parenthesized_declarator",
    "struct A : B { using B::x, B::@y; };": "qualified_identifier using_declaration",
    "typedef int (STDCALL *@F)(void);": "pointer_declarator parenthesized_declarator",
    "void f(int @a, T* = 0);": "parameter_declaration parameter_list function_declarator",
    "void f() { CHECK(const int*, a.@b); }": "field_expression argument_list call_expression",
    "void f() { CHECK(int*, Map<A, B>::@x); }": "qualified_identifier",
    "auto f = [@x{1}] {};": "lambda_capture_initializer",
    "template <class T> concept K = requires(T t) { {t} noexcept -> @Num; };": "type_descriptor",
    "void f(const ELEMENT(T)* @p, T& q) {}": "pointer_declarator parameter_declaration",
    "void f(ELEMENT(T)* @p, T& q) {}": "pointer_declarator parameter_declaration",
    "void f() { STACK_OF(T)* @p = q; }": "pointer_declarator init_declarator",
    '#include "lib.h"\nS s(limit * @n);': "binary_expression argument_list",
    "#include <sys/types.h>\nint a = (u_char)@-b;": "unary_expression cast_expression",
    "#define N 4\nint a = f(N * @b);": "binary_expression argument_list",
    "#define N (2 * PI)\n#define M N\nint a = (M * @b);": "binary_expression parenthesized_expression",
    "bool a = *p < 3 && (int)@k >= 0;": "cast_expression binary_expression binary_expression init_declarator",
    "bool a = i < n && @k > -1;": "binary_expression binary_expression init_declarator",
    "int a = size_v<@T> - 1;": "type_descriptor template_argument_list",
    "int a = (Stream::pos_type)-@b;": "unary_expression cast_expression",
    "int a = (std::streamoff)-@b;": "unary_expression cast_expression",
    "namespace n { int data_type; }\nint a = (n::data_type)@-1;": "binary_expression init_declarator",
    "void f() { K<<<1, @n>>>(a); }": "kernel_call_syntax",
    "enum : unsigned { @A = 1 };": "enumerator enumerator_list",
    "struct A { PyObject_HEAD char* @p; };": "pointer_declarator field_declaration",
    "struct A { unsigned @a : 1 = 0; };": "field_declaration",
    "void f() { if consteval { @g(); } }": "call_expression expression_statement",
    "DECLARE(a) typedef struct { int b; } @T;": "type_definition",
    "#define M(n) int n##_x = @y + #n": "binary_expression init_declarator",
    "#define ITEMS a, @b, c = 2,": "",
}
HEADER = "struct Guard {}; void Lock(int); extern int limit; template <bool> struct Both;"


@pytest.mark.parametrize(("code", "expected"), READINGS.items())
def test_reading(code, expected):
    variant, position = marked_variant(code, lib=HEADER)
    above = [node.type for node in node_at(variant, position).ancestors()]
    assert above[: len(expected.split())] == expected.split()
    assert run_around(variant, position).is_readable


def test_a_c_file_is_read_as_c():
    variant, position = marked_variant("int f(int class) { int @new = class; return new; }", "main.c")
    assert node_at(variant, position).parent.type == "init_declarator"


def test_a_flaw_spoils_only_its_brackets():
    variant, position = marked_variant("void f() { int @a = g(1 2 3); int b; }")
    assert run_around(variant, position).is_readable
    assert not run_around(variant, variant.code.index("2")).is_readable


def test_only_the_statement_is_parsed_and_only_once(monkeypatch):
    parsed, parse = [], parsing.parse
    monkeypatch.setattr(parsing, "parse", lambda code, grammar: parsed.append(code) or parse(code, grammar))
    variant, position = marked_variant("namespace n { void f() { int a; int @b = 1; int c; } int d; }")
    assert node_at(variant, position) == node_at(variant, position)
    assert parsed == ["void _(){ int b = 1;}"]


def test_nodes_span_the_code_and_not_its_stand_ins():
    variant, position = marked_variant("API struct @S { int a; int b; } s;")
    specifier = node_at(variant, position).parent
    assert specifier.text == "struct S { int a; int b; }"
    assert [member.text for member in specifier.field("body").children] == ["int a;", "int b;"]
