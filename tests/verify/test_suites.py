"""Verifying suites with no GPU: the bundled one, and users' own."""

import os
import subprocess
import sys

import pytest

from kpsmigrate.kinds.loading import load_rules
from kpsmigrate.migration import open_migration
from kpsmigrate.verify.gpu import sanitizing, supervising
from kpsmigrate.verify.gpu.device import Device
from kpsmigrate.verify.gpu.messages import Outcome
from kpsmigrate.verify.suites import checking
from kpsmigrate.verify.verdicts import Verdict
from kpsmigrate.workspace.bundled_data import SUITE
from tests.verify.support import manifest, needs_nvrtc

pytestmark = needs_nvrtc

QUICKLY = ("--arch", "90", "--gpu", "off")
HEADER = """
    namespace old { constexpr float kGain = 2; }
    namespace twin { constexpr float kGain = 3; }
    namespace same { constexpr float kGain = 2; }
"""
SOURCE = """
    #include "gain.h"
    namespace ops {
    template <typename T> __global__ void Scale(T* data) { data[threadIdx.x] *= old::kGain; }
    __global__ void Clear(int* data) { *data = 0; }
    }
"""
KERNELS = (
    ("scale", "scale.cu", "ops::Scale<float>", 'launch = "scale"'),
    ("clear", "scale.cu", "ops::Clear"),
)
FILES = {
    "gain.h": HEADER,
    "scale.cu": SOURCE,
    "launches.py": "",
    "suite.toml": manifest(*KERNELS, head='python = "launches.py"'),
}


def rule_file(old, new, suite="suite.toml"):
    return f'suite = "{suite}"\n[[rule]]\nkind = "name"\nfrom = "{old}"\nto = "{new}"\nexclude = ["gain.h"]\n'


def test_the_bundled_suite_is_identical_and_then_comes_from_the_cache(workspace):
    outcome = workspace.verify("--rules", "paddle", *QUICKLY)
    assert outcome.status == 0
    assert list(outcome.verdicts.values()) == ["identical"] * 16
    assert any("not on your files" in note for note in outcome.report["notes"])
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "kpsmigrate",
        "verify",
        "--rules",
        "paddle",
        *QUICKLY,
    ]
    runs = [subprocess.run(command, capture_output=True, text=True, check=True) for _ in "12"]
    imported = {line.rpartition("|")[2].strip() for line in runs[-1].stderr.splitlines()}
    assert "kpsmigrate.verify.cache" in imported
    assert imported.isdisjoint({"cuda", "numpy", "elftools", "libcst"})
    assert runs[-1].stdout.count("identical") == 16


@pytest.mark.parametrize("rule", [rule.id for file in load_rules(["paddle"]) for rule in file.rules])
def test_every_bundled_rule_has_work_in_the_bundled_suite(rule):
    migration = open_migration(["paddle"], root=SUITE.parent, select=[rule])
    assert any(edit.path.startswith("ops/") for edit in migration.plan(reflow=False, partial=True).edits)


def test_the_cached_migration_of_the_bundled_suite_follows_the_rules(workspace):
    for function, status in ("exp", 0), ("exp2", 3):
        rule = f'[[rule]]\nkind = "pattern"\nfrom = "exp($A - $B)"\nto = "{function}(-$B + $A)"\n'
        workspace.write({"rules.toml": f'suite = "{SUITE.as_posix()}"\n{rule}'})
        assert workspace.verify("--rules", "rules.toml", *QUICKLY).status == status


def test_a_pack_can_be_applied_in_steps(workspace):
    workspace.write({"a.cc": '#include "paddle/fluid/operators/kernel_primitives/kernel_primitives.h"\n'})
    run = workspace.cli("apply", "--rules", "kps", "--select", "kps-headers", *QUICKLY)
    assert (run.status, "16 identical" in run.err) == (0, True), run.err


def test_a_pack_extended_with_a_wrong_rule_writes_nothing(workspace):
    wrong = 'extend = ["kps"]\n[[rule]]\nkind = "pattern"\nfrom = "exp($X)"\nto = "exp2($X)"\n'
    workspace.write({"wrong.toml": wrong, "a.cc": "float F(float x) { return exp(x); }\n"})
    run = workspace.cli("apply", "--rules", "wrong.toml", *QUICKLY)
    assert (run.status, "unproven   softmax" in run.err) == (3, True)
    assert "exp(x)" in (workspace.root / "a.cc").read_text()
    assert workspace.cli("apply", "--rules", "wrong.toml", "--no-verify").status == 0
    assert "exp2(x)" in (workspace.root / "a.cc").read_text()


