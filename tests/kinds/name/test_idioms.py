"""Ways in which real libraries spell a name, or the scope around it."""

import pytest

from tests.harness import assert_marked
from tests.kinds.name.support import check, rule

RENAMES = {
    "base-name-in-derived-class": """
        namespace a { struct @ { @(int); void f(); }; }
        struct D : a::@ { D(); void f() { @::f(); } };
        D::D() : @(1) {}
        struct E : D { struct Inner { @* p; }; };
        """,
    "base-of-another-namespace-hides": """
        namespace z { struct Old {}; }
        namespace a { struct @ {}; struct D : z::Old { D() : Old() {} a::@ member; }; }
        """,
    "inherited-constructors": """
        namespace a {
        template <class T> struct @ { ~@(); static int k; };
        template <class T> struct @<T*> : @<T> { using @<T>::@; @() : @<T>() {} };
        template <class T> @<T>::~@() {}
        template <class T> int @<T>::k = 0;
        }
        """,
    "base-name-through-derived-class": """
        namespace a { template <class T> struct @ { using type = T; }; }
        template <class T> struct D : a::@<T> { using D::@::@; typename D::@::type x; };
        template <class T> typename T::Old f(); ⚠member-access ⏸
        """,
    "template-argument-in-enum": """
        namespace a { const int @ = 1; struct S { enum { x = 1 << 2, y = F<1, @, 2>::v, z = @ > 1 }; }; }
        """,
    "destructor-call": "namespace a { struct @ {}; }\nvoid f(a::@* p) { p->~@(); }",
    "destructor-of-either-class": """
        namespace a { struct @ {}; }
        namespace b { struct Old {}; }
        template <class T> void f(T* p) { p->~Old(); } ⚠member-access ⏸
        """,
    "typedef-of-itself": "namespace a { typedef struct @ { int x; } @; @ v; }",
    "typedef-of-unnamed-class": "namespace a { typedef struct { int x; } @, *Pointer; @ v; }",
    "local-extern": "namespace a { int @; int f() { extern int @; return @; } }",
    "inline-namespace": "namespace a { inline namespace v1 { struct @ {}; } }\na::@ x; a::v1::@ y;",
    "namespace-of-some-configurations": """
        #if VERSIONED
        #define BEGIN namespace v8 {
        #define END }
        #else
        #define BEGIN
        #define END
        #endif
        namespace a { BEGIN struct @ {}; END }
        a::@ x;
        """,
    "macro-as-qualifier": "#define NS ::a\nnamespace a { struct @ {}; }\nNS::@ x;",
    "declared-by-macro": "#define DECLARE(name) struct name {}\nnamespace a { DECLARE(@); @ x; }",
    "member-of-undeclared-class": "namespace a { int @(); int Unseen::f() { return @(); } }",
    "pragma-operands": """
        namespace a { constexpr int @ = 4; }
        void f(int Old) {
        #pragma omp parallel num_threads(a::@) private(Old)
        #pragma unroll a::@
        #pragma message Old
        }
        """,
}


@pytest.mark.parametrize("text", RENAMES.values(), ids=RENAMES)
def test_a_rename_reaches_every_spelling(text):
    check(rule("a::Old", "a::New"), text.replace("@", "«Old→New»"))


def test_a_rule_may_spell_an_inline_namespace():
    text = "namespace a { inline namespace v1 { struct @ {}; } }\na::@ x; a::v1::@ y;"
    check(rule("a::v1::Old", "a::v1::New"), text.replace("@", "«Old→New»"))


def test_a_member_of_an_unknown_type_is_a_finding():
    check(
        rule("C::Old", "C::New"),
        """
        struct C { enum «Old→New» {}; };
        decltype(C())::«Old→New» x;
        template <class T> typename T::Old f(); ⚠member-access ⏸
        """,
    )


def test_a_base_template_keeps_its_bare_name():
    check(
        rule("a::Box", "b::Box"),
        "namespace a { struct D : «Box→b::Box»<int> { D() : Box(1) {} }; }",
        library="namespace b { template <class T> struct Box { Box(int); }; }\nnamespace a { using b::Box; }",
    )


def test_a_header_belongs_to_the_namespace_that_includes_it():
    files = {
        "main.cc": 'namespace lib {\n#include "inner.h"\n#include "more.inc"\n'
        'struct S {\n#include "members.inc"\n};\n}\n',
        "inner.h": "#pragma once\nnamespace «old→fresh» { int f(); }\n",
        "members.inc": 'int g() { return «old→fresh»::f(); }\n#if AGAIN\n#include "members.inc"\n#endif\n',
        "more.inc": "namespace other {}\nint h() { return «old→fresh»::f(); }\n",
    }
    check(rule("lib::old", "lib::fresh"), files)


def test_a_block_that_moves_into_the_one_around_it_loses_its_braces():
    text = "namespace p {\n«namespace old {\n→»int f();\n«}  // namespace old\n→»int g();\n}\n"
    check(rule("p::old", "p"), text)


def test_one_comment_may_close_several_blocks():
    text = "namespace «p→q» { namespace «old→fresh» {\nint f();\n}}  // namespace «p::old→q::fresh»\n"
    check(rule("p::old", "q::fresh"), text)


def test_a_block_loses_a_level_in_a_crlf_file():
    text = (
        "namespace «p {\nnamespace old→fresh» {\nint f();\n}  // namespace «old\n}  // namespace p→fresh»\n"
    )
    check(rule("p::old", "fresh"), {"main.cc": text.replace("\n", "\r\n").encode()})


