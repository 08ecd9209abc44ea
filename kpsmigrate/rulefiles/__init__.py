"""Rule files and packs."""

from kpsmigrate.rulefiles.loading import RuleFile, load_rules, pack_names, parse_rules, select_rules

__all__ = ["RuleFile", "load_rules", "pack_names", "parse_rules", "select_rules"]
