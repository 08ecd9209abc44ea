"""Members that depend on the standard library and other libraries."""

import pytest

from tests.kinds.name.typed.support import assert_doubted, assert_follows


@pytest.mark.parametrize(
    "code",
    [
        "struct Del { using pointer = A*; void operator()(A*); }; "
        "int f(std::unique_ptr<B, Del> p) { return p->@ + p.get()->@; }",
        "struct It { using value_type = A; using difference_type = int; using pointer = A*; "
        "using reference = B; using iterator_category = std::input_iterator_tag; B operator*(); }; "
        "int f(std::iterator_traits<It>::value_type v) { return v.@; }",
        "int f(std::conditional_t<sizeof(int) == 4, A, A> a, std::conditional_t<false, A, B> b, "
        "std::conditional_t<0, A, B> c) { return a.@ + b.n + c.n; }",
        "B top(); struct S : std::stack<A> { int f() { return top().@; } };",
    ],
)
def test_the_field_of_one_of_two_classes_follows(code):
    assert_follows(code)


@pytest.mark.parametrize(
    "code",
    [
        "struct Del { void operator()(A*); }; int f(std::unique_ptr<A, Del> p, std::unique_ptr<A, void "
        "(*)(A*)> q, std::unique_ptr<A, std::function<void(A*)>> r) { return p->@ + q->@ + r->@; }",
        "int f(A a) { return std::make_pair(std::ref(a), 1).first.@; }",
        "int f(A a) { return std::get<0>(std::make_tuple(std::ref(a), 1)).@; }",
        "int f(std::optional<int> o) { return o.transform([](int) { return A(); })->@; }",
        "int f(lib::Pool p) { return p.run([] { return A(); }).@; }",
        "int f(lib::Pool p, A a) { return p.keep(a)->@; }",
        "int f(A a) { return lib::pool().keep(a)->@; }",
        "A make(); int f(lib::Call<&make> c) { return c.get().@; }",
        "int f(lib::Pool p, A a) { auto q = &p; return q->keep(a)->@; }",
        "int f(std::optional<A> o) { o = {.@ = 1}; return 0; }",
        "namespace std { template <> struct default_delete<int> { A a; }; "
        "} int f(std::default_delete<int> h) { return h.a.@; }",
        "int f(std::common_type_t<A, A> a, std::invoke_result_t<A (*)()> b, std::tuple_element_t<0, "
        "std::tuple<A>> c) { return a.@ + b.@ + c.@; }",
        "struct O { B v; struct S : lib::Box<A> { int f() { return v.@; } }; };",
        "struct O : A { struct S : lib::Wrap<B> { int f() { return n; } }; };",
    ],
)
def test_the_field_of_one_of_two_classes_is_left_to_a_person(code):
    assert_doubted(code)


def test_a_using_declaration_keeps_the_arguments_of_an_alias():
    assert_follows("namespace a { using P = std::shared_ptr<A>; } using a::P; int f(P p) { return p->@; }")


def test_a_finding_names_the_class_that_is_out_of_sight():
    plan = assert_doubted('#include "made.h"\nnamespace op {} int f(op::Add add) { return add->@; }')
    assert "`op::Add`" in plan.findings[0].message


def test_the_arguments_of_a_call_may_lead_to_a_standard_function():
    assert_doubted("namespace a { int @(int, int); void f(std::string s) { max(s, s); } }", "a::max")
    assert_follows("namespace a { int @(std::string, int); void f(std::string s) { @(s, g()); } }", "a::max")
