"""Planning: from a tree and rules to the files as they would be. Nothing here writes or prints."""

from kpsmigrate.planning.plan import FileResult, HeldChange, Plan, PlannedEdit

__all__ = ["FileResult", "HeldChange", "Plan", "PlannedEdit"]
