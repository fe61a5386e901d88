"""Runs the Python in the README and the manual. A page's blocks share their variables."""

import re

import pytest
from support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCKS = {page.name: re.findall(r"```python\n(.*?)```", page.read_text(), re.S) for page in PAGES}


@pytest.mark.parametrize("page", sorted({"README.md", *filter(BLOCKS.get, BLOCKS)}))
def test_a_pages_python_runs(page):
    assert BLOCKS[page]
    variables = {}
    for block in BLOCKS[page]:
        exec(compile(block, page, "exec"), variables)
