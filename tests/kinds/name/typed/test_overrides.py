"""Members that depend on overrides and their signatures."""

import pytest

from tests.kinds.name.typed.support import assert_doubted, assert_follows


@pytest.mark.parametrize(
    "code",
    [
        "struct P { virtual int @(int); }; struct S : P { int f(int, ...); };",
        "template <class T> struct X {}; struct P { virtual int @(X<int>); }; "
        "struct S : P { int f(X<const int>); };",
        "using C = const int*; using M = int*; struct P { virtual int @(C); }; struct S : P { int f(M); };",
        "using R = int&; struct P { virtual int @(int); }; struct S : P { int f(R); };",
        "struct P { virtual int @(int* const*); }; struct S : P { int f(int**); };",
        "struct P { virtual int @(volatile int*); }; struct S : P { int f(int*); };",
        "struct P { virtual int @() const volatile; }; struct S : P { int @() volatile const; };",
        "struct P { virtual int @(int (*)(const int&)); }; struct S : P { int f(int (*)(int)); };",
        "struct P { virtual int @(std::shared_ptr<const P>); }; "
        "struct S : P { int @(std::shared_ptr<const P>); int f(std::shared_ptr<P>); };",
        "struct P { virtual int @(int P::*); }; struct S : P { int f(int*); };",
        "struct P { virtual int @(int (&)[2]); }; struct S : P { int f(int (&)[3]); };",
        "struct P { virtual int (@)(); }; struct S : P { int (@)(); }; int i = (S().@)();",
    ],
)
def test_a_member_follows(code):
    assert_follows(code, "P::f")


@pytest.mark.parametrize(
    "code",
    [
        "#define CONST const\nstruct P { virtual int @() const; }; struct S : P { int @() CONST; };",
        "#define CONST const\nstruct P { virtual int @(const int*); }; struct S : P { int @(CONST int*); };",
        "struct P { virtual int @(std::vector<int>::iterator); }; "
        "struct S : P { int f(std::list<int>::iterator); };",
        "struct P { int @(int&); }; struct S : P { using P::@; int f(long); }; "
        "int g(S s, const int i) { return s.f(i); }",
        "struct P { int @(const int&); }; struct S : P { using P::@; template <class T> int f(T&&); }; "
        "int g(S s, int i) { return s.f(i); }",
        "struct P { virtual int @(); }; struct New : P { int @(); };",
        "struct P { virtual int @(); }; template <class New> struct S : P { int @(); };",
        "struct P { int @; }; struct Q { int f; }; void g(P p, Q q) {\n"
        "#pragma omp parallel num_threads(p.@) if (q.f)\n {} }",
        "template <class T> struct P { virtual int @(T); }; template <class U> struct V : P<U> { int @(U); "
        "}; template <class T> struct W : P<int> { int f(T); }; W<char> w;",
        "template <class... T> struct P { virtual int @(T...); }; "
        "struct S : P<int, char> { int @(int, char); int f(int); };",
    ],
)
def test_a_member_is_left_to_a_person(code):
    assert_doubted(code, "P::f")
