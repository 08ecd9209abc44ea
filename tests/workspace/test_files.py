"""The root, its configuration, and which files may change."""

import os
import shutil

import pytest

from kpsmigrate import UserError, open_migration
from kpsmigrate.workspace.config import locate_root, open_project
from kpsmigrate.workspace.listing import list_files
from kpsmigrate.workspace.project import Project
from tests.cli.support import commit, git
from tests.harness import write_files


@pytest.fixture
def root(tmp_path, monkeypatch):
    write_files(tmp_path / "root", {"a.cc": "", "src/b.cc": "", "src/deep/c.h": "", "src2/d.cc": ""})
    monkeypatch.chdir(tmp_path / "root")
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path))
    return tmp_path / "root"


def opened(*paths, **options):
    return open_migration(paths=paths, need_rules=False, **options)


def test_the_root_is_by_configuration_then_git_then_here(root, monkeypatch):
    monkeypatch.chdir("src/deep")
    assert locate_root() == root / "src/deep"
    git(root, "init")
    assert locate_root() == root
    write_files(root, {"src/kpsmigrate.toml": ""})
    assert locate_root() == root / "src"
    assert locate_root("../../src2") == root / "src2"


def test_outside_any_project_the_paths_lead_to_theirs(root, monkeypatch):
    git(root / "src", "init")
    assert opened("src/deep", "src/b.cc").project.root == root / "src"
    assert opened("src/deep", "a.cc").project.root == root
    monkeypatch.chdir("src2")
    assert opened("../src/deep/c.h").paths == ["deep/c.h"]


@pytest.mark.parametrize("save", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")])
def test_every_setting_is_read_from_the_root(root, monkeypatch, save):
    text = """rules = "kps"
        exclude = ["third_party/"]
        include-dirs = ["include"]
        suffixes = [".mu", "metal", "*.cl"]
        templates = ["*.j2"]
        clang-format = "tools/format"
        suite = "kernels/suite.toml"
        compile-commands = "build/compile_commands.json"
    """
    write_files(root, {"kpsmigrate.toml": save(text)})
    monkeypatch.chdir("src")
    assert open_project() == Project(
        root,
        ("kps",),
        ("third_party/",),
        ("include",),
        (".mu", ".metal", ".cl"),
        ("*.j2",),
        str(root / "tools/format"),
        root / "kernels/suite.toml",
        root / "build/compile_commands.json",
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("include_dirs = []", "Did you mean 'include-dirs'"),
        ("exclude = 3", "list of strings"),
        ("rules = [", "not valid TOML"),
        ('suffixes = [""]', "`suffixes`"),
        ('clang-format = "a\\u0000"', "NUL"),
        ('include-dirs = ["~\\u0000"]', "NUL"),
        ('rules = ["gone.toml"]', "'gone.toml' is neither a file nor a pack"),
    ],
)
def test_a_bad_setting_is_named_with_its_file(root, text, message):
    write_files(root, {"kpsmigrate.toml": text})
    with pytest.raises(UserError, match=f"kpsmigrate.toml: .*{message}"):
        opened()


@pytest.mark.parametrize("new", ["e.cc", "src/deep/e.cc", "fresh/deep/e.cc", "a.cc/e.cc"])
def test_the_only_untracked_file_is_found(root, new):
    """Git is asked only once the folders show something that it does not track."""
    git(root, "init")
    git(root, "add", ".")
    tracked = set(list_files(root))
    if new.startswith("a.cc/"):
        (root / "a.cc").unlink()
        tracked.remove("a.cc")
    write_files(root, {new: ""})
    assert list_files(root) == sorted({*tracked, new})


def test_in_git_files_are_tracked_or_not_ignored_and_on_disk(root):
    commit(root, {".gitignore": "*.h\nbuild/\n"})
    write_files(root, {"new.cc": "", "ignored.h": "", "build/out.cc": "", ".kpsmigrate/x.cc": ""})
    (root / "a.cc").unlink()
    assert list_files(root) == [".gitignore", "new.cc", "src/b.cc", "src/deep/c.h", "src2/d.cc"]
    assert list_files(root / "src") == ["b.cc", "deep/c.h"]
    assert list_files(root / "build") == ["out.cc"]


@pytest.mark.parametrize("where", ["tracked", "untracked", "no-repository", "no-program"])
def test_other_repositories_links_and_pipes_are_left_alone(tmp_path, root, monkeypatch, where):
    commit(root / "src2", {})
    write_files(tmp_path, {"outside/far.cc": ""})
    links = {
        "near.cc": "a.cc",
        "far.cc": "../outside/far.cc",
        "folder": "../outside",
        "broken.cc": "gone",
        "loop.cc": "loop.cc",
    }
    for name, target in links.items():
        (root / name).symlink_to(target)
    if where != "no-repository":
        commit(root, {}) if where == "tracked" else git(root, "init")
    if where == "no-program":
        monkeypatch.setenv("PATH", "")
    os.mkfifo(root / "pipe.cc")
    migration = opened()
    assert migration.paths == ["a.cc", "src/b.cc", "src/deep/c.h"]
    assert "near.cc" in migration.tree
    assert migration.notes == ["far.cc is left out: it is a link to a file outside the root."]
    assert opened("near.cc").paths == ["a.cc"]
    with pytest.raises(UserError, match="a link leads outside the root"):
        opened("far.cc")
    assert "another repository" in opened("src2", root=root).notes[0]