@pytest.mark.parametrize(
    ("target", "status", "verdict"),
    [("same", 0, "identical"), ("twin", 3, "unproven"), ("none", 1, "broken")],
)
def test_a_rule_files_suite_decides_whether_apply_writes(workspace, target, status, verdict):
    workspace.write(FILES | {"rules.toml": rule_file("old::kGain", f"{target}::kGain")})
    arguments = ("--rules", "rules.toml", "--partial", *QUICKLY)
    outcome = workspace.verify(*arguments)
    assert (outcome.status, outcome.verdicts["scale"]) == (status, verdict)
    assert outcome.verdicts["clear"] == "identical"
    assert workspace.cli("apply", *arguments).status == status
    assert ("old::kGain" in (workspace.root / "scale.cu").read_text()) == bool(status)


def test_entries_are_migrated_with_their_kernels(workspace):
    workspace.write(FILES | {"rules.toml": rule_file("ops", "fresh::deep")})
    outcome = workspace.verify("--rules", "rules.toml", *QUICKLY)
    assert outcome.verdicts == {"scale": "identical", "clear": "identical"}
    assert any(note.endswith("scale to fresh::deep::Scale<float>.") for note in outcome.report["notes"])


def test_a_suite_outside_of_the_root_is_migrated_by_itself(workspace):
    workspace.write({f"../proof/{path}": text for path, text in FILES.items()})
    workspace.write({"rules.toml": rule_file("old::kGain", "twin::kGain", "../proof/suite.toml")})
    workspace.write({"mine.cc": "float gain = old::kGain;\n"})
    outcome = workspace.verify("--rules", "rules.toml", *QUICKLY)
    assert (outcome.verdicts["scale"], outcome.uncovered) == ("unproven", ["mine.cc:0"])


def test_rules_that_touch_nothing_compiled_are_unproven(workspace):
    source = SOURCE + "    #ifdef XPU\n    float gain = xpu::kGain;\n    #endif\n"
    workspace.write(FILES | {"scale.cu": source, "rules.toml": rule_file("xpu::kGain", "twin::kGain")})
    outcome = workspace.verify("--rules", "rules.toml", *QUICKLY)
    assert (outcome.status, set(outcome.verdicts.values())) == (3, {"unproven"})
    assert outcome.uncovered == ["scale.cu:6 #ifdef XPU"]


def test_a_difference_on_one_architecture_is_found(workspace):
    workspace.commit(FILES)
    workspace.edit("scale.cu", "*data = 0", "*data = __CUDA_ARCH__ < 900")
    assert workspace.verify_suite().status == 0
    assert [
        entry["target"] for entry in workspace.verify_suite("--arch", "sm_80")["clear"]["differences"]
    ] == ["sm_80"]


