"""Suites under another NVRTC or driver than this machine's."""

import pytest

from kpsmigrate.verify.gpu import supervising
from kpsmigrate.verify.gpu.device import Device
from kpsmigrate.verify.gpu.messages import Outcome
from kpsmigrate.verify.suites import checking
from kpsmigrate.verify.verdicts import Verdict
from tests.verify.support import needs_nvrtc

pytestmark = needs_nvrtc


@pytest.fixture
def verify(workspace, monkeypatch):
    suite = 'python = "launches.py"\n[[kernel]]\nsource = "k.cu"\nentry = "K"\nlaunch = "k"\n'
    rules = '[[rule]]\nkind = "name"\nfrom = "Old"\nto = "New"\n'
    source = "using Old = int;\n__global__ void K(Old* x) { *x = 1; }\n"
    workspace.write({"suite.toml": suite, "launches.py": "", "rules.toml": rules, "k.cu": source})
    real = checking.find_toolchain()
    monkeypatch.setattr(supervising, "supervise", lambda tasks, _: [Outcome(Verdict.IDENTICAL)] * len(tasks))

    def run(version, device):
        toolchain = real._replace(version=version, architectures=("sm_80", "sm_90"))
        monkeypatch.setattr(checking, "find_toolchain", lambda: toolchain)
        monkeypatch.setattr(checking, "find_device", lambda: device)
        outcome = workspace.verify("--rules", "rules.toml", "--suite", "suite.toml", "--arch", "90")
        assert outcome.verdicts == {"K": "identical"}
        return " ".join(outcome.report["notes"])

    return run


@pytest.mark.parametrize(
    ("version", "architecture", "driver", "note"),
    [
        ("12.9", "sm_90", 12020, "Ran 1 of"),
        ("12.9", "sm_90", 13000, "Ran 1 of"),
        ("13.0", "sm_90", 12080, "CUDA 12, which is too old for NVRTC 13.0"),
        ("13.0", "sm_70", 13000, "does not compile for this GPU, which is sm_70"),
    ],
)
def test_kernels_run_where_the_gpu_suits_nvrtc(verify, version, architecture, driver, note):
    assert note in verify(version, Device("a GPU", architecture, driver))
