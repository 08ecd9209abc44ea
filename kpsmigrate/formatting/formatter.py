"""Formatting the changed lines of many files: by excerpts where that is safe and pays, else one by one."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial
from itertools import chain, compress
from typing import NamedTuple

from kpsmigrate.cpp.preprocess.lexer import Span
from kpsmigrate.formatting.cutting import cut
from kpsmigrate.formatting.excerpts import Excerpt, join_excerpts, split_output
from kpsmigrate.formatting.preambles import are_formatted, preamble_of
from kpsmigrate.formatting.program import run
from kpsmigrate.formatting.spans import numbered
from kpsmigrate.formatting.styles import ExcerptStyle, excerpt_style
from kpsmigrate.workspace.parallel import available_cores, parallel_map

# The cost of `--lines` is counted in bytes times ranges. A second is about 50 million.
MAX_COST = 2_000_000_000
_STARTING_COST = 1_500_000
_MAX_STATEMENT = 100_000  # bytes; one call of a megabyte takes clang-format gigabytes
_MAX_RANGES = 20_000  # what a command line holds
_BATCH_FILES = 200


class Source(NamedTuple):
    location: str
    data: bytes
    lines: list[Span]
    peer: str | None  # a made-up file with the same style and language, or None if there can be none
    may_be_ignored: bool

    @property
    def cost(self) -> int:
        return _STARTING_COST + len(self.data) * len(self.lines)

    @property
    def has_huge_statement(self) -> bool:
        end = 0
        for first, last in self.lines if len(self.data) > _MAX_STATEMENT else ():
            if last > end:
                end = self.data.find(b";", last - 2) + 1 or len(self.data)
                if end - self.data.rfind(b";", 0, first) > _MAX_STATEMENT:
                    return True
        return False


class _Batch(NamedTuple):
    peer: str
    option: str
    members: list[tuple[Source, Excerpt]]


class Formatter:
    def __init__(self, program: str, jobs: int) -> None:
        self._program = program
        self._jobs = jobs or available_cores()

    def format(
        self, sources: Sequence[Source], progress: Callable[[int, int], None]
    ) -> dict[str, bytes | None]:
        """The results by location. None for a file that would take too long."""
        done: dict[str, bytes | None] = {s.location: None for s in sources if s.has_huge_statement}
        # This forks, so it comes before any thread starts.
        batches = list(self._batches([source for source in sources if source.location not in done]))
        pool = ThreadPoolExecutor(self._jobs)
        try:
            batched = {source.location for batch in batches for source, _ in batch.members}
            alone = [s for s in sources if s.location not in done and s.location not in batched]
            # Both are under way at once, so that no core waits for the last batch.
            for found in chain(pool.map(self._format_batch, batches), self._each_alone(pool, alone)):
                progress(len(done), len(sources))
                done.update(found)
            for found in self._each_alone(pool, [s for s in sources if s.location not in done]):
                progress(len(done), len(sources))
                done.update(found)
            progress(len(done), len(sources))
            return done
        finally:
            pool.shutdown(cancel_futures=True)

    def _each_alone(self, pool: Executor, sources: list[Source]) -> Iterator[dict[str, bytes | None]]:
        slowest_first = sorted(sources, key=lambda source: -source.cost)
        return pool.map(lambda source: {source.location: self.format_file(source)}, slowest_first)

    def format_file(self, source: Source) -> bytes | None:
        # Releases 18 and 19 read .clang-format-ignore only for a file on disk, and then print nothing.
        if source.may_be_ignored and not run(
            self._program, source.location, ["--lines=1:1", source.location]
        ):
            return source.data
        ranges = [f"--lines={first}:{last}" for first, last in numbered(source.data, source.lines)]
        if len(ranges) > _MAX_RANGES or len(ranges) * len(source.data) > MAX_COST:
            return None
        return run(self._program, source.location, ["--style=file", *ranges], source.data) or source.data

    def _batches(self, sources: Sequence[Source]) -> Iterator[_Batch]:
        peers = defaultdict(list)
        for source in sources:
            peers[source.peer].append(source)
        for peer, group in peers.items():
            pays = sum(source.cost for source in group) > 8 * _STARTING_COST
            if peer and pays and (style := excerpt_style(self._program, peer)):
                yield from self._cut_alike(self._past_preambles(group, peer), peer, style)

    def _past_preambles(self, sources: list[Source], peer: str) -> list[Source]:
        """The sources without their changed lines in preambles that need no formatting."""
        found = [(s.location, preamble) for s in sources if (preamble := preamble_of(s.data, s.lines))]
        chunks = [found[start : start + _BATCH_FILES] for start in range(0, len(found), _BATCH_FILES)]
        with ThreadPoolExecutor(self._jobs) as pool:
            verdicts = chain.from_iterable(pool.map(partial(are_formatted, self._program, peer), chunks))
            ends = {location: len(preamble) for location, preamble in compress(found, verdicts)}
        return [
            source._replace(lines=[line for line in source.lines if line[1] > ends.get(source.location, 0)])
            for source in sources
        ]

    def _cut_alike(self, sources: list[Source], peer: str, style: ExcerptStyle) -> Iterator[_Batch]:
        excerpts = parallel_map(lambda source: cut(source.data, source.lines, style), sources, self._jobs)
        alike = defaultdict(list)
        for source, excerpt in zip(sources, excerpts, strict=True):
            if excerpt:
                # One `#else` makes clang-format parse the whole batch twice.
                branches = any("#el" in passage.text for passage in excerpt.passages)
                alike[style.option(excerpt.pointer_side), branches].append((source, excerpt))
        for (option, _), members in sorted(alike.items(), key=lambda item: -len(item[1])):
            count = max(len(members) // _BATCH_FILES, min(self._jobs, len(members) * 4 // _BATCH_FILES), 1)
            yield from (_Batch(peer, option, members[index::count]) for index in range(count))

    def _format_batch(self, batch: _Batch) -> dict[str, bytes | None]:
        excerpts = [excerpt for _, excerpt in batch.members]
        output = run(self._program, batch.peer, [batch.option], join_excerpts(excerpts))
        return {
            source.location: data
            for (source, excerpt), texts in zip(
                batch.members, split_output(excerpts, output) or (), strict=False
            )
            if (data := excerpt.restore(source.data, texts))
        }
