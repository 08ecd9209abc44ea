import re

import pytest

from tests.harness import assert_migrates
from tests.kinds.name.support import check, rule

IN = "«→} namespace b { »"
OUT = "«→ } namespace a {»"

LAYOUTS = {
    "between-others": (
        """
        namespace a {

        int before;

        // About T.
        struct T {};  // Empty.

        int after;

        }  // namespace a
        """,
        """
        namespace a {

        int before;

        }  // namespace a

        namespace b {

        // About T.
        struct T {};  // Empty.

        }  // namespace b

        namespace a {

        int after;

        }  // namespace a
        """,
    ),
    "alone": (
        "namespace a {\nstruct T {};\n}  // namespace a\n",
        "namespace b {\nstruct T {};\n}  // namespace b\n",
    ),
    "neighbours-share-braces": (
        "namespace a {\nint p;\nclass T;\nclass T { T(); };\nT::T() {}\nint q;\n}\n",
        (
            "namespace a {\nint p;\n}\nnamespace b {\nclass T;\nclass T { T(); };\nT::T() {}\n}\n"
            "namespace a {\nint q;\n}\n"
        ),
    ),
    "pragma-that-applies-to-it": (
        "namespace a {\nint p;\n#if X\n#pragma hd_warning_disable\n#endif\nint T();\n}\n",
        "namespace a {\nint p;\n}\nnamespace b {\n#if X\n#pragma hd_warning_disable\n#endif\nint T();\n}\n",
    ),
    "attribute-of-some-builds": (
        "namespace a {\nint p;\n#if X\n[[nodiscard]]\n#endif\nint T();\n}\n",
        "namespace a {\nint p;\n}\nnamespace b {\n#if X\n[[nodiscard]]\n#endif\nint T();\n}\n",
    ),
    "namespace-that-a-directive-still-names": (
        "namespace a { int T; }\nusing namespace a;\n",
        "namespace a { } namespace b { int T; }\nusing namespace a;\n",
    ),
    "crlf": (
        b"namespace a {\r\nint p;\r\nstruct T {};  // T\r\nint q;\r\n}\r\n",
        (
            b"namespace a {\r\nint p;\r\n}\r\nnamespace b {\r\nstruct T {};  // T\r\n}\r\n"
            b"namespace a {\r\nint q;\r\n}\r\n"
        ),
    ),
    "unnamed-namespace": (
        "namespace a {\nnamespace {\nint p;\nstruct T {};\n}\n}\n",
        "namespace a {\nnamespace {\nint p;\n}\n}\nnamespace b {\nnamespace {\nstruct T {};\n}\n}\n",
    ),
    "c-linkage": (
        'namespace a { extern "C" { int p; int T(); } }',
        'namespace a { extern "C" { int p; } } namespace b { extern "C" { int T(); } }',
    ),
    "opened-by-macros": (
        (
            "#define BEGIN namespace a { inline namespace v1 {\n#define END } }\n"
            "BEGIN\nint p;\nint T;\nint q;\nEND\n"
        ),
        (
            "#define BEGIN namespace a { inline namespace v1 {\n#define END } }\n"
            "BEGIN\nint p;\nEND\nnamespace b {\nint T;\n}\nBEGIN\nint q;\nEND\n"
        ),
    ),
    "inside-an-arm": (
        "namespace a {\n#if X\nint T;\n#endif\n}\n",
        "namespace a {\n#if X\n}\nnamespace b {\nint T;\n}\nnamespace a {\n#endif\n}\n",
    ),
    "after-macros": (
        "#define FLAG(x) int x;\nnamespace a {\nFLAG(p)\nAPI int T();\n}\n",
        "#define FLAG(x) int x;\nnamespace a {\nFLAG(p)\n}\nnamespace b {\nAPI int T();\n}\n",
    ),
}