def test_a_tracked_folder_that_became_a_link_is_not_entered(tmp_path, root):
    commit(root, {})
    shutil.move(root / "src", tmp_path / "outside")
    (root / "src").symlink_to(tmp_path / "outside")
    assert list_files(root) == ["a.cc", "src2/d.cc"]


def test_a_folder_that_cannot_be_read_is_named(root, monkeypatch):
    def scandir(path, real=os.scandir):
        if path.endswith("deep/"):
            raise PermissionError
        return real(path)

    monkeypatch.setattr(os, "scandir", scandir)
    assert opened().notes == ["src/deep/ cannot be read, so its files are left out."]
    assert opened("src2").notes == []


def test_paths_start_at_the_current_folder(root, monkeypatch):
    git(root, "init")
    assert opened("src/", "./a.cc").paths == ["a.cc", "src/b.cc", "src/deep/c.h"]
    monkeypatch.chdir("src")
    assert opened().paths == ["src/b.cc", "src/deep/c.h"]
    assert opened("../src2", root / "a.cc").paths == ["a.cc", "src2/d.cc"]
    assert len(opened().tree.paths) == 4


def test_from_outside_the_root_paths_may_start_at_either(root, monkeypatch):
    monkeypatch.chdir(root.parent)
    assert len(opened(root="root").paths) == 4
    assert opened("root/a.cc", "src2", root="root").paths == ["a.cc", "src2/d.cc"]


@pytest.mark.parametrize(
    ("path", "message"), [("gone.cc", "no such file"), ("..", "outside the root"), ("", "no such file")]
)
def test_a_bad_path_is_refused(root, path, message):
    with pytest.raises(UserError, match=message):
        opened(path)


def test_excluded_files_are_context_even_when_named(root):
    write_files(root, {"kpsmigrate.toml": 'exclude = ["src/", "*.toml"]'})
    migration = opened(".", "src/b.cc")
    assert migration.paths == ["a.cc", "src2/d.cc"]
    assert "src/b.cc" in migration.tree


def test_a_pattern_may_start_with_a_dot(root):
    write_files(root, {"kpsmigrate.toml": 'exclude = ["./src/*", "!./src/b.cc", "./d.cc", "./*.toml"]'})
    assert opened().paths == ["a.cc", "src/b.cc", "src2/d.cc"]


def test_a_tilde_is_the_home_folder(root, monkeypatch):
    monkeypatch.setenv("HOME", str(root / "src"))
    write_files(root, {"kpsmigrate.toml": 'include-dirs = "~/deep"\nsuite = "~/suite.toml"'})
    project = open_project()
    assert (project.include_dirs, project.suite) == ((str(root / "src/deep"),), root / "src/suite.toml")


def test_since_takes_what_this_branch_changed(root):
    commit(root, {})
    git(root, "branch", "work")
    commit(root, {"a.cc": "changed on main only"})
    git(root, "switch", "work")
    commit(root, {"src/b.cc": "committed"})
    write_files(root, {"src2/d.cc": "not committed", "src/new.cc": ""})
    assert opened(since="main").paths == ["src/b.cc", "src/new.cc", "src2/d.cc"]
    assert opened(since="main", root="src").paths == ["b.cc", "new.cc"]
    assert opened("src2", since="HEAD").paths == ["src2/d.cc"]


@pytest.mark.parametrize("ref", ["nowhere", "--all", ""])
def test_since_wants_a_commit(root, ref):
    commit(root, {})
    with pytest.raises(UserError, match="--since"):
        opened(since=ref)


def test_a_hook_in_a_linked_work_tree_sees_the_same_files(tmp_path, root, monkeypatch):
    commit(root, {".gitignore": "*.h\n"})
    git(root, "worktree", "add", tmp_path / "linked")
    monkeypatch.setenv("GIT_DIR", str(root / ".git/worktrees/linked"))
    write_files(tmp_path / "linked", {"src/ignored.h": ""})
    assert list_files(tmp_path / "linked/src") == ["b.cc", "deep/c.h"]


def test_selecting_no_source_is_worth_a_note(root):
    write_files(root, {"k.cu.txt": "", "k.py": "", "k.j2": "", "kpsmigrate.toml": 'templates = "*.j2"'})
    assert "no source file is selected" in opened("k.cu.txt").notes[0]
    assert opened("k.py").notes == opened("k.j2").notes == opened("k.cu.txt", "a.cc").notes == []


def test_a_missing_include_folder_is_named(root):
    write_files(root, {"kpsmigrate.toml": 'include-dirs = ["src", "inlcude"]'})
    (note,) = opened().notes
    assert "inlcude is not a folder" in note
