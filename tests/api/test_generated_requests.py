"""schemathesis against the running service: no input gives a 500 or a reply that the document lacks."""

import subprocess
import sys
from pathlib import Path

from benchmarks.service import ADMIN_KEY
from tests.support.memory import Memory, state

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
CONFIG = f"""
hooks = "hooks.py"
headers = {{ Authorization = "Bearer {ADMIN_KEY}", X-Group-Id = "acme" }}

# A model that is not configured is a documented 501.
[checks.not_a_server_error]
expected-statuses = ["2xx", "4xx", "501"]

# A deletion would leave the other routes nothing to read, and an import needs an empty group.
[[operations]]
include-operation-id = ["delete_group", "import_group"]
headers = {{ X-Group-Id = "spare" }}

# Each upload starts a process, and random bytes are all refused alike. test_rdf.py damages real files.
[[operations]]
include-operation-id = "put_ontology"
phases.fuzzing.generation.max-examples = 3

# Each file upload starts a process too.
[[operations]]
include-operation-id = "upload_file"
phases.coverage.enabled = false
phases.fuzzing.generation.max-examples = 3
"""
HOOKS = """
import schemathesis

schemathesis.serializer.alias("application/x-ndjson", "application/octet-stream")
"""


def test_no_generated_request_gives_a_server_error(own_service, tmp_path):
    service = own_service()
    memory = Memory(service, "acme")
    memory.add("Dana works at Acme. Acme pays Globex.", tags=["sales"])
    memory.add_facts(
        state("Dana", "LIVES_IN", "Oslo", "2024-01-01"), state("Dana", "LIVES_IN", "Rome", "2024-01-01")
    )
    store_pid = service.store_pid
    (tmp_path / "schemathesis.toml").write_text(CONFIG)
    (tmp_path / "hooks.py").write_text(HOOKS)

    run = subprocess.run(
        [
            *(Path(sys.executable).with_name("schemathesis"), "run", f"{service.url}/openapi.json"),
            *("--checks", CHECKS, "--phases", "examples,coverage,fuzzing", "--max-examples", "15"),
            *("--seed", "1", "--generation-database", "none", "--suppress-health-check", "all"),
            *("--request-timeout", "90"),
        ],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )

    assert run.returncode == 0, run.stdout[-6000:]
    assert not memory.all("/v1/audit", action="group_deleted")
    assert Memory(service, "spare").all("/v1/audit", action="group_deleted")
    assert 'route="/v1/import",status="422"' in memory.http.get("/metrics").text
    assert "crashed" not in service.log_path.read_text()
    assert service.store_pid == store_pid