# `⟨` and `⟩` stand for the braces that enclose what moves.
MOVES = {
    "function": "⟨int T(int);⟩ int x = @(1); ⟨int T(int n) { return n ? T(n - 1) : «→a::»p; }⟩",
    "later-overload-with-more-parameters": """⟨int T(int); template <class U> int T(U* u) { return T(*u); }
        template <class U> int T(U, U);⟩""",
    "variable": "⟨extern const int T;⟩ int x[@];",
    "alias": "⟨template <class U> using T = «→a::»S<U>;⟩ @<int> x;",
    "members": """⟨struct T { T(); ~T(); operator bool(); struct In; static T one; };
        T::T() = default; T::~T() {} T::operator bool() { return «→a::»p; }
        struct T::In {}; T T::one;⟩ @::In x;""",
    "templates": """⟨template <class U> struct T { T(U); }; template <> struct T<int> {};
        template <class U> T<U>::T(U) {} template struct T<char>; template <class U> T(U*) -> T<U>;⟩
        template struct S<@<int>>;""",
    "enumerators": "⟨enum T { kRed, kBlue = kRed };⟩ int x = «kRed→b::kRed» + «a::T→b::T»::kBlue;",
    "scoped-enumerators": "⟨enum class T { kRed };⟩ int kRed; auto x = @::kRed;",
    "operators": "⟨struct T {}; bool operator==(T, T);⟩ bool operator==(@, S<int>);",
    "operator-that-is-named": """⟨struct T {}; int operator-(T);⟩«→ using ::b::operator-;»
        auto f = &operator-;""",
    "operator-for-values-that-convert": """⟨struct T { T(«→a::»S<int>); };
        int operator-(T);⟩«→ using ::b::operator-;»""",
    "operator-of-a-macro": "\n#define OPS(E) int operator~(E);\n int r; ⟨enum class T {}; OPS(T)⟩",
    "lost-operator": "int operator*(std::string, int); ⟨«→using ::a::operator*; »int T() { return s * 2; }⟩",
    "lost-imported-operator": """namespace z { int operator*(std::string, int); } using z::operator*;
        ⟨«→using ::a::operator*; »int T() { return s * 2; }⟩""",
    "lost-imported-literal": """using std::literals::operator""s;
        ⟨«→using ::a::operator""s; »auto T = "x"s;⟩""",
    "lost-literal": 'int operator""_k(long double); ⟨«→using ::a::operator""_k; »int T = 1.5_k;⟩',
    "lost-in-a-macro": "\n#define GET p\n int r; ⟨«→using ::a::p; »int T = GET;⟩",
    "lost-in-a-paste": "\n#define GET(x) p##x\n int p2; ⟨«→using ::a::p2; »int T = GET(2);⟩",
    "declared-by-a-macro": "\n#define FLAG(x) int flag_##x;\n FLAG(on) ⟨int T = «→a::»flag_on;⟩",
    "lost-using-declaration": "using std::string; ⟨«→std::»string T;⟩",
    "lost-directive": "using namespace std; ⟨«→using namespace ::std; »string T;⟩",
    "call-that-needs-its-arguments": "void swap(int); ⟨«→using ::a::swap; »void T(X x) { swap(x, x); }⟩",
    "friend-that-stays": "struct F; ⟨class T { friend struct «→a::»F; };⟩",
    "friend-declared-later": "«→class F; »⟨class T { friend class «→a::»F; };⟩ class F {};",
    "friend-that-moves": """«→} namespace b { class T; } namespace a { »class F { friend class @; };
        ⟨class T {};⟩""",
    "friend-function-that-moves": """«→} namespace b { int T(int n); } namespace a { »class F {
        friend int «→b::»T(int n); };
        ⟨int T(int) { return 1; }⟩""",
    "hidden-friend": "⟨struct T { friend int Get(T) { return 1; } int f() { return Get(*this); } };⟩",
    "first-mention": "«→struct Impl; »⟨struct T { struct «→a::»Impl* impl; };⟩ struct Impl {};",
    "function-that-a-library-may-find": """⟨struct T {};⟩
        void PrintTo(@);«→ } namespace b { using ::a::PrintTo; } namespace a {»""",
    "plain-deduction-guide": "struct W; ⟨template <class U> struct T {}; T(int) -> T<«→a::»W>;⟩",
    "lost-namespace-in-a-macro": """\n#define GET inner::n\n namespace inner { int n; }
        ⟨«→namespace inner = ::a::inner; »int T = GET;⟩""",
    "lost-in-pragmas": "⟨void T() {\n#pragma unroll «→a::»p\n#pragma omp parallel reduction(+:«→a::»p)\n}⟩",
    "lost-in-cleanup": """void End(int*);
        ⟨«→using ::a::End; »void T() { int n __attribute__((cleanup(End))); }⟩""",
    "operator-for-a-class-that-it-converts-to": """⟨struct T {};⟩ struct W { W(@); };
        int operator-(W);«→ } namespace b { using ::a::operator-; } namespace a {»""",
    "instances-of-a-macro": """\n#define BOTH(C) template struct C<int>; template struct C<char>;\n int r;
        ⟨template <class> struct T {}; BOTH(T)⟩""",
    "instance-of-another-template": "\n#define ONE(C) template struct S<C>;\n int r; ⟨struct T {};⟩ ONE(@)",
    "destructor-of-a-class": "struct C {}; ⟨void T(«→a::»C* c) { c->~C(); c->«→a::»C::~C(); }⟩",
    "destructor-of-an-alias": "using U = S<int>; ⟨«→using ::a::U; »void T(«→a::»U* u) { u->~U(); }⟩",
    "function-that-lookup-finds": "⟨struct T {};⟩ int Size(@); int x = Size(@());",
}

