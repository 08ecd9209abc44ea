"""Verifying with the project's own compile commands."""

import json
import os
import shutil
import subprocess

import pytest

from kpsmigrate.verify.code.comparing import compare_objects
from kpsmigrate.verify.code.graph import Role
from kpsmigrate.verify.code.host import read_object
from kpsmigrate.verify.units.commands import Command
from tests.verify.support import needs

pytestmark = needs("g++")

BASE = ("--base", "HEAD")
LIBRARY = {
    "lib.h": """
        #pragma once
        namespace old {
        int Scale(int x);
        struct Shape { virtual ~Shape(); virtual int Area() const { return 2; } };
        template <typename T> __attribute__((noinline)) T Twice(T x) { static int n; return x + x + ++n; }
        }
    """,
    "lib.cc": '#include "lib.h"\nnamespace old {\nint Scale(int x) { return 3 * x; }\nShape::~Shape() {}\n}',
    "use.cc": '#include "lib.h"\nint Use(int x) { return old::Scale(old::Twice(x)) + old::Shape().Area(); }',
    "apart.cc": "int Apart() { return 1; }\n",
}
LOOK_ALIKE = {
    "twin.h": "namespace twin { int Scale(int x); }\n",
    "twin.cc": "namespace twin { int Scale(int x) { return 4 * x; } }\n",
}
MOVE = 'description = "move"\n[[rule]]\nkind = "name"\nfrom = "{}"\nto = "{}"\n'


def move_library(workspace):
    for path in ("lib.h", "lib.cc", "use.cc"):
        workspace.edit(path, "old", "fresh::deep")


def verify_edit(workspace, text, edits, flags="-O2", compiler="g++", source="a.cc", options=()):
    workspace.commit({source: text})
    for old, new in edits:
        workspace.edit(source, old, new)
    return workspace.verify(
        *BASE, *workspace.describe_build(source, flags=flags, compiler=compiler), *options
    )


@pytest.mark.parametrize(
    ("compiler", "flags"),
    [
        ("g++", "-O0 -g"),
        ("g++", "-O2 -fPIC -flto -Wall -Werror"),
        pytest.param("clang++", "-O1 -std=c++17 -Werror", marks=needs("clang++")),
    ],
)
def test_a_namespace_move_is_identical_and_leaves_the_tree_alone(workspace, compiler, flags):
    workspace.commit(LIBRARY)
    move_library(workspace)
    flags += " -MD -MF deps.d -save-temps"
    database = workspace.describe_build("lib.cc", "use.cc", "apart.cc", compiler=compiler, flags=flags)
    workspace.write({"build/deps.d": "mine", "build/0.o": "mine"})
    before = workspace.snapshot()
    outcome = workspace.verify(*BASE, *database)
    assert outcome.verdicts == {"lib.cc": "identical", "use.cc": "identical"}
    assert (outcome.status, outcome.uncovered) == (0, [])
    assert [entry["kind"] for entry in outcome["lib.cc"]["except"]] == ["type name"]
    assert workspace.snapshot() == before


def test_a_call_of_a_look_alike_is_not_identical(workspace):
    use = '#include "lib.h"\n#include "twin.h"\nint Use(int x) { return old::Scale(x); }\n'
    workspace.commit(LIBRARY | LOOK_ALIKE | {"use.cc": use})
    workspace.edit("use.cc", "old::", "twin::")
    outcome = workspace.verify(*BASE, *workspace.describe_build("lib.cc", "use.cc", "twin.cc"))
    assert (outcome.status, outcome.verdicts) == (3, {"use.cc": "unproven"})
    assert "twin" in outcome["use.cc"]["differences"][0]["detail"]


def test_a_caller_is_unproven_with_the_function_that_moved_and_changed(workspace):
    workspace.commit(LIBRARY)
    move_library(workspace)
    workspace.edit("lib.cc", "3 * x", "5 * x")
    outcome = workspace.verify(*BASE, *workspace.describe_build("lib.cc", "use.cc"))
    assert outcome.verdicts == {"lib.cc": "unproven", "use.cc": "unproven"}
    assert "Scale" in outcome["lib.cc"]["differences"][0]["symbol"]


