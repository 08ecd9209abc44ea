"""Members that depend on what overload resolution and operators give."""

import pytest

from tests.kinds.name.typed.support import assert_doubted, assert_follows


@pytest.mark.parametrize(
    "code",
    [
        "struct S {}; A* operator+(B*, S); int f(B* b, S s) { return (b + s)->@; }",
        "struct S { B g(long); A g(int a, int b); }; A S::g(int a, int b = 2) { return {}; "
        "} int f(S s) { return s.g(1).@; }",
        "template <class T> struct X {}; B g(X<int>); template <class T> A g(T); "
        "int f(X<const int> v) { return g(v).@; }",
    ],
)
def test_the_field_of_one_of_two_classes_follows(code):
    assert_follows(code)


@pytest.mark.parametrize(
    "code",
    [
        "struct D : A {}; struct E : D {}; B g(E&); A g(const D&); int f(const E e) { return g(e).@; }",
        "struct D {}; struct E : D {}; B g(E&); A g(const D&); int f() { return g(E()).@; }",
        "struct D {}; struct E : D {}; B g(E&&); A g(const D&); int f(E e) { return g(e).@; }",
        "struct D {}; B g(const D&); template <class T> A g(T&&); int f(D d) { return g(d).@; }",
        "struct D {}; B g(D&); template <class T> A g(const T&); int f(const D d) { return g(d).@; }",
        "struct D {}; B g(const D*); template <class T> A g(T*); int f(D* d) { return g(d).@; }",
        "struct D {}; B g(D*); A g(const void*); int f(const D* d) { return g(d).@; }",
        'B g(char*); template <class T> A g(T); int f() { return g("x").@; }',
        "struct S { B g(int); A g(long) const; }; int f(const S s) { return s.g(1).@; }",
        "struct S { B g(int) const; template <class T> A g(T); }; int f(S s) { return s.g(1).@; }",
        "struct S { B g(int) &&; A g(long) &; }; int f(S s) { return s.g(1).@; }",
        "template <class T> struct S { B g(int) requires (sizeof(T) > 4); A g(long); }; "
        "int f(S<char> s) { return s.g(1).@; }",
        "#ifdef FAST\nB g(int);\n#endif\nA g(long); int f() { return g(1).@; }",
        "struct D {}; using R = D&; B g(R); template <class T> A g(T); int f() { return g(D()).@; }",
        "struct S { B operator[](int); A operator[](long) const; }; int f(const S s) { return s[1].@; }",
        "struct S { B operator+(S&); }; A operator+(const S&, const S&); "
        "int f(const S s) { return (s + s).@; }",
        "struct S { B operator*(int); }; A operator*(const S&, int); int f(const S s) { return (s * 1).@; }",
        "namespace x { struct S {}; struct W { W(S); }; B operator-(S, W); "
        "} namespace x { template <class T> A operator-(T, T); } int f(x::S s) { return (s - s).@; }",
        "struct S {}; struct W { W(S); }; B operator-(S, W); "
        "namespace y { template <class T> A operator-(T, T); int f(S s) { return (s - s).@; } }",
        "#define CTOR(T) T(int);\nstruct S { CTOR(S) }; A g(S); B g(...); int f() { return g(1).@; }",
        "#define CONV operator int();\nstruct S { CONV }; A g(int); B g(...); int f() { return g(S()).@; }",
        "A g(int, int); B g(int);\n#define TWO 1, 2\nint f() { return g(TWO).@; }",
        "#define ARGS int a, int b\nA g(ARGS); B g(long, long); int f() { return g(1, 2).@; }",
        "B g(int (&)[3]); A g(const void*); int f() { int a[2]; return g(a).@; }",
        "B g(std::vector<int>::iterator); template <class T> A g(T); "
        "int f(std::list<int> v) { return g(v.begin()).@; }",
    ],
)
def test_the_field_of_one_of_two_classes_is_left_to_a_person(code):
    assert_doubted(code)


@pytest.mark.parametrize(
    "code",
    [
        "struct P {}; struct D : P {}; A g(const P&); B g(const std::string&); int f(D d) { return g(d).@; }",
        "struct W { W(int); }; A g(long); B g(W); int f() { return g(1).@; }",
    ],
)
def test_a_standard_conversion_beats_a_constructor(code):
    assert_follows(code)


def test_a_converted_number_is_a_temporary_that_no_plain_reference_takes():
    assert_doubted("struct W { W(int); }; B g(long&); A g(W); int f(int i) { return g(i).@; }")


REFERENCE = "struct D {}; using C = const D; A g(D&); template <class T> B g(T&);\n"


@pytest.mark.parametrize("declared", ["D d", "D& d = e", "auto d = e"])
def test_a_plain_reference_takes_a_variable_from_a_template(declared):
    assert_follows(REFERENCE + f"int f(D e) {{ {declared}; return g(d).@; }}")


@pytest.mark.parametrize(
    "body",
    [
        "const D d{}; g(d).n++;",
        "C d{}; g(d).n++;",
        "constexpr D d{}; g(d).n++;",
        "C e{}; auto& d = e; g(d).n++;",
        "D d; [d] { g(d).n++; };",
    ],
)
def test_a_variable_that_may_be_constant_may_go_to_the_template(body):
    assert_doubted(REFERENCE + f"void f() {{ {body} }}")
