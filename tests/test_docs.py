"""The examples in the README and the docs are true."""

import doctest
import re
import shlex
import shutil

import pytest
from oracles import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_examples_run_and_its_links_lead_somewhere(run, tmp_path, page):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    text = page.read_text()
    for target in re.findall(r"\]\(([^)#]+)", text):
        assert (page.parent / target).exists(), target
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```", text, re.DOTALL | re.MULTILINE):
        if language == "console":
            for command, expected in re.findall(r"^\$ zermelo (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
                outcome = run(*shlex.split(command))
                pattern = "".join(
                    r"(.*\n)*" if line == "...\n" else re.escape(line) for line in expected.splitlines(True)
                )
                assert outcome.status == 0 and re.fullmatch(pattern, outcome.out), outcome
        elif language == "pycon":
            examples = doctest.DocTestParser().get_doctest(block, {}, page.name, str(page), 0)
            assert doctest.DocTestRunner().run(examples).failed == 0
        elif language in ("python", "csv"):
            assert block in [path.read_text() for path in (ROOT / "examples").glob("*.*")]
