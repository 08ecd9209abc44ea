"""Planning: from a tree and rules to the files as they would be. Nothing here writes or prints."""

from kpsmigrate.planning.plan import FileResult, Plan, PlannedEdit
from kpsmigrate.planning.planner import plan_migration

__all__ = ["FileResult", "Plan", "PlannedEdit", "plan_migration"]