def test_a_definition_is_not_renamed_while_a_unit_still_calls_it(workspace):
    stale = '#include "lib.h"\nnamespace old { int Scale(int); }\nint Use() { return old::Scale(1); }\n'
    workspace.commit(LIBRARY | {"stale.cc": stale})
    move_library(workspace)
    outcome = workspace.verify(*BASE, *workspace.describe_build("lib.cc", "stale.cc"))
    assert outcome.verdicts["lib.cc"] == "unproven"


def test_another_inline_variable_is_not_a_new_name(workspace):
    header = "namespace a { inline int count; }\nnamespace b { inline int count; }\n"
    workspace.commit({"counts.h": header, "a.cc": '#include "counts.h"\nint Next() { return ++a::count; }\n'})
    workspace.edit("a.cc", "a::count", "b::count")
    outcome = workspace.verify(*BASE, *workspace.describe_build("a.cc", flags="-O2 -std=c++17"))
    assert outcome.verdicts == {"a.cc": "unproven"}


HOST = """
extern "C" int puts(const char*);
int Outside(int);
static const int kTable[] = {1, 2, 3, 4};
int counter = 7;
static int First() { return puts("one"); }
static int Second() { return puts("two"); }
static int started = First(), ended = Second();
struct Base { virtual int Id(); virtual int Size(); };
int Base::Id() { return 1; }
int Base::Size() { return 2; }
double Half(double x) { return x * 0.53; }
int Guarded(int x) { try { return Outside(kTable[x]); } catch (int) { return counter; } }
const wchar_t* Wide() { return L"wide"; }
__attribute__((section("plugins"))) int plugin = 1;
"""
HOST_MUTATIONS = {
    "table": ("3, 4}", "3, 5}"),
    "initial value": ("= 7", "= 8"),
    "string": ('"one"', '"won"'),
    "wide string": ('L"wide"', 'L"wids"'),
    "float constant": ("0.53", "0.54"),
    "order of initialisation": ("started = First(), ended = Second()", "ended = Second(), started = First()"),
    "order of virtual functions": (
        "virtual int Id(); virtual int Size();",
        "virtual int Size(); virtual int Id();",
    ),
    "traded bodies": ("::Id() { return 1; }\nint Base::Size()", "::Size() { return 1; }\nint Base::Id()"),
    "caught type": ("catch (int)", "catch (unsigned)"),
    "external callee": ("Outside", "Elsewhere"),
    "linkage": ("double Half", "__attribute__((weak)) double Half"),
    "visibility": ("double Half", '__attribute__((visibility("hidden"))) double Half'),
    "section": ('"plugins"', '"drivers"'),
    "alignment": ("int counter", "alignas(64) int counter"),
    "thread-local": ("int counter", "thread_local int counter"),
    "new function": ("double Half", "int Extra() { return 1; }\ndouble Half"),
}


@pytest.mark.parametrize("flags", ["-O0", "-O2"])
def test_no_mutation_of_host_code_is_identical(workspace, flags):
    """Each is hidden behind a namespace move. `Outside` stays where it is."""
    names = [*HOST_MUTATIONS, "only moved"]
    head, _, body = HOST.partition("static const")

    def unit(number, namespace):
        return f"{head}namespace {namespace}{number} {{ static const{body}}}\n"

    workspace.commit({f"{name}.cc": unit(number, "old") for number, name in enumerate(names)})
    for number, name in enumerate(names):
        workspace.write({f"{name}.cc": unit(number, "fresh")})
        workspace.edit(f"{name}.cc", *HOST_MUTATIONS.get(name, ("", "")))
    outcome = workspace.verify(
        *BASE, *workspace.describe_build(*(f"{name}.cc" for name in names), flags=flags)
    )
    assert outcome.verdicts == {f"{name}.cc": "unproven" for name in HOST_MUTATIONS} | {
        "only moved.cc": "identical"
    }


CHECKED = """
#include <cassert>
void Report(const char*, int, int, const char*);
template <int N> void Fail(const char (&text)[N], int line, const char* in) { Report(text, N, line, in); }
void Log(const char*); bool Ready();
#define CHECK(x) if (!(x)) Fail(#x, __LINE__, __PRETTY_FUNCTION__)
namespace old { int Use(int ctx) { CHECK(ctx > 0); assert(Ready()); Log("ctx"); return ctx * 4; } }
"""
SHIFT = ("namespace old", "\nnamespace old")
RENAME = [("int ctx", "int dev_ctx"), ("(ctx >", "(dev_ctx >"), ("return ctx", "return dev_ctx")]


