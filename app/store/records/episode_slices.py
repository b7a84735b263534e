"""This module reads parts of episodes, which spares fetching long ones whole."""

from collections.abc import Iterable
from dataclasses import replace

from app.domain.model.records import Episode
from app.store.graph.client import GroupGraph
from app.store.graph.codec import EPISODE

# `substring` bounds a slice by the text's bytes and then steps by characters, so it can run past the end.
_SLICES = (
    "UNWIND $keys AS part WITH part[0] AS uuid, part[1] AS start, part[2] AS stop"
    " MATCH (n:Episodic) WHERE n.uuid = uuid"
    " WITH uuid, start, stop, n, size(n.content) AS length"
    " WITH uuid, start, stop, n, [at IN [start, stop] | CASE WHEN at > length THEN length ELSE at END] AS cut"
    " RETURN uuid, start, stop, n.record, substring(n.content, cut[0], cut[1] - cut[0])"
)


async def sliced(graph: GroupGraph, parts: Iterable[tuple[str, range]]) -> dict[tuple[str, range], Episode]:
    """Return, for each episode uuid and range of code points, the episode with only that as its content."""
    keys = [[uuid, span.start, span.stop] for uuid, span in dict.fromkeys(parts)]
    return {
        (uuid, range(start, stop)): replace(EPISODE.load(record), content=content)
        for uuid, start, stop, record, content in await graph.read_each(_SLICES, keys)
    }
