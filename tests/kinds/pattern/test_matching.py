"""What a pattern matches, and what its captures take."""

import pytest

from tests.harness import assert_migrates
from tests.kinds.pattern.support import assert_body, rule

CALL = rule("Old($X)", "New(0, $X)")
LENGTH = rule("$V.Length()", "SizeOf($V)")
EMPTY = rule("$C.size() == 0", "$C.empty()")


@pytest.mark.parametrize(
    "code",
    [
        "a.Old(1); p->Old(1); a.template Old<int>(1); other::Old(1); T<int>::Old(1);",
        "Older(1); Old(); Old(1, 2); Old<int>(1); Old[1]; auto f = &Old;",
        'log("Old(1)"); /* Old(1) */',
        "Thing Old(1); const Thing* Old(int); std::vector<int> Old(n);",
        "p = new Old(1); p->~Old();",
    ],
    ids=["members", "shapes", "text", "declarations", "construction"],
)
def test_near_misses_stay(code):
    assert_body(CALL, code)


@pytest.mark.parametrize(
    "code",
    [
        "int Old(int x);\nint Old(int x) { return x; }",
        "template <class T> T* Old(T x);\nauto Old(int x) -> int;",
        "Thing& A::Old(int x) { return t; }\nAPI Thing* Old(Kind);",
        "struct Old {\n Old(int x);\n explicit Old(Kind) = delete;\n Old(char c) : x(c) {}\n};",
        "struct A : Old {\n A() : Old(1) {}\n A(int x) : Old(x), y(2) {}\n virtual void Old(Kind) = 0;\n};",
        "A::A(int x) : Old(x), y(1) {}",
        "#define Old(x) x\n#define DECLARE(T) T Old(T x)\n#define CALL(Old) Old(1)",
    ],
)
def test_declarations_stay(code):
    assert_migrates(CALL, code)


@pytest.mark.parametrize(
    "code",
    [
        "int x = {};",
        "struct A {{ int x = 2 * {}; int y{{{}}}; void f(int z = {}); }};",
        "A::A() : x({}) {{}}",
        "enum E {{ kA = {}, kB }};",
        "Box<{}> box;",
        "void f() {{ if (a) {}; else {}; FOR_EACH(i, n) {}; (void){}; }}",
        "void f() {{ switch (a) {{ case {}: {}; }} for (auto x : {}) return {}; }}",
        "void f() {{ a * {} + 1; ok && {}; out << {}; a ? {} : {}; }}",
        "void f() {{ kernel<<<{}, 2>>>({}); }}",
        "auto f = [y = {}](int z) -> decltype({}) {{ return {}; }};",
        "#define TWICE {} + \\\n {}\n#if 0\nint x = {};\n#else\nint y = {};\n#endif",
        "void f() {{\n#if A\nif ({}) {{\n#else\nif (!{}) {{\n#endif\n{}; }} }}",
        "{};",
    ],
)
def test_calls_match_everywhere(code):
    assert_migrates(CALL, code.format(*["Old(a)"] * 5), code.format(*["New(0, a)"] * 5))


@pytest.mark.parametrize(
    ("before", "receiver"),
    [
        ("", "a.b->c[1](2)"),
        ("x = 1 + *", "::ns::Get<int, 2>()"),
        ("return ", "static_cast<const List&>(x)"),
        ("return ", "(*p)"),
        ("if (a) ", "(*p)"),
        ("{} ", "(*p)"),
        ("x = (int)", "list"),
        ("x = (size_t)", "(*p)"),
        ("x = ", "(*f)(a)"),
        ("x = (Kind)", "(a)"),
        ("x = ", "(std::max)(a, b)"),
        ("delete[] ", "a"),
        ("x = ", "List<int>{1, 2}"),
        ("x = ", "[&](int a) mutable -> List<int> { return b; }(1)"),
        ("x = ", "Base<T>::template Of<U>::list"),
        ("x = a ? b : ", "this->p++->operator()(1)"),
        ("x = ++", "decltype(a)::list"),
        ("x = i < ", "list"),
        ("x = ", 'L"a" "b"_list'),
    ],
)
def test_leading_capture_takes_the_whole_postfix_expression(before, receiver):
    assert_body(LENGTH, f"{before}{receiver}.Length();", f"{before}SizeOf({receiver});")


@pytest.mark.parametrize(
    "argument",
    [
        "Pair<int, char>(1, 2)",
        "Area < 2, 3 > (4)",
        "Map<int, List<List<char>>>::kSize",
        "Size<1 << 4, (a > b)>()",
        "Pick<A && B, C>(1)",
        "a.template Get<1, 2>()",
        "is_same_v<A, B>",
        "{1, 2}",
        "[a, &b](int x, int y) { return x, y; }",
        "a ? b, c : d",
        '\',\' + ",)" + R"(,")"',
    ],
)
def test_commas_that_split_nothing(argument):
    assert_body(CALL, f"Old({argument});", f"Old({argument});".replace("Old(", "New(0, "))