@pytest.mark.parametrize("compiler", ["g++", pytest.param("clang++", marks=needs("clang++"))])
def test_line_numbers_and_stringified_names_are_listed(workspace, compiler):
    outcome = verify_edit(workspace, CHECKED, [SHIFT, *RENAME, ("old", "fresh")], compiler=compiler)
    assert (outcome.status, outcome.verdicts) == (0, {"a.cc": "identical"})
    assert [list(entry.values()) for entry in outcome["a.cc"]["except"]] == [
        ["stringified name", "a.cc:7", '"ctx > 0"', '"dev_ctx > 0"'],
        ["line number", "a.cc:7", "6", "7"],
        ["function name", "", '"int old::Use(int)"', '"int fresh::Use(int)"'],
    ]


@pytest.mark.parametrize(
    "edits",
    [
        pytest.param([SHIFT, ("* 4", "* 5")], id="a number beside a line shift"),
        pytest.param([*RENAME, ('"ctx"', '"dev_ctx"')], id="a written string that follows the rename"),
        pytest.param([*RENAME, ("> 0", "> 1")], id="a checked condition"),
        pytest.param([("old", "fresh"), ('"ctx"', '"other"')], id="a string beside a function name"),
    ],
)
def test_only_line_numbers_and_names_are_set_aside(workspace, edits):
    assert verify_edit(workspace, CHECKED, edits).verdicts == {"a.cc": "unproven"}


@pytest.mark.parametrize(
    ("text", "edit"),
    [
        pytest.param(
            "int Get() { return 1; }\n",
            ("int Get() { return 1", "\nint Get() { return 2"),
            id="equal to its line",
        ),
        pytest.param(
            "#define KEY(x) #x\nconst char* Key() { return KEY(add); }\n", ("add", "mul"), id="only a string"
        ),
        pytest.param(
            '#define DO(x) asm(".ascii \\"" #x "\\"")\nvoid Wait() { int nop; DO(nop); }\n',
            ("nop", "pause"),
            id="assembly",
        ),
    ],
)
def test_what_merely_resembles_them_is_not(workspace, text, edit):
    assert verify_edit(workspace, text, [edit]).verdicts == {"a.cc": "unproven"}


def test_the_built_in_line_number_is_one_too(workspace):
    outcome = verify_edit(workspace, "int Line() { return __builtin_LINE (); }\n", [("int", "\nint")])
    assert (outcome.status, list(outcome["a.cc"]["except"][0].values())) == (
        0,
        ["line number", "a.cc:2", "1", "2"],
    )


def test_the_file_name_of_a_moved_header_is_listed(workspace):
    header = "inline const char* Where() { return __FILE__; }\n"
    workspace.commit({"old/where.h": header, "a.cc": '#include "old/where.h"\nauto where = Where();\n'})
    (workspace.root / "old").rename(workspace.root / "fresh")
    workspace.edit("a.cc", "old/", "fresh/")
    outcome = workspace.verify(*BASE, *workspace.describe_build("a.cc"))
    assert (outcome.status, outcome.uncovered) == (0, [])
    assert [(entry["kind"], entry["after"]) for entry in outcome["a.cc"]["except"]] == [
        ("file name", '"fresh/where.h"')
    ]


def test_headers_may_be_renamed(workspace):
    headers = {name: f'auto {name} = __FILE__ " {name}";\n' for name in ("one", "two")}
    workspace.commit({f"{name}.h": text for name, text in headers.items()})
    workspace.commit_marked({"a.cc": '#include "«one→b».h"\n#include "«two→a».h"\n'})
    (workspace.root / "one.h").rename("b.h")
    (workspace.root / "two.h").rename("a.h")
    assert workspace.verify(*BASE, *workspace.describe_build("a.cc")).status == 0


def test_strict_accepts_no_other_line_number(workspace):
    outcome = verify_edit(workspace, CHECKED, [SHIFT], options=["--strict"])
    assert (outcome.status, outcome["a.cc"]["except"][0]["kind"]) == (3, "line number")


def test_a_unit_that_no_longer_compiles_is_broken(workspace):
    outcome = verify_edit(workspace, "int Get() { return 1; }\n", [("1", "missing")])
    assert (outcome.status, outcome.verdicts) == (1, {"a.cc": "broken"})
    assert "\na.cc:1:20: error:" in outcome["a.cc"]["reason"]


def test_a_unit_that_never_compiled_is_unproven(workspace):
    assert verify_edit(workspace, "int Get() { return a; }\n", [("a;", "b;")]).status == 3


