"""Code that leaves a namespace keeps the names that macros declare there."""

import pytest

from tests.harness import assert_marked
from tests.kinds.name.support import rule

LIST = "#define LIST(X) X(A) X(B)\n"


@pytest.mark.parametrize("move", [rule("n::d", "m"), rule("n::d::f", "m::f")])
@pytest.mark.parametrize(
    ("declared", "use"),
    [
        (LIST + "enum T {\n#define ITEM(e) T_##e,\nLIST(ITEM)\n#undef ITEM\n};", "«→n::»T_A"),
        (LIST + "enum T {\n#define ITEM(e) e = Code(Z),\nLIST(ITEM)\n#undef ITEM\n};", "«→n::»A + Z"),
        ('enum T {\n#define X(e) e,\n#include "list.def"\n};', "«→n::»B"),
        ("#define FLAG(x) extern int FLAGS_##x\nFLAG(v);", "«→n::»FLAGS_v + FLAGS_w"),
        ("#define ID(x) FLAGS_##x\n#define FLAG(x) extern int ID(x)\nFLAG(v);", "«→n::»FLAGS_v"),
        (LIST + "enum class T {\n#define ITEM(e) e,\nLIST(ITEM)\n#undef ITEM\n};", "A"),
    ],
)
def test_a_name_that_a_macro_declares(move, declared, use):
    files = {
        "a.h": f"#pragma once\nnamespace n {{\n{declared}\n}}\n",
        "list.def": "X(A)\nX(B)\n",
        "a.cc": f'#include "a.h"\nnamespace «n::d→m» {{\nint f() {{ return {use}; }}\n}}\n',
    }
    assert_marked(move, files)


@pytest.mark.parametrize("move", [rule("n::d", "m"), rule("n::d::f", "m::f")])
@pytest.mark.parametrize("use", ["FLAGS_v", "v", "v_t(1)", "vHandle()"])
def test_a_name_that_a_macro_from_outside_may_declare(move, use):
    files = {
        "a.h": "#pragma once\n#include <flags.h>\nnamespace n {\nDECLARE_int32(v);\n}\n",
        "a.cc": f'#include "a.h"\nnamespace n::d {{\nint f() {{ return {use}; }} ⚠lost-scope\n}}\n',
    }
    assert_marked(move, files)


@pytest.mark.parametrize(
    ("call", "use"),
    [
        ("DECLARE_int32(v);", "n::FLAGS_v + FLAGS_w + value"),
        ("DECLARE_int32(v);", "[](int FLAGS_v) { return FLAGS_v; }(1)"),
        ("TEST(Suite, v) {}", "FLAGS_v"),
        ("void g() { CHECK(v); }", "FLAGS_v"),
    ],
)
def test_a_name_that_no_such_macro_declares(call, use):
    files = {
        "a.h": f"#pragma once\n#include <flags.h>\nnamespace n {{\n{call}\n}}\n",
        "a.cc": f'#include "a.h"\nnamespace «n::d→m» {{\nint f() {{ return {use}; }}\n}}\n',
    }
    assert_marked(rule("n::d", "m"), files)
