"""A check of a few files keeps what it learns about the rest of a large tree, and is never stale."""

import json
import os

import pytest

from kpsmigrate.workspace import disk
from kpsmigrate.workspace import query_cache as answers
from tests.harness import write_files

RULES = '[[rule]]\nkind = "name"\nfrom = "lib::Old"\nto = "lib::New"\n'
FILES = {
    "rules.toml": RULES,
    "main.cc": '#include "scope/open.h"\nOPEN\nOld value;\n}\n',
    "scope/open.h": "#define OPEN namespace lib {\n",
    "spare/open.h": "#define SHUT namespace bil {\n",
    **{f"many/{number}.h": f"int filler{number};\n" for number in range(1100)},
}


@pytest.fixture
def reads(tree, tmp_path, monkeypatch):
    """The files that were read, in a tree whose files count as settled at once."""
    write_files(tree, FILES)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(answers, "_SETTLED_NS", 0)
    seen, read = [], disk.read_file
    monkeypatch.setattr(disk, "read_file", lambda location: seen.append(location) or read(location))
    return seen


@pytest.fixture
def edits(cli, reads):
    def run():
        reads.clear()
        result = cli("check", "main.cc", "--format", "json")
        assert result.status in (0, 1)
        return len(json.loads(result.output)["edits"])

    return run


def rewrite_unnoticed(path, text):
    before = path.stat()
    while path.stat().st_ctime_ns == before.st_ctime_ns:  # the clock has coarse ticks
        path.write_text(text)
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    after = path.stat()
    assert (after.st_ino, after.st_size, after.st_mtime_ns) == (
        before.st_ino,
        before.st_size,
        before.st_mtime_ns,
    )


def test_a_second_check_reads_few_files(edits, reads):
    assert edits() == 1
    assert len(reads) > 1100
    assert edits() == 1
    assert len(reads) < 10


def test_an_edited_header_with_the_same_size_and_time(tree, edits, reads):
    write_files(tree, {"main.cc": '#include "scope/open.h"\nOPEN\nOld value;\nSHUT_ALL\n'})
    write_files(tree, {"scope/shut.h": "#define SHUT_ALL }\n"})
    assert edits() == 1
    rewrite_unnoticed(tree / "scope/open.h", "#define NONE namespace lib {\n")
    assert edits() == 0
    rewrite_unnoticed(tree / "scope/open.h", FILES["scope/open.h"])
    assert edits() == 1
    assert len(reads) < 10


def test_folders_that_change_places(tree, edits):
    """Renaming a folder changes no time of its files."""
    assert edits() == 1
    for old, new in ("scope", "away"), ("spare", "scope"), ("away", "spare"):
        (tree / old).rename(tree / new)
    write_files(tree, {"main.cc": '#include "spare/open.h"\nOPEN\nOld value;\n}\n'})
    assert edits() == 1
    (tree / "spare/open.h").unlink()
    assert edits() == 0


def test_a_hard_link_is_a_file_of_its_own(tree, edits):
    os.link(tree / "scope/open.h", tree / "a.cc")
    assert [edits(), edits()] == [1, 1]


def test_files_that_changed_just_now_are_not_kept(edits, reads, monkeypatch):
    monkeypatch.setattr(answers, "_SETTLED_NS", 3600 * 10**9)
    assert [edits(), edits()] == [1, 1]
    assert len(reads) > 1100


def test_a_file_that_could_not_be_read_is_tried_again(edits, monkeypatch):
    def failing(location, read=disk.read_file):
        if location.endswith("scope/open.h"):
            raise OSError(5, "Input/output error")
        return read(location)

    with monkeypatch.context() as patch:
        patch.setattr(disk, "read_file", failing)
        assert edits() == 0
    assert edits() == 1


def test_a_damaged_cache(tmp_path, edits):
    edits()
    entries = list((tmp_path / "cache/kpsmigrate/answers").iterdir())
    for entry in entries:
        entry.write_bytes(entry.read_bytes()[:-9])
    assert entries
    assert edits() == 1


def test_commands_that_write_use_no_cache(cli, edits, reads):
    edits()
    reads.clear()
    assert cli("apply", "main.cc").status == 0
    assert len(reads) > 1100
