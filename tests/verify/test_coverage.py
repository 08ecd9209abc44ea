"""Changed code that no compile emits is listed, and proves nothing."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kpsmigrate.verify.declarations import read_declarations
from tests.cli.support import git
from tests.verify.support import manifest, needs, needs_nvrtc

pytestmark = needs("g++")

BASE = ("--base", "HEAD")
NOT_EMITTED = {
    "inline function": ("inline int Api() { return «1→2»; }", "Api"),
    "static function": ("static int Api() { return «1→2»; }", "Api"),
    "template": ("template <class T = int> T Api(T x) { return x + «1→2»; }", "Api"),
    "overload": ("inline int F(int) { return 0; } inline int F(char) { return «1→2»; } int x = F(0);", "F"),
    "member": (
        "template <class T> struct S { T A() { return 0; } T B() { return «1→2»; } };\nint x = S<int>().A();",
        "B",
    ),
    "constructor": ("struct S { int a, b; S(); S(int) : a{1}, b{«1→2»} {} }; S s;", "S"),
    "operator": ("struct S { bool operator==(S) const { return «1→0»; } }; S s;", "operator=="),
    "constant": ("constexpr int kLimit = «1→2»;\ninline int Api() { return kLimit; }", "kLimit"),
    "constexpr function": ("constexpr int Api() { return «1→2»; }", "Api"),
    "generic lambda": ("auto api = [](auto x) { return x + «1→2»; };", "api"),
    "macro": ("#define LIMIT «1→2»", "LIMIT"),
    "field": ("struct Unused { «int→long» size; };", "size"),
    "default argument": ("int Api(int x = «1→2»);", "Api"),
}
EMITTED = {
    "folded function": "inline int Half(int «n→m») { return «n→m» / 2; }\nint Use() { return Half(4); }",
    "template": "template <class «T→U»> «T→U» Id(«T→U» x) { return x; }\nint Use(int x) { return Id(x); }",
    "constexpr function": "constexpr int Two(int «n→m») { return 2 * «n→m»; }\nint table[Two(2)];",
    "constant": "constexpr int kA = «2→1 + 1»;\nconstexpr int kB = kA;\nint Use() {\n  return kB;\n}",
    "macro": "#define TWICE(«x→y») (2 * «x→y»)\nint Use(int a) { return TWICE(a); }",
    "macro that a condition reads": "#define LEVEL «1→2»\n#if LEVEL\nint x;\n#endif",
    "field": "struct S { int «pad→gap»; int x; };\nint Use(S* s) { return s->x; }",
    "lambda": "auto twice = [](auto «x→y») { return 2 * «x→y»; };\nint Use(int a) { return twice(a); }",
    "variable": "int «total→sum» = 3;",
    "comment": "inline int Api() { return 1; }  // «old→new»",
    "prototype": "int Api(int «x→y»);",
}


@pytest.mark.parametrize(("text", "name"), NOT_EMITTED.values(), ids=NOT_EMITTED)
def test_it_is_never_the_only_evidence(workspace, text, name):
    outcome = workspace.verify_change(
        {"a.cc": f"{text}\n#include <«stddef.h→cstddef»>\nint main() {{}}  // «old→new»\n"}
    )
    assert (outcome.status, outcome.uncovered) == (3, [f"a.cc:1 no code was emitted for {name}"])


@pytest.mark.parametrize("compiler", ["g++", pytest.param("clang++", marks=needs("clang++"))])
@pytest.mark.parametrize("text", EMITTED.values(), ids=EMITTED)
def test_what_reaches_the_code_is_covered(workspace, text, compiler):
    outcome = workspace.verify_change({"a.cc": text + "\n"}, compiler=compiler)
    assert (outcome.status, outcome.uncovered) == (0, [])


HEADER = "inline int Used(int «x→y») { return «x→y» * 3; }\ninline int Unused() { return «1→2»; }\n"


@pytest.mark.parametrize("shard", ["1/1", "1/2"])
def test_one_unit_that_emits_it_is_enough(workspace, shard):
    files = {
        "h.h": HEADER,
        "a.cc": '#include "h.h"',
        "b.cc": '#include "h.h"\nint B(int x) { return Used(x); }',
    }
    outcome = workspace.verify_change(files, "--shard", shard)
    assert (outcome.status, outcome.uncovered) == (0, ["h.h:2 no code was emitted for Unused"])


KERNELS = """
__device__ float Gain(float «x→y») { return 2 * «x→y»; }
__global__ void Listed(float* data) { *data = Gain(*data); }
template <int N> __global__ void Never(float* data) { *data = «1→2»; }
__global__ void Other(float* data) { *data = «1→2»; }
"""


@needs("nvcc")
def test_device_code_is_covered_too(workspace):
    source = KERNELS.replace("Other(float* data) { *data = «1→2»", "Other(float* data) { *data = 1")
    outcome = workspace.verify_change({"a.cu": source}, compiler="nvcc", flags="-arch=sm_90")
    assert (outcome.status, outcome.uncovered) == (0, ["a.cu:3 no code was emitted for Never"])


@needs_nvrtc
@pytest.mark.parametrize(("parameter", "status"), [("«x→y»", 0), ("x", 3)])
def test_a_suite_covers_only_its_own_kernels(workspace, parameter, status):
    suite = manifest(("listed", "k.cu", "Listed"))
    workspace.commit_marked({"k.cu": KERNELS.replace("«x→y»", parameter), "suite.toml": suite})
    outcome = workspace.verify_suite()
    assert outcome.status == status
    assert outcome.uncovered == [
        "k.cu:3 no code was emitted for Never",
        "k.cu:4 no code was emitted for Other",
    ]


PIECES = st.sampled_from([*"{}();:=<>\"'\n\\#", "struct S", "namespace", "f", "operator", "#if a", "/*", " "])


@given(st.lists(PIECES).map("".join))
def test_any_text_can_be_cut_into_declarations(text):
    assert all(0 <= start < end <= len(text) for _, (start, end), *_ in read_declarations(text.encode()))


def test_line_endings_of_a_checkout_are_no_change(workspace):
    text = b"int Get() { return 1; }\r\n#ifdef XPU\r\nint b = 1;\r\n#endif\r\n"
    workspace.commit({".gitattributes": "*.cc text eol=crlf\n", "a.cc": text})
    workspace.write({"a.cc": text.replace(b"b = 1", b"b = 2")})
    outcome = workspace.verify(*BASE, *workspace.describe_build("a.cc"))
    assert (outcome.status, outcome.uncovered) == (3, ["a.cc:2 #ifdef XPU"])


@pytest.mark.parametrize(
    ("smudge", "value", "verdict"),
    [("base64 -d", "(1)", "identical"), ("base64 -d", "2", "unproven"), ("false", "(1)", "unproven")],
)
def test_the_old_side_goes_through_gits_filters(workspace, smudge, value, verdict):
    git(workspace.root, "init", "--quiet")
    for key, setting in ("clean", "base64"), ("smudge", smudge), ("required", "true"):
        git(workspace.root, "config", f"filter.packed.{key}", setting)
    source = '#include "a.h"\nint «v→w» = VALUE;\n'
    workspace.commit_marked(
        {".gitattributes": "*.h filter=packed\n", "a.h": f"#define VALUE «1→{value}»\n", "z.cc": source}
    )
    assert workspace.verify(*BASE, *workspace.describe_build("z.cc")).verdicts == {"z.cc": verdict}


@needs("git-lfs")
def test_a_header_in_lfs_is_not_compiled_as_its_pointer(workspace):
    git(workspace.root, "init", "--quiet")
    git(workspace.root, "lfs", "install", "--local")
    files = {
        ".gitattributes": "*.h filter=lfs -text\n",
        "a.h": "int «v→w» = 1;\n",
        "a.cc": '#include "a.h"\n',
    }
    assert workspace.verify_change(files).verdicts == {"a.cc": "identical"}
