"""Members that depend on specialisations, deduction and instantiations."""

import pytest

from tests.kinds.name.typed.support import assert_doubted, assert_follows


@pytest.mark.parametrize(
    "code",
    [
        "template <class T> struct X { A v; }; template <> struct X<int> { B v; }; "
        "int f(X<const int> x) { return x.v.@; }",
        "template <class T> struct X { A v; }; template <> struct X<int> { B v; }; using R = int&; "
        "int f(X<R> x) { return x.v.@; }",
        "template <class T> struct X { A v; }; template <> struct X<char*> { B v; }; "
        "int f(X<const char*> x) { return x.v.@; }",
        "template <class T> struct X { A v; }; template <class T> struct X<T*> { B v; }; "
        "int f(X<int[2]> x) { return x.v.@; }",
        "template <class T> struct X { A v; }; template <class T> struct X<T[]> { B v; }; "
        "int f(X<int*> x) { return x.v.@; }",
        "template <class... T> struct X { A v; }; template <class T> struct X<T> { B v; }; "
        "int f(X<int, int> x) { return x.v.@; }",
        "template <class... T> struct X { A v; }; template <> struct X<> { B v; }; "
        "int f(X<int> x) { return x.v.@; }",
        "template <class T> struct X { A v; }; template <class R> struct X<R()> { B v; }; "
        "int f(X<int(int)> x) { return x.v.@; }",
        "template <bool T> struct X { B v; }; template <> struct X<1> { A v; }; "
        "int f(X<true> x) { return x.v.@; }",
        "template <class T> struct X { B v; }; template <> struct X<int> { A v; }; "
        "template <template <class> class C> struct Y { C<int> c; }; int f(Y<X> y) { return y.c.v.@; }",
        "template <class T> struct Id { using type = T; }; struct D : A { int n; }; "
        "template <class T> T pick(typename Id<T>::type, T); int f(D d, A a) { return pick(d, a).@; }",
        "struct D : A { int n; }; template <class T> T pick(std::remove_reference_t<T>, T); "
        "int f(D d, A a) { return pick(d, a).@; }",
        "template <class T, class U> struct X { }; template <class U, class T> struct X<T, U*> { int g(); "
        "}; template <class U, class T> int X<T, U*>::g() { return T().n; } int i = X<B, A*>().g();",
        "template <class T = A> struct X; template <class T> struct X { T v; }; "
        "int f(X<> x) { return x.v.@; }",
        "template <class H, class... T> struct Last : Last<T...> {}; "
        "template <class H> struct Last<H> { H v; }; int f(Last<B, B, A> x) { return x.v.@; }",
        "template <class T> struct Base { T v; }; template <class T> struct Mid : Base<T> {}; B v; "
        "struct S : Mid<A> { int f() { return v.@; } };",
    ],
)
def test_the_field_of_one_of_two_classes_follows(code):
    assert_follows(code)


@pytest.mark.parametrize(
    "code",
    [
        "template <class T> struct P { int @(); }; template <class T> struct M : P<T> {}; int f(); "
        "struct S : M<int> { int g() { return @(); } };",
        "template <int N> struct P { int @(); }; int f(); void h() { enum { K }; "
        "struct S : P<K> { int g() { return @(); } }; }",
    ],
)
def test_a_member_follows(code):
    assert_follows(code, "P::f")


@pytest.mark.parametrize(
    "code",
    [
        "template <class X> int call(X x) { return @(x); } namespace a { struct T {}; int @(T); "
        "} int i = call(a::T());",
    ],
)
def test_a_free_function_follows(code):
    assert_follows(code, "a::f")


