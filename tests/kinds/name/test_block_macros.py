"""Namespaces that macros open."""

import pytest

from tests.harness import assert_marked

MACROS = "#define BEGIN(x) namespace x {\n#define END(x) }\n"


def rule(old, new):
    return f'[[rule]]\nkind = "name"\nfrom = "{old}"\nto = "{new}"\n'


def test_an_argument_is_the_definition():
    files = {
        "a.h": MACROS + "BEGIN(lib) BEGIN(@) int f(); END(@) END(lib)",
        "b.h": "BEGIN(lib) BEGIN(@) int g(); END(@) int a = @::f(); END(lib)",
    }
    assert_marked(rule("lib::old", "lib::impl"), {p: t.replace("@", "«old→impl»") for p, t in files.items()})


def test_such_a_block_cannot_be_reopened():
    code = "BEGIN(lib) BEGIN(old) int f(); END(lib) END(lib) ⚠definition\nint a = «lib::old→base»::f(); ⏸"
    assert_marked(rule("lib::old", "base"), MACROS + code)


@pytest.mark.parametrize(
    "code",
    [
        "#define V(a) v##a\n#define OPEN namespace lib { inline namespace V(1) {\n#define CLOSE } }\n"
        "OPEN struct @ {}; CLOSE lib::@ a;",
        "#ifdef DOXYGEN\n#define lib\n#endif\nnamespace lib { struct @ {}; } lib::@ a;",
        "#define LVALUE &\nnamespace lib { struct @ { auto f() const LVALUE -> @; }; }",
    ],
)
def test_macros_around_a_name(code):
    assert_marked(rule("lib::Old", "lib::New"), code.replace("@", "«Old→New»"))


def test_an_argument_declares_a_name_that_an_outer_scope_has_too():
    code = "#define F(f) int f(int);\nnamespace lib { int Old(); namespace in { F(@) } int a = in::@(1); }"
    assert_marked(rule("lib::in::Old", "lib::in::New"), code.replace("@", "«Old→New»"))


def test_a_guarded_header_that_is_included_in_a_namespace():
    files = {
        "part.h": "#pragma once\nstruct @ {}; void f(lib::@* a);",
        "all.h": 'namespace lib {\n#include "part.h"\n}',
    }
    assert_marked(rule("lib::Old", "lib::New"), {p: t.replace("@", "«Old→New»") for p, t in files.items()})


@pytest.mark.parametrize("macro", ["BEGIN_CODE", "BEGIN_CODE NO_WARNINGS", "Lib_begin", "Lib_begin(a)"])
@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("Old", "namespace { class @ {}; @ a; }"),
        ("n::Old", "namespace n { class @ {}; @ a; }"),
        ("Old", "inline namespace v { class @ {}; @ a; }"),
        ("Old", 'extern "C" { struct @ {}; @ a; }'),
        ("Old", "template <class T> class @ {}; @<int> a;"),
        ("Old", "using @ = int; @ a;"),
        ("Old", "typedef int @; @ a;"),
    ],
)
def test_an_undefined_macro_before_a_declaration(macro, name, code):
    assert_marked(rule(name, name.replace("Old", "New")), f"{macro}\n{code}".replace("@", "«Old→New»"))


def test_an_undefined_macro_in_small_letters_before_a_class():
    assert_marked(rule("S::Old", "S::New"), "Lib_begin struct S { struct «Old→New» {}; «Old→New» a; };")


def test_an_undefined_macro_may_open_the_namespace_of_a_rule():
    files = {
        "lib.h": "namespace lib { int «Old→New»(); } ⏸",
        "lib.cc": """
            #include "lib.h"
            LIB_BEGIN_NAMESPACE
            int Old() { return 1; } ⚠unresolved
            int a = Old(); ⚠unresolved
            int f(int Old) { return Old; }
            LIB_END_NAMESPACE
            int b = lib::«Old→New»();
        """,
    }
    assert_marked(rule("lib::Old", "lib::New"), files)


def test_an_undefined_macro_casts_no_doubt_on_a_name_that_fits_without_it():
    code = """
        namespace lib { LIB_NAMESPACE_BEGIN int «Old→New»(); int a = «Old→New»(); LIB_NAMESPACE_END }
        namespace other { LIB_NAMESPACE_BEGIN int Old(); int a = Old(); LIB_NAMESPACE_END }
        QT_BEGIN_NAMESPACE class Label; QT_END_NAMESPACE
        int Old();
    """
    assert_marked(rule("lib::Old", "lib::New"), code)


def test_a_unit_that_renames_a_library_for_itself_leaves_its_name_to_others():
    files = {
        "lib.h": "#pragma once\nnamespace lib { struct @ {}; }\ninline void f(lib::@) {}",
        "lib.cc": '#include "lib.h"\nnamespace lib { @ a; }',
        "copy.cc": '#define lib lib_copy\n#include "lib.h"',
    }
    assert_marked(rule("lib::Old", "lib::New"), {p: t.replace("@", "«Old→New»") for p, t in files.items()})