HELD = {
    "two-declarators": "namespace a { int T, U; } ⚠definition",
    "in-a-macro": "#define MAKE struct T {}; ⚠definition\nnamespace a { MAKE }",
    "member-in-a-macro": "#define M T::T() {} ⚠definition\nnamespace a { struct T { T(); }; M }",
    "member-under-an-alias": "namespace a { struct T { int f(); }; ⚠definition\nusing U = T; int U::f() {} }",
    "hidden-friend": "namespace a { struct S { friend int T(S) { return 1; } }; } ⚠definition",
    "namespace-in-some-builds": "#if X\nnamespace a {\n#endif\nint T; ⚠definition\n#if X\n}\n#endif",
    "taken": "namespace b { struct T {}; }\nnamespace a { struct T {}; } ⚠name-clash",
    "enumerator-is-taken": "namespace b { int kRed; }\nnamespace a { enum T {\nkRed }; } ⚠name-clash",
    "unnamed-twin": "namespace a { namespace { int T; } } ⚠name-clash\nnamespace c { namespace { int T; } }",
    "operator-is-taken": """
        namespace a { struct T {}; int operator-(T); } ⚠definition
        namespace b { int operator-(a::T); }
        """,
    "call-of-a-shim-or-a-friend": """
        namespace b { int T(int); }
        namespace a { using b::T; struct S { friend int T(S) { return 1; } }; ⚠name-clash
        int x = T(S()); } ⚠ambiguous
        """,
    "local-extern": "namespace a { int T() { extern int n; return n; } } ⚠lost-scope",
    "enumerators-of-a-macro": "#define ALL kRed, kBlue\nnamespace a { enum T { ALL }; } ⚠definition",
    "qualified-operator": "namespace a { struct T; int operator-(T); }\nint a::operator-(T) {} ⚠definition",
    "operator-that-takes-anything": """
        namespace b { template <class U> bool operator==(U, U); }
        namespace a { struct T {}; } ⚠name-clash
        bool same = a::T() == a::T();
        """,
    "instance-in-a-macro": """
        #define ONE(U) template int T<U>(U); ⚠definition
        namespace a { template <class U> int T(U) { return 1; } ONE(int) }
        """,
    "friend-in-a-macro": """
        #define FRIENDS friend struct T; ⚠definition
        namespace a { class C { FRIENDS }; struct T {}; }
        """,
    "call-above-the-function": """
        template <class U> int f(U u) { return T(u); } ⚠not-yet-declared
        namespace a { struct S {}; int T(S); } int n = f(a::S());
        """,
    "a-macro-in-other-builds": """
        #if DEBUG
        namespace a { void T(int); }
        #else
        #define T(x)
        #endif
        namespace a { void f() { T(1); } } ⚠ambiguous
        """,
    "type-that-arms-disagree-on": """
        namespace x { struct S; } namespace y { struct S; }
        namespace a {
        #if X
        using namespace x;
        #else
        using namespace y;
        #endif
        S* T; } ⚠lost-scope
        """,
    "into-a-class": "struct b {};\nnamespace a { int T; } ⚠definition",
    "friend-by-a-macro": "namespace a { class T { FRIEND_TEST(A, B); }; } ⚠definition",
    "friend-that-needs-the-class": "namespace a { class T { struct In; friend void f(In); }; } ⚠definition",
    "later-overload": """
        namespace a { int T(int); template <class U> int f(U u) { return T(u); } ⚠implicit-use
        struct S {}; int T(S); }
        """,
}


