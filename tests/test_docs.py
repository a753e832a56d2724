import re

import pytest
import yaml

import rasa_nlu_ext
from tests.project import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
COMPONENTS = [name for name in rasa_nlu_ext._MODULE_OF if name != "ValidatingImporter"]


def option_tables():
    for page in PAGES:
        for table in re.findall(r"\| Option \| Default \| Meaning \|\n.*\n((?:\|.*\n)+)", page.read_text("utf-8")):
            yield dict(re.findall(r"^\| `(\w+)` \| `(.*?)`", table, re.MULTILINE))


@pytest.mark.parametrize("name", COMPONENTS)
def test_a_table_has_every_option_with_its_default(name):
    defaults = getattr(rasa_nlu_ext, name).get_default_config()
    closest = min(option_tables(), key=lambda table: len(set(table) ^ set(defaults)))
    assert {option: yaml.safe_load(default) for option, default in closest.items()} == defaults


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
