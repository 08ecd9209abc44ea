"""No change of meaning is called identical, even behind a namespace move, and harmless changes are."""

from importlib import import_module

from kpsmigrate.verify.code.comparing import compare_kernel, compare_objects
from kpsmigrate.verify.code.cubin import read_cubin
from kpsmigrate.verify.code.graph import Graph
from kpsmigrate.verify.code.ptx import add_ptx
from kpsmigrate.verify.suites.nvrtc import compile_program
from tests.verify.support import manifest, needs_nvrtc

pytestmark = needs_nvrtc

ARCHITECTURES = ("sm_80", "sm_120")
KERNEL = """
#include "shim.h"
namespace old {
__constant__ float weights[4] = {1, 2, 3, 4};
__constant__ float offsets[4] = {5, 6, 7, 8};
__device__ int steps[2] = {9, 10};
__device__ int strides[2] = {11, 12};
__device__ float scratch[16];
struct Pair { int first, second; };
struct Add { __device__ float operator()(float a, float b) const { return a + b; } };
struct Mul { __device__ float operator()(float a, float b) const { return a * b; } };
__device__ __noinline__ float Grow(float x) { return x * 1.5f; }
__device__ __noinline__ float Shrink(float x) { return x - 0.25f; }
__device__ float (*stages[2])(float) = {Grow, Shrink};

template <typename T, typename Outer = Add, typename Inner = Mul>
__global__ void __launch_bounds__(128) Work(T* out, const T* in, int size, Pair pair, int* hits) {
  __shared__ float tile[128];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= size) return;
  tile[threadIdx.x] = in[i] * weights[i & 3] + offsets[i & 1];
  __syncthreads();
  float value = Outer()(Inner()(tile[threadIdx.x ^ 1], alias::kScale), in[steps[i & 1] + pair.first]);
  value = stages[strides[size & 1] & 1](Grow(value)) + scratch[i & 15];
  value += __shfl_down_sync(0xffffffff, value, 2);
  if (value < 0) printf("negative %d", pair.second);
  atomicAdd(hits, i >> 3);
  out[i] = fmaxf(value, 0.5f);
}
}
"""
HEADERS = {
    "shim.h": '#include "real.h"\nnamespace alias = real;\n',
    "real.h": "#pragma once\nnamespace real { constexpr float kScale = 3; }\n",
    "other.h": "namespace alias { constexpr float kScale = 4; }\n",
}
SAME_TEXT_SECTION = {
    "constant table": ("{1, 2, 3, 4}", "{1, 2, 3, 5}"),
    "device table": ("{9, 10}", "{9, 11}"),
    "launch bounds": ("__launch_bounds__(128)", "__launch_bounds__(256)"),
    "shared size": ("tile[128]", "tile[256]"),
}
MUTATIONS = SAME_TEXT_SECTION | {
    "callee": ("(Grow(value))", "(Shrink(value))"),
    "callee body": ("x * 1.5f", "x * 1.25f"),
    "body of an indirect callee": ("x - 0.25f", "x + 0.25f"),
    "table of functions": ("{Grow, Shrink}", "{Shrink, Grow}"),
    "external callee": ('printf("negative %d", pair.second)', "free(hits + pair.second)"),
    "swapped constant tables": ("weights[i & 3] + offsets", "offsets[i & 3] + weights"),
    "swapped device tables": ("steps[i & 1] + pair", "strides[i & 1] + pair"),
    "swapped functors": ("Outer = Add, typename Inner = Mul", "Outer = Mul, typename Inner = Add"),
    "functor body": ("return a + b", "return a - b"),
    "size of a device array": ("scratch[16]", "scratch[32]"),
    "memory space": ("__constant__ float offsets", "__device__ float offsets"),
    "format string": ("negative %d", "negative %u"),
    "order of fields": ("first, second", "second, first"),
    "order of parameters": ("T* out, const T* in", "const T* in, T* out"),
    "unused parameter": ("int* hits)", "int* hits, int)"),
    "width of a parameter": ("int size", "long size"),
    "signedness": ("const int i", "const unsigned i"),
    "bound": ("i >= size", "i > size"),
    "no bound": ("if (i >= size) return;", ""),
    "axis": ("blockIdx.x", "blockIdx.y"),
    "no barrier": ("__syncthreads();", ""),
    "neighbour": ("threadIdx.x ^ 1", "threadIdx.x ^ 2"),
    "mask": ("i & 15", "i & 7"),
    "shuffle direction": ("shfl_down", "shfl_up"),
    "shuffle distance": ("value, 2)", "value, 4)"),
    "comparison": ("value < 0", "value <= 0"),
    "atomic operation": ("atomicAdd", "atomicMax"),
    "no atomic": ("atomicAdd(hits, i >> 3)", "*hits += i >> 3"),
    "shift": ("i >> 3", "i / 8"),
    "function": ("fmaxf", "fminf"),
    "last bit of a constant": ("0.5f)", "0.50000006f)"),
    "precision": ("x * 1.5f", "x * 1.5000000001"),
    "no fused multiply": ("in[i] * weights[i & 3]", "__fmul_rn(in[i], weights[i & 3])"),
    "accumulation": ("out[i] =", "out[i] +="),
    "look-alike header": ('"shim.h"', '"other.h"'),
    "line number as data": ("out[i] = fmaxf(value, 0.5f)", "out[i] = fmaxf(value, __LINE__)"),
}
HARMLESS = {
    "alias removal": ("alias::", "real::"),
    "parameter rename": ("pair", "couple"),
    "include swap": ('#include "shim.h"', '#include "real.h"\n#include "shim.h"'),
    "line shift": ("namespace old {", "\n\n// moved down\nnamespace old {"),
    "table rename": ("weights", "factors"),
    "namespace move": ("old", "fresh::deep"),
}


