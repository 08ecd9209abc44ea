import gc
import io
import sys

import pytest

from kpsmigrate.cli import main
from tests.cli.support import RULES, Run
from tests.harness import write_files


@pytest.fixture
def tree(tmp_path, monkeypatch):
    """The current folder, configured with one rule."""
    root = tmp_path / "tree"
    write_files(root, {"kpsmigrate.toml": 'rules = ["rules.toml"]\n', "rules.toml": RULES})
    monkeypatch.chdir(root)
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path))
    return root


@pytest.fixture
def cli(monkeypatch, capfdbinary):
    def run(*arguments, typed=""):
        monkeypatch.setattr(sys, "argv", ["kpsmigrate", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        with pytest.raises(SystemExit) as ending:
            main()
        output, errors = capfdbinary.readouterr()
        return Run(ending.value.code or 0, output, errors.decode())

    thresholds = gc.get_threshold()
    yield run
    gc.unfreeze()
    gc.set_threshold(*thresholds)
