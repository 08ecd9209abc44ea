"""Which kernels run on the GPU, and what their runs mean for the verdicts."""

from hashlib import sha256

from kpsmigrate.verify.cache import key_of, recall, remember
from kpsmigrate.verify.gpu.device import Device
from kpsmigrate.verify.gpu.messages import Outcome, Task
from kpsmigrate.verify.options import GpuUse, Options
from kpsmigrate.verify.suites.jobs import Check
from kpsmigrate.verify.suites.manifest import Suite
from kpsmigrate.verify.verdicts import Result, Verdict


def run_checks(checks: list[Check], suite: Suite, device: Device, options: Options) -> None:
    """Updates the result of each kernel that has a launch and compiles on both sides."""
    assert suite.python
    results, tasks = [], []
    for kernel, result, builds in checks:
        if kernel.launch and builds and all(b.before.cubin and b.after.cubin for b in builds.values()):
            before, after, comparison = builds[device.architecture]
            codes = (before.cubin, before.symbol), (after.cubin, after.symbol)
            results.append(result)
            tasks.append(Task(kernel, suite.python, codes, not comparison.differences))
    keys = [_key(task, device) if suite.is_bundled and task.is_same else None for task in tasks]
    outcomes = [recall(key) if key and options.gpu is GpuUse.AUTO else None for key in keys]
    if missing := [index for index, outcome in enumerate(outcomes) if not outcome]:
        from kpsmigrate.verify.gpu.sanitizing import sanitize
        from kpsmigrate.verify.gpu.supervising import supervise

        fresh = supervise([tasks[index] for index in missing], options.progress)
        for index, outcome in zip(missing, fresh, strict=True):
            is_matched = outcome.verdict is Verdict.MATCHED
            outcomes[index] = sanitize(tasks[index], outcome) if is_matched else outcome
            if (key := keys[index]) and outcome.verdict is Verdict.IDENTICAL:
                remember(key, outcome)
    for result, found in zip(results, outcomes, strict=True):
        assert found
        _settle(result, found, device.architecture)


def _key(task: Task, device: Device) -> str:
    """Only the bundled suite's runs are kept: we cannot know what other suites' Python reads."""
    digests = [
        sha256(data).digest() for data in (task.python.read_bytes(), task.codes[0][0], task.codes[1][0])
    ]
    return key_of("run", task.kernel, device, digests)


def _settle(result: Result, outcome: Outcome, architecture: str) -> None:
    result.ran, result.timing, result.unchecked = True, outcome.timing, outcome.unchecked
    others = ", ".join(dict.fromkeys(d.target for d in result.differences if d.target != architecture))
    if outcome.verdict is Verdict.IDENTICAL and others:
        result.decide(Verdict.UNPROVEN, f"The code differs only for {others}, which this GPU does not run.")
    elif outcome.verdict is Verdict.MATCHED and others:
        result.decide(
            Verdict.MATCHED, f"{outcome.reason}\nThe code for {others} differs too and was not run."
        )
    else:
        result.decide(outcome.verdict, outcome.reason)
