"""schemathesis against the running service: no input gives a 500 or a reply that the document lacks."""

import subprocess
import sys
from pathlib import Path

from benchmarks.service import ADMIN_KEY
from tests.support.memory import Memory, state

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


def test_no_generated_request_gives_a_server_error(own_service, tmp_path):
    service = own_service()
    memory = Memory(service, "acme")
    memory.add("Dana works at Acme. Acme pays Globex.", tags=["sales"])
    memory.add_facts(
        state("Dana", "LIVES_IN", "Oslo", "2024-01-01"), state("Dana", "LIVES_IN", "Rome", "2024-01-01")
    )
    store_pid = service.store_pid
    # A model that is not configured is a documented 501.
    (tmp_path / "schemathesis.toml").write_text(
        '[checks.not_a_server_error]\nexpected-statuses = ["2xx", "4xx", "501"]\n'
    )

    run = subprocess.run(
        [
            *(Path(sys.executable).with_name("schemathesis"), "run", f"{service.url}/openapi.json"),
            *("--header", f"Authorization: Bearer {ADMIN_KEY}", "--header", "X-Group-Id: acme"),
            *("--checks", CHECKS, "--phases", "examples,coverage,fuzzing", "--max-examples", "15"),
            *("--seed", "1", "--generation-database", "none", "--suppress-health-check", "all"),
            *("--exclude-operation-id-regex", "^(delete_group|import_group)$", "--request-timeout", "90"),
        ],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )

    assert run.returncode == 0, run.stdout[-6000:]
    assert "crashed" not in service.log_path.read_text()
    assert service.store_pid == store_pid
