"""An operator of our own, built by CMake against a stand-in for Paddle's headers.

With the real ones, from the paddlepaddle wheel, it takes minutes:
PADDLE_INCLUDE=.../site-packages/paddle/include pytest tests/verify/test_custom_operator.py
"""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.harness import write_files
from tests.verify.support import needs

pytestmark = needs("cmake", "nvcc")

OPERATOR = Path(__file__).with_name("custom_operator")
STAND_IN = OPERATOR / "stand_in.h"
MOVE = '[[rule]]\nkind = "name"\nfrom = "{}"\nto = "{}"\n'


@pytest.fixture
def headers(tmp_path):
    if real := os.environ.get("PADDLE_INCLUDE"):
        return real
    sources = "".join(path.read_text() for path in OPERATOR.glob("scale.*"))
    forwarding = dict.fromkeys(re.findall(r'#include "(paddle/.*)"', sources), '#include "stand_in.h"\n')
    write_files(tmp_path / "include", forwarding | {STAND_IN.name: STAND_IN.read_bytes()})
    return str(tmp_path / "include")


def test_a_true_move_passes_and_one_to_a_look_alike_does_not(workspace, headers):
    shutil.copytree(
        OPERATOR, workspace.root, ignore=shutil.ignore_patterns(STAND_IN.name), dirs_exist_ok=True
    )
    workspace.write(
        {
            "kpsmigrate.toml": f'include-dirs = [{json.dumps(headers)}]\ncompile-commands = "../build"\n',
            "true.toml": 'extend = ["paddle"]\n' + MOVE.format("myops", "acme::ops"),
            "false.toml": MOVE.format("phi::dtype::float16", "phi::dtype::bfloat16"),
        }
    )
    settings = (
        f"PADDLE_INCLUDE={headers}",
        "CMAKE_EXPORT_COMPILE_COMMANDS=ON",
        "CMAKE_CUDA_ARCHITECTURES=90",
    )
    subprocess.run(
        ["cmake", "-B", "../build", *(f"-D{setting}" for setting in settings)],
        check=True,
        capture_output=True,
    )
    true = workspace.verify("--rules", "true.toml")
    assert (true.status, true.verdicts) == (0, {"scale.cc": "identical", "scale.cu": "identical"}), (
        true.report
    )
    assert {"line number", "stringified name"} <= {entry["kind"] for entry in true["scale.cc"]["except"]}
    false = workspace.verify("--rules", "false.toml")
    assert (false.status, set(false.verdicts.values())) == (3, {"unproven"})
    assert any(entry["target"] == "sm_90" for entry in false["scale.cu"]["differences"])