@pytest.mark.parametrize(
    "code",
    [
        "template <class T, class = void> struct X { A v; }; "
        "template <class T> struct X<T, std::enable_if_t<std::is_pointer_v<T>>> { B v; }; "
        "int f(X<int> x) { return x.v.@; }",
        "template <class T, class = void> struct X { A v; }; "
        "template <class T> struct X<T, typename std::enable_if<sizeof(T) == 1>::type> { B v; }; "
        "int f(X<int> x) { return x.v.@; }",
        "template <class T, class = void> struct X { A v; }; "
        "template <class T> struct X<T, decltype(void(T().go()))> { B v; }; "
        "int f(X<int> x) { return x.v.@; }",
        "template <class...> using V = void; template <class T, class = void> struct X { A v; }; "
        "template <class T> struct X<T, V<typename T::t>> { B v; }; int f(X<int> x) { return x.v.@; }",
        "template <class T> struct X { A v; }; "
        "template <class T> requires (sizeof(T) == 1) struct X<T> { B v; }; "
        "int f(X<int> x) { return x.v.@; }",
        "template <class T> concept Small = sizeof(T) == 1; template <class T> struct X { A v; }; "
        "template <Small T> struct X<T> { B v; }; int f(X<int> x) { return x.v.@; }",
        "template <class T> struct X { A v; }; template <> struct X<int> { B v; }; "
        "int f(int i) { return X<decltype((i))>().v.@; }",
        "template <class T> struct X { A v; }; template <class R> struct X<R(int)> { B v; }; "
        "int f(X<int(int) noexcept> x) { return x.v.@; }",
        "template <int T> struct X { B v; }; template <> struct X<010> { A v; }; "
        "int f(X<8> x) { return x.v.@; }",
        "template <class T> struct X { A v; };\n#ifdef WIDE\ntemplate <> struct X<int> { B v; };\n#endif\n"
        "int f(X<int> x) { return x.v.@; }",
        "template <class T> struct X { B v; X(T); }; template <> struct X<int> { A v; X(int); }; "
        "int f() { X x(1); return x.v.@; }",
        "template <class T = A> int g(T t) { return t.n; } int i = g(A()); int (*p)(B) = g;",
        "struct V { using value_type = B; template <class T> void push_back(T t) { t.n++; } }; "
        "void f(V v, B b) { v.push_back(A()); *std::back_inserter(v) = b; }",
        "template <class T> int g(T t) { return t.n; "
        "} template <class... T> int h(T... t) { return (g(t) + ...); } int i = g(A()) + h(B());",
        "template <class T> struct X { int g(T t) { return t.n; } }; X<A> x; using Z = struct X<B>; "
        "int i = Z().g({});",
        "template <class T = A> int g(T t) { return t.n; }\n#define APPLY(f, x) f(x)\n"
        "int i = g(A()) + APPLY(g, B());",
        "namespace x { struct E { int n; }; template <class T> int g(T t) { return t.n; } } int g(int); "
        "int i = x::g(A()) + g(x::E());",
        "B g(...); template <class T> int call(T x) { return g(x).@; } namespace a { struct T {}; A g(T); "
        "} int i = call(a::T());",
    ],
)
def test_the_field_of_one_of_two_classes_is_left_to_a_person(code):
    assert_doubted(code)


def test_the_specialisation_of_another_unit_is_not_trusted():
    template = "template <class T> struct X { A v; }; int f(X<int> x) { return x.v.@; }"
    other = (
        "struct B { int n; }; namespace { template <class T> struct X; template <> struct X<int> { B v; }; }"
    )
    assert_doubted({"main.cc": template, "other.cc": other})


def test_a_template_calls_what_its_includer_declares():
    main = '#include "call.h"\nnamespace a { struct T {}; int @(T); } int i = call(a::T());'
    assert_follows({"main.cc": main, "call.h": "template <class X> int call(X x) { return @(x); }"}, "a::f")


def test_aliases_that_branch_at_each_step_are_not_followed_for_ever():
    aliases = "".join(
        f"#if X{n}\nusing T{n + 1} = const T{n};\n#else\nusing T{n + 1} = volatile T{n};\n#endif\n"
        for n in range(30)
    )
    traits = "template <class T> struct X { A v; }; template <class T> struct X<const T> { B v; };\n"
    assert_doubted("using T0 = int;\n" + aliases + traits + "int f(X<T30> x) { return x.v.n; }")
