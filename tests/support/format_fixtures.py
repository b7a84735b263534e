"""Writes the current format's fixtures: `python -m tests.support.format_fixtures`.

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
from tests.support.memory import Memory, triple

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


def _anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


if __name__ == "__main__":
    write(FIXTURES / f"format-{FORMAT_VERSION}")