def test_arms_and_files_that_no_compile_covers_are_named(workspace):
    text = "#ifdef ON\nint a;\n#if XPU\nint b = 1;\n#endif\n#else\nint c = 1;\n#endif\n"
    workspace.commit({"a.cc": text, "xpu.cc": "int d = 1;\n", "off.cc": '#if 0\n#include "xpu.cc"\n#endif\n'})
    workspace.edit("a.cc", "= 1", "= 2")
    workspace.edit("xpu.cc", "= 1", "= 2")
    database = workspace.describe_build("a.cc", "off.cc", flags="-DON")
    outcome = workspace.verify(*BASE, *database)
    assert (outcome.status, outcome.verdicts) == (3, {"a.cc": "unproven"})
    assert outcome.uncovered == ["a.cc:3 #if XPU", "a.cc:6 #else of #ifdef ON", "xpu.cc:0"]
    workspace.edit("a.cc", "int a;", "int  a;  // no code")
    assert workspace.verify(*BASE, *database).status == 3
    workspace.edit("a.cc", "int  a;", "int a = 0;")
    assert workspace.verify(*BASE, *database).status == 0


@pytest.mark.parametrize(
    ("source", "flags"),
    [
        pytest.param('#include "deep/up.h"', "", id="through a parent folder"),
        pytest.param("#include <value.h>", "-I../linked", id="through a linked folder"),
        pytest.param('#include "link.h"', "", id="through a linked file"),
        pytest.param('#include "{root}/inc/value.h"', "", id="by absolute path"),
        pytest.param("#define S(x) #x\n#include S(inc/value.h)", "", id="through a macro"),
        pytest.param("#/* c */ inc\\\nlude <inc/value.h>", "", id="oddly spelled"),
        pytest.param("", "-include {root}/inc/value.h", id="forced"),
        pytest.param("#include <value.h>", "@flags.rsp", id="from a response file"),
        pytest.param("", "-Winvalid-pch -include pch.h", id="precompiled"),
    ],
)
def test_a_changed_header_is_seen_however_it_is_reached(workspace, source, flags):
    root = workspace.root
    workspace.write({"inc/value.h": "#define VALUE 1\n", "deep/up.h": '#include "../inc/value.h"\n'})
    (root / "linked").symlink_to(root / "inc")
    (root / "link.h").symlink_to("inc/value.h")
    workspace.commit({"a.cc": source.format(root=root) + "\nint Get() { return VALUE; }\n"})
    workspace.edit("inc/value.h", "1", "2")
    database = workspace.describe_build("a.cc", flags=flags.format(root=root))
    workspace.write({"build/flags.rsp": f"-I{root}/inc", "build/pch.h": f'#include "{root}/inc/value.h"\n'})
    subprocess.run(["g++", "-x", "c++-header", "pch.h"], cwd=root / "build", check=True)
    outcome = workspace.verify(*BASE, *database)
    assert outcome.verdicts == {"a.cc": "unproven"}
    assert outcome["a.cc"]["differences"][0]["part"] == "code"


def test_a_generated_source_and_a_precompiled_header_outside_of_the_root(workspace):
    workspace.commit({"value.h": "#define VALUE 1\n"})
    workspace.edit("value.h", "1", "2")
    database = workspace.describe_build("../out/a.cc", folder="../out", flags="-include ../pch/all.h")
    workspace.write({"../out/a.cc": "int v = VALUE;\n", "../pch/all.h": "#include <value.h>\n"})
    subprocess.run(["g++", "-I.", "-x", "c++-header", "../pch/all.h"], check=True)
    outcome = workspace.verify(*BASE, *database)
    assert [kernel["differences"][0]["symbol"] for kernel in outcome.report["kernels"]] == ["v"]


def test_a_new_file_that_is_only_asked_for_is_seen(workspace):
    workspace.commit({"a.cc": '#if __has_include("extra.h")\nint v = 1;\n#endif\n'})
    workspace.write({"extra.h": ""})
    assert workspace.verify(*BASE, *workspace.describe_build("a.cc"))["a.cc"]["differences"]


