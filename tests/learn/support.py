"""Learning from files in memory, with the checks that every learned rule file must pass."""

import tomllib
from pathlib import Path
from tempfile import TemporaryDirectory

from kpsmigrate.engine.examples import try_examples
from kpsmigrate.kinds.loading import parse_rules
from kpsmigrate.learn.examples import Examples, Pair
from kpsmigrate.learn.learning import learn_rules
from kpsmigrate.learn.printing import rule_file_text
from kpsmigrate.workspace.project import Project
from kpsmigrate.workspace.tree import SourceTree
from tests.harness import as_files


def learned_text(before, after):
    """Files that `after` omits stay as they are."""
    before, after = as_files(before), as_files(after)
    with TemporaryDirectory() as folder:
        old = SourceTree(Project(Path(folder)), []).with_contents(before)
        pairs = [Pair(path, None if data is None else path) for path, data in after.items() if path in before]
        rules = learn_rules(Examples(old, old.with_contents(after), pairs, "a test"), jobs=1).rules
    return rule_file_text("Learned", rules) if rules else ""


def learned(before, after):
    return rules_in(learned_text(before, after))


def rules_in(text):
    """Each as "from -> to" and its other keys. It must have an id of its own and an example that passes."""
    tables = tomllib.loads(text).get("rule", [])
    assert len({table.pop("id") for table in tables}) == len(tables)
    assert all("example" in table or table["kind"] in ("file", "word") for table in tables)
    assert all(
        example["before"] != example["after"] for table in tables for example in table.pop("example", [])
    )
    assert not tables or all(trial.passed for trial in try_examples(parse_rules(text)))
    return sorted(map(_line, tables))


def _line(table):
    others = (f" {key}={value}" for key, value in table.items() if key not in ("kind", "from", "to"))
    return f"{table['kind']}: {table['from']} -> {table['to']}{''.join(others)}"


def in_function(*statements):
    return "void Run() {\n" + "".join(f"  {statement}\n" for statement in statements) + "}\n"


def learned_from_statements(*pairs, context=""):
    """Each pair is a statement before and after; a lone one stays."""
    pairs = [(pair, pair) if isinstance(pair, str) else pair for pair in pairs]
    return learned(*(context + in_function(*side) for side in zip(*pairs, strict=True)))
