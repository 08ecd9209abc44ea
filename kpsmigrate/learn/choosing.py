"""Which drafts become rules: the most general that the examples bear out."""

import re
from collections.abc import Iterator, Sequence

from kpsmigrate.learn.drafts import Backing, Draft, ExampleSite
from kpsmigrate.learn.examples import Examples
from kpsmigrate.learn.trials import try_drafts

CONFIRMED_PER_EXCEPTION = 4
_MOST_FILES_AT_ONCE = 100
_SAMPLED_FILES = 3  # for each draft
_MOST_EXCLUDED = 10  # files, for a rule that is harmless in them


class Chooser:
    def __init__(self, examples: Examples, jobs: int) -> None:
        self._examples = examples
        self._jobs = jobs
        self.refuted: list[Draft] = []

    def choose(self, drafts: Sequence[Draft], chosen: Sequence[Draft]) -> list[Draft]:
        drafts = pending = [draft for draft in drafts if self._has_prospects(draft)]
        settled = list(chosen)
        while pending:
            self._try(pending, settled)
            settled += (draft for draft in pending if _is_clean(draft) and draft.kind != "pattern")
            pending = [narrow for draft in pending if not _is_clean(draft) for narrow in draft.narrower]
        return [kept for draft in drafts for kept in self._kept(draft)]

    def _try(self, drafts: list[Draft], settled: list[Draft]) -> None:
        """Among many files, a draft that fails in those that suggested it is spared the rest."""
        examples = self._examples
        if len(examples.files) > _MOST_FILES_AT_ONCE:
            doubtful = [draft for draft in drafts if draft.origins]
            sample = {
                path for draft in doubtful for path in list(dict.fromkeys(draft.origins))[:_SAMPLED_FILES]
            }
            try_drafts(examples, sample, doubtful, settled, 1)
            drafts = [draft for draft in drafts if not draft.origins or _is_promising(draft)]
        try_drafts(examples, examples.files, drafts, settled, self._jobs)

    def _has_prospects(self, draft: Draft) -> bool:
        """Trials are costly, and one does not make a one-off any more common."""
        if not draft.origins or draft.backing >= Backing.FIRM or not self._examples.are_many:
            return True
        return self._examples.is_repeated(draft.origins)

    def _kept(self, draft: Draft) -> Iterator[Draft]:
        evidence = draft.evidence
        if not _is_clean(draft) and draft.narrower:
            # Sites that contradict the narrower drafts too are oversights, and no sign that this is too wide.
            inherited = sum(len(narrow.evidence.contradicted) for narrow in draft.narrower)
            if len(evidence.contradicted) > inherited or not _is_worth_exceptions(draft):
                yield from (kept for narrow in draft.narrower for kept in self._kept(narrow))
                return
        if not self._is_supported(draft, evidence.confirmed):
            return
        if not evidence.contradicted or (_is_worth_exceptions(draft) and self._make_exceptions(draft)):
            yield draft
        else:
            self.refuted.append(draft)

    def _make_exceptions(self, draft: Draft) -> bool:
        """Keeps a draft out of the files that contradict it. False if too little is left for it then."""
        evidence = draft.evidence
        paths = evidence.opposing_files
        if draft.backing is Backing.SAME and len(paths) > _MOST_EXCLUDED:
            return True
        if any(change.ends for change in evidence.changes):  # an excluded file would hold all the others back
            return self._is_supported(draft, evidence.confirmed)
        draft.exclude = tuple(map(exactly, sorted(paths)))
        return self._is_supported(draft, [site for site in evidence.confirmed if site.path not in paths])

    def _is_supported(self, draft: Draft, sites: list[ExampleSite]) -> bool:
        if draft.backing >= Backing.FIRM:
            return bool(sites) or draft.backing is Backing.IMPLIED
        examples, is_likely = self._examples, draft.backing is Backing.LIKELY
        if is_likely and not examples.are_many:
            return bool(sites)
        return examples.is_repeated([site.path for site in sites]) and (
            is_likely or len(sites) > 1 + examples.are_many
        )


def _is_clean(draft: Draft) -> bool:
    return bool(draft.evidence.confirmed) and not draft.evidence.contradicted


def _is_worth_exceptions(draft: Draft) -> bool:
    """Where both sides mean the same, a site that stayed only shows that the move is not finished."""
    evidence = draft.evidence
    confirmed, contradicted = len(evidence.confirmed), len(evidence.contradicted)
    if draft.backing is not Backing.SAME:
        return confirmed >= max(CONFIRMED_PER_EXCEPTION * contradicted, 1)
    lagging = evidence.opposing_files
    is_under_way = len(evidence.files) > _MOST_EXCLUDED and _is_promising(draft)
    return confirmed > contradicted or len(evidence.files - lagging) > len(lagging) or is_under_way


def _is_promising(draft: Draft) -> bool:
    weight = CONFIRMED_PER_EXCEPTION if draft.backing is Backing.SAME else 1
    return weight * len(draft.evidence.confirmed) > len(draft.evidence.contradicted)


def exactly(path: str) -> str:
    """A gitignore-style pattern for one file."""
    return "/" + re.sub(r"[\\*?\[]| $", r"\\\g<0>", path)
