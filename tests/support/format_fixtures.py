"""Checks a format's fixtures, and writes the current one's: `python -m tests.support.format_fixtures`.

Run it once for each new storage or export format. Released fixtures are never written again.
"""

import json
import tarfile
import tempfile
from pathlib import Path

from app.store.graph.schema import FORMAT_VERSION
from benchmarks.service import Service
from tests.support import sample_group
from tests.support.exports import export
from tests.support.falkordb_servers import rewrite_log
from tests.support.memory import Memory, state, texts, triple

FIXTURES = Path(__file__).parents[1] / "fixtures"
GROUP_ID = "fixture"


def write(folder):
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        with Service(Path(scratch)) as service:
            memory = Memory(service, GROUP_ID)
            sample_group.fill(memory)
            rewrite_log(service)
            memory.add_fact(triple("Initech", "LEASES", "a printer"))  # So the log has a tail to replay.
            (folder / "export.ndjson").write_bytes(export(memory))
            seen = sample_group.everything(memory)
            expected = {
                name: seen[name] for name in ("facts", "entities", "episodes", "conflicts", "history")
            }
            (folder / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")
        with tarfile.open(folder / "data.tar.gz", "w:gz") as archive:
            archive.add(service.data_dir / "falkordb", "falkordb", filter=_anonymous)


def as_far_as(expected, actual):
    """`actual` without the fields that replies have gained since."""
    if isinstance(expected, dict):
        return {name: as_far_as(value, actual[name]) for name, value in expected.items()}
    if isinstance(expected, list):
        return [as_far_as(*pair) for pair in zip(expected, actual, strict=True)]
    return actual


def check_contents(memory, folder):
    expected = json.loads((FIXTURES / folder / "expected.json").read_text())
    for entity in expected["entities"]:
        if not entity["summary"]:  # Such an entity is now summarised from its facts when it is read.
            del entity["summary"]
    assert as_far_as(expected, sample_group.everything(memory, ())) == expected
    (rule, *_) = memory.search("Who approves refunds?")
    assert rule["fact"] == sample_group.RULE
    assert "東京" in texts(memory.search("東京"))[0]
    (evidence,) = memory.post("/v1/evidence", edge_uuids=[rule["uuid"]])["evidence"]
    assert [episode["excerpt"] for episode in evidence["episodes"]] == [sample_group.RULE]
    assert (
        memory.add(**sample_group.NOTE, session_id="call-1")["episode_uuid"]
        == expected["episodes"][0]["uuid"]
    )
    memory.add_fact(state("Dana", "LIVES_IN", "Rome", "2025-06-01"), source="user")
    held = texts(memory.search("Where does Dana live?", as_of="2025-07-01"))
    assert [text for text in held if "lives in" in text] == ["Dana lives in Rome."]


def _anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


if __name__ == "__main__":
    write(FIXTURES / f"format-{FORMAT_VERSION}")
