"""No change passes after which the linked program behaves otherwise.

RANDOM_PROGRAMS sets the number of programs, each of which gets ten changes.
"""

import os
import random
import subprocess
from collections import Counter

from tests.verify.random_programs import UNITS, change, make_program
from tests.verify.support import needs

PROGRAMS = int(os.environ.get("RANDOM_PROGRAMS", "4"))
CHANGES = 10


class Runner:
    """Builds and runs a program. None where it does not build."""

    def __init__(self, root, scratch, flags):
        self.root, self.scratch, self.flags = root, scratch, flags
        self.objects = {}

    def behaviour(self, files):
        objects = [self.compiled(unit, files) for unit in UNITS]
        program = self.scratch / "program"
        if (
            not all(objects)
            or subprocess.run(["g++", *objects, "-o", program], capture_output=True).returncode
        ):
            return None
        done = subprocess.run([program], capture_output=True, timeout=60)
        return done.returncode, done.stdout

    def compiled(self, unit, files):
        key = files["all.h"], files[unit]
        if key not in self.objects:
            path = self.scratch / f"{len(self.objects)}.o"
            done = subprocess.run(
                ["g++", *self.flags.split(), "-c", self.root / unit, "-o", path], capture_output=True
            )
            self.objects[key] = None if done.returncode else path
        return self.objects[key]


@needs("g++")
def test_no_change_that_behaves_otherwise_passes(workspace, tmp_path):
    tally = Counter()
    for seed in range(PROGRAMS):
        rng = random.Random(seed)
        files, flags = make_program(rng), rng.choice(("-O0", "-O2")) + " -std=c++17 -w"
        workspace.commit(files)
        database = workspace.describe_build(*UNITS, flags=flags, folder="../build")
        runner = Runner(workspace.root, tmp_path, flags)
        before = runner.behaviour(files)
        assert before, files
        for _ in range(CHANGES):
            workspace.write(changed := change(rng, files))
            is_same = runner.behaviour(changed) == before
            passes = workspace.verify("--base", "HEAD", *database, "-j", "1").status == 0
            assert is_same or not passes, (seed, files, changed)
            tally["same" if is_same else "otherwise", "passed" if passes else "refused"] += 1
    print(dict(tally))
    assert tally["same", "passed"] > tally["same", "refused"]
    assert tally["otherwise", "refused"] > PROGRAMS