@pytest.mark.parametrize(("before", "after"), LAYOUTS.values(), ids=LAYOUTS)
def test_the_braces_around_it(before, after):
    assert_migrates(rule("a::T", "b::T"), before, after)


@pytest.mark.parametrize("text", MOVES.values(), ids=MOVES)
def test_what_goes_along(text):
    text = re.sub(r"\n {2,}", " ", text).replace("⟨", IN).replace("⟩", OUT).replace("@", "«T→b::T»")
    check(rule("a::T", "b::T"), f"namespace a {{ int p; template <class> struct S {{}}; {text} int q; }}")


@pytest.mark.parametrize("text", HELD.values(), ids=HELD)
def test_what_holds_a_move_back(text):
    check(rule("a::T", "b::T"), text)


def test_a_definition_outside_the_namespace_stays_where_it_is():
    text = """
        namespace a { int Help(); «→} namespace b { »struct T { int f(); }; }
        int «a::T→b::T»::f() { return «→a::»Help(); }
        """
    check(rule("a::T", "b::T"), text)


def test_a_move_with_a_new_word():
    text = "namespace «a→b» { struct @ { @(); ~@(); }; @::@() {} }\n«a::T→b::U» x;"
    check(rule("a::T", "b::U"), text.replace("@", "«T→U»"))


def test_into_and_out_of_the_global_namespace():
    check(rule("T", "b::T"), "int p; «→namespace b { »int T = p;«→ }» int q = «T→b::T»;")
    check(rule("a::T", "T"), "namespace a { int p; «→} »int T = «→a::»p;«→ namespace a {» int q; }")
    check(rule("a::T", "T"), "«namespace a { →»int T;« }→» namespace c { using «a::T→::T»; }")


def test_a_call_that_found_a_function_through_the_class():
    files = {
        "t.h": f"namespace a {{ int p; {IN}struct T {{}};{OUT} "
        "template <class U> int Any(U);«→ } namespace b { using ::a::Any; } namespace a {» "
        "int Size(«T→b::T»);«→ } namespace b { using ::a::Size; } namespace a {» int q; }",
        "main.cc": '#include "t.h"\nint f(«a::T→b::T» t) { return Size(t) + Any(t); }',
    }
    check(rule("a::T", "b::T"), files)


def test_a_private_name_that_a_header_s_macro_may_mean():
    files = {
        "use.h": "#define USE T ⚠ambiguous\nnamespace c { const int T = 1; }",
        "main.cc": '#include "use.h"\nnamespace a { const int T = 2; int x = USE; } '
        "namespace c { int y = USE; }",
    }
    check(rule("a::T", "b::T"), files)


def test_a_unit_that_has_the_new_name_as_an_alias():
    files = {
        "t.h": "namespace «a→b» { int T(); }",
        "main.cc": '#include "t.h"\nnamespace «a→b» { int T(); } namespace b { using «a::T→b::T»; }',
    }
    check(rule("a::T", "b::T"), files)


