"""An operator of our own against the headers of the paddlepaddle wheel. It takes minutes.

PADDLE_INCLUDE=.../site-packages/paddle/include pytest tests/verify/test_custom_operator.py
"""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.verify.support import needs

HEADERS = os.environ.get("PADDLE_INCLUDE")
pytestmark = [needs("cmake", "nvcc"), pytest.mark.skipif(not HEADERS, reason="PADDLE_INCLUDE is not set")]

MOVE = '[[rule]]\nkind = "name"\nfrom = "{}"\nto = "{}"\n'


def test_a_true_move_passes_and_one_to_a_look_alike_does_not(workspace):
    shutil.copytree(Path(__file__).with_name("custom_operator"), workspace.root, dirs_exist_ok=True)
    workspace.write(
        {
            "kpsmigrate.toml": f'include-dirs = [{json.dumps(HEADERS)}]\ncompile-commands = "../build"\n',
            "true.toml": 'extend = ["paddle"]\n' + MOVE.format("myops", "acme::ops"),
            "false.toml": MOVE.format("phi::dtype::float16", "phi::dtype::bfloat16"),
        }
    )
    settings = (
        f"PADDLE_INCLUDE={HEADERS}",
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
