import pytest

from tests.harness import assert_marked

RULE = '[[rule]]\nkind = "variable"\nfrom = "ctx"\nto = "dev"\n'
TYPED = RULE + 'types = ["Context"]\n'


def check(text, rule=TYPED, **options):
    """`@` stands for a renamed `ctx`."""
    files = text if isinstance(text, dict) else {"main.cc": text}
    assert_marked(rule, {path: each.replace("@", "«ctx→dev»") for path, each in files.items()}, **options)


UNCHANGED = {
    "global": "Context ctx; int f() { return ctx.id; }",
    "member": "struct A { Context ctx; int f() { return ctx.id; } };",
    "static-member": "Context A::ctx;",
    "function": "Context ctx(int n);",
    "other-type": "void f(ExecutionContext& ctx) { use(ctx); }",
    "multiplication": "int f() { return g(Context * ctx); }",
    "bitwise-and": "void f() { if (Context & ctx) g(); }",
    "local-class-member": "void f() { struct L { Context ctx; int g() { return ctx.id; } }; }",
    "string": 'const char* s = "void f(Context& ctx)";',
    "macro-parameter": "#define F(ctx) void f(Context& ctx) { use(ctx); }",
    "typedef": "void f() { typedef Context ctx; ctx a; }",
}

RENAMED = {
    "unbraced-if": "void f() { if (a) Context @(1); else if (b) Context @; use(ctx); }",
    "unbraced-loop": "void f() { for (;;) Context @ = make(@); do Context @; while (ctx); }",
    "after-a-macro-as-the-body": "#define LEAVE return;\nvoid f() { if (a) LEAVE Context @; use(@); }",
    "read-by-an-init-capture": "void f(Context& @) { run([c = @](int dev) {}); }",
    "constructor-argument": "void f(const Context& @) { Timer t(@); Timer u{@}; }",
    "direct-initialised": "void f() { Context @(1); use(@); }",
    "kernel-launch": "void f(Context& @) { K<T><<<1, 2, 0, @.stream()>>>(@); }",
    "attribute-macro": "#define UNUSED __attribute__((unused))\nvoid f(const Context& @ UNUSED, int x) {}",
    "attribute": "void f([[maybe_unused]] Context& @, int x) { use(@); }",
    "unknown-attribute-macro": "void f(const Context& @ UNUSED) {}",
    "default-argument": "void f(Context* @ = nullptr, int n = sizeof(@));",
    "array": "void f() { Context @[2]; use(@[0]); }",
    "static-local": "void f() { static thread_local Context @; use(@); }",
    "second-declarator": "void f() { Context a(1, 2), @, b; use(a, @, b); }",
    "function-pointer-type": "using F = void (*)(const Context& @); std::function<void(Context& @)> g;",
    "operator": "struct A { void operator()(const Context& @) const { use(@); } };",
    "catch": "void f() { try { g(); } catch (Context& @) { use(@); } use(ctx); }",
    "function-try-block": "void f(Context& @) try { use(@); } catch (...) { use(@); }",
    "if-declaration": "void f() { if (Context* @ = get()) use(@); else drop(@); use(ctx); }",
    "while": "void f() { while (Context* @ = next()) { use(@); } use(ctx); }",
    "switch": "void f() { switch (Context @; @.id) { case 1: use(@); } use(ctx); }",
    "for-without-braces": (
        "void f() { for (Context* @ = a; @; @ = @->next) if (x) use(@); else g(@); h(ctx); }"
    ),
    "after-case-label": "void f() { switch (x) { case A::b: Context @; use(@); } }",
    "before-its-declaration": "void f() { use(ctx); Context @; use(@); }",
    "ternary": "void f(Context& @) { a ? @ : b; a ? b ? c : @ : d; }",
    "offsetof": "void f(Context& @) { use(offsetof(Job, ctx), @); }",
    "asm-operand": 'void f(Context* @) { asm("" : : [ctx] "r"(@)); }',
    "openmp": (
        "void f(Context& @) {\n#pragma omp parallel firstprivate(@)\n{ use(@); }\n#pragma region ctx\n}"
    ),
    "requires": "template <class T> void f(Context& @) requires A<T, 1> && B<T> { use(@); }",
    "template-argument": "void f() { constexpr Context @{}; g<@.id>(); h<@>(); }",
    "lambda-in-call": "void f() { run([&](Context& @) { use(@); }, ctx); }",
    "after-macro-without-semicolon": "DECLARE(x)\nvoid f(Context& @) { use(@); }",
    "inherited-by-local-class": """
        struct Base { int ctx; };
        void f(Context& @) { struct L : Base { int g() { return ctx; } }; use(@); }
        """,
    "inherited-by-local-class-with-braces-in-its-head": """
        struct Base { int ctx; };
        void f(Context& @) { struct alignas(int{8}) L : Base { int g() { return ctx; } }; use(@); }
        """,
    "inherited-by-class-that-a-macro-opens": """
        #define BEGIN(name) struct name : Base {
        #define END };
        struct Base { int ctx; };
        void f(Context& @) { BEGIN(L) int g() { return ctx; } END use(@); }
        """,
    "declared-in-both-arms": """
        void f() {
        #ifdef GPU
          Context @(1);
        #else
          Context @;
        #endif
          use(@);
        }
        """,
    "other-type-in-the-other-arm": """
        void f() {
        #ifdef GPU
          Context @; use(@);
        #else
          int ctx; use(ctx);
        #endif
        }
        """,
    "new-name-in-an-inner-scope-with-no-use": "void f(Context& @) { use(@); { int dev = 1; use(dev); } }",
    "new-name-used-before": "void f() { use(dev); Context @; use(@); }",
    "new-name-is-a-namespace": "void f(Context& @) { dev::use(@); }",
    "new-name-in-the-other-arm": "void f() {\n#if A\nContext @;\n#else\nint dev;\nuse(dev);\n#endif\n}",
    "comments": """
        int a;  // ctx one
        // Takes @.
        template <class T>
        void f(Context& @ /* the @ */) {
          { int ctx; /* this ctx */ }
          // @ again
        }  // @
        // ctx no more
        """,
    "comment-above-a-local": "void f() {\n  // Make @.\n  Context @;\n}",
}

