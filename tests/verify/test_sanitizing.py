"""From compute-sanitizer's reports to verdicts, with a script in its place."""

from pathlib import Path

import pytest

from kpsmigrate.verify.gpu import sanitizing
from kpsmigrate.verify.gpu.messages import Outcome, Task
from kpsmigrate.verify.suites.manifest import Kernel
from kpsmigrate.verify.verdicts import Verdict

TASK = Task(Kernel("k", "k.cu", "K", (), "launch", {}, (1,), 64, 1), Path(), (), False)
CLEAN = "ERROR SUMMARY: 0 errors"
READ = """Invalid __global__ read of size 4 bytes
    at K(float *)+0x70
    by thread (0,0,0) in block (0,0,0)
    Access to 0x7f00 is out of bounds
    and is 1 bytes after the nearest allocation at 0x7e00 of size 4 bytes
ERROR SUMMARY: 1 error"""
RACE = "Error: Race reported between Write access at K(float *)+0x100\nRACECHECK SUMMARY: 1 hazard displayed"
REFUSED = "Error: Device not supported.\nERROR SUMMARY: 1 error"


@pytest.mark.parametrize(
    ("reports", "status", "verdict", "reason", "unchecked"),
    [
        ([CLEAN] * 3, 0, "matched", "", 0),
        ([READ, CLEAN], 0, "broken", "read of size 4 bytes, 1 bytes after", 0),
        ([CLEAN, RACE, CLEAN], 0, "broken", "finds: Race reported", 0),
        ([READ, READ], 0, "unproven", "On both sides", 0),
        ([REFUSED] * 3, 0, "matched", "Device not supported", 3),
        ([CLEAN, CLEAN, ""], 0, "matched", "Not checked: reads of uninitialised", 1),
        ([CLEAN] * 3, 1, "matched", "Not checked", 3),
    ],
)
def test_only_a_clean_report_counts_as_checked(
    tmp_path, monkeypatch, reports, status, verdict, reason, unchecked
):
    for number, report in enumerate(reports):
        lines = ("COMPUTE-SANITIZER", *report.splitlines())
        (tmp_path / f"{number}.txt").write_text("".join(f"========= {line}\n" for line in lines))
    script = tmp_path / "sanitizer"
    script.write_text(f'#!/bin/sh\nset -- "{tmp_path}"/*.txt\ncat "$1"\nrm "$1"\nexit {status}\n')
    script.chmod(0o755)
    monkeypatch.setattr(sanitizing, "find_sanitizer", lambda: str(script))
    outcome = sanitizing.sanitize(TASK, Outcome(Verdict.MATCHED))
    assert (outcome.verdict, reason in outcome.reason, len(outcome.unchecked)) == (verdict, True, unchecked)
