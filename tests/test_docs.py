"""The docs' examples run, their links lead somewhere, and the generated pages are current."""

import re
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
import yaml

import dqkit
from dqkit.cli import main
from dqkit.rules import reference

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    found = re.findall(
        rf"(<!-- not run -->\n)?```{language}\n(.*?)```", page.read_text(), re.DOTALL
    )
    return [code for skipped, code in found if not skipped]


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_the_python_examples_run(page, tmp_path):
    main(["init", str(tmp_path)])
    script = "\n".join(blocks(page, "python"))
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr


def test_the_rule_files_in_the_docs_load():
    texts = [text for page in PAGES for text in blocks(page, "yaml") if "version:" in text]
    assert texts
    for text in texts:
        if "steps:" in text:
            dqkit.Rules(text, ROOT / "rules/example.yml").check()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_generated_pages_are_current():
    """If this fails, run `make docs`."""
    for name, text in reference.pages().items():
        assert (ROOT / "docs" / name).read_text() == text


def test_the_schema_admits_the_shipped_rules_and_no_misspelt_step():
    validator = jsonschema.Draft202012Validator(reference.json_schema())
    texts = [path.read_text() for path in (ROOT / "rules").glob("*.yml")]
    for text in [*texts, *blocks(ROOT / "docs/rules.md", "yaml")]:
        validator.validate(yaml.safe_load(text))
    assert not validator.is_valid({"version": 1, "steps": [{"trimm": {}}]})
    assert not validator.is_valid({"version": 1, "steps": [{"case": {"to": "up"}}]})
