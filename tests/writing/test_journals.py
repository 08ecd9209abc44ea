from pathlib import Path

import pytest

from kpsmigrate.core.errors import UserError
from kpsmigrate.writing import applying
from kpsmigrate.writing.undoing import undo_last
from tests.harness import write_files
from tests.writing.support import MOVES, make_tree, snapshot

STORED = Path(__file__).parents[2] / "fixtures/journals/version-1.json"


def test_a_run_of_version_1_is_undone(tmp_path):
    write_files(
        tmp_path / ".kpsmigrate/undo/1", {"journal.json": STORED.read_bytes(), "0": "old\n", "1": "gone\n"}
    )
    write_files(tmp_path, {"a.cc": "new\n"})
    assert undo_last(tmp_path) == (["a.cc", "old/b.h"], {})
    assert [(tmp_path / path).read_text() for path in ("a.cc", "old/b.h")] == ["old\n", "gone\n"]


def test_a_file_that_takes_the_new_place_meanwhile_is_kept(tmp_path, monkeypatch):
    plan, create, [new] = make_tree(tmp_path), applying.create, MOVES.values()
    original = snapshot(tmp_path)

    def create_after_a_save(slot, place):
        Path(place).write_bytes(b"mine")
        create(slot, place)

    monkeypatch.setattr(applying, "create", create_after_a_save)
    with pytest.raises(UserError, match="another file has taken that place"):
        applying.write_plan(tmp_path, plan)
    assert (tmp_path / new).read_bytes() == b"mine"
    assert original.items() <= snapshot(tmp_path).items()