def test_a_unit_s_own_block_macros_do_not_count_for_a_header():
    files = {
        "t.h": "#define EXPORT\n#define BEGIN namespace a {\n#define END }\n"
        "EXPORT «BEGIN→namespace b {» int T; «END→}»",
        "module.cc": "#define EXPORT export {",
    }
    check(rule("a::T", "b::T"), files)


def test_an_inline_namespace_that_a_macro_opens_and_a_use_leaves_out():
    text = """
        #define BEGIN namespace a { inline namespace v1 {
        #define END } }
        «BEGIN→namespace b {» int T; «END→}» int x = «a::T→b::T»;
        """
    check(rule("a::v1::T", "b::T"), text)


def test_a_call_through_a_using_declaration_stays():
    text = "namespace «a→b» { template <class U> int T(U); } using «a::T→b::T»; int x = T(Unknown());"
    check(rule("a::T", "b::T"), text)


def test_two_rules_share_braces_unless_one_is_held_back():
    rules = rule("a::T", "b::T") + rule("a::U", "b::U")
    check(rules, f"namespace a {{ int p; {IN}struct T {{}}; struct U : T {{}};{OUT} int q; }}")
    check(rules, f"namespace a {{ int p; {IN}struct T {{}};{OUT} «T→b::T» U, V; }} ⚠definition")


def test_an_enumerator_outside_the_paths_holds_its_enum_back():
    files = {
        "t.h": "namespace a { enum T { kRed }; } ⚠outside-paths",
        "b.cc": '#include "t.h"\nint x = a::kRed;',
    }
    check(rule("a::T", "b::T"), files, paths=["t.h"])


def test_a_friend_that_gains_a_qualifier_has_its_parameters_qualified():
    before = "namespace a { struct T {}; int f(T); class C { friend int f(T t); }; }"
    after = (
        "namespace a { struct T {}; } namespace b { int f(a::T); } "
        "namespace a { class C { friend int b::f(a::T t); }; }"
    )
    assert_migrates(rule("a::f", "b::f"), before, after)


def test_braces_that_go_leave_no_two_blank_lines():
    before = "int p;\n\nnamespace a {\n\nint T;\n\n}  // namespace a\n\nint q;\n"
    assert_migrates(rule("a::T", "T"), before, "int p;\n\nint T;\n\nint q;\n")


def test_a_name_that_is_still_found_gains_no_qualifier():
    check(rule("a::T", "T"), "namespace a { int p; «→} »int T;«→ namespace a {» int q = T; }")
    text = """
        namespace a { struct U; «→} namespace b { »struct T { «→a::»U* f(); }; }
        using namespace a;
        U* «T→b::T»::f() { return new U; }
        """
    check(rule("a::T", "b::T"), text)


@pytest.mark.parametrize(
    ("definition", "parameter"),
    [("struct T : B {};", "B"), ("struct T { operator int(); };", "long"), ("enum T {};", "int")],
)
def test_a_call_that_converts_the_class_which_it_does_not_spell(definition, parameter):
    files = {
        "t.h": f"struct B {{}}; namespace a {{ int p; {IN}{definition}{OUT} «T→b::T» Make(); "
        f"int Use({parameter});«→ }} namespace b {{ using ::a::Use; }} namespace a {{» int q; }}",
        "main.cc": '#include "t.h"\nint n = Use(a::Make());',
    }
    check(rule("a::T", "b::T"), files)


def test_a_function_that_a_library_finds_through_its_parameter_stays_in_reach():
    text = f"namespace a {{ struct S; {IN}void swap(«→a::»S&, «→a::»S&);{OUT}«→ using ::b::swap;» int q; }}"
    check(rule("a::swap", "b::swap"), text)


def test_a_test_suite_that_is_named_after_it_holds_nothing_back():
    check(rule("a::T", "b::T"), "namespace «a→b» { int T(); } namespace a { TEST(T, Works) { «T→b::T»(); } }")


