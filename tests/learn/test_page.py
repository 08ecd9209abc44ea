from tests.docs.walking import follow


def test_the_walkthrough(tmp_path):
    assert follow("learning.md", tmp_path / "project")[-1] == "tail -1 lib/b.cc"
