"""A purchasing desk's memory of 2,000 facts. Its tests share it, and each keeps to vendors of its own."""

import hashlib
import itertools
import json
from datetime import UTC, datetime, timedelta

from tests.support.memory import ok, triple

_PLACES = [
    "Alder",
    "Birch",
    "Cedar",
    "Dunmore",
    "Elmfield",
    "Foxglove",
    "Granite",
    "Hollow",
    "Ironwood",
    "Juniper",
]
_TRADES = ["Freight", "Paper", "Metals", "Textiles", "Packaging"]
VENDORS = [f"{place} {trade}" for place, trade in itertools.product(_PLACES, _TRADES)]
# It has 12 facts from today, far down the queue, and 28 from last week.
NORTHWIND = "Northwind Supplies"
_EVENTS = ["sent invoice", "shipped order", "issued credit note", "confirmed quote"]
FACTS_PER_VENDOR = 40


def _facts(vendor, numbers):
    code = "".join(word[:2] for word in vendor.upper().split())
    return [
        triple(vendor, "HANDLED", f"{code}-{n}") | {"content": f"{vendor} {_EVENTS[n % 4]} {code}-{n}."}
        for n in numbers
    ]


def _episode(facts, **more):
    return {"content": " ".join(fact["content"] for fact in facts), "external_facts": facts, **more}


def _backdated(export, day, days):
    """Return the export with its records moved back in time, and sealed again."""
    *records, end = export.splitlines(keepends=True)
    body = "".join(records).replace(f'"{day}T', f'"{day - timedelta(days=days)}T').encode()
    return body + json.dumps(json.loads(end) | {"sha256": hashlib.sha256(body).hexdigest()}).encode() + b"\n"


def load_desk(memory, scratch):
    """Fill `memory`. Only an import can say when a fact came in, so last week's are made in `scratch`."""
    (job,) = scratch.add_all([_episode(_facts(NORTHWIND, range(28)), tags=["invoices"])])
    day = datetime.fromisoformat(job["created_at"]).astimezone(UTC).date()
    older = _backdated(scratch.http.get("/v1/export").text, day, 5)
    ok(memory.http.post("/v1/import", content=older, headers={"Content-Type": "application/x-ndjson"}))
    episodes = [_episode(_facts(NORTHWIND, range(28, 40)), tags=["invoices"])]
    for number, vendor in enumerate(VENDORS[:49]):
        source, tag = ("application", "erp") if number % 5 == 0 else ("observation", "mail")
        episodes.append(_episode(_facts(vendor, range(FACTS_PER_VENDOR)), source=source, tags=[tag]))
    memory.add_all(episodes)