@pytest.mark.parametrize(
    ("first", "second"),
    [("a < b", "c > d"), ("i<n", "j>(k)"), ("a < 1", "b >> 2"), ("p->a < i", "c > (d)"), ("a<b", "c>0")],
)
def test_comparisons_are_no_template_arguments(first, second):
    before, after = f"int i; Old({first}, {second});", f"int i; New({second}, {first});"
    assert_body(rule("Old($X, $Y)", "New($Y, $X)"), before, after)


@pytest.mark.parametrize(
    "code",
    [
        "1 + v.size() == 0;",
        "v.size() == 0 + n;",
        "a == v.size() == 0;",
        "!v.size() == 0;",
        "v.size() == 0.5;",
    ],
)
def test_tokens_that_are_no_expression_of_their_own(code):
    assert_body(EMPTY, code)


def test_operands_of_operators():
    assert_body(EMPTY, "x = i < n || v.size() == 0 && j > k;", "x = i < n || v.empty() && j > k;")
    assert_body(
        rule("$A + $B", "Add($A, $B)"), "x = a * b + -c + d.e < f;", "x = Add(Add(a * b, -c), d.e) < f;"
    )
    assert_body(rule("-$A", "Neg($A)"), "x = a - -b.c * d;", "x = a - Neg(b.c) * d;")
    assert_body(rule("$P = NULL", "$P.reset()"), "T* p = NULL; *q = NULL;", "T* p = NULL; (*q).reset();")


def test_capture_that_occurs_twice_is_the_same_code():
    rules = rule("$A < $B ? $A : $B", "Min($A, $B)")
    assert_body(
        rules, "x = a[i] < b ? a[ i ] : b; y = a < b ? c : b;", "x = Min(a[i], b); y = a < b ? c : b;"
    )


def test_literals_are_compared():
    assert_body(rule('Get("a b")', "GetAB()"), 'Get("a b"); Get("a_b");', 'GetAB(); Get("a_b");')


def test_layout_does_not_matter():
    assert_body(EMPTY, "x = v . size ( )==\t0;", "x = v.empty();")


def test_template_keyword_is_optional_and_kept():
    rules = rule("$P->Grab<$T>()", "$P->Take<$T>(1)")
    before = "p->Grab<int>(); q->template Grab<T>();"
    assert_body(rules, before, "p->Take<int>(1); q->template Take<T>(1);")
    assert_body(rule("$P->template Grab<$T>()", "Take<$T>($P)"), before, "Take<int>(p); Take<T>(q);")


def test_new_expressions():
    rules = rule("$P.reset(new $T($$$A))", "$P = Make<$T>($$$A)")
    before = "p.reset(new a::B<int, 2>(1, 2)); p.reset(new unsigned int());"
    assert_body(rules, before, "p = Make<a::B<int, 2>>(1, 2); p = Make<unsigned int>();")
    assert_body(rules, "p.reset(new int[n]()); p.reset(new (std::nothrow) A(1)); p.reset(new A(1), free);")


@pytest.mark.parametrize(
    "code",
    [
        "const {}* f({}& a, List<{}> b);",
        "auto f() -> {} {{ return {}(1, 2) + ({})x + new {}[2]; }}",
        "template <> struct Limits<{}> : Base<{}> {{ static API {} x; }};",
        "using Real = typename {}::value_type;",
        "REGISTER(add, float, {}) {{}}",
        "template <class T = {}> void f();",
    ],
)
def test_types(code):
    rules = rule("lib::complex<float>", "lib::complex64")
    assert_migrates(rules, code.format(*["lib::complex<float>"] * 4), code.format(*["lib::complex64"] * 4))


def test_types_that_are_no_names():
    assert_body(
        rule("unsigned long", "ulong"),
        "unsigned long a; unsigned long long b;",
        "ulong a; unsigned long long b;",
    )
    assert_migrates(
        rule("const Text&", "View"), "void f(const Text& a, Text& b);", "void f(View a, Text& b);"
    )
    assert_body(rule("($T*)$X", "cast<$T*>($X)"), "f((const A*)p->q + 1);", "f(cast<const A*>(p->q) + 1);")


@pytest.mark.parametrize(
    "code",
    [
        "const enable_if_t<{}, A>& x = y;",
        "Either<int, {} ? 1 : 2> x;",
        "template <bool> struct Flag;\nFlag<{}>x;",
    ],
)
def test_comparison_inside_template_arguments(code):
    assert_migrates(rule("$A == $B", "Eq($A, $B)"), code.format("a == b"), code.format("Eq(a, b)"))


