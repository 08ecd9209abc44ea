import pytest

from tests.cli.support import commit, git
from tests.harness import write_files
from tests.learn.support import rules_in

HEADER = "#pragma once\nnamespace core { int Add(int); }\nnamespace lib::old { using core::Add; }\n"
MOVE = "name: lib::old::Add -> core::Add"


def user(scope, limit=1):
    body = f"  if (x > {limit}) return 0;\n  return {scope}::Add(x);\n"
    return f'#include "lib.h"\nnamespace lib {{\nint F(int x) {{\n{body}}}\n}}\n'


@pytest.fixture
def repo(tmp_path, monkeypatch):
    """Its last commit migrates src/a.cc, with an unrelated fix, and renames a parameter in other/c.cc."""
    root = tmp_path / "repo"
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path))
    commit(
        root,
        {
            "lib.h": HEADER,
            "src/a.cc": user("old"),
            "src/b.cc": user("old"),
            "other/c.cc": "void G(Gpu& g);\n",
        },
    )
    commit(root, {"src/a.cc": user("core", 2), "other/c.cc": "void G(Gpu& gpu);\n"})
    monkeypatch.chdir(root)
    return root


def test_the_rule_file_is_named_after_the_commit(cli, repo):
    git(repo, "commit", "--amend", "--message=Move to core\n\nThe body is left out.")
    short = git(repo, "rev-parse", "HEAD").decode()[:10]
    title = f'description = "Learned from commit {short}: Move to core"\n'
    assert cli("learn", "--commit", "HEAD").out.startswith(title)


def test_the_rules_of_a_commit_finish_the_tree(cli, repo):
    run = cli("learn", "--commit", "HEAD")
    assert rules_in(run.out) == [MOVE, "variable: g -> gpu types=['Gpu &']"]
    assert "# Seen at 1 site in 1 file." in run.out
    assert run.err == (
        "No rule explains:\n  src/a.cc:4: `1` -> `2`\n"
        "2 rules reproduce 2 of 3 changes (66%), and 1 of 2 files in full.\n"
    )
    (repo / "rules.toml").write_text(run.out)
    assert cli("apply", "--rules", "rules.toml").status == 0
    assert (repo / "src/b.cc").read_text() == user("core")


def test_what_is_checked_out_does_not_matter(cli, repo):
    wanted = cli("learn", "--commit", "main")
    git(repo, "checkout", "--quiet", "HEAD^")
    (repo / "lib.h").write_text("namespace old {}\n")
    (repo / "src/a.cc").unlink()
    assert cli("learn", "--commit", "main") == wanted


@pytest.mark.parametrize(
    ("folder", "path"), [(".", "src"), (".", "./src/a.cc"), ("src", "a.cc"), ("other", "../src/")]
)
def test_path_limits_the_examples(cli, repo, monkeypatch, folder, path):
    monkeypatch.chdir(repo / folder)
    assert rules_in(cli("learn", "--commit", "HEAD", path).out) == [MOVE]


@pytest.mark.parametrize("revisions", ["HEAD~2..HEAD", "HEAD~2..", "HEAD~2...main"])
def test_a_range(cli, repo, revisions):
    commit(repo, {"src/b.cc": user("core")})
    assert "# Seen at 2 sites in 2 files." in cli("learn", "--commit", revisions).out


def test_a_root_below_the_top_level(cli, tmp_path):
    commit(tmp_path, {"top.cc": "a::X x;\n", "sub/lib.h": HEADER, "sub/a.cc": user("old")})
    commit(tmp_path, {"top.cc": "b::X x;\n", "sub/a.cc": user("core")})
    assert rules_in(cli("learn", "--commit", "HEAD", "--root", tmp_path / "sub").out) == [MOVE]


def test_a_moved_file_is_an_example(cli, repo):
    git(repo, "mv", "src/b.cc", "other/b.cc")
    commit(repo, {"other/b.cc": user("core")})
    assert rules_in(cli("learn", "--commit", "HEAD", "src/b.cc").out) == [
        "file: src/b.cc -> other/b.cc",
        MOVE,
    ]


@pytest.mark.parametrize("state", ["HEAD", "HEAD^"])
def test_a_patch_uses_the_tree_before_or_after_it(cli, repo, state):
    (repo.parent / "p.diff").write_bytes(git(repo, "diff", "-U0", "HEAD^", "HEAD", "src"))
    git(repo, "checkout", "--quiet", state)
    assert rules_in(cli("learn", "--patch", repo.parent / "p.diff").out) == [
        MOVE,
    ]


def test_a_patch_between_two_folders_finds_its_files_in_the_root(cli, repo):
    patch = git(repo, "diff", "--src-prefix=v1/", "--dst-prefix=v2/", "HEAD^", "HEAD", "src")
    (repo.parent / "p.diff").write_bytes(patch)
    assert rules_in(cli("learn", "--patch", repo.parent / "p.diff").out) == [MOVE]


def test_two_trees_however_they_were_saved(cli, tmp_path):
    saved = b"\xef\xbb\xbf// \xb2\xe2\r\n" + user("core").replace("\n", "\r\n").encode()
    write_files(
        tmp_path / "1", {"lib.h": HEADER, "x/a.cc": user("old"), "wide.cc": "int a;".encode("utf-16")}
    )
    write_files(tmp_path / "2", {"lib.h": HEADER, "y/a.cc": saved, "wide.cc": "int b;".encode("utf-16")})
    run = cli("learn", "--trees", tmp_path / "1", tmp_path / "2")
    assert rules_in(run.out) == ["file: x/a.cc -> y/a.cc", MOVE]
    assert "wide.cc is left out: it is UTF-16" in run.err


def test_no_rule_is_exit_1_with_nothing_printed(cli, repo):
    commit(repo, {"src/a.cc": user("core", 3)})
    run = cli("learn", "--commit", "HEAD")
    assert (run.status, run.out) == (1, "")
    assert "src/a.cc:4: `2` -> `3`" in run.err


def test_a_long_list_is_cut_unless_all_is_asked_for(cli, repo):
    for step in (0, 100):
        commit(repo, {"many.cc": "".join(f"int v{n} = {n + step};\n" for n in range(25))})
    assert "and 5 more" in cli("learn", "--commit", "HEAD").err
    assert "many.cc:25: `24` -> `124`" in cli("learn", "--commit", "HEAD", "--list-all").err


def test_a_contradicted_rule_is_named(cli, repo):
    commit(repo, {"a.cc": "void F() { a::X(); a::X(); }\n"})
    commit(repo, {"a.cc": "void F() { b::X(); a::X(); }\n"})
    assert "`a::X` -> `b::X`: 1 for and 1 against, as in a.cc" in cli("learn", "--commit", "HEAD").err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "one of --commit"),
        (["--shims", "--commit", "HEAD"], "one of --commit"),
        (["--commit", "nowhere"], "'nowhere' is no commit"),
        (["--commit", "--all"], "'--all' is no commit"),
        (["--commit", "HEAD^"], "has no parent"),
        (["--commit", "HEAD", "typo"], "typo: no changed source file"),
        (["--commit", "HEAD", "--root", ".."], "not in a git repository"),
        (["--patch", "missing.diff"], "missing.diff cannot be read"),
        (["--patch", "lib.h"], "holds no hunk"),
        (["--trees", "src", "missing"], "missing is not a folder"),
        (["--trees", "src", "notes"], "holds no C++ or CUDA source"),
    ],
)
def test_bad_input(cli, repo, arguments, message):
    write_files(repo, {"notes/a.txt": "text"})
    run = cli("learn", *arguments)
    assert (run.status, run.out) == (2, "")
    assert message in run.err
