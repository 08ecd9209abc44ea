"""Which drafts become rules: the most general that the examples bear out."""

import re
from collections.abc import Iterator, Sequence

from kpsmigrate.learn.drafts import Backing, Draft, Site
from kpsmigrate.learn.examples import Examples
from kpsmigrate.learn.trials import try_drafts
from kpsmigrate.reports.text import count

_CONFIRMED_PER_EXCEPTION = 4
_MOST_EXCLUDED = 10  # files, for a rule that is harmless in them
_MANY_FILES = 10  # among so many, a change that one file makes is that file's own affair


class Chooser:
    def __init__(self, examples: Examples, jobs: int) -> None:
        self._examples = examples
        self._jobs = jobs
        self.refuted: list[Draft] = []

    def choose(self, drafts: Sequence[Draft], chosen: Sequence[Draft]) -> list[Draft]:
        pending = list(drafts)
        settled = list(chosen)
        while pending:
            try_drafts(self._examples, pending, settled, self._jobs)
            settled += (draft for draft in pending if _is_clean(draft) and draft.kind != "pattern")
            pending = [narrow for draft in pending if not _is_clean(draft) for narrow in draft.narrower]
        return [kept for draft in drafts for kept in self._kept(draft)]

    def _kept(self, draft: Draft) -> Iterator[Draft]:
        evidence = draft.evidence
        if not _is_clean(draft) and draft.narrower:
            # Sites that contradict the narrower drafts too are oversights, and no sign that this is too wide.
            inherited = sum(len(narrow.evidence.contradicted) for narrow in draft.narrower)
            if len(evidence.contradicted) > inherited or not self._is_worth_exceptions(draft):
                yield from (kept for narrow in draft.narrower for kept in self._kept(narrow))
                return
        if not self._is_supported(draft, evidence.confirmed):
            return
        if not evidence.contradicted or (self._is_worth_exceptions(draft) and self._make_exceptions(draft)):
            yield draft
        else:
            self.refuted.append(draft)

    def _is_worth_exceptions(self, draft: Draft) -> bool:
        confirmed, contradicted = len(draft.evidence.confirmed), len(draft.evidence.contradicted)
        if draft.backing >= Backing.SAME:
            return confirmed > contradicted
        return confirmed >= max(_CONFIRMED_PER_EXCEPTION * contradicted, 1)

    def _make_exceptions(self, draft: Draft) -> bool:
        """Keeps a draft out of the files that contradict it. False if too little is left for it then."""
        evidence = draft.evidence
        paths = {site.path for site in evidence.contradicted}
        sites = count(len(evidence.contradicted), "site")
        if draft.backing >= Backing.SAME and len(paths) > _MOST_EXCLUDED:
            draft.remarks.append(f"The examples leave {sites} as they are. Both spellings mean the same.")
            return True
        draft.exclude = tuple(map(_exactly, sorted(paths)))
        draft.remarks.append(f"In the excluded files, the examples treat {sites} otherwise.")
        return self._is_supported(draft, [site for site in evidence.confirmed if site.path not in paths])

    def _is_supported(self, draft: Draft, sites: list[Site]) -> bool:
        if draft.backing >= Backing.GONE:
            return bool(sites) or draft.backing is Backing.NEEDED
        is_likely = draft.backing is Backing.LIKELY
        if len(self._examples.files) < _MANY_FILES:
            return len(sites) >= (1 if is_likely else 2)
        return len({site.path for site in sites}) >= 2 and len(sites) >= (2 if is_likely else 3)


def _is_clean(draft: Draft) -> bool:
    return bool(draft.evidence.confirmed) and not draft.evidence.contradicted


def _exactly(path: str) -> str:
    """A gitignore-style pattern for one file."""
    return "/" + re.sub(r"[\\*?\[]| $", r"\\\g<0>", path)
