import re
import tomllib

import pytest
import yaml
from typer.main import get_command

import kpsmigrate
from kpsmigrate.cli.app import build_app
from kpsmigrate.workspace.config import CONFIG_KEYS, open_project
from kpsmigrate.workspace.project import HEADER_SUFFIXES, UNIT_SUFFIXES
from tests.docs.walking import DOCS, blocks, follow, shell
from tests.harness import write_files


def first_block(page, language, holding=""):
    return next(
        each["text"] for each in blocks(page) if each["language"] == language and holding in each["text"]
    )


def test_the_guide_ends_in_a_project_that_passes_the_example_workflow(tmp_path):
    pytest.importorskip("cuda.bindings", reason="NVRTC does not exist for this platform")
    project, summary = tmp_path / "project", tmp_path / "summary.md"
    assert len(follow("guide.md", project)) == len(
        re.findall(r"^\$ (?!echo)", (DOCS / "guide.md").read_text(), re.M)
    )
    steps = yaml.safe_load((DOCS / "github-actions.yml").read_text())["jobs"]["migration"]["steps"]
    check, verify = (step["run"] for step in steps if step.get("run", "").startswith("kpsmigrate"))
    assert shell(f"{check} && {verify}", project, GITHUB_STEP_SUMMARY=str(summary))[0] == 0
    assert "identical" in summary.read_text()
    write_files(project, {"src/late.cu": "int Twice(int n) { return 2 * n; }\n"})
    status, shown = shell(check, project)
    assert (status, shown.startswith("::error file=src/late.cu,line=1,")) == (1, True)


def test_the_api_example_migrates_and_undo_takes_it_back(tmp_path, monkeypatch, capsys):
    source = "void f(phi::GPUContext& ctx) {}\n"
    write_files(tmp_path, {"kpsmigrate.toml": "", "src/a.cc": source})
    monkeypatch.chdir(tmp_path)
    exec(first_block("ci.md", "python"), {})
    assert capsys.readouterr().out == "src/a.cc changes\n"
    assert (tmp_path / "src/a.cc").read_text() == source.replace("ctx", "dev_ctx")
    assert kpsmigrate.undo() == (["src/a.cc"], {})
    assert (tmp_path / "src/a.cc").read_text() == source


def test_the_configuration_page_has_every_key_and_suffix(tmp_path):
    example = first_block("commands.md", "toml", holding="rules = ")
    assert tuple(tomllib.loads(example)) == CONFIG_KEYS
    write_files(tmp_path, {"kpsmigrate.toml": example})
    assert open_project(tmp_path).suffixes == (".mu",)
    page = (DOCS / "commands.md").read_text()
    assert all(f"`{' '.join(suffixes)}`" in page for suffixes in (HEADER_SUFFIXES, UNIT_SUFFIXES))


def test_the_commands_page_has_every_command_and_option():
    page, commands = (DOCS / "commands.md").read_text(), get_command(build_app()).commands
    own = ("diff", "apply", "check", "undo", "rules", "rename", "mv")  # the others have pages to themselves
    options = {option for name in own for parameter in commands[name].params for option in parameter.opts}
    names = {*commands, *(option for option in options if option.startswith("-"))}
    assert {name for name in names if not re.search(rf"[` ]{name}[` ]", page)} == set()
