import re
import shutil
import subprocess
from importlib.util import find_spec

import pytest

from kpsmigrate.engine.planner import plan_migration
from kpsmigrate.kinds.loading import load_rules
from kpsmigrate.workspace.project import Project
from kpsmigrate.workspace.tree import SourceTree
from tests.harness import assert_marked

[PACK] = load_rules(["cuda-13"])
RULES = PACK.path.read_text()
NVCC = shutil.which("nvcc")
HAS_NVCC_13 = NVCC and "release 13." in subprocess.check_output([NVCC, "--version"], text=True)


def test_the_fallback_for_an_old_cub_stays():
    assert_marked(
        RULES,
        {
            "k.cu": """
                #include <cub/cub.cuh>
                #if CUB_VERSION >= 200800
                using MaxOp = ::cuda::maximum<>;
                #else
                using MaxOp = cub::Max;
                #endif
                using cub::Sum; ⚠pattern-misfit
                using Min = «cub::Min→::cuda::minimum<>»;
                __device__ float Top(float* x) { return cub::WarpReduce<float>().Reduce(*x, MaxOp()); }
                void Top(float* x, size_t n) { cub::DeviceReduce::Max(x, n, x, x, 9); }
                """
        },
    )


def test_warp_functions_stay_for_old_toolkits_and_amd():
    assert_marked(
        RULES,
        {
            "k.cu": """
                __device__ int Next(int x) {
                #if defined(__HIP_PLATFORM_AMD__) || CUDART_VERSION < 9000
                  asm("shfl.up.b32 %0, %0, 1, 0;" : "+r"(x));
                  return __shfl_down(x, 1);
                #else
                  asm("shfl.up.b32 %0, %0, 1, 0;" : "+r"(x)); ⚠word-reported
                  return «__shfl_down(→__shfl_down_sync(__activemask(), »x, 1, 16);
                #endif
                }
                """
        },
    )


def test_the_standard_librarys_names_are_not_taken_for_thrusts():
    assert_marked(RULES, "#include <limits>\nusing namespace std;\nint n = numeric_limits<int>::max();\n")


def test_a_field_of_the_device_is_reported_and_another_is_not():
    assert_marked(
        RULES,
        """
        #include <cuda_runtime.h>
        int Rate(const cudaDeviceProp* device) { return device->memoryClockRate; } ⚠name-reported
        struct Cpu { int clockRate; };
        int Rate(Cpu cpu) { return cpu.clockRate; }
        """,
    )


def test_every_rule_for_cubs_device_code_has_work_in_the_suite():
    tree = SourceTree(Project(PACK.suite.parent))
    plan = plan_migration(tree, [PACK])
    assert plan.findings == []
    before, after = tree.read("primitives.cu").decode(), plan.files["primitives.cu"].after.decode()
    groups = ("cub-functors", "cub-arithmetic", "cub-traits", "cub-intrinsics")
    rewriting = [rule for rule in PACK.rules if rule.id in groups and "to" in rule.table]
    names = {re.match(r"[\w:]+", rule.table.text("from"))[0] for rule in rewriting}
    assert {name for name in names if name in before and name not in after} == names


@pytest.mark.skipif(not find_spec("kpsmigrate_nvrtc"), reason="the headers of CUDA 12.9 are not installed")
def test_the_suite_is_identical_under_the_headers_of_cuda_12(workspace):
    outcome = workspace.verify("--rules", "cuda-13", "--arch", "sm_90", "--gpu", "off")
    assert (outcome.status, set(outcome.verdicts.values())) == (0, {"identical"})


@pytest.mark.skipif(not HAS_NVCC_13, reason="nvcc 13 is not installed")
def test_nvcc_13_takes_what_the_rules_write(tmp_path):
    results = [example.after for rule in PACK.rules if "to" in rule.table for example in rule.examples]
    includes = re.findall(r"#include .*\n", "".join(results))
    bodies = (re.sub(r"#include .*\n", "", result) for result in results)
    (tmp_path / "examples.cu").write_text(
        "#include <cuda.h>\n#include <cub/cub.cuh>\n#include <thrust/functional.h>\n"
        + "".join(line for line in includes if "nvtx3" not in line)  # which comes in a package of its own
        + "".join(f"namespace example{number} {{\n{body}\n}}\n" for number, body in enumerate(bodies))
    )
    run = subprocess.run([NVCC, "--cubin", "examples.cu"], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
