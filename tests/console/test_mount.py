import re
from pathlib import Path

import pytest

from app import console
from tests.support.memory import refused

STATIC = Path(console.__file__).with_name("static")


@pytest.fixture
def visitor(service):
    with service.client(key=None) as client:
        yield client


@pytest.mark.parametrize("path", ["/", "/console"])
def test_the_short_addresses_lead_to_the_console(visitor, path):
    page = visitor.get(path, follow_redirects=True)
    assert (page.url.path, page.headers["content-type"]) == ("/console/", "text/html; charset=utf-8")


def test_every_file_is_served_under_a_policy_that_allows_only_this_origin(visitor):
    for file in filter(Path.is_file, STATIC.rglob("*")):
        response = visitor.get(f"/console/{file.relative_to(STATIC).as_posix()}")
        assert response.content == file.read_bytes()
        assert response.headers["x-content-type-options"] == "nosniff"
        policy = dict(part.split(" ", 1) for part in response.headers["content-security-policy"].split("; "))
        assert policy.pop("require-trusted-types-for") == "'script'"
        assert policy["default-src"] == policy["frame-ancestors"] == "'none'"
        assert set(policy.values()) == {"'none'", "'self'"}


def test_an_unchanged_file_is_not_sent_again(visitor):
    cached = {"If-None-Match": visitor.get("/console/main.js").headers["etag"]}
    assert visitor.get("/console/main.js", headers=cached).status_code == 304
    assert visitor.get("/console/shell.js", headers=cached).status_code == 200


@pytest.mark.parametrize("name", ["missing.js", "css", "%2e%2e/mount.py", "%00", "x" * 300])
def test_any_other_name_is_not_found(visitor, name):
    assert "/console/" in refused(visitor.get(f"/console/{name}"), 404, "not_found")


def test_the_api_document_leaves_the_console_out(visitor):
    paths = visitor.get("/openapi.json").json()["paths"]
    assert [path for path in paths if re.fullmatch(r"/(console.*)?", path)] == []