def verify_edits(workspace, edits, *options):
    """Each edit gets a copy of the kernel. `edits` map names to functions of the source and the entry."""
    sources = {name: f"{number}.cu" for number, name in enumerate(edits)}
    entry = "old::Work<float>"
    suite = manifest(*((name, sources[name], entry) for name in edits))
    workspace.commit({"suite.toml": suite, **HEADERS, **dict.fromkeys(sources.values(), KERNEL)})
    workspace.write({sources[name]: edit(KERNEL) for name, edit in edits.items()})
    workspace.write({"suite.toml": manifest(*((name, sources[name], edits[name](entry)) for name in edits))})
    architectures = (word for name in ARCHITECTURES for word in ("--arch", name))
    return workspace.verify(
        "--base", "HEAD", "--suite", "suite.toml", "--gpu", "off", *architectures, *options
    )


def replacing(*pairs):
    assert all(old in KERNEL for old, _ in pairs)

    def edit(text):
        for old, new in pairs:
            text = text.replace(old, new)
        return text

    return edit


def test_no_mutation_is_identical_on_any_architecture(workspace):
    move = HARMLESS["namespace move"]
    outcome = verify_edits(workspace, {name: replacing(pair, move) for name, pair in MUTATIONS.items()})
    assert outcome.status == 3
    assert outcome.verdicts == dict.fromkeys(MUTATIONS, "unproven")
    for name in MUTATIONS:
        assert {entry["target"] for entry in outcome[name]["differences"]} == set(ARCHITECTURES), name

    first = {name: outcome[name]["differences"][0] for name in MUTATIONS}
    assert {name: first[name]["part"] for name in SAME_TEXT_SECTION} == {
        "constant table": "constant data",
        "device table": "device data",
        "launch bounds": "launch attributes",
        "shared size": "shared memory",
    }
    assert first["constant table"]["symbol"] in ("old::weights", "_ZN3old7weightsE")
    assert first["shared size"]["resources"] == {"shared memory bytes": [512, 1024]}
    assert "Work" in first["bound"]["symbol"]
    assert first["bound"]["detail"].startswith("differs from offset 0x")


def test_harmless_changes_are_identical(workspace):
    outcome = verify_edits(workspace, {name: replacing(pair) for name, pair in HARMLESS.items()})
    assert outcome.verdicts == dict.fromkeys(HARMLESS, "identical")
    assert outcome.status == 0
    assert all("fresh" in entry["after"] for entry in outcome["namespace move"]["renamed"])
    assert outcome["namespace move"]["renamed"]


def ptx_graph(edit):
    nvrtc = import_module("cuda.bindings.nvrtc")
    headers = [text.encode() for text in HEADERS.values()], [name.encode() for name in HEADERS]
    _, program = nvrtc.nvrtcCreateProgram(edit(KERNEL).encode(), b"k.cu", len(HEADERS), *headers)
    nvrtc.nvrtcAddNameExpression(program, edit("old::Work<float>").encode())
    assert nvrtc.nvrtcCompileProgram(program, 1, [b"-arch=compute_90"]) == (0,)
    text = bytearray(nvrtc.nvrtcGetPTXSize(program)[1])
    nvrtc.nvrtcGetPTX(program, text)
    graph = Graph()
    as_embedded = "\n".join(line.lstrip() for line in text.decode().rstrip("\0").splitlines())
    graph.root.edges.append(add_ptx(graph, as_embedded, "compute_90"))
    return graph


def test_ptx_is_compared_as_strictly():
    """nvcc embeds it beside the cubins, or alone."""
    original, move = ptx_graph(replacing()), HARMLESS["namespace move"]
    edits = {name: replacing(pair, move) for name, pair in (MUTATIONS | HARMLESS).items()}
    equal = [
        name for name, edit in edits.items() if not compare_objects(original, ptx_graph(edit)).differences
    ]
    assert equal == list(HARMLESS)


def test_another_external_function_is_no_new_name():
    """The instructions are the same, and only the relocation differs."""
    source = 'extern "C" __device__ void Hook(int*);\n__global__ void K(int* p) { Hook(p); }\n'
    graphs = []
    for callee in ("cudaFirst", "cudaSecond"):
        compiled = compile_program(source.replace("Hook", callee), ["K"], ["-arch=sm_90", "-rdc=true"])
        graphs.append(read_cubin(compiled.cubin, "sm_90"))
    (difference,) = compare_kernel(*graphs, *compiled.symbols * 2).differences
    assert (difference.symbol, difference.detail) == ("cudaFirst", "gives way to cudaSecond")