@pytest.mark.parametrize("first", ["lib", "other"])
def test_a_macro_names_one_namespace_after_another(first):
    blocks = {"lib": "int «Old→New»();", "other": "int Old();"}
    code = "".join(
        f"#define SPACE {name}\nnamespace SPACE {{ {blocks[name]} }}\n#undef SPACE\n"
        for name in sorted(blocks, key=first.__ne__)
    )
    assert_marked(rule("lib::Old", "lib::New"), code)


@pytest.mark.parametrize("name", ["debug", "release"])
def test_a_rule_may_spell_either_name_of_a_namespace(name):
    head = "#ifdef DEBUG\n#define SPACE debug\n#else\n#define SPACE release\n#endif\n"
    code = "namespace SPACE { int @(); }\nint a = SPACE::@();".replace("@", "«Old→New»")
    assert_marked(rule(f"{name}::Old", f"{name}::New"), head + code)


def test_a_directive_names_its_namespace_through_a_macro():
    files = {
        "lock.h": "#define SPACE inner\nnamespace SPACE { struct @ {}; }\nusing namespace SPACE;",
        "main.cc": '#include "lock.h"\n@ lock;',
    }
    assert_marked(
        rule("inner::Old", "inner::New"), {p: t.replace("@", "«Old→New»") for p, t in files.items()}
    )


def test_a_function_like_macro_does_not_explain_a_word_without_arguments():
    files = {
        "lock.h": "namespace a { struct Old {}; }\n#define Old(x) missing_name",
        "main.cc": '#include "lock.h"\nUSING_A\nOld lock; ⚠unresolved',
    }
    assert_marked(rule("a::Old", "a::New"), files)


def test_a_header_is_in_the_namespace_that_holds_its_includer():
    files = {
        "part.h": "#pragma once\nextern int @;",
        "between.h": '#pragma once\n#include "part.h"',
        "all.h": 'namespace lib {\n#include "part.h"\n#include "between.h"\n}',
        "main.cc": '#include "all.h"\nnamespace lib { int @ = 1; }',
    }
    assert_marked(rule("lib::Old", "lib::New"), {p: t.replace("@", "«Old→New»") for p, t in files.items()})


def test_an_undefined_macro_may_name_the_namespace_of_a_rule():
    code = "namespace LIB_NAMESPACE {\nint Old(); ⚠unresolved\nnamespace inner { int Old(); }\n}"
    assert_marked(rule("lib::Old", "lib::New"), code)
    assert_marked(
        rule("LIB_NAMESPACE::Old", "LIB_NAMESPACE::New"), code.replace("Old(); ⚠unresolved", "«Old→New»();")
    )


@pytest.mark.parametrize(("name", "mark"), [("Cursor", "@"), ("Cursor::depth", "^")])
def test_a_header_that_is_included_in_a_class_declares_its_members(name, mark):
    files = {
        "cursor.h": "#pragma once\nstruct @ { int ^; };",
        "tree.h": 'namespace lib { struct Tree {\n#include "cursor.h"\n@ begin();\n}; }',
        "main.cc": '#include "tree.h"\nlib::Tree::@ lib::Tree::begin() { @ at; at.^ = 0; return at; }',
    }
    word = name.rpartition("::")[2]
    marked = {p: t.replace(mark, f"«{word}→{word}2»") for p, t in files.items()}
    plain = {p: t.replace("@", "Cursor").replace("^", "depth") for p, t in marked.items()}
    assert_marked(rule(f"lib::Tree::{name}", f"lib::Tree::{name}2"), plain)


def test_a_header_that_is_included_in_a_class_may_hold_its_constructors():
    files = {
        "part.inl": "public:\nexplicit @(lib::Kind kind);\n@(const @&);\n~@();\n@& share(const @& other);",
        "tree.h": 'namespace lib { enum Kind {}; class @ {\n#include "part.inl"\n}; }',
        "main.cc": '#include "tree.h"\nnamespace lib { @& @::share(const @& other) { return *this; } }',
    }
    assert_marked(rule("lib::Old", "lib::New"), {p: t.replace("@", "«Old→New»") for p, t in files.items()})


def test_a_class_that_a_macro_opens_has_its_bases():
    code = """
        #define DECLARE(name) class name : public Base { public:
        namespace lib {
        struct Base { typedef int «old→fresh»; };
        DECLARE(Leaf)
          «old→fresh» f(«old→fresh»);
        };
        int Leaf::f(«old→fresh» a) { return a; }
        }
    """
    assert_marked(rule("lib::Base::old", "lib::Base::fresh"), code)