def test_the_new_namespace_hides_nothing_from_the_code_that_arrives():
    files = {
        "t.h": "int Help(); int operator-(std::string); namespace b { struct Q; int operator-(Q); }\n"
        "namespace «a→b» { «→using ::operator-; »int T(«→::»std::string s) { return «→::»Help() + -s; } }",
        "b.h": "namespace b { int Help(); namespace std {} }",
        "main.cc": '#include "b.h"\n#include "t.h"',
    }
    check(rule("a::T", "b::T"), files)


@pytest.mark.parametrize(
    ("holder", "value"), [("struct H { @ t; };", "a::H().t"), ("struct H : @ {};", "a::H()")]
)
def test_a_call_that_gets_the_class_from_another(holder, value):
    files = {
        "t.h": f"namespace a {{ int p; {IN}struct T {{}};{OUT} {holder.replace('@', '«T→b::T»')} "
        "template <class U> int Use(U);«→ } namespace b { using ::a::Use; } namespace a {» int q; }",
        "main.cc": f'#include "t.h"\nint n = Use({value});',
    }
    check(rule("a::T", "b::T"), files)


def test_a_function_around_the_inline_namespace_of_the_class():
    before = "namespace a { inline namespace v1 { struct T {}; } int Size(T); }\nint n = Size(a::T());\n"
    after = (
        "namespace b { struct T {}; } namespace a { int Size(b::T); }\n"
        "namespace b {\nusing ::a::Size;\n}\nint n = Size(b::T());\n"
    )
    assert_migrates(rule("a::v1::T", "b::T"), before, after)


IMPORT = "«→ namespace b { using ::a::@; }»"


@pytest.mark.parametrize(
    ("before", "word"), [("", "int32_t"), ("", "ssize_t"), ("using Size = long;", "Size")]
)
def test_a_name_that_other_builds_find_further_out_is_imported_in_its_own_arm(before, word):
    text = f"""
        {before}
        #if OLD
        namespace a {{ typedef int @; }}{IMPORT} int p;
        #endif
        namespace «a→b» {{ @ T; }}
        """
    check(rule("a::T", "b::T"), text.replace("@", word))


def test_a_conditional_name_with_no_other_meaning_is_qualified():
    text = "#if GPU\nnamespace a { struct Stream; }\n#endif\nnamespace «a→b» { «→a::»Stream* T; }"
    check(rule("a::T", "b::T"), text)


@pytest.mark.parametrize(
    ("otherwise", "call"),
    [("#define Log(x)", "Log(1)"), ("#define Log(x)", "SAY"), ("#undef SAY\n#define SAY", "SAY")],
)
def test_a_function_that_a_macro_replaces_in_some_builds(otherwise, call):
    header = "#define SAY Log(1)\n#if DEBUG\nnamespace a { void Log(int); }" + IMPORT.replace("@", "Log")
    files = {
        "log.h": f"{header} int p;\n#else\n{otherwise}\n#endif\n",
        "main.cc": f'#include "log.h"\nnamespace «a→b» {{ void T() {{ {call}; }} }}',
    }
    check(rule("a::T", "b::T"), files)


def test_a_name_of_some_builds_that_cannot_be_imported_holds_the_move_back():
    library = "#if OLD\nnamespace a { typedef int int32_t; }\n#endif\n"
    check(rule("a::T", "b::T"), "namespace a { int32_t T; } ⚠lost-scope", library)


def test_a_word_that_is_a_macro_only_elsewhere_is_qualified():
    files = {
        "other.cc": "#define Size 1",
        "main.cc": "#define Low(x) x\nnamespace a { int Size, Low; «→} namespace b { »"
        "int T = «→a::»Size + «→a::»Low; }",
    }
    check(rule("a::T", "b::T"), files)


@pytest.mark.parametrize(
    "text",
    [
        "namespace a { int p; ⟨int T;⟩ int q; @ int r; }",
        "namespace a { int p; @ int q; ⟨int T;⟩ int r; @ int s; }",
        "namespace «a→b» { int T;⟩ int q; @ int r; }",
    ],
)
def test_a_namespace_that_some_builds_interrupt(text):
    gap = "\n#if X\n}\n#include <x.h>\nnamespace a {\n#endif\n"
    check(rule("a::T", "b::T"), text.replace("⟨", IN).replace("⟩", OUT).replace("@", gap))


