"""The manual keeps up with the product."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from app.settings.loading import PREFIX, Settings

ROOT = Path(__file__).parents[1]
README = (ROOT / "README.md").read_text()
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
CLIENT_VARIABLES = {"MEMORY_URL", "MEMORY_KEY", "MEMORY_GROUP"}


def test_the_settings_are_exactly_those_documented():
    documented = set(re.findall(r"MEMORY_[A-Z_]+", (ROOT / "docs/configuration.md").read_text()))
    assert documented - CLIENT_VARIABLES == {PREFIX + name.upper() for name in Settings.model_fields}


def test_the_routes_are_exactly_those_documented():
    paths = json.loads((ROOT / "openapi/openapi.json").read_text())["paths"]
    documented = set(
        re.findall(r"`((?:GET|POST|PUT|PATCH|DELETE) /\S+)`", (ROOT / "docs/api.md").read_text())
    )
    assert documented == {f"{method.upper()} {path}" for path, methods in paths.items() for method in methods}


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_page_is_in_the_readme_and_its_links_lead_somewhere(page):
    assert page.name == "README.md" or f"(docs/{page.name})" in README
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        assert not anchor or anchor in anchors(linked), f"{target}#{anchor}"


def test_the_readmes_examples_run(own_service, tmp_path):
    service = own_service(ADMIN_KEY=None, DATA_DIR=tmp_path / ".data")
    (tmp_path / ".venv").symlink_to(sys.prefix)
    environment = service.environment | {"MEMORY_URL": service.url}

    def run(script):
        script = script.replace("http://127.0.0.1:8000", service.url)
        done = subprocess.run(
            ["bash", "-euo", "pipefail", "-c", script],
            cwd=tmp_path,
            env=environment,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    make, curl, command_line = re.findall(r"```sh\n(.*?)```", README, re.DOTALL)
    for target in re.findall(r"^make (\w+)", make, re.MULTILINE):
        assert f"\n{target}:" in (ROOT / "Makefile").read_text()
    stored, end = json.JSONDecoder().raw_decode(output := run(curl))
    assert json.loads(output[end:])["facts"][0]["episode_uuids"] == [stored["episode_uuid"]]
    assert "transfer" in run(command_line)


def test_the_demo_puts_the_rule_first_and_admits_what_it_does_not_know(service):
    environment = service.environment | {
        "MEMORY_URL": service.url,
        "MEMORY_KEY": service.new_key(["*"], ["read", "write", "approve"]),
    }
    output = subprocess.check_output(
        [sys.executable, "-m", "examples.vendors"], cwd=ROOT, env=environment, text=True
    )
    assert "invoices?\n  approved     Invoices from Northwind Freight must" in output
    assert "contract?\n  observation  Dana Whitfield manages" in output
    assert "password?\n  Memory holds nothing relevant." in output
