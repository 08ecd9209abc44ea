import json
import tomllib

import pytest
from jsonschema import Draft7Validator

from kpsmigrate.kinds import KINDS, rule_class
from kpsmigrate.kinds.base import COMMON_KEYS
from kpsmigrate.kinds.loading import pack_names
from kpsmigrate.workspace.bundled_data import PACKS
from tests.cli.support import RULES
from tests.harness import write_files

OTHER = '[[rule]]\nkind = "name"\nfrom = "old::Mul"\nto = "fresh::Mul"\n'


def example(before, after=None):
    return f'[[rule.example]]\nbefore = "{before}"\n' + (f'after = "{after}"\n' if after else "")


@pytest.fixture
def schema(cli):
    return json.loads(cli("rules", "--schema").out)


def test_the_list_names_every_pack(cli):
    assert [line.split()[0] for line in cli("rules").out.splitlines()] == pack_names() != []


def test_a_rule_file_is_explained(tree, cli):
    write_files(tree, {"rules.toml": RULES + example("int a = old::Add();", "int a = fresh::Sum();")})
    shown = cli("rules", "rules.toml").out
    assert all(part in shown for part in ("move (name)", 'from = "old::Add"', "+ int a = fresh::Sum();"))


@pytest.mark.parametrize(
    ("before", "after", "status"),
    [
        ("int a = old::Add();", "int a = fresh::Sum();", 0),
        ("int a = other::Add();", None, 0),
        ("int a = old::Add(old::Mul());", "int a = fresh::Sum(old::Mul());", 0),
        ("int a = old::Add(old::Mul());", "int a = fresh::Sum(fresh::Mul());", 0),
        ("int a = old::Mul();", "int a = fresh::Mul();", 1),
        ("int a = old::Add();", "int a = fresh::Add();", 1),
        ("int a = old::Add();", None, 1),
    ],
)
def test_examples_are_run_whatever_the_rules_paths(tree, cli, before, after, status):
    write_files(tree, {"rules.toml": RULES + 'paths = ["src/"]\n' + example(before, after) + OTHER})
    run = cli("rules", "--test")
    assert run.status == status
    assert ("example 1 of move fails" in run.out) == bool(status)
    assert "no [[rule.example]] tests old::Mul" in run.err


def test_the_schema_has_the_keys_that_each_kind_accepts(schema):
    Draft7Validator.check_schema(schema)
    rule = schema["definitions"]["rule"]
    limited = {key: needs["properties"]["kind"]["enum"] for key, needs in rule["dependencies"].items()}
    in_schema = {
        kind: {key for key in rule["properties"] if kind in limited.get(key, [kind])}
        for kind in rule["properties"]["kind"]["enum"]
    }
    assert in_schema == {kind: {*COMMON_KEYS, *rule_class(kind, only_reports=True).keys} for kind in KINDS}


def test_the_schema_has_the_keys_of_a_file(tree, cli, schema):
    write_files(tree, {"rules.toml": "zzz = 1"})
    assert f"Use one of: {', '.join(sorted(schema['properties']))}." in cli("check").err


def test_the_schema_takes_the_packs_and_refuses_mistakes(schema):
    validator = Draft7Validator(schema)
    for name in pack_names():
        validator.validate(tomllib.loads((PACKS / f"{name}.toml").read_text()))
    assert validator.is_valid(tomllib.loads(RULES))
    for mistake in (RULES + "types = []", RULES + "form = 1", RULES.replace('"fresh::Sum"', "[]"), ""):
        assert not validator.is_valid(tomllib.loads(mistake))
