import pytest

from tests.kinds.variable.test_scopes import TYPED, check

CASES = {
    "read-in-the-same-file": "#define RANK() @.rank()\nint f(Context& @) { return RANK(); }",
    "read-through-another": """
        #define INNER @.rank()
        #define OUTER(x) (INNER + x)
        int f(Context& @) { return OUTER(1); }
        int g(Context& @) { return INNER; }
        """,
    "defined-inside-the-function": "int f(Context& @) {\n#define RANK @.rank()\nreturn RANK;\n#undef RANK\n}",
    "redefined": """
        #define RANK @.rank()
        int f(Context& @) { return RANK; }
        #undef RANK
        #define RANK ctx.rank()
        int g(Other& ctx) { return RANK; }
        """,
    "never-expanded": "#define RANK ctx.rank()\nint f(Context& @) { return @.id; }",
    "member-in-the-body": "#define RANK(j) j.ctx.rank()\nint f(Context& @) { return RANK(job); }",
    "its-own-local": "#define RUN { int ctx = 0; use(ctx); }\nvoid f(Context& @) { RUN use(@); }",
    "declares-for-its-caller": "#define SETUP Context @(0)\nvoid f() { SETUP; use(@); }",
    "declares-another-type": "#define SETUP int ctx = 0\nvoid f(Context& @) { use(@); { SETUP; use(ctx); } }",
    "heads-a-function": (
        "#define KERNEL(n) void n(Context& @)\nKERNEL(f) { use(@); }\nint g() { return ctx; }"
    ),
    "wraps-an-argument": "#define WITH(body) { Context @; body; }\nvoid f() { WITH(use(@)); use(ctx); }",
    "wraps-two-arguments": "#define WITH(a, b) { Context @; a; b; }\nvoid f() { WITH(g(), use(@)); }",
    "declares-a-member-through-another": """
        #define INNER Context ctx; ⚠held-back
        #define OUTER int id; INNER
        struct Job { OUTER };
        """,
    "opens-a-block": "#define BEGIN { Context @;\n#define END }\nvoid f() { BEGIN use(@); END use(ctx); }",
    "parameter-in-an-argument": (
        "#define DEFINE(n, ...) void n(__VA_ARGS__)\nDEFINE(f, Context& @) { use(@); }"
    ),
    "argument-is-declared": """
        #define EACH(x) for (int x = 0; x < 3; ++x)
        void f(Context& @) { EACH(ctx) { use(ctx); } use(@); }
        """,
    "argument-is-declared-with-the-type": "#define MAKE(x) Context x\nvoid f() { MAKE(@); use(@); }",
    "argument-is-a-member": "#define GET(o, m) o.m\nvoid f(Context& @) { GET(job, ctx); GET(@, id); }",
    "argument-is-only-a-string": "#define NAME(x) #x\nvoid f(Context& @) { NAME(ctx); }",
    "argument-is-also-a-string": "#define CHECK(x) check(x, #x)\nvoid f(Context& @) { CHECK(@); }",
    "variadic": "#define LOG(f, ...) log(f, ##__VA_ARGS__)\nvoid f(Context& @) { LOG(1, @, @); }",
    "argument-is-pasted": """
        #define SIZE(x) x##_size + x.n
        #define BOTH(x) SIZE(x)
        void f(Context& ctx) { BOTH(ctx); } ⚠macro-argument
        """,
    "a-caller-has-another-type": """
        #define RANK ctx.rank()
        int f(Context& ctx) { return RANK; } ⚠held-back
        int g(Other& ctx) { return RANK; }
        """,
    "a-caller-has-a-member": """
        #define RANK ctx.rank()
        int f(Context& ctx) { return RANK; } ⚠held-back
        int A::g() { return RANK; }
        """,
    "a-caller-clashes": """
        #define RANK ctx.rank()
        int f(Context& ctx) { return RANK; } ⚠held-back
        int g(Context& ctx, int dev) { return RANK; } ⚠name-clash
        """,
    "reads-the-new-name": "#define ID dev.id\nint f(Context& ctx) { return ID; } ⚠name-clash",
    "has-the-new-name-as-a-parameter": """
        #define RANK(dev) ctx.rank(dev)
        int f(Context& ctx) { return RANK(1); } ⚠held-back
        """,
    "would-capture-its-argument": """
        #define WITH(body) { Context ctx; body; } ⚠held-back
        void f(int dev) { WITH(use(dev)); }
        """,
    "declares-a-member": "#define FIELDS Context ctx; ⚠held-back\nstruct A { FIELDS };",
    "header-macro-with-its-own-variable": {
        "op.h": "#define OP(n) void n(Context& @) { n##Impl(@); }",
        "main.cc": '#include "op.h"\nOP(Add)',
    },
    "header-macro-that-declares": {
        "op.h": "#define SETUP Context ctx ⚠held-back",
        "main.cc": '#include "op.h"\nvoid f() { SETUP; use(ctx); }',
    },
}

SHARED = {
    "rank.h": "#define RANK() @.rank()",
    "a.cc": '#include "rank.h"\nint f(Context& @) { return RANK(); }',
    "b.cc": '#include "rank.h"\nint g(Context& @) { return RANK(); }',
}


@pytest.mark.parametrize("text", CASES.values(), ids=CASES)
def test_macro(text):
    check(text)


def test_a_header_macro_goes_along_when_asked():
    check(SHARED, TYPED + "macros = true")


@pytest.mark.parametrize("paths", [["a.cc", "rank.h"], ["a.cc"]])
def test_a_user_outside_the_paths_holds_the_others_back(paths):
    files = {path: text.replace("@", "ctx") for path, text in SHARED.items()}
    check(files | {"a.cc": files["a.cc"] + " ⚠held-back"}, TYPED + "macros = true", paths=paths)


@pytest.mark.parametrize("head", ["#include <lib.h>\n", "#define GROUP(name) struct Group##name : Base\n"])
def test_a_field_of_a_class_that_a_macro_heads_is_a_finding(head):
    group = "GROUP(Stack) { Context* ctx; void setup() { ctx = 0; } }; ⚠macro-argument\n"
    check(head + group + "TEST(Stack, Empty) { Context* @ = make(); use(@); };\n")


@pytest.mark.parametrize(
    "function", ["int S::GetObject(Context& @) const { return use(@); }", "S::S(Context& @) : a(@) {}"]
)
def test_a_function_whose_name_a_macro_replaces(function):
    check(f"#define GetObject GetObjectW\n#define S prefix_S\n{function}\n")
