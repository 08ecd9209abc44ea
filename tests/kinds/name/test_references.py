import pytest

from tests.harness import assert_marked
from tests.kinds.name.support import check, rule

LIBRARY = """
    namespace core { struct Buffer { static int limit; }; int Clamp(int); namespace simd { int Load(); } }
    namespace old { using Blob = core::Buffer; using core::Clamp; namespace prim = core::simd; }
    """
RULES = (
    rule("old::Blob", "core::Buffer") + rule("old::Clamp", "core::Clamp") + rule("old::prim", "core::simd")
)

CASES = {
    "template-parameter": "namespace old { template <class Blob> Blob f(Blob b); «Blob→core::Buffer» g(); }",
    "local-typedef": "namespace old { void f() { «Blob→core::Buffer» a; typedef int Blob; Blob b; } }",
    "parameter": "namespace old { int f(int Clamp) { return Clamp + «old::Clamp→core::Clamp»(1); } }",
    "enumerator": "namespace old { namespace in { enum { Clamp }; int x = Clamp; } }",
    "inherited": "struct B { using Blob = int; }; namespace old { struct D : B { Blob b; }; }",
    "inherited-out-of-line": """
        struct B { int Clamp(int); };
        namespace old { struct D : B { int f(); }; int D::f() { return Clamp(1); } }
        """,
    "dependent-base-is-not-searched": """
        template <class T> struct B { using Blob = int; };
        namespace old { template <class T> struct D : B<T> { «Blob→core::Buffer» b; }; }
        """,
    "dependent-name": "template <class T> void f() { typename T::Blob b; decltype(x)::Blob c; }",
    "class-of-the-same-name-as-the-namespace": "void f() { struct old { using Blob = int; }; old::Blob b; }",
    "inline-namespace": "namespace old { inline namespace v1 { «Blob→core::Buffer» b; } }",
    "extern-c": 'namespace old { extern "C" { «Blob→core::Buffer» b; } }',
    "transitive-directive": "namespace a { using namespace old; } using namespace a; «Blob→core::Buffer» b;",
    "qualified-through-a-directive": "namespace a { using namespace old; } «a::Blob→core::Buffer» b;",
    "directive-through-an-alias": "namespace o = old; using namespace o; «Blob→core::Buffer» b;",
    "directive-comes-later": "Blob a; using namespace old; «Blob→core::Buffer» b;",
    "alias-of-an-alias": "namespace a = old; namespace b = a; int x = «b::prim→core::simd»::Load();",
    "type-alias-is-retargeted": "using Mine = «old::Blob→core::Buffer»; Mine m; int x = Mine::limit;",
    "using-declaration-keeps-its-word": "using «old::Clamp→core::Clamp»; int x = Clamp(1);",
    "using-declaration-changes-its-word": """
        namespace a { using «old::Blob→core::Buffer»; «Blob→Buffer» b; }
        a::«Blob→Buffer» c;
        """,
    "base-initialiser": (
        "namespace old { struct D : «Blob→core::Buffer» { D() : «Blob→core::Buffer»() {} }; }"
    ),
    "inherited-constructors": (
        "struct D : «old::Blob→core::Buffer» { using «old::Blob→core::Buffer»::«Blob→Buffer»; };"
    ),
    "destructor-call": "namespace old { void f(«Blob→core::Buffer»* p) { p->~«Blob→Buffer»(); } }",
    "trailing-return": "namespace old { auto f(int) -> «Blob→core::Buffer»; int x = g()->Blob; }",
    "trailing-return-of-a-lambda": "auto f = [](int) mutable -> «old::Blob→core::Buffer» {};",
    "trailing-return-with-a-scope": "namespace old { auto f = [&](int) -> «prim→core::simd»::V* {}; }",
    "directive-looks-past-a-class": (
        "namespace old { void f() { int prim; using namespace «prim→core::simd»; } }"
    ),
    "unknown-macro-heads-a-body": "namespace old { TEST(Blob, Copies) {} }",
    "unknown-macro-takes-a-type": "namespace old { REGISTER(copy, «Blob→core::Buffer»); }",
    "complement": "int x = ~«old::Clamp→core::Clamp»(1);",
    "base-qualified-member": "int f(D d) { return d.«old::Blob→core::Buffer»::limit; }",
    "comment-between-components": "«old:: /* why */ Blob→/* why */ core::Buffer» b;",
    "comment-with-a-partial-name": "namespace old {\n// See «prim→core::simd»::Load, not prim.\n}",
    "comment-with-another-name": "// See other::old::Blob and old::Blobs.",
    "hidden-by-a-class": "struct A { struct core {}; «old::Blob→::core::Buffer» b; };",
    "hidden-by-a-template-parameter": "template <class core> const «old::Blob→::core::Buffer»& f();",
    "hidden-after-a-colon": (
        "namespace a { namespace core {} int x = y ? 1 :«old::Clamp→ ::core::Clamp»(1); }"
    ),
    "hidden-after-a-type": (
        "namespace a { namespace core {} struct F { friend S old::Clamp(int); }; } ⚠hidden-name"
    ),
    "hidden-after-an-attribute-macro": (
        "#define API\nnamespace a { namespace core {} API «old::Blob→::core::Buffer» b; }"
    ),
    "hidden-where-a-macro-is-expanded": """
        #define INNER «old::Clamp→::core::Clamp»(1)
        #define OUTER INNER
        #define OTHER «old::Clamp→core::Clamp»(2)
        namespace a { namespace core {} int x = OUTER; }
        int y = OTHER;
        """,
    "macro-takes-the-scope-of-its-expansion": (
        "#define LOAD «prim→core::simd»::Load()\nnamespace old { int x = LOAD; }"
    ),
    "macro-expansions-disagree": """
        #define LOAD prim::Load() ⚠ambiguous
        namespace old { int x = LOAD; }
        namespace other { namespace prim { int Load(); } int y = LOAD; }
        """,
    "macro-never-expanded": "#define LOAD prim::Load() ⚠unresolved",
    "macro-parameter": "#define LOAD(old) old::prim::Load()",
    "macro-qualifies-its-argument": "#define CALL(f) old::f(1)\nint x = CALL(Clamp); ⚠macro-argument",
    "macro-pastes-its-argument": "#define FAST(f) f##Fast(1)\nint x = FAST(old::Clamp); ⚠token-paste",
    "macro-opens-the-namespace": """
        #define BEGIN namespace old {
        #define END }
        BEGIN
        «Blob→core::Buffer» a;
        END
        Blob b;
        """,
    "arms-disagree": """
        namespace old { namespace in {
        #ifdef A
        using Blob = int;
        Blob a;
        #else
        «Blob→core::Buffer» b;
        #endif
        Blob c; ⚠ambiguous
        } }
        """,
    "unbalanced-braces": "namespace old { { «old::Blob→core::Buffer» a;\nBlob b; } ⚠unbalanced",
}