def test_declarators_are_no_operators():
    rules = "".join(rule(f"$A {operator} $B", "Op($A, $B)") for operator in ("*", "&", "&&", "=", "<"))
    code = """
        #define CAT(a, b) a##b
        #define ASSERT(x) f(x);
        #define CHECK(x) ASSERT(x)
        #define OF(n) CAT(n, _op)<A, B>
        template <class T = A, typename U = T> typename T::R f(T&& a, U* b, const U& c, char** d = {}) {{
          T* RESTRICT s = t; T* const u = v; Run <A, B | C> ::f(); T *y = a, *z = b; CHECK(a) *p;
          T* p; T& r = *p; U** q; typedef T* P; using V = U; for (T& x : {}) {{}}
        }}
        struct S {{ S& operator=(const S&) = delete; T*& get(); T* S::*m; int n = {}; }};
        void SYMBOL(g)(T* a);
        S& operator+=(S& a, S* b);
        inline S& S::operator++() {{}}
    """
    assert_migrates(rules, code.format(*["a * b"] * 3), code.format(*["Op(a, b)"] * 3))


def test_keywords_belong_to_their_operands():
    before = "x = typename T::U(a) - sizeof...(V) - b;"
    assert_body(rule("$A - $B", "Sub($A, $B)"), before, "x = Sub(Sub(typename T::U(a), sizeof...(V)), b);")


def test_parts_of_names_and_types():
    assert_body(
        rule("old::$F($X)", "fresh::$F(0, $X)"), "old::f(1); a::old::f(1);", "fresh::f(0, 1); a::old::f(1);"
    )
    assert_body(rule("new $T[$N]", "Alloc<$T>($N)"), "p = new char*[n];", "p = Alloc<char*>(n);")
    assert_body(rule("function<$R($$$A)>", "Fn<$R, $$$A>"), "function<const A&()> f;", "Fn<const A&> f;")
    assert_body(rule("delete $P;", "Free($P);"), "delete p; delete[] q;", "Free(p); delete[] q;")


def test_operands_next_to_macros():
    code = "#define EACH(p) for (auto p : all)\n#define NAME(x) f({})\nvoid f() {{ EACH(p) {}; }}"
    assert_migrates(
        LENGTH, code.format("#x.Length()", "(*p).Length()"), code.format("SizeOf(#x)", "SizeOf((*p))")
    )


def test_function_types_are_no_casts():
    code = (
        "bool(isnan)(float x);\nstd::function<bool(Kind)> f;\nusing F = bool(Kind);\nvoid g(bool(*h)(int));\n"
    )
    assert_migrates(rule("bool($X)", "!!$X"), code + "Flag<bool(n)> x;", code + "Flag<!!n> x;")


def test_specialisation_is_a_declaration():
    assert_migrates(rule("complex<float>", "complex64"), "template <> struct complex<float> {};")


def test_lists():
    assert_body(rule("F($$$A, $LAST)", "G($LAST, $$$A)"), "F(1); F(1, 2, 3); F();", "G(1); G(3, 1, 2); F();")
    assert_body(
        rule("F($$$A, ctx, $$$B)", "G($$$A, $$$B)"), "F(ctx); F(1, ctx); F(ctx, 2);", "G(); G(1); G(2);"
    )
    assert_body(rule("F($_, $_, $$$)", "G()"), "F(1); F(1, 2); F(1, 2, 3);", "F(1); G(); G();")
    assert_body(
        rule("K<<<$G, $B>>>($$$A)", "Launch(K, $G, $B, $$$A)"), "K<<<n >> 1, 2>>>();", "Launch(K, n >> 1, 2);"
    )


def test_statements():
    rules = rule("Sync($X);", "Flush($X); Wait();")
    assert_body(
        rules, "Sync(a); x = Sync(b); return Sync(c);", "Flush(a); Wait(); x = Sync(b); return Sync(c);"
    )
    assert_body(rules, "if (a) Sync(a); else b();", "if (a) { Flush(a); Wait(); } else b();")
    before = "void f() {\n  Sync(a);\n  if (b) Sync(b);\n}\n"
    assert_migrates(rule("Sync($X);", ""), before, "void f() {\n  if (b) {}\n}\n")
    rules = rule("if ($P) delete $P;", "delete $P;")
    assert_body(rules, "if (p) delete p; if (p) delete q;", "delete p; if (p) delete q;")
    assert_body(rules, "if (p) delete p; else f();")
    rules = rule("$T $V = Old($X);", "$T $V{$X};")
    assert_body(rules, "const A<int>* a = Old(1); b = Old(2);", "const A<int>* a{1}; b = Old(2);")


def test_macro_calls_outside_functions():
    rules = rule("REGISTER($OP, $$$T)", "REGISTER_KERNEL($OP, GPU, $$$T)")
    before = "REGISTER(a, int) {}\nREGISTER(b)\nREGISTER(c);\n"
    assert_migrates(
        rules, before, "REGISTER_KERNEL(a, GPU, int) {}\nREGISTER_KERNEL(b, GPU)\nREGISTER_KERNEL(c, GPU);\n"
    )


