"""Every link between the pages leads somewhere."""

import re
from pathlib import Path

import pytest

TOP = Path(__file__).parents[2]
PAGES = sorted([*TOP.glob("*.md"), *TOP.glob("docs/*.md")])


def prose(page):
    return re.sub(r"^```.*?^```$", "", page.read_text(), flags=re.M | re.S)


def links(page):
    return re.findall(r"\]\((?!\w+:)([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page)))


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.sub(r"\]\([^)]*\)", "", "\n".join(re.findall(r"^#+ (.*)", prose(page), re.M)))
    return re.sub(r"[^\w \n-]", "", headings.lower()).replace(" ", "-").split()


def leads_somewhere(page, link):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    assert [link for link in links(page) if not leads_somewhere(page, link)] == []


def test_a_link_leads_to_every_page():
    linked = {page.parent / link.partition("#")[0] for page in PAGES for link in links(page)}
    assert set(TOP.glob("docs/*.md")) - linked == set()