def test_a_changed_link_withholds_the_proof(workspace):
    (workspace.root / "value.h").symlink_to("one.h")
    workspace.commit({"one.h": "int v = 1;", "two.h": "int v = 2;", "a.cc": '#include "value.h"\n'})
    (workspace.root / "value.h").unlink()
    (workspace.root / "value.h").symlink_to("two.h")
    outcome = workspace.verify(*BASE, *workspace.describe_build("a.cc"))
    assert (outcome.status, "value.h" in outcome.report["kernels"][0]["reason"]) == (3, True)


def test_a_path_that_leaves_the_stage_is_noticed(workspace, monkeypatch):
    workspace.commit({"inc/value.h": "#define VALUE 1\n", "a.cc": "#include <value.h>\nint v = VALUE;\n"})
    workspace.edit("inc/value.h", "1", "2")
    monkeypatch.setenv("CPATH", str(workspace.root / "inc"))
    outcome = workspace.verify(*BASE, *workspace.describe_build("a.cc"))
    assert (outcome.status, "cannot redirect" in outcome["a.cc"]["reason"]) == (3, True)


@pytest.mark.parametrize("launcher", ["", pytest.param("ccache", marks=needs("ccache"))])
def test_a_new_header_that_hides_an_old_one_is_seen(workspace, launcher):
    workspace.commit({"late/value.h": "#define VALUE 1\n", "a.cc": "#include <value.h>\nint v = VALUE;\n"})
    workspace.write({"value.h": "#define VALUE 2\n"})
    database = workspace.describe_build("a.cc", compiler=f"{launcher} g++", flags="-I../late")
    assert workspace.verify(*BASE, *database).verdicts == {"a.cc": "unproven"}


def test_launchers_are_kept_and_results_are_cached_by_content(workspace, tmp_path):
    log, launcher = tmp_path / "log", tmp_path / "launch"
    launcher.write_text(f'#!/bin/sh\necho "$@" >> "{log}"\nexec "$@"\n')
    launcher.chmod(0o755)
    workspace.commit(
        {"step.h": "#define STEP 0\n", "a.cc": '#include "step.h"\nint v = 0;\n', "apart.cc": ""}
    )
    workspace.edit("a.cc", "= 0", "= STEP")
    arguments = (*BASE, *workspace.describe_build("a.cc", "apart.cc", compiler=f"{launcher} g++"))
    assert workspace.verify(*arguments).status == 0
    compiles = log.read_text().count(" -c ")
    assert workspace.verify(*arguments).status == 0
    assert (compiles, log.read_text().count(" -c "), "apart" in log.read_text()) == (2, 2, False)
    header = workspace.root / "step.h"
    status = header.stat()
    workspace.edit("step.h", "0", "1")
    os.utime(header, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert workspace.verify(*arguments).status == 3


def test_shards_share_the_units_and_still_see_the_definitions(workspace):
    workspace.commit(LIBRARY)
    move_library(workspace)
    database = workspace.describe_build("lib.cc", "use.cc", "apart.cc")
    outcomes = [workspace.verify(*BASE, *database, "--shard", f"{number}/3") for number in (2, 1, 3)]
    assert [outcome.verdicts for outcome in outcomes] == [
        {"use.cc": "identical"},
        {"lib.cc": "identical"},
        {},
    ]
    assert [(outcome.status, outcome.uncovered) for outcome in outcomes] == [(0, [])] * 3


def test_apply_writes_only_what_is_proved(workspace):
    use = '#include "lib.h"\n#include "twin.h"\nint Use(int x) { return old::Scale(x); }\n'
    rules = {"true.toml": MOVE.format("old", "fresh"), "false.toml": MOVE.format("old::Scale", "twin::Scale")}
    settings = {"kpsmigrate.toml": 'compile-commands = "build/compile_commands.json"\n'}
    workspace.write(LIBRARY | LOOK_ALIKE | rules | settings | {"use.cc": use})
    workspace.describe_build("lib.cc", "use.cc", "twin.cc")
    before = workspace.snapshot()
    refused = workspace.cli("apply", "--rules", "false.toml", "--partial", "use.cc")
    assert (refused.status, refused.out, workspace.snapshot()) == (3, "", before)
    assert "Nothing was written" in refused.err
    assert workspace.cli("apply", "--rules", "true.toml").status == 0
    assert "fresh::Scale" in (workspace.root / "use.cc").read_text()


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("{", "not valid JSON"),
        ("{}", "list of commands"),
        ('[{"file": "a.cc"}]', "entry 1 needs"),
        (json.dumps([{"directory": ".", "file": "a.cc", "command": "g++ 'a.cc"}]), "entry 1 needs"),
        (json.dumps([{"directory": ".", "file": "a.cc", "arguments": [1]}]), "entry 1 needs"),
        (
            json.dumps([{"directory": ".", "file": "a.cc", "command": "no-such-g++ -c a.cc"}]),
            "no-such-g++ cannot be run",
        ),
    ],
)
def test_a_bad_database_is_a_clear_error(workspace, content, complaint):
    workspace.commit({"a.cc": "", "compile_commands.json": content})
    run = workspace.cli("verify", *BASE, "--compile-commands", ".")
    assert (run.status, complaint in run.err) == (2, True), run.err


