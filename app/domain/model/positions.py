"""One integer says where a fact was said, so that ranking can find what was said around it.

A thread is a session, or a lone episode. A position is one block of an episode in its thread: a
whole chat turn, or about a paragraph of a document. Consecutive blocks have consecutive positions.
"""

from app.domain.model.records import Episode

BLOCK_CHARS = 700
# Leaves 33 bits for threads below 2**53, where the range index stops being exact.
_POSITIONS_PER_THREAD = 2**20


def first_position(episode: Episode, session_next_position: int | None) -> int:
    return episode.seq * _POSITIONS_PER_THREAD if session_next_position is None else session_next_position


def position_of(first: int, offset: int) -> int:
    return first + offset // BLOCK_CHARS


def thread_of(position: int) -> int:
    return position // _POSITIONS_PER_THREAD
