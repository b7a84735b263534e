import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from uuid import UUID

from app.domain.model.records import new_uuid

FORKING = """
import os
from app.domain.model.records import new_uuid
new_uuid()
if os.fork():
    os.wait()
print(new_uuid())
"""


def test_threads_never_get_the_same_uuid():
    with ThreadPoolExecutor(4) as pool:
        lots = pool.map(lambda _: [new_uuid() for _ in range(2_000)], range(4))
    uuids = {UUID(uuid) for lot in lots for uuid in lot}
    assert len(uuids) == 8_000
    assert {uuid.version for uuid in uuids} == {4}


def test_a_forked_process_does_not_repeat_its_parents_uuids():
    printed = subprocess.run([sys.executable, "-c", FORKING], capture_output=True, check=True).stdout
    assert len(set(printed.split())) == 2