def test_a_name_that_other_builds_take_from_a_library_stays():
    text = "#if OLD\nnamespace a { typedef int int32_t; }\n#endif\nnamespace a { int32_t n; } ⚠ambiguous"
    check(rule("a::int32_t", "b::int32_t"), text)


@pytest.mark.parametrize(
    ("name", "parameter", "body"),
    [("operator-", "S", "S s; -s;"), ("Get", "int", "\n#if X\nGET;\n#endif\n")],
)
def test_an_import_is_compiled_only_with_its_declaration(name, parameter, body):
    text = "#define GET Get(1)\nstruct S {};\n#if X\n"
    text += f"namespace a {{ int @({parameter}); }}{IMPORT} int p;\n#endif\n"
    check(rule("a::T", "b::T"), text.replace("@", name) + f"namespace «a→b» {{ int T() {{ {body} }} }}")


def test_a_name_that_a_unit_includes_into_its_namespace():
    files = {
        "help.inl": "int Help();",
        "main.cc": f'namespace a {{\n#include "help.inl"\nint p; {IN}int T = «→a::»Help(); }}',
    }
    check(rule("a::T", "b::T"), files)


@pytest.mark.parametrize("other", ["", rule("a::io::File", "c::File")])
def test_a_qualifier_means_the_namespace_that_has_the_member(other):
    files = {
        "file.h": "namespace «a::io→c» { struct File; }" if other else "namespace a::io { struct File; }",
        "near.h": "namespace a::in::io { int n; }",
        "t.h": '#include "file.h"\nnamespace «a::in→b» { «io→%s»::File* T; }' % ("c" if other else "a::io"),
        "main.cc": '#if X\n#include "near.h"\n#endif\n#include "t.h"',
    }
    check(rule("a::in::T", "b::T") + other, files)


@pytest.mark.parametrize("enum", ["enum E { kRed };", "typedef enum { kRed } E;"])
def test_an_enumerator_that_moves_too_gains_no_second_qualifier(enum):
    files = {
        "e.h": f"namespace «a::in→c» {{ {enum} }} namespace a::in {{ int p; }}",
        "main.cc": '#include "e.h"\nnamespace «a→b» { int T = «in::kRed→c::kRed»; }\n'
        "namespace «a::in→b» { int U = «kRed→c::kRed»; }",
    }
    check(rule("a::T", "b::T") + rule("a::in::U", "b::U") + rule("a::in::E", "c::E"), files)


def test_a_name_of_some_builds_that_a_header_leaves_to_its_includers():
    log = f"#if X\nnamespace a {{ int @(); }}{IMPORT} int q;\n#else\n#define @() 0\n#endif"
    files = {
        "log.h": log.replace("@", "Log"),
        "t.h": "namespace «a→b» { int T = Log(); }",
        "main.cc": '#include "log.h"\n#include "t.h"',
    }
    check(rule("a::T", "b::T"), files)


def test_an_unnamed_namespace_that_a_macro_opens_goes_along():
    text = """
        #define BEGIN namespace a { namespace {
        #define END } }
        BEGIN int p; «→END namespace b { namespace { »int T;«→ } } BEGIN» int q; END
        """
    check(rule("a::T", "b::T"), text)


@pytest.mark.parametrize(
    ("old", "header"),
    [
        ("v::U", "namespace v { struct U; int p; } namespace a::in { using namespace v; }"),
        ("a::in::v::U", "namespace a::in { inline namespace v { struct U; int p; } }"),
    ],
)
def test_a_name_that_moves_too_and_is_spelled_through_another_namespace(old, header):
    files = {"u.h": header, "main.cc": '#include "u.h"\nnamespace a { in::U* T; }'}
    after = {
        "u.h": "namespace c { struct U; } " + header.replace(" struct U;", ""),
        "main.cc": '#include "u.h"\nnamespace b { c::U* T; }',
    }
    assert_migrates(rule("a::T", "b::T") + rule(old, "c::U"), files, after)


