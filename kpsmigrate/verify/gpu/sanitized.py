"""The process that compute-sanitizer watches: one side of one kernel, once at each size."""

import pickle
import sys
from pathlib import Path

from kpsmigrate.verify.gpu.running import Runner
from kpsmigrate.verify.gpu.worker import make_launch


def main() -> None:
    task, side = pickle.loads(Path(sys.argv[1]).read_bytes())
    runner = Runner(task.codes, lambda step: None)
    for size in task.kernel.sizes:
        runner.run_unpooled(side, make_launch(task, lambda step: None, size))


if __name__ == "__main__":
    main()
