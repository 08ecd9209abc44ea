"""Whole runs on a real GPU. They are skipped where there is none."""

import pytest

from kpsmigrate.verify.gpu import sanitizing, trials
from kpsmigrate.verify.gpu.device import find_device
from kpsmigrate.verify.gpu.messages import Task
from tests.verify.support import manifest

DEVICE = find_device()
pytestmark = pytest.mark.skipif(isinstance(DEVICE, str), reason=str(DEVICE))

KERNEL = """
__global__ void Twice(const float* x, float* out, int size) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < size) out[i] = 2 * x[i];
}
"""
LAUNCHES = """
    import numpy as np
    from kpsmigrate.verify.launch import Launch, Output

    def twice(rng, size, reference=True):
        print("a suite may print")
        x = rng.standard_normal(size, "float32")
        return Launch(x, Output(2 * x, reference=reference), np.int32(size), threads=size)
"""
STORE = "if (i < size) out[i] = 2 * x[i];"
RACE = "if (i < size) out[i] = clock64();"
# The wait is bounded, so that a test which goes wrong still frees the GPU.
WAIT = "for (long long start = clock64(); i == 0 && clock64() - start < {};) {{}} " + STORE
CHANGES = {
    "same": (STORE, STORE + " ", "identical", ""),
    "equivalent": (
        STORE,
        "if (i < size) out[i] = __fmul_rn(x[i], size < 0 ? 3 : 2);",
        "matched",
        "times as long",
    ),
    "wrong": (STORE, "if (i < size) out[i] = 3 * x[i];", "differs", "where the reference has"),
    "last bit": (STORE, "if (i < size) out[i] = 2.0000002f * x[i];", "differs", "The outputs changed"),
    "unwritten": (STORE, "if (i < size - (size == 257)) out[i] = 2 * x[i];", "differs", "257, element 256"),
    "stray": (
        STORE,
        "if (i <= size) out[i] = 2 * x[i] + (i == size);",
        "differs",
        "size 0, it writes outside",
    ),
    "fault": (STORE, STORE + " if (size == 31) out[1LL << 40] = 0;", "broken", "size 31 failed"),
    "hang": (STORE, WAIT.format(15_000_000_000), "broken", "did not finish in 3 s"),
    "slow": (STORE, WAIT.format(100_000), "slower", "times as long"),
    "racy": (RACE, RACE + " ", "identical", "not deterministic"),
    "racy and changed": (RACE, RACE.replace("()", "() + 1"), "unproven", "not deterministic"),
    "now racy": (STORE, RACE, "differs", "no longer deterministic"),
}


def test_the_bundled_suite_agrees_with_numpy(workspace):
    outcome = workspace.verify("--rules", "paddle", "--gpu", "require")
    assert {(k["verdict"], k["ran"], k["reason"]) for k in outcome.report["kernels"]} == {
        ("identical", True, "")
    }


def verify_changes(workspace, changes, timeout):
    kernels = (
        (name, f"{name}.cu", "Twice", 'launch = "twice"', "with = { reference = false }" * ("racy" in name))
        for name in changes
    )
    suite = manifest(*kernels, head=f'python = "launches.py"\ntimeout = {timeout}')
    before, after = (
        {f"{name}.cu": KERNEL.replace(STORE, c[side]) for name, c in changes.items()} for side in (0, 1)
    )
    workspace.commit({"suite.toml": suite, "launches.py": LAUNCHES, **before})
    workspace.write(after)
    return workspace.verify("--base", "HEAD", "--suite", "suite.toml", "--gpu", "require")


def test_each_kind_of_change_gets_its_verdict(workspace):
    outcome = verify_changes(workspace, CHANGES, timeout=3)
    reasons = {name: outcome[name]["reason"] for name in CHANGES}
    assert outcome.verdicts == {name: change[2] for name, change in CHANGES.items()}, reasons
    assert [name for name, change in CHANGES.items() if change[3] not in reasons[name]] == [], reasons
    assert outcome.status == 1
    assert outcome["slow"]["timing"]["low"] > 1


# Each leaves the outputs right, and costs no time at the size that is timed.
PEEK = STORE + " if (i == 0 && size == {}) (void)((volatile const float*){})[{}];"
TILE = (
    """
  __shared__ volatile float tile[256];
  if (size == 31) {{ {} }}
"""
    + STORE
)
SWAP = "tile[threadIdx.x] = i; {} (void)tile[255 - threadIdx.x];"
UNSAFE = {
    "past the end": (STORE, PEEK.format(65536, "x", "size"), "after each array"),
    "before the start": (STORE, PEEK.format(257, "x", -1), "before each array"),
    "within the alignment": (STORE, PEEK.format(257, "x", "size"), "Invalid __global__ read"),
    "no barrier": (
        TILE.format(SWAP.format("__syncthreads();")),
        TILE.format(SWAP.format("")),
        "Race reported",
    ),
    "uninitialised": (STORE, TILE.format("(void)tile[threadIdx.x];"), "Uninitialized __shared__"),
}


@pytest.mark.parametrize("is_sanitized", [True, False])
def test_a_memory_error_is_caught_or_named_as_unchecked(workspace, monkeypatch, is_sanitized):
    if not is_sanitized:
        monkeypatch.setattr(sanitizing, "find_sanitizer", lambda: None)
    outcome = verify_changes(workspace, UNSAFE, timeout=20)
    subjects = {"within the alignment": "15 bytes", "no barrier": "races", "uninitialised": "uninitialised"}
    for name, (_, _, sign) in UNSAFE.items():
        kernel = outcome[name]
        print(name, kernel["verdict"], kernel["reason"], sep=": ")
        if name not in subjects or not any(subjects[name] in each for each in kernel["unchecked"]):
            assert (kernel["verdict"], sign in kernel["reason"]) == ("broken", True), kernel["reason"]


def test_the_bundled_kernels_raise_no_false_alarm(workspace, monkeypatch):
    """They are run as if their code had changed."""
    monkeypatch.setattr(trials, "Task", lambda *fields: Task(*fields[:-1], is_same=False))
    kernels = workspace.verify("--rules", "paddle", "--gpu", "require").report["kernels"]
    print(*(f"{kernel['name']}: {kernel['reason']}" for kernel in kernels), sep="\n")
    assert [kernel["verdict"] for kernel in kernels] == ["matched"] * 16