CMAKE_PROJECT = {
    "CMakeLists.txt": """
        cmake_minimum_required(VERSION 3.18)
        project(demo LANGUAGES CXX CUDA)
        add_library(demo host.cc device.cu)
        target_include_directories(demo PRIVATE include)
    """,
    "include/ops.h": """
        namespace old { template <typename T> struct Op { T scale; }; void Launch(float*, Op<float>); }
        namespace good { constexpr float kBias = 1; }
        namespace twin { constexpr float kBias = 2; }
    """,
    "host.cc": '#include "ops.h"\nvoid Run(float* data) { old::Launch(data, {2}); }\n',
    "device.cu": """
        #include "ops.h"
        namespace old {
        __constant__ float table[2] = {1, 2};
        template <typename T> __global__ void Kernel(T* data, Op<T> op) {
          data[threadIdx.x] = data[0] * op.scale + table[threadIdx.x & 1] + good::kBias;
        }
        void Launch(float* data, Op<float> op) { Kernel<<<1, 32>>>(data, op); }
        }
    """,
    "true.toml": MOVE.format("old", "fresh::deep"),
    "false.toml": MOVE.format("good::kBias", "twin::kBias"),
}


@needs("cmake", "nvcc")
def test_a_cmake_project_passes_after_a_true_move_and_fails_after_one_to_a_look_alike(workspace, tmp_path):
    workspace.write(CMAKE_PROJECT)
    settings = (
        "EXPORT_COMPILE_COMMANDS=ON",
        "CUDA_ARCHITECTURES=90",
        "CUDA_COMPILER_FORCED=ON",
        "CXX_COMPILER_FORCED=ON",
    )
    configure = ["cmake", "-B", tmp_path / "build", f"-DCMAKE_CUDA_COMPILER={shutil.which('nvcc')}"]
    subprocess.run(
        [*configure, *(f"-DCMAKE_{setting}" for setting in settings)], check=True, capture_output=True
    )
    database = ("--compile-commands", tmp_path / "build")
    true = workspace.verify("--rules", "true.toml", *database)
    assert (true.status, true.verdicts) == (0, {"device.cu": "identical", "host.cc": "identical"})
    false = workspace.verify("--rules", "false.toml", "--partial", *database, "device.cu")
    assert (false.status, false.verdicts) == (3, {"device.cu": "unproven"})
    assert {entry["target"] for entry in false["device.cu"]["differences"]} == {"sm_90", "compute_90"}


RELOCATABLE = """
namespace old {
__device__ float Elsewhere(float);
template <typename T> __global__ void Kernel(T* data) {
  __shared__ T tile[32];
  tile[threadIdx.x] = Elsewhere(*data);
  __syncthreads();
  *data = tile[1];
}
static __global__ void Clear(float* data) { *data = 0; }
void Launch(float* data) { Kernel<<<1, 32>>>(data); Clear<<<1, 1>>>(data); }
}
"""


@needs("nvcc")
def test_relocatable_device_code(workspace):
    def graph(text):
        workspace.write({"a.cu": text})
        options = Command("", ("nvcc",), (), ".cu").object_options
        subprocess.run(
            ["nvcc", "-rdc=true", "-gencode=arch=compute_90,code=sm_90", *options, "a.cu"], check=True
        )
        return read_object((workspace.root / "a.o").read_bytes())

    before, moved = graph(RELOCATABLE), RELOCATABLE.replace("old", "fresh::deep")
    comparison = compare_objects(before, graph(moved))
    assert comparison.differences == []
    assert ["Elsewhere" in entry.after for entry in comparison.renamings if Role.REFERENCE in entry.role] == [
        True
    ]
    larger = compare_objects(before, graph(moved.replace("[32]", "[64]")))
    assert "shared memory" in {entry.part for entry in larger.differences}