@pytest.mark.parametrize(
    ("text", "friend"),
    [
        ("int f(int[«kOne→b::kOne»]);", "«→a::»f(int[«→b::»kOne])"),
        ("struct O { int f(«E→b::E»); };", "«→a::»O::f(«→b::»E)"),
    ],
)
def test_the_parameters_of_a_friend_that_stays_follow_what_moves(text, friend):
    text = f"namespace «a→b» {{ enum E {{ kOne }};{OUT} {text} {IN}class T {{ friend int {friend}; }}; }}"
    check(rule("a::T", "b::T") + rule("a::E", "b::E"), text)


def test_a_friend_is_declared_ahead_with_the_new_names_of_its_parameters():
    before = "namespace a { namespace in { struct U; int p; } class C { friend int f(@); }; int f(@); }"
    after = (
        "namespace c { struct U; } namespace a { namespace in { int p; } } namespace b { int f(::c::U*); } "
        "namespace a { class C { friend int b::f(c::U*); }; } namespace b { int f(c::U*); }"
    )
    assert_migrates(rule("a::f", "b::f") + rule("a::in::U", "c::U"), before.replace("@", "in::U*"), after)


def test_a_guard_around_most_of_a_header_makes_no_type_optional():
    files = {
        "t.h": "int p;\n#ifndef T_H\n#define T_H\nnamespace a { typedef int text_t; }\n#endif\n",
        "main.cc": '#include "t.h"\nnamespace «a→b» { «→a::»text_t T; }',
    }
    check(rule("a::T", "b::T"), files)


def test_a_friend_that_moves_with_its_class_and_is_declared_after_it():
    text = "namespace «a→b» { class T { friend class U; }; class U {}; }"
    check(rule("a::T", "b::T") + rule("a::U", "b::U"), text)


def test_a_directive_that_needs_another_in_a_file_with_a_qualified_class():
    text = """
        namespace a { class S; namespace v { int p; } } namespace «a::v→b» { using T = int; }
        using namespace a;
        using namespace v;
        class a::S {};
        int main() { «T→b::T» x; }
        """
    check(rule("a::v::T", "b::T"), text)


def test_an_alias_that_a_destructor_call_names_stays():
    text = "namespace a { struct S {}; using T = S;\nvoid f(S* s) { s->~T(); } } ⚠definition"
    check(rule("a::T", "b::T"), text)


def test_a_macro_s_name_for_a_namespace_that_macros_open():
    text = """
        #include <stddef.h>
        #define BEGIN namespace a { namespace in {
        #define END } }
        #define SIZE sizeof(in::P)
        BEGIN struct P {}; END
        «BEGIN →namespace b { namespace in = ::a::in; »int T = SIZE;«→ } BEGIN» int q = SIZE; END
        """
    check(rule("a::in::T", "b::T"), text)


@pytest.mark.parametrize(
    "definition",
    [
        "a::R («a→b»::T::g)(«→a::»R r) { return r; }",
        "int (*«a→b»::T::p)(«→a::»R) = «→a::»h;",
        "int (*«a→b»::T::pick(«→a::»R))(«→a::»R) { return p; }",
        "namespace «a→b» { «→a::»R (T::g)(«→a::»R r) { return r; } }",
        "namespace a { int («→b::»T::*field)(R); int (*sizes[sizeof(«→b::»T::p)])(R); }",
    ],
)
def test_a_member_whose_name_is_in_parentheses(definition):
    text = """
        namespace a { struct R {}; int h(R); }
        namespace «a→b» { struct T { «→a::»R g(«→a::»R); static int (*p)(«→a::»R);
          int (*pick(«→a::»R))(«→a::»R); }; }
        """
    check(rule("a::T", "b::T"), text + definition)


def test_a_function_that_returns_a_pointer_to_a_function():
    text = "namespace a { struct R {}; } namespace «a→b» { «→a::»R (*f(«→a::»R))(«→a::»R); }"
    check(rule("a::f", "b::f"), text)
