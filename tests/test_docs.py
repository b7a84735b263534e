"""The manual keeps up with the product."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from app.settings.loading import PREFIX, Settings
from benchmarks.service import ADMIN_KEY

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


def blocks(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def run(script, folder, environment):
    """Run a script that stops at a failed command or at an HTTP error, and return its output."""
    strict_curl = 'curl() { command curl --fail-with-body "$@"; }\n'
    done = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", strict_curl + script],
        cwd=folder,
        env=environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def undated(text):
    return re.sub(r"\d{4}-\d\d-\d\d", "DATE", text).strip()


def test_the_readmes_examples_run(own_service, tmp_path):
    service = own_service(ADMIN_KEY=None, DATA_DIR=tmp_path / ".data")
    (tmp_path / ".venv").symlink_to(sys.prefix)
    make, curl, command_line = blocks(README.replace("http://127.0.0.1:8000", service.url), "sh")
    for target in re.findall(r"^make (\w+)", make, re.MULTILINE):
        assert f"\n{target}:" in (ROOT / "Makefile").read_text()

    output = run(curl + command_line, tmp_path, service.environment)
    stored, end = json.JSONDecoder().raw_decode(output)
    found, end = json.JSONDecoder().raw_decode(output, end)
    assert found["facts"][0]["episode_uuids"] == [stored["episode_uuid"]]

    prompt = undated(output[output.index("Relevant memory:") :])
    assert [prompt] == [undated(shown) for shown in blocks(README, "text")]
    _, rule, correction = prompt.splitlines()
    assert rule.startswith("- [approved_rule")
    assert "Omar Haddad" in correction
    with service.client("acme", (tmp_path / ".data/admin.key").read_text().strip()) as client:
        old = client.get(f"/v1/facts/{found['facts'][0]['uuid']}").json()
        assert old["status"] == "ended"
        assert "Omar Haddad" in client.get(f"/v1/facts/{old['superseded_by']}").json()["fact"]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("api", '"next_cursor"'),
        ("change-feed", '"has_more"'),
        ("changes", '"status":"ended"'),
        ("concepts", '"PAID_TO"'),
        ("entities", '"Service"'),
        ("extraction", "Heike Brandauer (Kessmann GmbH), re Bank: Our IBAN is DE44 5001."),
        ("from-graphiti", "Dana(user): I work at Acme."),
        ("graph-tools", '"cross_query_entities"'),
        ("organising", '"next_cursor"'),
        ("policy", '"episode_count"'),
        ("recall-and-answers", '"system_prompt"'),
        ("rules", '"approved_rule"'),
        ("search", '"rules_omitted"'),
    ],
)
def test_a_pages_opening_example_runs(memory, tmp_path, name, expected):
    script = blocks((ROOT / f"docs/{name}.md").read_text(), "sh")[0].replace("acme", memory.group_id)
    environment = memory.service.environment | {"MEMORY_URL": memory.service.url, "MEMORY_KEY": ADMIN_KEY}
    assert expected in run(script, tmp_path, environment)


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
