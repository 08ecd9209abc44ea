"""Verdicts for the kernels of one suite."""

from collections import defaultdict

from kpsmigrate.errors import UserError
from kpsmigrate.verify.cache import recall, remember
from kpsmigrate.verify.closure import Sources
from kpsmigrate.verify.gpu.device import Device, find_device
from kpsmigrate.verify.gpu.trials import Trial, run_trials
from kpsmigrate.verify.options import GpuUse, Options
from kpsmigrate.verify.sides import Changes
from kpsmigrate.verify.suites.jobs import Build, Job, KernelBuild, plan_jobs
from kpsmigrate.verify.suites.manifest import Suite
from kpsmigrate.verify.suites.nvrtc import Toolchain, find_toolchain
from kpsmigrate.verify.suites.pairing import Pair, PairedSuite
from kpsmigrate.verify.verdicts import Evidence, Result, Verdict
from kpsmigrate.verify.working import in_threads

Builds = dict[str, KernelBuild]  # by architecture


def check_suite(paired: PairedSuite, sources: Sources, may_run: bool, options: Options) -> Evidence:
    """The suite's Python runs only if `may_run`. Every shard compiles all kernels, and judges its own."""
    toolchain = find_toolchain()
    device, obstacle = _choose_device(paired.suite, may_run, options.gpu)
    architectures = tuple(dict.fromkeys((*options.architectures, *([device.architecture] if device else []))))
    jobs = list(plan_jobs(paired, sources, toolchain, architectures))
    builds = _build_all(jobs, sources.changes, toolchain, options)
    by_kernel: dict[str, Builds] = defaultdict(dict)
    for job, build in zip(jobs, builds, strict=True):
        for name, kernel in zip(job.names, build.kernels, strict=True):
            by_kernel[name][job.architecture] = kernel
    pairs, _ = options.shard.split(paired.pairs)
    results = [_judge(paired.suite, pair, by_kernel[pair.kernel.name], obstacle) for pair in pairs]
    title = "the bundled suite" if paired.suite.is_bundled else paired.suite.path
    notes = [f"Compiled {title} with NVRTC {toolchain.version} for {', '.join(architectures)}."]
    if device:
        trials = map(
            _trial, pairs, results, (by_kernel[result.name].get(device.architecture) for result in results)
        )
        run_trials(list(filter(None, trials)), paired.suite, device, options)
        notes.append(f"Ran {sum(result.ran for result in results)} of its kernels on {device.name}.")
    elif options.gpu is GpuUse.AUTO:
        notes.append(f"None of its kernels was run: {obstacle}.")
    if paired.entries_are_migrated and not paired.suite.is_bundled:
        notes += _stale_entries(pairs, by_kernel)
    return Evidence(results, {mark for build in builds for mark in build.marks}, notes)


def _choose_device(suite: Suite, may_run: bool, use: GpuUse) -> tuple[Device | None, str]:
    """The device, or why there is none."""
    if use is GpuUse.OFF:
        return None, "--gpu is off"
    if not may_run:
        found: Device | str = (
            f"only a rule file names this suite. To let its Python run, pass --suite {suite.path}"
        )
    elif not suite.python:
        found = "the suite has no `python` file that launches them"
    else:
        found = find_device()
    if isinstance(found, Device):
        return found, ""
    if use is GpuUse.REQUIRE:
        raise UserError(f"--gpu require: the kernels cannot be run: {found}.")
    return None, found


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


def _judge(suite: Suite, pair: Pair, builds: Builds, obstacle: str) -> Result:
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
            return result
        if before.error:
            result.decide(Verdict.UNPROVEN, f"It did not compile before the change:\n{before.error}")
        result.differences += comparison.differences
        result.renamings += (entry for entry in comparison.renamings if entry not in result.renamings)
    if result.differences and result.verdict is Verdict.IDENTICAL:
        why = obstacle or "the suite gives it no `launch`"
        result.decide(Verdict.UNPROVEN, f"The code differs and was not run: {why}.")
    return result


def _trial(pair: Pair, result: Result, build: KernelBuild | None) -> Trial | None:
    if build and pair.kernel.launch and build.before.cubin and result.verdict is not Verdict.BROKEN:
        return Trial(pair.kernel, result, build)
    return None


def _stale_entries(pairs: list[Pair], by_kernel: dict[str, Builds]) -> list[str]:
    builds = ((pair.kernel.name, next(iter(by_kernel[pair.kernel.name].values()))) for pair in pairs)
    return [
        f"Once the rules are applied, set the `entry` of {name} to {build.after.entry}."
        for name, build in builds
        if build.after.cubin and build.after.entry != build.before.entry
    ]