@pytest.mark.parametrize("text", CASES.values(), ids=CASES)
def test_reference(text):
    check(RULES, text, LIBRARY)


def test_no_headers_are_needed():
    check(rule("a::b::T", "c::U"), "namespace a { namespace x { «b::T→c::U» t; } } «a::b::T→c::U» u; T v;")


def test_a_call_that_its_arguments_may_resolve_is_reported():
    library = "namespace old { struct S {}; void Use(S); }"
    check(rule("old::Use", "core::Use"), "template <class T> void f(T s) { Use(s); } ⚠unresolved", library)


def test_a_header_sees_what_its_includer_declared():
    files = {"part.h": "«o::Blob→core::Buffer» b;", "main.cc": 'namespace o = old;\n#include "part.h"'}
    check(RULES, files)


def test_a_leading_double_colon_in_the_rule_is_written():
    check(rule("old::T", "::core::T"), "«old::T→::core::T» a; ::«old::T→core::T» b;")


def test_the_longest_rule_wins():
    check(rule("a::b", "x") + rule("a::b::T", "y::U"), "«a::b::T→y::U» t; «a::b→x»::V v;")


def test_a_name_can_move_into_itself_once():
    check(rule("a", "a::v2"), "«a→a::v2»::T t; a::v2::U u;")


