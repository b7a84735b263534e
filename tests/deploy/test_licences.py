"""docs/licences.md and NOTICE keep up with what is installed and bundled."""

import re
import subprocess
import tomllib
from importlib.metadata import distribution
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from app.settings.loading import Settings
from app.store.redis.embedded import server_binaries

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs" / "licences.md").read_text()


def default_packages():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    waiting, seen = list(map(Requirement, project["dependencies"])), set()
    while waiting:
        wanted = waiting.pop()
        for extra in ("", *wanted.extras):
            if (canonicalize_name(wanted.name), extra) not in seen:
                seen.add((canonicalize_name(wanted.name), extra))
                needs = map(Requirement, distribution(wanted.name).requires or ())
                waiting += [
                    need for need in needs if not need.marker or need.marker.evaluate({"extra": extra})
                ]
    return {name for name, _ in seen}


def stated_licences():
    rows = re.findall(r"^\| (.+?) \| (`.+`) \|$", PAGE.partition("## Python packages")[2], re.MULTILINE)
    return {name: licence for licence, names in rows for name in re.findall(r"`(.+?)`", names)}


def families(text):
    return set(re.findall(r"MIT|BSD|Apache|[AL]?GPL|MPL|SSPL|ISC|PSF", text))


def declared_families(name):
    metadata = distribution(name).metadata
    older = [
        metadata.get("License", "")[:100],
        *(c for c in metadata.get_all("Classifier", ()) if "License" in c),
    ]
    return families(metadata.get("License-Expression") or " ".join(older))


def test_every_default_dependency_is_stated_and_no_other():
    assert stated_licences().keys() == default_packages()


def test_each_stated_licence_agrees_with_the_packages_own():
    stated = {name: families(licence) for name, licence in stated_licences().items()}
    assert all(stated.values())
    assert stated == {name: declared_families(name) for name in stated}


def test_the_database_and_the_default_models_are_stated():
    version = subprocess.check_output([server_binaries()[0], "--version"], text=True)
    assert f"| Redis {re.search(r'v=(\d+)', version)[1]} |" in PAGE
    assert re.search(r"^\| FalkorDB .*SSPL", PAGE, re.MULTILINE)
    for setting in ("embedding_model", "tokenizer"):
        assert f"| `{Settings.model_fields[setting].default}`" in PAGE


def test_bundled_code_is_credited_and_has_its_licence_beside_it():
    scripts = list((ROOT / "app").glob("**/vendor/*.js"))
    assert scripts
    for script in scripts:
        library = script.name.partition("-")[0]
        holder = (script.parent / f"{library}-LICENSE.txt").read_text().splitlines()[0]
        assert holder in (ROOT / "NOTICE").read_text()
