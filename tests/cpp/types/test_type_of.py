import pytest

from kpsmigrate.cpp.types.matching import expression_has_type
from kpsmigrate.cpp.types.type_pattern import TypePattern
from tests.cpp.support import marked_variant

CLASSES = "struct A { int n; A* next; A self() const; }; struct B { A a; A& get(); };\n"


def verdict(code, name="A", **headers):
    """For the expression between `@` and `$`."""
    length = code.index("$") - code.index("@") - 1
    variant, start = marked_variant(CLASSES + code.replace("$", ""), **headers)
    return expression_has_type(variant, start, start + length, [TypePattern(tuple(name.split("::")))])


@pytest.mark.parametrize(
    "code",
    [
        "void f(const A& a) { @a$; }",
        "void f(B* b) { @b->a.next->self()$; }",
        "void f(B b) { auto& x = b.get(); auto y = &x; @*y$; }",
        "void f(void* p) { @static_cast<A*>(p)$; }",
        "void f(void* p) { @((struct A*)p)[1]$; }",
        "void f() { @new A$; }",
        "void f(B b, A a) { @(b, a)$; }",
        "namespace n { struct H {}; A g(H); } template <class T> B g(T); void f(n::H h) { @g(h)$; }",
        "struct X { A operator[](int); }; struct Y : X { using X::operator[]; B operator[](char*); };"
        "void f(Y y) { @y[1]$; }",
        "struct C { A a; C& operator=(int); C operator++(int); }; void f(C c) { @((c = 1)++).a$; }",
        "void f(std::vector<A>::iterator i) { @*i++$; }",
        "template <class T> auto g() { return A(); } void f() { @g<int>()$; }",
        "void f() { @A{}$; }",
        "void f() { @A()$; }",
        "A A::self() const { return @*this$; }",
        "A& B::get() { return @a$; }",
        "void f(B b) { decltype(b.a) c; @c$; }",
        "void f(bool c, A* a) { @c ? a : nullptr$; }",
        "using C = A; typedef C* D; void f(D d) { @d$; }",
        "void f(std::vector<A> v) { for (auto& a : v) @a$; }",
        "void f(std::vector<A> v) { @(v.begin() + 1)->next$; }",
        "using namespace std; void f(map<int, unique_ptr<A>> m) { @*m[1]$; }",
        "using std::map; void f(map<int, A> m) { for (auto& [k, v] : m) @v$; }",
        "void f(std::unordered_map<int, A> m) { @m.find(1)->second$; }",
        "void f(std::unique_ptr<A[]> p) { @p[0]$; }",
        "void f(std::optional<A> o) { @o.value()$; }",
        "void f(std::tuple<B, A> t) { @std::get<1>(t)$; }",
        "void f(std::tuple<B, A> t) { auto [b, a] = t; @a$; }",
        "std::tuple<B, A> g(int); std::tuple<B, A> g(long); void f() { @std::get<1>(g(h()))$; }",
        "template <class T = A> T g(int); void f() { @g(1)$; }",
        "A g(B, int); B g(std::optional<B>, int); void f(B b) { @g(b, {})$; }",
        "#define LOCALS(name) A name;\nvoid f() { LOCALS(x) @x$; }",
        "#define GLOBAL(name) extern A name\nGLOBAL(x); void f() { @x$; }",
        "#define EXPORT(head) static head\nEXPORT(void f(A* a)) { @a$; }",
        "typedef struct C T; struct C { A a; }; void f(T t) { @t.a$; }",
        "typedef A a_t;\n#define USE(name) void f(name##_t x) { @x$; }\nUSE(a)",
        "#define GETTER(R, name) template <class T> R name()\nGETTER(T&, g); void f() { @g<A>()$; }",
        "TEST_F(B, Name) { @a$; }",
        "void f(B b) { auto [a] = b; @a$; }",
        "void f(std::function<A(int)> g) { @g(1)$; }",
        "void f(A (*g)(int)) { @g(1)$; }",
        "void f(A a) { @std::move(a)$; }",
        "void f(A a) { @std::make_pair(1, a).second$; }",
        "void f() { auto g = [] { return std::make_shared<A>(); }; @g().get()$; }",
        "void f(A a) { [b = a] { @b$; }; }",
        "void f(std::vector<A> v) { std::sort(v.begin(), v.end(), [](auto& x, auto& y) { @y$; }); }",
        "auto g() -> A; void f() { @g()$; }",
        "A g(int); B g(const char*); void f() { @g(1)$; }",
        "template <class T> T& g(std::vector<T>&); void f(std::vector<A> v) { @g(v)$; }",
        "template <class T> struct P { T* operator->(); }; void f(P<B> p) { @p->a$; }",
        "template <class T> struct P { T t; }; struct Q : P<A> { void f() { @t$; } }; P<B> other;",
        "template <class T> using V = std::vector<T>; void f(V<A> v) { @v.back()$; }",
        "template <class T> struct R { using type = B; }; template <> struct R<int> { using type = A; };"
        "void f(R<int>::type r) { @r$; }",
        "template <class T> void g(T t) { @t$; } void f(A a) { g(a); }",
        "template <class T> struct P { void g(); T t; }; template <class U> void P<U>::g() { @t$; } P<A> p;",
        "A operator*(A, int); void f(A a) { @a * 2$; }",
        "#define GET(type, p) (*(type*)(p))\nvoid f(void* p) { @GET(A, p)$; }",
        "#define USE(x) @x$\n#define TWICE(y) USE(y)\nvoid f(A a, B b) { USE(a); TWICE(b.a); }",
        "#define FIELDS A inner;\nstruct C { FIELDS }; void f(C c) { @c.inner$; }",
        "struct C { struct D; D* d; }; struct C::D { A a; }; void f(C c) { @c.d->a$; }",
    ],
)
def test_the_type_is_found(code):
    assert verdict(code) is True
    assert verdict(code, "B") is False