@pytest.mark.parametrize("inclusion", ['#include "gain.h"', '#define GAIN "gain.h"\n#include GAIN'])
def test_the_cache_sees_an_edit_that_keeps_size_and_time(workspace, inclusion):
    workspace.commit(FILES | {"scale.cu": SOURCE.replace('#include "gain.h"', inclusion)})
    workspace.edit("scale.cu", "old::", "same::")
    assert workspace.verify_suite().status == 0
    header = workspace.root / "gain.h"
    status = header.stat()
    workspace.edit("gain.h", "same { constexpr float kGain = 2", "same { constexpr float kGain = 5")
    os.utime(header, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert workspace.verify_suite().verdicts["scale"] == "unproven"


def test_a_damaged_or_unwritable_cache_only_costs_time(workspace, tmp_path, monkeypatch):
    workspace.commit(FILES)
    workspace.edit("scale.cu", "old::", "twin::")
    expected = workspace.verify_suite()
    entries = list((tmp_path / "cache/kpsmigrate/verify").iterdir())
    assert entries
    for entry in entries:
        entry.write_bytes(entry.read_bytes()[:-5])
    assert workspace.verify_suite() == expected
    monkeypatch.setenv("XDG_CACHE_HOME", str(entries[0]))
    assert workspace.verify_suite() == expected


def test_changes_to_the_manifest_count(workspace):
    workspace.commit(FILES | {"gain.h": "namespace old { constexpr float kGain = GAIN; }"})
    workspace.commit({"suite.toml": manifest(*(k[:3] for k in KERNELS), head='options = ["-DGAIN=2"]')})
    kernels = (KERNELS[0][:3], ("wide", "scale.cu", "ops::Scale<double>"))
    workspace.write({"suite.toml": manifest(*kernels, head='options = ["-DGAIN=3"]')})
    outcome = workspace.verify_suite()
    assert outcome.verdicts == dict.fromkeys(("scale", "wide", "clear"), "unproven")
    assert outcome["scale"]["differences"]


def test_cuda_headers_are_available(workspace):
    source = "#include <cuda_fp16.h>\n#include <cuda/std/cstdint>\n__global__ void K(__half* x) { *x = 1; }\n"
    workspace.commit({"k.cu": source, "suite.toml": manifest(("k", "k.cu", "K"))})
    workspace.edit("k.cu", "x", "value")
    assert workspace.verify_suite().verdicts == {"k": "identical"}


@pytest.fixture
def runs(monkeypatch):
    """Pretends that there is a GPU, and lists the Python files that would be run."""
    files = []

    def supervise(tasks, progress):
        files.extend(task.python.name for task in tasks)
        return [Outcome(Verdict.IDENTICAL if task.is_same else Verdict.MATCHED) for task in tasks]

    monkeypatch.setattr(checking, "find_device", lambda: Device("a GPU", "sm_90", 13000))
    monkeypatch.setattr(supervising, "supervise", supervise)
    monkeypatch.setattr(sanitizing, "find_sanitizer", lambda: None)
    return files


def test_a_suites_python_runs_only_when_the_user_chose_the_suite(workspace, runs):
    workspace.write(FILES | {"rules.toml": rule_file("old::kGain", "twin::kGain")})
    arguments = ("--rules", "rules.toml", "--partial", "--arch", "90")
    named = workspace.verify(*arguments)
    assert (named.status, runs) == (3, [])
    assert "pass --suite suite.toml" in named["scale"]["reason"]
    assert (workspace.cli("verify", *arguments, "--gpu", "require").status, runs) == (2, [])
    assert (workspace.cli("apply", *arguments).status, runs) == (3, [])
    assert workspace.verify(*arguments, "--suite", "suite.toml").verdicts["scale"] == "matched"
    workspace.write({"kpsmigrate.toml": 'suite = "suite.toml"\n'})
    assert workspace.verify(*arguments).status == 0
    assert runs == ["launches.py"] * 2


def test_what_no_sanitizer_checked_is_named(workspace, runs):
    workspace.commit(FILES)
    workspace.edit("scale.cu", "old::", "twin::")
    scale = workspace.verify("--base", "HEAD", "--suite", "suite.toml", "--arch", "90")["scale"]
    assert (scale["verdict"], len(scale["unchecked"])) == ("matched", 3)
    assert "Not checked: races in shared memory, as compute-sanitizer is not installed" in scale["reason"]


def test_a_gpu_proves_nothing_about_other_architectures(workspace, runs):
    workspace.commit(FILES)
    workspace.edit("scale.cu", "old::kGain", "(__CUDA_ARCH__ < 900 ? 5 : 2)")
    outcome = workspace.verify("--base", "HEAD", "--suite", "suite.toml", "--arch", "80")
    assert (outcome.verdicts["scale"], outcome["scale"]["ran"]) == ("unproven", True)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("version = 2", "Upgrade"),
        ("", "holds no kernel"),
        ("kernels = []", "Did you mean 'kernel'"),
        (manifest(("k", "gone.cu", "K")), "gone.cu is no file"),
        (manifest(("k", "scale.cu", "ops::Nothing")), "kernel k does not compile"),
        (manifest(("k", "scale.cu", "K; int x")), "no name of a kernel"),
        (manifest(("k", "scale.cu", "K"), ("k", "scale.cu", "L")), "two kernels are called 'k'"),
        (manifest(KERNELS[0]), "`launch` needs a Python file"),
        (manifest(KERNELS[0], head='python = "gone.py"'), "gone.py is no file"),
        (manifest(KERNELS[1], head='options = ["--create-pch=x"]'), "is not allowed"),
        (manifest(KERNELS[1], head='options = ["--std=c++4"]'), "NVRTC refuses an option"),
        (manifest(KERNELS[1], head="sizes = [-1]"), "`sizes` must list"),
        (manifest(KERNELS[1], head="timeout = 0"), "`timeout` must be"),
    ],
)
def test_a_bad_manifest_is_a_clear_error(workspace, text, complaint):
    workspace.commit(FILES | {"suite.toml": text})
    run = workspace.cli("verify", "--base", "HEAD", "--suite", "suite.toml", *QUICKLY)
    assert (run.status, complaint in run.err) == (2, True), run.err


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("", "no change to verify"),
        ("--base HEAD", "no code of yours"),
        ("--base HEAD --rules kps", "no code of yours"),
        ("--base nowhere --suite suite.toml", "no commit"),
        ("--base HEAD --suite suite.toml gain.h", "takes no PATH"),
        ("--base HEAD --suite gone.toml", "cannot be read"),
        ("--rules kps --shard 3/2", "--shard"),
        ("--rules kps --arch hopper", "--arch"),
        ("--rules kps --arch 12", "NVRTC refuses"),
        ("--rules kps gone", "no such file"),
    ],
)
def test_bad_usage_is_a_clear_error(workspace, arguments, complaint):
    workspace.commit(FILES)
    run = workspace.cli("verify", *arguments.split())
    assert (run.status, complaint in run.err) == (2, True), run.err
