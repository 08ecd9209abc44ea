import pytest

from tests.kinds.name.support import check, rule

RENAMED = {
    "class": """
        namespace a {
        class @;
        class API @ final : public Base {
         public:
          @();
          explicit @(int n) : @() {}
          @(const @&) = delete;
          ~@();
          friend bool operator==(@, @);
          static @* one;
        };
        @::@() {}
        @::~@() {}
        @* @::one = new @;
        }
        struct Old {};
        a::@ x; Old y;
        """,
    "template": """
        namespace a {
        template <class T> struct @ { @(); };
        template <> struct @<int> { @(); ~@(); };
        template <class T> @<T>::@() {}
        template struct @<char>;
        }
        """,
    "overloads": """
        namespace a { int @(int); template <class T> T @(T* p) { return @(*p); }
        template <> int @<int>(int*); }
        int a::@(int n) { return n; }
        auto p = &a::@;
        struct S { int Old(); int f() { return Old() + this->Old(); } };
        """,
    "constant": "namespace a { extern const int @; const int @ = 1; int x[@]; }",
    "enumerator": "namespace a { enum E { First, @ = 2 }; } int x = a::@ + a::E::@;",
    "enum": "namespace a { enum class @ : int { A }; @ e = @::A; }",
    "alias": "namespace a { using @ = std::vector<int>; @ v; }",
    "friend": "namespace a { struct S { friend void @(S); }; void @(S) {} }",
    "namespace": "namespace a {\nnamespace @ {\nint x;\n}  // namespace @\nint y = @::x;\n}",
    "joined-namespace": "namespace a::@::b {\nint x;\n}  // namespace a::@::b",
    "declared-by-a-macro": "#define DECLARE int @();\nnamespace a { DECLARE }\nint x = a::@();",
    "captured": "namespace a { int @(); int f(int New) { return «Old→a::New»() + New; } }",
    "would-hide-an-outer-name": "int New(); namespace a { int x = New(); int @(); int y = «→::»New(); }",
    "using-declaration-would-redeclare": "namespace b { int New; using a::Old; } ⚠name-clash",
    "using-declaration-would-hide": (
        "int New; namespace a { int @; } int f() { using a::@; return «Old→a::New» + «→::»New; }"
    ),
    "taken-in-a-source-file": {
        "a.h": "namespace a { int Old(); } ⚠name-clash",
        "main.cc": '#include "a.h"\nnamespace a { int New; }',
    },
    "used-by-its-macro": "#define DECLARE int @(); int g() { return @(); }\nnamespace a { DECLARE }",
    "a-product-is-no-parameter": "namespace a { const int @ = 1, n = 2; int x(n * @); }",
    "taken": "namespace a { int New();\nint Old(); ⚠name-clash\nint x = @(); } ⏸",
    "shim": "namespace a { struct New {}; using Old = New; @ x; }",
    "taken-class": """
        namespace a {
        struct New {};
        struct Old { Old(); }; ⚠name-clash
        Old::Old() {} ⚠definition
        }
        """,
}

MOVED = {
    "class": """
        namespace core { struct T {}; }
        namespace old { struct T { T(); T* next; int f(); }; } ⚠name-clash
        int old::T::f() { T t; return 0; } ⚠definition
        «old::T→core::T» t; ⏸
        """,
    "forward-declaration": "namespace «old→core» { class T; }",
    "specialisation": "namespace «old→core» { template <> struct T<int> {}; }",
    "new-name-is-an-alias-of-the-old": {
        "t.h": """
            namespace old { struct T {}; T Make(); }
            namespace core { using old::T; }
            """,
        "main.cc": '#include "t.h"\n«old::T→core::T» t;',
    },
    "new-name-is-an-alias-in-another-header": {
        "t.h": "namespace old { struct T {}; }",
        "short.h": '#include "t.h"\nnamespace core { using T = old::T; }',
        "a.cc": '#include "short.h"\n«old::T→core::T» t;',
        "b.cc": '#include "t.h"\nold::T t; ⚠not-yet-declared',
    },
    "new-name-comes-later": """
        old::T a; ⚠not-yet-declared
        namespace core { using T = old::T; }
        «old::T→core::T» b;
        """,
}

MACROS = {
    "everywhere": """
        #ifndef @
        #define @(x) (x)  // OLD
        #endif
        #if defined(@) && @(1)
        #define TWICE(x) @(x) + @(x)
        #endif
        #define APPLY(OLD) OLD(1)
        namespace a { int x = b.@(1) + APPLY(@); const char* s = "OLD"; }
        #pragma push_macro("@")
        #undef @
        """,
    "from-outside-the-root": "#ifdef @\nint x = @(1);\n#endif",
    "opens-a-block": "#define @ namespace a {\n@\nint x;\n}",
    "shim": "#define NEW(x) x\n#ifndef OLD\n#define OLD(x) NEW(x)\n#endif\nint x = @(1);",
    "taken": "#define NEW 1\n#define OLD 2 ⚠name-clash\nint x = @; ⏸",
    "pasted": "#define @ 1\n#define F(x) OLD##x ⚠token-paste ⏸",
}


@pytest.mark.parametrize("text", RENAMED.values(), ids=RENAMED)
def test_a_rename_within_one_scope(text):
    check(rule("a::Old", "a::New"), text if isinstance(text, dict) else text.replace("@", "«Old→New»"))


@pytest.mark.parametrize("text", MOVED.values(), ids=MOVED)
def test_a_definition_that_would_change_namespace(text):
    check(rule("old::T", "core::T"), text)


@pytest.mark.parametrize("text", MACROS.values(), ids=MACROS)
def test_a_macro(text):
    check(rule("OLD", "NEW"), text.replace("@", "«OLD→NEW»"))


def test_a_member_function():
    text = """
        struct A { virtual int @(); int f() { return @() + this->@(); } };
        int A::@() { return 0; }
        struct B : A { int @() override; };
        int g(A& a) { return a.@() + a.A::@(); }
        """
    check(rule("A::Old", "A::New"), text.replace("@", "«Old→New»"))


def test_a_fragment_lives_on_a_unit_that_includes_it_through_another():
    files = {
        "main.c": 'static int «f→g»(void) { return 1; }\n#include "outer.h"\n',
        "outer.h": '#include "inner.h"\n',
        "inner.h": "int h(void) { return «f→g»(); }\n",
    }
    check(rule("f", "g"), files)
