"""Members that depend on `#if` arms."""

import pytest

from tests.kinds.name.typed.support import assert_doubted


@pytest.mark.parametrize(
    "code",
    [
        "struct S : A {\n#ifdef OWN\n int n;\n#endif\n }; int f(S s) { return s.@; }",
        "struct P { A v; }; struct S : P {\n#ifdef OWN\n B v;\n#endif\n }; int f(S s) { return s.v.@; }",
        "A v; struct S {\n#ifdef OWN\n B v;\n#endif\n int f() { return v.@; } };",
        "int f(A a, B b) { auto x =\n#ifdef OTHER\n b;\n#else\n a;\n#endif\n return x.@; }",
        "struct P { A* operator->(); }; struct S : P {\n#ifdef Q\n B* operator->();\n#endif\n }; "
        "int f(S s) { return s->@; }",
        "A g(int); B g(int, int); int f() { return g(1\n#ifdef Q\n, 2\n#endif\n).@; }",
        "struct S { A a; struct { B a; } in; }; int f(S s) { return s\n#ifdef Q\n .in\n#endif\n .a.@; }",
        "using T = A;\n#ifdef Q\n#define T B\n#endif\nint f(T t) { return t.@; }",
    ],
)
def test_the_field_of_one_of_two_classes_is_left_to_a_person(code):
    assert_doubted(code)