@pytest.mark.parametrize(
    "code",
    [
        "void f() { @missing$; }",
        "void f(lib::Box<A> box) { @box.get()$; }",
        "template <class T> void g(T t) { @t$; }",
        "template <class T> void g(T t) { @t$; } void f(A a, B b) { g(a); g(b); }",
        "#define USE(x) @x$\nvoid f(A a, B b) { USE(a); USE(b); }",
        "#if X\nusing C = A;\n#else\nusing C = B;\n#endif\nvoid f(C c) { @c$; }",
        "template <class T> struct L { using type = typename L<T*>::type; }; void f(L<A>::type l) { @l$; }",
        "auto g() { return g(); } void f() { @g()$; }",
        "template <class T> auto g() { return A(); } template <> auto g<int>() { return B(); }"
        "void f() { @g<int>()$; }",
        "template <class T> A v; template <> B v<int>; void f() { @v<int>$; }",
        "template <class T> struct W { auto g() { return A(); } };"
        "template <> auto W<int>::g() { return B(); } void f(W<int> w) { @w.g()$; }",
        "template <class T> struct W { struct I { A m; }; }; template <> struct W<int>::I { B m; };"
        "void f(W<int>::I i) { @i.m$; }",
        "struct H { using F = B (*)(int); operator F(); A operator()(char*); }; void f(H h) { @h(1)$; }",
        "namespace n { struct H { A operator+(long); }; } namespace n { B operator+(H, int); }"
        "void f(n::H h) { @h + 1$; }",
        "#define USE(x) @x$\n#define ALIAS USE\nvoid f(A a, B b) { USE(a); ALIAS(b); }",
        "#define USE(x) @x$\n#define LIST(X) X(b)\nvoid f(A a, B b) { USE(a); LIST(USE); }",
        "#define USE_1(x) @x$\n#define USE(n, x) USE_##n(x)\nvoid f(A a, B b) { USE_1(a); USE(1, b); }",
        "template <class T> void g_1(T t) { @t$; }\n#define G(n) g_##n(B())\nvoid f(A a) { g_1(a); G(1); }",
        "template <class T> void swap(T& t, T&) { @t$; } void f(A a) { swap(a, a); }",
        "struct C { B operator,(A); }; void f(C c, A a) { @(c, a)$; }",
        "struct C { A a; }; struct D { B a; }; struct E : C { D* operator&(); }; void f(E e) { @(&e)->a$; }",
        "struct C { A a; }; struct D { B a; C operator++(int); }; void f(D d) { @(d++).a$; }",
        "struct C { A a; }; struct D { B a; C operator+=(int); }; void f(D d) { @(d += 1).a$; }",
    ],
)
def test_the_type_is_unknown(code):
    assert verdict(code) is None


@pytest.mark.parametrize(
    ("spelled", "expected"), [("at::Tensor", True), ("torch::Tensor", None), ("Eigen::Matrix", False)]
)
def test_a_type_needs_no_header(spelled, expected):
    assert verdict(f"using T = {spelled}; void f(const T& t) {{ @t$; }}", "at::Tensor") is expected
