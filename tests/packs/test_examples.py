import pytest

from kpsmigrate.engine.examples import try_examples
from kpsmigrate.kinds.loading import load_rules, pack_names

RULE_FILES = [rule_file for rule_file in load_rules(pack_names()) if rule_file.rules]


@pytest.mark.parametrize("rule_file", RULE_FILES, ids=lambda rule_file: rule_file.path.stem)
def test_every_rule_has_an_example_that_it_rewrites_or_reports(rule_file):
    trials = list(try_examples(rule_file))
    assert [(trial.rule.id, trial.got) for trial in trials if not trial.passed] == []
    busy = {trial.rule for trial in trials if _shows_its_rule(trial)}
    assert [rule.table.text("from") for rule in rule_file.rules if rule not in busy] == []


def _shows_its_rule(trial):
    if message := trial.rule.table.text("message", ""):
        return any(finding.message.endswith(message) for finding in trial.findings)
    return trial.got != trial.rule.examples[trial.number - 1].before.encode()


def test_every_rule_for_a_library_names_its_source():
    rules = [rule for rule_file in RULE_FILES for rule in rule_file.rules if rule.target]
    assert rules and all(rule.source for rule in rules)
