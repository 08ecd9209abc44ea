"""Verdicts for the units of a compile database that a change reaches."""

import os

from kpsmigrate.reports.text import count
from kpsmigrate.verify.closure import Sources
from kpsmigrate.verify.options import Options
from kpsmigrate.verify.sides import Side, shown_path
from kpsmigrate.verify.units.database import Database
from kpsmigrate.verify.units.keys import check_keys
from kpsmigrate.verify.units.pairing import PairedUnit, deleted_units, pair_units
from kpsmigrate.verify.units.reach import Reach
from kpsmigrate.verify.units.scheduling import Schedule
from kpsmigrate.verify.units.surroundings import check_surroundings
from kpsmigrate.verify.verdicts import Evidence, Mark, Result, Verdict
from kpsmigrate.workspace.project import Project


def check_units(
    database: Database, base: Database | None, project: Project, sources: Sources, options: Options
) -> Evidence:
    paired = pair_units(database, base, sources.moves)
    reach = Reach(paired, sources, options.jobs)
    own, others = options.shard.split(reach.candidates(options.progress))
    schedule = Schedule(project.root, sources, options)
    linked = schedule.build(own)
    results = [unit.result for unit in linked]
    check_keys(results, project, sources.changes)
    compiled = check_surroundings(linked, others, database, reach, schedule)
    schedule.survey(others)
    schedule.look_again([*own, *others])
    share = f" in shard {options.shard.number}/{options.shard.total}" if options.shard.total > 1 else ""
    notes = [f"Compiled the {len(results):,} of {count(len(paired), 'unit')} that the change reaches{share}."]
    if compiled:
        notes.append(f"Compiled {count(compiled, 'other unit')} that may hold a renamed symbol.")
    if absent := _count_absent(paired, sources):
        notes.append(
            f"The sources of {count(absent, 'unit')} do not exist, so build the project to generate them."
        )
    gone = [
        path for path in deleted_units(sources.changes, sources.moves) if Mark(path) not in schedule.marks
    ]
    reason = "It is gone, and with it whatever it added to a program."
    results += (Result(shown_path(path, project.root), path, Verdict.UNPROVEN, reason) for path in gone)
    return Evidence(results, schedule.marks, notes)


def _count_absent(paired: list[PairedUnit], sources: Sources) -> int:
    paths = (each.recipes[Side.AFTER].source for each in paired)
    return sum(not (os.path.exists(path) or path in sources.changes) for path in paths)
