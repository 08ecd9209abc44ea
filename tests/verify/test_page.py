"""The suite that docs/verification.md shows is a working one."""

import re
from pathlib import Path

from kpsmigrate.verify.gpu.device import Device, find_device
from tests.verify.support import needs_nvrtc

PAGE = Path(__file__).parents[2] / "docs/verification.md"


@needs_nvrtc
def test_the_example_suite(workspace):
    files = {
        name: text
        for text, name in re.findall(r"```\w+\n((?:#|//) (\w+\.\w+)\n.*?)```", PAGE.read_text(), re.S)
    }
    assert sorted(files) == ["launches.py", "scale.cu", "suite.toml"]
    workspace.commit(files)
    workspace.edit("scale.cu", "factor", "gain")
    outcome = workspace.verify("--base", "HEAD", "--suite", "suite.toml", "--arch", "90")
    assert outcome.verdicts == {"scale": "identical"}
    assert outcome["scale"]["ran"] == isinstance(find_device(), Device)