def test_narrower_pattern_wins_in_any_order():
    rules = [rule("F($X, 0)", "Zero($X)"), rule("F($X, $Y)", "Two($X, $Y)"), rule("F($$$A)", "Any($$$A)")]
    for ordered in (rules, rules[::-1]):
        assert_body("".join(ordered), "F(a, 0); F(a, 1); F(a);", "Zero(a); Two(a, 1); Any(a);")


def test_patterns_that_disagree_are_findings():
    rules = rule("F($X, 0)", "A($X)") + rule("F(0, $X)", "B($X)")
    assert_migrates(rules, "int x = F(0, 0);", findings=["main.cc:1 overlap"] * 2)


def test_match_in_the_fixed_part_of_another_goes_with_it():
    rules = EMPTY + rule("$C.size()", "Size($C)")
    assert_body(rules, "x = v[w.size()].size() == 0;", "x = v[Size(w)].empty();")


def test_report_only():
    plan = assert_migrates(
        rule("gets($_)", message="Use fgets."), "int x = gets(a);", findings=["main.cc:1 pattern-reported"]
    )
    assert (plan.findings[0].column, plan.findings[0].message) == (9, "Use fgets.")
    rules = rule("F($X, 0)", "G($X)") + rule("F($$$)", message="No successor.")
    assert_body(rules, "F(a, 0); F(b);", "G(a); F(b);", "pattern-reported")


def test_paths():
    files = dict.fromkeys(("a/x.cc", "b/x.cc"), "int x = Old(1);")
    assert_migrates(rule("Old($X)", "New($X)", paths=["a/"]), files, {"a/x.cc": "int x = New(1);"})


def test_a_call_in_a_pragma_is_a_finding():
    assert_migrates(rule("F($X)", "G($X)"), "#pragma unroll F(4)\n", findings=["main.cc:1 pattern-directive"])


def test_the_width_of_a_bit_field_is_a_call():
    text = "struct S { int low : @(5); };\nstruct F { public: F(int); };\n"
    assert_migrates(rule("F($X)", "G($X)"), text.replace("@", "F"), text.replace("@", "G"))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("typedef int T; x = (T) - a;", None),
        ("x = (size_t) - a;", None),
        ("int T; x = (T) - a;", "int T; x = Sub((T), a);"),
        ("x = (f(b)) - a;", "x = Sub((f(b)), a);"),
        ("x = (b[i]) - a;", "x = Sub((b[i]), a);"),
    ],
)
def test_a_cast_follows_from_the_declaration(before, after):
    assert_body(rule("$A - $B", "Sub($A, $B)"), before, after)


def test_blocks_and_several_statements():
    rules = rule("if ($C) { $$$BODY }", "When($C, [&] { $$$BODY });")
    assert_body(rules, "if (a) { b(); c(); }", "When(a, [&] { b(); c(); });")
    rules = rule("Lock($M); Unlock($M);", "Wait($M);")
    assert_body(rules, "f(); Lock(a); Unlock(a); Lock(a); Unlock(b);", "f(); Wait(a); Lock(a); Unlock(b);")


@pytest.mark.parametrize("body", [", @", "@ +", "else @", "case @: return", ".x = @"])
def test_macro_bodies_that_are_half_a_statement(body):
    assert_migrates(CALL, *(f"#define M {body}".replace("@", call) for call in ("Old(a)", "New(0, a)")))


@pytest.mark.parametrize(
    ("old", "new", "before", "after"),
    [
        ("DECLARE($X);", "DEFINE($X);", "OTHER(x)\nDECLARE(d);", "OTHER(x)\nDEFINE(d);"),
        ("OLD_API", "NEW_API", "class OLD_API A {};", "class NEW_API A {};"),
        ("long", "int64", "long a; unsigned long b;", "int64 a; unsigned long b;"),
        (
            "virtual ~$C() {}",
            "~$C() override;",
            "struct A { virtual ~A() {} };",
            "struct A { ~A() override; };",
        ),
        (
            "typedef $T $N;",
            "using $N = $T;",
            "typedef int* P; typedef int V[2];",
            "using P = int*; typedef int V[2];",
        ),
    ],
)
def test_declarations_as_patterns(old, new, before, after):
    assert_migrates(rule(old, new), before, after)


def test_a_call_whose_name_is_in_parentheses_is_a_finding():
    rules = rule("lib::Old($A, $B)", "lib::New($B, $A)")
    assert_body(rules, "return (lib::Old)(a, b);", finding="pattern-misfit")
    assert_body(rules, "int (Old)(int, int); pick(Old)(a, b); (other::Old)(a, b);")
