"""Running the compiles of many units, side by side and through the cache."""

from collections.abc import Callable, Sequence
from pathlib import Path

from kpsmigrate.verify.cache import key_of, recall, remember
from kpsmigrate.verify.closure import Sources
from kpsmigrate.verify.coverage import touches, unemitted, unread
from kpsmigrate.verify.options import Options
from kpsmigrate.verify.sides import Side, shown_path
from kpsmigrate.verify.units.building import Builder
from kpsmigrate.verify.units.database import Unit
from kpsmigrate.verify.units.linking import Linked
from kpsmigrate.verify.units.outcomes import Build
from kpsmigrate.verify.units.programs import target_of
from kpsmigrate.verify.units.reach import Candidate
from kpsmigrate.verify.verdicts import Mark, Result, Verdict
from kpsmigrate.verify.working import in_threads
from kpsmigrate.workspace.parallel import available_cores

# Once something is proved, a second look only shortens the list of gaps, so it gets little time.
_FEWEST_SECOND_LOOKS = 3
_UNITS_PER_SECOND_LOOK = 32


class Schedule:
    def __init__(self, root: Path, sources: Sources, options: Options) -> None:
        self.root, self.options = root, options
        self.builder = Builder(sources.changes)
        self._edits = sources.moves.as_edits(sources.changes)
        self.batch = options.jobs or available_cores()
        self.builds: dict[Unit, Build] = {}
        self.marks: set[Mark] = set()

    def build(self, candidates: Sequence[Candidate]) -> list[Linked]:
        """Those that the change turns out to reach."""
        linked = self._run(self.builder.build, candidates)
        self.builds |= {each.unit: unit.build for each, unit in zip(candidates, linked, strict=True)}
        return [unit for unit in linked if unit.build.verdict]

    def list_names(self, candidates: Sequence[Candidate]) -> list[Linked]:
        return self._run(self.builder.list_names, candidates)

    def survey(self, others: list[Candidate]) -> None:
        """Preprocess other shards' units while they might cover more, so that this shard's gaps are true."""
        while others := _reading({gap.path for gap in unread(self._edits, self.marks)}, others):
            self.marks.update(*in_threads(self.builder.survey, others[: self.batch], self.batch))
            others = others[self.batch :]

    def look_again(self, candidates: list[Candidate]) -> None:
        """Compile without optimisation while changed code seems not to be emitted."""
        changes = self._edits
        allowed = _FEWEST_SECOND_LOOKS + len(candidates) // _UNITS_PER_SECOND_LOOK
        candidates = list(filter(self._may_show_more, candidates))
        while candidates and (allowed > 0 or not touches(changes, self.marks)):
            paths = {gap.path for gap in unemitted(changes, self.marks)}
            candidates = sorted(_reading(paths, candidates), key=lambda each: each.unit.source not in paths)
            taken = min(allowed, self.batch) if allowed > 0 else self.batch
            self._run(self.builder.unoptimised, candidates[:taken])
            candidates, allowed = candidates[taken:], allowed - taken

    def _may_show_more(self, candidate: Candidate) -> bool:
        if build := self.builds.get(candidate.unit):
            return bool(build.verdict) and candidate.recipes[Side.AFTER].command.optimises
        return True

    def _run(self, job: Callable[[Candidate], Build], candidates: Sequence[Candidate]) -> list[Linked]:
        def cached(candidate: Candidate) -> Linked:
            key = key_of(job.__name__, candidate.key)
            build: Build | None = recall(key)
            if not build:
                build = job(candidate)
                if build.is_lasting:
                    remember(key, build)
            return Linked(self._result(candidate, build), build, candidate.closure, target_of(candidate.unit))

        linked = in_threads(cached, candidates, self.options.jobs, self.options.progress)
        self.marks.update(*(unit.build.marks for unit in linked))
        return linked

    def _result(self, candidate: Candidate, build: Build) -> Result:
        source, variant = candidate.recipes[Side.AFTER].source, candidate.unit.variant
        name = shown_path(source, self.root) + (f" (command {variant})" if variant else "")
        differences, renamings, respellings = build.comparison or ([], [], [])
        verdict = build.verdict or Verdict.IDENTICAL
        return Result(name, source, verdict, build.reason, differences, renamings, respellings)


def _reading(paths: set[str], candidates: list[Candidate]) -> list[Candidate]:
    return [
        candidate for candidate in candidates if paths and not paths.isdisjoint(candidate.closure.real_paths)
    ]
