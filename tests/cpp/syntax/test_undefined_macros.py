"""A library's macros are out of sight, and the code around them is read as a compiler would read it."""

import pytest

from tests.harness import assert_marked
from tests.kinds.name.support import rule

LIBRARY = "#include <lib.h>\n"
VARIABLE = '[[rule]]\nkind = "variable"\nfrom = "old"\nto = "fresh"\n'


@pytest.mark.parametrize(
    "body",
    [
        "Py_BEGIN_ALLOW_THREADS «old→fresh»(n); Py_END_ALLOW_THREADS",
        "HANDLE_ERRORS «old→fresh»(n); use(«old→fresh»); END_HANDLE_ERRORS",
        "TRACE_CALL «old→fresh»(n); «old→fresh»(n);",
        "Py_BEGIN_ALLOW_THREADS «old→fresh» = n; Py_END_ALLOW_THREADS",
        "Py_BEGIN_ALLOW_THREADS *«old→fresh» = n; Py_END_ALLOW_THREADS",
        "TRACE_CALL «old→fresh» = n; TRACE_CALL return;",
        "LARGE_INTEGER old = n; use(old);",
        "LOCK_TYPE old(n); old.release();",
        "HANDLE old(n);",
    ],
)
def test_a_statement_after_a_macro_with_no_semicolon(body):
    assert_marked(rule("old", "fresh"), f"{LIBRARY}Hook «old→fresh»;\nvoid f(int n) {{ {body} }}\n")


@pytest.mark.parametrize(
    "code",
    [
        "void f() { HANDLE_ERRORS try { g(); } catch (E& «old→fresh») { use(«old→fresh»); } }",
        "void f() { TRACE for (int «old→fresh» = 0;;) { use(«old→fresh»); } }",
        "struct S { DEVICE INLINE S(int «old→fresh») : a(«old→fresh»), b(«old→fresh») {} int a, b; };",
    ],
)
def test_a_variable_behind_a_macro(code):
    assert_marked(VARIABLE, LIBRARY + code)


@pytest.mark.parametrize("head", ["class Old DECL_FINAL", "class LIB_API Old SEALED : public Base"])
def test_a_macro_after_the_name_of_a_class(head):
    code = f"{head.replace('Old', '«Old→New»')} {{ «Old→New»(); }};\n«Old→New»* p;\n"
    assert_marked(rule("Old", "New"), LIBRARY + code)


def test_a_variable_in_capitals_after_a_tag():
    assert_marked(rule("ORIGIN", "START"), "struct Point «ORIGIN→START» {1, 2};\nint x = «ORIGIN→START».x;\n")


@pytest.mark.parametrize(
    "head", ["namespace a __attribute__((cold))", "inline namespace a", "namespace a::b"]
)
def test_a_namespace_that_holds_only_a_macro(head):
    name = "a::b" if "::" in head else "a"
    code = f"#define DECLARE int «Old→New»();\n{head} {{ DECLARE }}\nint x = {name}::«Old→New»();\n"
    assert_marked(rule(f"{name}::Old", f"{name}::New"), code)


def test_a_function_in_capitals_after_a_macro():
    assert_marked(rule("OLD", "NEW"), LIBRARY + "LIB_API int «OLD→NEW»(int);\nint x = «OLD→NEW»(1);\n")


def test_a_call_after_a_pragma_operator():
    code = '#define NEW(x) (x) + 1\nint f(int n) { _Pragma("x") return old(n) * 3; } ⚠macro-misfit\n'
    assert_marked(rule("old", "NEW"), LIBRARY + code)


@pytest.mark.parametrize("path", ["a.c", "a.h", "a.cc"])
def test_a_declaration_after_two_macros(path):
    code = "void f() { USE_STD(a) USE_STD(b) Real «old→fresh» = g(); h(«old→fresh»); }\n"
    assert_marked(VARIABLE, {path: code})


def test_a_name_that_another_file_defines_as_a_macro():
    code = "void f() { ALIGNED_16 std::complex<float> «old→fresh»[2]; g(«old→fresh»); }\n"
    assert_marked(VARIABLE, {"a.cc": code, "other.cc": "#define old (1 + 2)\n"})


@pytest.mark.parametrize("body", ["", "check_it(x)"])
def test_a_macro_of_the_root_after_one_that_is_undefined(body):
    rules = '[[rule]]\nkind = "pattern"\nfrom = "verify($X)"\nto = "ensure($X)"\n'
    code = f"#define verify(x) {body}\nvoid f() {{ UNUSED_VARIABLE(a) «verify→ensure»(a); }}\n"
    assert_marked(rules, LIBRARY + code)


@pytest.mark.parametrize(
    "override",
    [
        "B& @(T) OVERRIDE;",
        "const char* @(T) OVERRIDE;",
        "void @(T UNUSED(a));",
        "RESULT(int) @(T);",
        "virtual RESULT(int) @(T a) OVERRIDE { return 1; }",
    ],
)
@pytest.mark.parametrize(
    "macros", [LIBRARY, "#define OVERRIDE override\n#define UNUSED(x)\n#define RESULT(type) type\n"]
)
def test_an_override_among_macros(macros, override):
    code = f"struct T {{}};\nstruct B {{ virtual void @(T); }};\nstruct D : B {{ {override} }};\n"
    assert_marked(rule("B::old", "B::fresh"), macros + code.replace("@", "«old→fresh»"))


def test_a_macro_before_a_function_is_its_result_unless_that_is_a_constructor():
    code = "namespace n { RESULT(int) «old→fresh»(T*); void h() { «old→fresh»(0); } }\n"
    assert_marked(rule("n::old", "n::fresh"), LIBRARY + code)
    assert_marked(rule("Old", "New"), LIBRARY + "struct «Old→New» { PROPERTY(a) «Old→New»(int); };\n")


def test_a_function_in_capitals_that_returns_a_struct():
    code = "static struct Point LERP(struct Point «old→fresh») { return «old→fresh»; }\n"
    assert_marked(VARIABLE, {"a.c": code})


@pytest.mark.parametrize("path", ["a.c", "a.h", "a.cc"])
def test_a_definition_after_a_row_of_macros(path):
    row = LIBRARY + "CHECK(a) CHECK(b) CHECK(c) CHECK(d)\n"
    union = "union U { int «old→fresh»; }; struct O { int old; };\nint n = ((union U*)0)->«old→fresh»;\n"
    assert_marked(rule("U::old", "U::fresh"), {path: row + union})
    assert_marked(rule("old", "fresh"), {path: row + "int «old→fresh»;\nint f() { return «old→fresh»; }\n"})
