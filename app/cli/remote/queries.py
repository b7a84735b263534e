"""`search` and `recall`."""

from typing import Annotated, Any

import typer

from app.cli.remote.connection import connected
from app.cli.remote.options import DEFAULT_URL, AsJson, Group, Key, Url
from app.cli.remote.output import day, say, show_json, show_table, warn

commands = typer.Typer()

_Query = Annotated[list[str], typer.Argument(help="A question or some keywords.")]
_Limit = Annotated[int, typer.Option("--limit", "-n", min=1, max=50, help="The most facts to return.")]
_Tags = Annotated[list[str] | None, typer.Option("--tag", "-t", help="Only facts with this tag. Repeatable.")]
_AnyTag = Annotated[bool, typer.Option("--any-tag", help="One of the tags is enough.")]
_NOTHING = "Memory holds nothing relevant."


@commands.command()
def search(
    query: _Query,
    limit: _Limit = 10,
    tags: _Tags = None,
    any_tag: _AnyTag = False,
    as_of: Annotated[str | None, typer.Option(help="Only facts that held then, such as 2025-03-04.")] = None,
    known_at: Annotated[str | None, typer.Option(help="Answer as memory would have then.")] = None,
    exact: Annotated[bool, typer.Option("--exact", help="Has no effect: every search is exact.")] = False,
    as_json: AsJson = False,
    url: Url = DEFAULT_URL,
    key: Key = None,
    group: Group = None,
) -> None:
    """Search facts. Approved ones come first."""
    options = {"max_facts": limit, "as_of": as_of, "known_at": known_at, "exact": exact}
    with connected(url, key, group) as api:
        found = api.post("/v1/facts/search", _asking(query, tags, any_tag) | options)
    if as_json:
        return show_json(found)
    rows = ((_standing(f), day(f["valid_at"]), day(f["invalid_at"]), f["fact"]) for f in found["facts"])
    show_table(("standing", "from", "until", "fact"), rows, when_empty=_NOTHING)


@commands.command()
def recall(
    query: _Query,
    limit: _Limit = 10,
    token_budget: Annotated[int | None, typer.Option(help="The most tokens in the prompt.")] = None,
    min_similarity: Annotated[float | None, typer.Option(help="Leave out facts less similar.")] = None,
    session: Annotated[str | None, typer.Option(help="Only this session's facts, and approved ones.")] = None,
    tags: _Tags = None,
    any_tag: _AnyTag = False,
    as_json: AsJson = False,
    url: Url = DEFAULT_URL,
    key: Key = None,
    group: Group = None,
) -> None:
    """Print a system prompt of the facts that hold now."""
    limits = {"limit": limit, "token_budget": token_budget, "min_similarity": min_similarity}
    with connected(url, key, group) as api:
        recalled = api.post("/v1/recall", _asking(query, tags, any_tag) | limits | {"session_id": session})
    if as_json:
        return show_json(recalled)
    if not recalled["facts"]:
        return warn(_NOTHING)
    for line in recalled["system_prompt"].split("\n"):
        say(line)


def _asking(query: list[str], tags: list[str] | None, any_tag: bool) -> dict[str, object]:
    return {"query": " ".join(query), "tags": tags, "tag_mode": "any" if any_tag else "all"}


def _standing(fact: dict[str, Any]) -> str:
    unapproved = "revoked" if fact["source"] == "approved_rule" else fact["source"]
    status = fact.get("status", "current")  # An older service sends neither this nor `outdated_by`.
    marks = {
        status: status != "current",
        "outdated": fact.get("outdated_by"),
        "disputed": fact["conflict_uuids"],
    }
    return ", ".join(["approved" if fact["approved"] else unapproved, *filter(marks.get, marks)])
