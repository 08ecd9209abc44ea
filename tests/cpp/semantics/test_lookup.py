"""What the name after each `@` means."""

import pytest

from kpsmigrate.cpp.syntax.names import name_ending_at, written
from tests.cpp.support import marked_variant

LIBRARY = "namespace lib { struct T {}; inline namespace v1 { int f(); } namespace inner { int g(); } }"


def meanings(code):
    """The last name of each binding's alias chain. A local has none."""
    variant, position = marked_variant(f'#include "lib.h"\n{code}', lib=LIBRARY)
    name = name_ending_at(variant, position, variant.next_token(position)[0])
    bindings = variant.source.codebase.lookup.resolve(variant, name.start, name.spelling)
    assert all(each.declaration for each in bindings)
    return {written(each.alias_chain[-1]) if each.alias_chain else "local" for each in bindings}


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("namespace lib::inner { @T t; }", {"lib::T"}),
        ("namespace lib::inner { struct T {}; @T t; }", {"lib::inner::T"}),
        ("namespace lib::inner { @T t; struct T {}; }", {"lib::T"}),
        ("struct T {}; namespace lib { ::@T t; }", {"T"}),
        ("namespace l = lib; l::@T t;", {"lib::T"}),
        ("using U = lib::T; @U u;", {"lib::T"}),
        ("using namespace lib; int a = inner::@g();", {"lib::inner::g"}),
        ("int g(); int lib::inner::g() { return @g(); }", {"lib::inner::g"}),
        ("struct B { int n; }; struct D : B { int m() { return @n; } };", {"B::n"}),
        ("int n; int m(int n) { return @n; }", {"local"}),
        ("int n; int m() { { int n; } return @n; }", {"n"}),
        ("struct A {};\n#if X\nusing U = A;\n#else\nusing U = lib::T;\n#endif\n@U u;", {"A", "lib::T"}),
        ("struct T {};\n#define USE @T t;\nUSE\nnamespace lib { USE }", {"T", "lib::T"}),
    ],
)
def test_a_name(code, expected):
    assert meanings(code) == expected
