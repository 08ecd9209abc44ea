"""Members that depend on designators and structured bindings."""

import pytest

from tests.kinds.name.typed.support import assert_doubted, assert_follows


@pytest.mark.parametrize(
    "code",
    [
        "struct P { using value_type = int; A a; B* begin(); }; P p = {{.@ = 1}};",
    ],
)
def test_the_field_of_one_of_two_classes_follows(code):
    assert_follows(code)


@pytest.mark.parametrize(
    "code",
    [
        "struct P { B x; A y; }; template <int I> auto get(P p) { if constexpr (I) return p.x; "
        "else return p.y; } template <> struct std::tuple_size<P> { static const int value = 2; }; "
        "template <std::size_t I> struct std::tuple_element<I, P> { using type = decltype(get<I>(P())); }; "
        "int f(P p) { auto [u, v] = p; return u.@ + v.n; }",
        "struct P {\n#ifdef X\n B x;\n#else\n A x;\n#endif\n B y; }; int f(P p) { auto [u, v] = p; "
        "return v.n; }",
        "struct P { P(A); B b; }; P p{{.@ = 1}};",
        "struct P { P(A); B b; }; void g(P); void f() { g({{.@ = 1}}); }",
        "struct P { P& operator=(A); int n; P(); }; void f(P p) { p = {.@ = 1}; }",
        "struct In { int i; A a; }; struct P { In in; B b; }; P p = {1, {.@ = 1}};",
        "struct R { B* begin(); }; A* begin(R); A* end(R); int f(R r) { for (auto x : r) return x.@; "
        "return 0; }",
    ],
)
def test_the_field_of_one_of_two_classes_is_left_to_a_person(code):
    assert_doubted(code)
