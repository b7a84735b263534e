"""This module keeps Python's own pauses from holding up requests while a large change is planned."""

import asyncio
import gc
import sys
import time

# Python's own rule: a generation is collected after this many collections of the one before it.
_COLLECTIONS_PER_GENERATION = 10
_NEVER = 2**30
_WATCH_SECONDS = 1.0
_LONGEST_DELAY_SECONDS = 120.0
# Walking this many more objects than usual takes about 20 ms.
_FEW_BLOCKS = 200_000


def tune() -> None:
    """Call this once the service is built. From then on, `collect_garbage` must run."""
    gc.freeze()  # Full collections would otherwise walk every imported module.
    gc.set_threshold(gc.get_threshold()[0], _NEVER)
    # While a thread plans a large change, each step of a request waits this long. The default is 5 ms.
    sys.setswitchinterval(0.0002)


async def collect_garbage() -> None:
    """Collect the older generations when they are due, but only once few objects are alive.

    Python would collect them as they grow, and stop every thread while it walks a large change's records.
    """
    usual_blocks, undue_at = sys.getallocatedblocks(), time.monotonic()
    while True:
        await asyncio.sleep(_WATCH_SECONDS)
        _, young_collections, middle_collections = gc.get_count()
        if young_collections < _COLLECTIONS_PER_GENERATION:
            undue_at = time.monotonic()
            continue
        blocks = sys.getallocatedblocks()
        if blocks < usual_blocks + _FEW_BLOCKS or time.monotonic() > undue_at + _LONGEST_DELAY_SECONDS:
            gc.collect(1 if middle_collections < _COLLECTIONS_PER_GENERATION else 2)
            usual_blocks, undue_at = sys.getallocatedblocks(), time.monotonic()