REPORTED = {
    "captured-beside-a-parameter": "void f(Context& ctx) { run([&ctx](int dev) {}); } ⚠name-clash",
    "parameter-beside-a-capture": "void f(int dev) { run([this, dev](Context& ctx) {}); } ⚠name-clash",
    "initialised-from-the-new-name": "void f(int dev) { { Context ctx(dev); } } ⚠name-clash",
    "redeclared-in-the-body": "void f(Context& ctx) { int dev; } ⚠name-clash",
    "prototype": "void f(Context& ctx, int dev); ⚠name-clash",
    "template-parameter": "template <class dev> void f(Context& ctx) { { } } ⚠name-clash",
    "new-name-is-a-called-function": "void f(Context& ctx) { dev(ctx); } ⚠name-clash",
    "new-name-is-a-macro": "#define dev 1\nvoid f(Context& ctx) {} ⚠name-clash",
    "lambda-parameter": "void f(Context& ctx) { run([&](int dev) { use(ctx); }); } ⚠name-clash",
    "types-differ-by-arm": """
        #ifdef A
        void f(Context& ctx) { ⚠ambiguous
        #else
        void f(int ctx) {
        #endif
          use(ctx);
        }
        """,
    "global-in-the-other-arm": """
        int ctx;
        void f() {
        #ifdef A
          Context ctx; ⚠ambiguous
        #endif
          use(ctx);
        }
        """,
    "unbalanced-braces": "void f(Context& ctx) { if (x) { use(ctx); } ⚠unbalanced",
    "included-in-its-scope": {
        "main.cc": 'void f(Context& ctx) { ⚠included-use\n#include "body.inc"\n}',
        "body.inc": "use(ctx);",
    },
}