def test_a_header_is_added():
    rules = rule("old::T", "core::T", 'include = "core/t.h"')
    check(rules, '#include "a.h"\n«→#include "core/t.h"\n»\n«old::T→core::T» t;\n')


@pytest.mark.parametrize(
    "declaration", ["using namespace old;", "using namespace ::old;", "namespace o = old; using namespace o;"]
)
def test_a_directive_in_a_header_counts(declaration):
    check(RULES, "«Blob→core::Buffer» b;", LIBRARY + declaration)


def test_a_header_needs_no_suffix():
    files = {
        "lib/Core": "// Licence\n#ifndef CORE\n#define CORE\n«old::Blob→core::Buffer» b;\n#endif",
        "README": "Write old::Blob after\n#include <lib/Core>",
        "build": "#!/bin/sh\necho old::Blob",
    }
    check(RULES, files)


def test_a_macro_name_that_only_becomes_a_string_stays():
    text = """
        #define «OLD→NEW» 1
        #define SPELL(x) #x
        #define EXPAND(x) SPELL(x)
        #define BOTH(x) {#x, x}
        auto a = SPELL(OLD), b = EXPAND(«OLD→NEW»), c = BOTH(«OLD→NEW»);
    """
    check(rule("OLD", "NEW"), text)


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("main.c", "typedef int @; struct S { int Old; @ b[sizeof(@)]; };"),
        ("main.c", "enum { @ }; void f() { enum { Old = @ + 1 }; g(Old); }"),
        ("main.cc", "struct B { int Old(); }; struct @ : B { @(); @ f(); }; @::@() { @* p; }"),
        ("main.cc", "struct B { int Old(); }; struct @ : B {}; struct D : @ { @ f(); };"),
        (
            "main.cc",
            "template <class T> T @(); template <class T> void f(T a) { a.template Old<int>(@<T>()); }",
        ),
        ("main.cc", "template <class T> class @; namespace a { struct S { friend class @<S>; }; }"),
        ("main.cc", "struct @ {}; struct S { @ Old; };"),
        ("main.cc", "int @(); struct A { int Old(); } a; struct S : decltype(a) { int b = Old(); };"),
    ],
)
def test_where_another_declaration_hides_a_name(path, code):
    rule = '[[rule]]\nkind = "name"\nfrom = "Old"\nto = "New"\n'
    assert_marked(rule, {path: code.replace("@", "«Old→New»")})


def test_a_relative_rule_leaves_out_what_the_reference_did():
    text = """
        namespace app { int a = «io::Read→net::Read»(), b = «app::io::Read→app::net::Read»(); }
        namespace app::io { int c = «Read→net::Read»(); }
        namespace app::ui { struct net; int d = «io::Read→app::net::Read»(); }
        namespace other { using namespace app; int e = «io::Read→app::net::Read»(); }
        """
    library = "namespace app::net { int Read(); } namespace app::io { using net::Read; }"
    check(rule("app::io::Read", "app::net::Read", "relative = true"), text, library)


def test_a_member_of_one_specialisation_may_not_be_inherited():
    rule = '[[rule]]\nkind = "name"\nfrom = "Old"\nto = "New"\n'
    code = """
        int «Old→New»(); template <class T> struct B {}; template <> struct B<char> { int Old; }; ⏸
        struct S : B<int> { int a = Old(); }; ⚠ambiguous
        """
    assert_marked(rule, code)


def test_a_parameter_from_a_global_inline_namespace_of_another_header():
    rule = '[[rule]]\nkind = "name"\nfrom = "n::Old"\nto = "n::New"\n'
    files = {
        "a.h": "inline namespace v1 { struct T {}; }",
        "b.h": "namespace n { int @(v1::T a); } int f(T t) { using namespace n; return @(t); }",
        "main.cc": '#include "a.h"\n#include "b.h"',
    }
    assert_marked(rule, {path: code.replace("@", "«Old→New»") for path, code in files.items()})
