"""Verdicts for the kernels of one suite."""

from collections import defaultdict
from collections.abc import Iterator

from kpsmigrate.core.errors import UserError
from kpsmigrate.verify.cache import recall, remember
from kpsmigrate.verify.closure import Sources
from kpsmigrate.verify.diagnostics import judge_repair
from kpsmigrate.verify.gpu.device import Device, DeviceError, find_device
from kpsmigrate.verify.gpu.trials import run_checks
from kpsmigrate.verify.options import GpuUse, Options
from kpsmigrate.verify.sides import Changes
from kpsmigrate.verify.suites.jobs import Build, Builds, Check, Job, plan_jobs
from kpsmigrate.verify.suites.manifest import Suite
from kpsmigrate.verify.suites.nvrtc import Toolchain, find_toolchain
from kpsmigrate.verify.suites.pairing import Pair, PairedSuite
from kpsmigrate.verify.verdicts import Evidence, Result, Verdict
from kpsmigrate.verify.working import in_threads


def check_suite(paired: PairedSuite, sources: Sources, may_run: bool, options: Options) -> Evidence:
    """The suite's Python runs only if `may_run`. Every shard compiles all kernels, and judges its own."""
    suite, toolchain = paired.suite, find_toolchain()
    if suite.is_bundled:
        toolchain = toolchain.with_own_cccl()
    device = _choose_device(suite, may_run, options.gpu)
    if isinstance(device, Device):
        device = toolchain.misfit(device.architecture, device.driver) or device
    present = [device.architecture] if isinstance(device, Device) else []
    architectures = tuple(dict.fromkeys((*options.architectures, *present)))
    jobs = list(plan_jobs(paired, sources, toolchain, architectures))
    builds = _build_all(jobs, sources.changes, toolchain, options)
    by_kernel: dict[str, Builds] = defaultdict(dict)
    for job, build in zip(jobs, builds, strict=True):
        for name, kernel in zip(job.names, build.kernels, strict=True):
            by_kernel[name][job.architecture] = kernel
    pairs, _ = options.shard.split(paired.pairs)
    checks = [_judge(suite, pair, by_kernel[pair.kernel.name]) for pair in pairs]
    title = "the bundled suite" if suite.is_bundled else suite.path
    notes = [
        f"Compiled {title} with NVRTC {toolchain.version} for {', '.join(architectures)}.",
        _run(checks, suite, device, options),
        *(_stale_entries(checks) if paired.entries_are_migrated and not suite.is_bundled else ()),
    ]
    return Evidence([check.result for check in checks], set().union(*(b.marks for b in builds)), notes)


def _choose_device(suite: Suite, may_run: bool, use: GpuUse) -> Device | str:
    """The device, or why there is none."""
    if use is GpuUse.OFF:
        return "--gpu is off"
    if not may_run:
        return f"only a rule file names this suite. To let its Python run, pass --suite {suite.path}"
    return find_device() if suite.python else "the suite has no `python` file that launches them"


def _run(checks: list[Check], suite: Suite, device: Device | str, options: Options) -> str:
    """Runs what can be run, and returns a note on that."""
    if isinstance(device, Device):
        try:
            run_checks(checks, suite, device, options)
        except DeviceError as error:
            device = str(error)
    if isinstance(device, str) and options.gpu is GpuUse.REQUIRE:
        raise UserError(f"--gpu require: the kernels cannot be run: {device}.")
    why = device if isinstance(device, str) else "the suite gives it no `launch`"
    for _, result, _ in checks:
        if result.verdict is Verdict.UNPROVEN and not result.reason:
            result.reason = f"The code differs and was not run: {why}."
    if isinstance(device, str):
        return f"None of its kernels was run: {device}."
    return f"Ran {sum(check.result.ran for check in checks)} of its kernels on {device.name}."


def _build_all(jobs: list[Job], changes: Changes, toolchain: Toolchain, options: Options) -> list[Build]:
    known = {index: found for index, job in enumerate(jobs) if job.key and (found := recall(job.key))}

    def build(index: int) -> None:
        from kpsmigrate.verify.suites.building import Builder

        job = jobs[index]
        known[index] = made = Builder(changes, toolchain).build(job)
        if job.key and all(kernel.before.cubin and kernel.after.cubin for kernel in made.kernels):
            remember(job.key, made)

    longest_first = sorted(range(len(jobs)), key=lambda index: -len(jobs[index].names))
    in_threads(
        build, [index for index in longest_first if index not in known], options.jobs, options.progress
    )
    return [known[index] for index in range(len(jobs))]


def _judge(suite: Suite, pair: Pair, builds: Builds) -> Check:
    result = Result(pair.kernel.name, pair.kernel.source, Verdict.IDENTICAL)
    if not builds:
        result.decide(Verdict.UNPROVEN, f"It is {'no longer' if pair.before else 'new'} in the suite.")
    for architecture, (before, after, comparison) in builds.items():
        if before.error and after.error:
            raise UserError(
                f"{suite.path}: kernel {result.name} does not compile for {architecture}, even before the "
                f"change. Correct its `source`, `entry` or `include-dirs`.\n{before.error}"
            )
        if after.error:
            result.decide(Verdict.BROKEN, f"It no longer compiles for {architecture}:\n{after.error}")
            break
        if before.error:
            if result.verdict is Verdict.IDENTICAL:
                result.decide(*judge_repair(before.error))
        elif comparison.differences:
            result.decide(Verdict.UNPROVEN, "")
        result.differences += comparison.differences
        result.renamings += comparison.renamings
    return Check(pair.kernel, result, builds)


def _stale_entries(checks: list[Check]) -> Iterator[str]:
    for kernel, _, builds in checks:
        before, after, _ = next(iter(builds.values()))
        if after.cubin and after.entry != before.entry:
            yield f"Once the rules are applied, set the `entry` of {kernel.name} to {after.entry}."