CASES = UNCHANGED | RENAMED | REPORTED


@pytest.mark.parametrize("text", CASES.values(), ids=CASES)
def test_scope(text):
    check(text)


@pytest.mark.parametrize(
    ("types", "text"),
    [
        ('["Context &"]', "void f(Context& @); void g(Context* ctx); void h(Context ctx);"),
        ('["Context *"]', "void f(Context& ctx); void g(const Context* const @);"),
        ('["*Context", "!xpu::Context"]', "void f(GPUContext& @); void g(api::xpu::Context* ctx);"),
        ('["!int"]', "void f(long @); void g(int ctx);"),
        ('["unsigned int"]', "void f(unsigned int @); void g(int ctx);"),
        ('["gpu::Stream"]', "namespace gpu { struct Stream; void f(Stream& @); } void g(Stream& ctx);"),
        ('["Box"]', "void f(const ns::Box<int, A<2>>& @); void g(A<Box> ctx);"),
        ('["Context"]', "void f() { auto* @ = static_cast<const Context*>(p); use(@); }"),
        ('["Context &"]', "void f() { auto& @ = *dynamic_cast<Context*>(get(1, 2)); }"),
        ('["Context"]', "void f() { auto @ = (Context*)pool.get(); }"),
        ('["Context"]', "void f() { auto ctx = static_cast<Context*>(p)->id; }"),
        ('["Context"]', "void f() { auto ctx = make<Context>(); }"),
    ],
)
def test_types(types, text):
    check(text, f"{RULE}types = {types}")


def test_comments_can_be_left():
    check("// Takes ctx.\nvoid f(Context& @) { /* ctx */ }", TYPED + "comments = false")


def test_two_rules_do_not_give_one_name_to_two_variables():
    rules = RULE + RULE.replace('"ctx"', '"context"')
    check("void f(int ctx, int context); ⚠name-clash ⚠name-clash\nvoid g(int @);", rules)


@pytest.mark.parametrize("body", ["{ use(@); }", ": a(@) {}", "try { use(@); } catch (...) {}"])
def test_each_arm_may_hold_the_body_of_one_function(body):
    check(f"S::S(Context& @)\n#if FAST\n{body}\n#else\n{body}\n#endif\n")


@pytest.mark.parametrize(
    ("before", "arm", "after"),
    [
        ("S::S(Context& @) : a(@)", ", b(2) { use(@); }", ""),
        ("int S::f(Context& @)", "const { return use(@); }", ""),
        ("void f(Context& @) {", "use(@); } void g(Other& ctx) { use(ctx);", "}"),
        ("void f() { Context", "a, @; use(@);", "}"),
        ("void f() { try { g(); }", "catch (Context& @) { use(@); }", "}"),
    ],
)
def test_arms_that_start_within_a_statement_or_leave_its_block(before, arm, after):
    check(f"{before}\n#if FAST\n{arm}\n#else\n{arm}\n#endif\n{after}\n")


@pytest.mark.parametrize(
    "rest", ["{\n#include STEP\n}", '{\n#include "outer.inc"\n}', '\n#include "body.inc"']
)
def test_a_file_that_comes_in_by_a_detour_may_use_it(rest):
    main = f'#define STEP "body.inc"\nvoid f(Context& ctx) ⚠included-use {rest}\n'
    check({"main.cc": main, "outer.inc": '#include "body.inc"\n', "body.inc": "{ use(ctx); }\n"})


def test_a_head_that_only_some_builds_have():
    check("#ifdef OWN_HEAD\nvoid f(Context& ctx) ⚠ambiguous\n#endif\n{ use(ctx); }\n")
    check("#ifdef WIDE\nvoid f(Context& @, long n)\n#else\nvoid f(Context& @)\n#endif\n{ use(@); }\n")