def test_a_moved_header_keeps_the_names_that_its_includer_supplies():
    files = {
        "Core": '#include "sizes.h"\n#include "inner.h"\n',
        "sizes.h": "namespace p { const int Dynamic = -1; }\n",
        "inner.h": "namespace «p→q» { namespace «old→fresh» { int n = «→p::»Dynamic; } }\n",
    }
    check(rule("p::old", "q::fresh"), files)


def test_a_shim_may_be_repeated():
    library = "namespace b { struct New {}; }\nnamespace a { using Old = b::New; }"
    check(rule("a::Old", "b::New"), "namespace a { using Old = «a::Old→b::New»; }", library=library)


def test_a_moved_block_is_qualified_in_arms_that_split_a_statement():
    check(
        rule("p::old", "q::fresh"),
        """
        namespace p { int wide(), narrow(); }
        namespace «p→q» { namespace «old→fresh» {
        void f() {
        #if WIDE
          if («→p::»wide()) {
        #else
          if («→p::»narrow()) {
        #endif
          }
        }
        } }
        """,
    )


def test_macros_in_a_moved_header_import_and_lose_names():
    files = {
        "main.cc": '#include "outer.h"\n#include "inner.h"\n',
        "outer.h": "#define USE(f) using std::f\n#define SIZE Dynamic\nnamespace p { int Dynamic, dot(); }\n",
        "inner.h": """
            namespace «p→q» { namespace «old→fresh» {
            int f() { USE(dot); return dot(1); }
            int g() { return «→p::»dot(); }
            int n = SIZE; ⚠lost-scope ⏸
            } }
            """,
    }
    check(rule("p::old", "q::fresh"), files)


def test_a_name_that_directly_follows_a_byte_order_mark():
    files = {"a.inc": "\ufeff«Old→New» x;\n", "a.h": "\ufeffstruct «Old→New» {};\n"}
    check(rule("Old", "New"), files | {"a.cc": '#include "a.h"\n#include "a.inc"\n'})


def test_a_macro_that_directly_follows_a_byte_order_mark_is_a_caller():
    files = {
        "a.h": "namespace b { struct Old; }\nstruct «Old→New»;\n#define USE «Old→New»* p;\n",
        "a.cc": "\ufeffUSE\n",
        "b.cc": '#include "a.h"\nnamespace b { USE }\n',
    }
    check(rule("Old", "New"), files | {"a.h": files["a.h"].replace("«Old→New»*", "Old* ⚠ambiguous ⏸")})


@pytest.mark.parametrize(
    "use",
    [
        "i < n && size > ::a::«Old→New»::limit",
        "i < n &&\n    size >\n        ::a::«Old→New»::limit",
        "Box<int>::a::Old::limit",
        "Box<Box<int> > ::a::Old::limit",
        "Box< int >\n    ::a::Old::limit",
        "Box<int /*element*/>\n    ::a::Old::limit",
        "Box < int&& > ::a::Old::limit",
        "Box< Same<1 && 2> >\n    ::a::Old::limit",
        "Box< int >::a::Old::limit",
    ],
)
def test_a_rooted_name_after_a_comparison(use):
    box = "template <class T> struct Box { struct a { struct Old { static int limit; }; }; };"
    library = "namespace a { struct «Old→New» { static int limit; }; }"
    check(rule("a::Old", "a::New"), f"{library}\n{box}\nbool f(int i, int n, int size) {{ return {use}; }}")


def test_a_pasted_word_expands_no_macro():
    check(
        rule("a::Old", "a::New"),
        """
        namespace a { struct «Old→New»; }
        namespace b { struct Old; }
        #define __ «Old→New»* pointer;
        #define DECLARE(name) int own_##name##__;
        namespace a { __ }
        namespace b { DECLARE(count) }
        """,
    )


def test_a_word_that_is_pasted_to_an_empty_argument_expands():
    check(
        rule("a::Old", "a::New"),
        """
        namespace a { struct «Old→New»; }
        namespace b { struct Old; }
        #define USE Old* pointer; ⚠ambiguous ⏸
        #define PICK(prefix) prefix##USE
        namespace a { USE }
        namespace b { PICK() }
        """,
    )


def test_a_definition_that_is_never_expanded_follows_its_twin():
    check(
        rule("a::Old", "a::New"),
        """
        namespace a { struct «Old→New»; }
        #ifdef WIDE
        #define MAKE «Old→New»** pointer;
        #else
        #define MAKE «Old→New»* pointer;
        #endif
        #ifdef WIDE
        namespace a { MAKE }
        #endif
        """,
    )


def test_an_operand_in_a_cast_in_template_arguments_is_no_parameter():
    rules = '[[rule]]\nkind = "name"\nfrom = "kMask"\nto = "kBits"'
    assert_marked(
        rules,
        """
        const int «kMask→kBits» = 1, kAll = 3;
        struct Tensor;
        template <class T> using A = C<bool(T::flags & «kMask→kBits»), bool(kAll & «kMask→kBits»)>;
        using B = F<bool(Tensor& kMask)>;
        """,
    )


@pytest.mark.parametrize(
    "declarator",
    ["(P::*@)() const", "(P::*@)(int) const &", "(*@)() noexcept", "(*@)() throw()", "@() const volatile"],
)
def test_a_typedef_of_a_qualified_function(declarator):
    code = f"typedef int V; struct P {{ typedef V {declarator}; }}; P::@* p;"
    assert_marked(rule("P::Old", "P::New"), code.replace("@", "«Old→New»"))
