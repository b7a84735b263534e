"""This module turns a search filter into a mask over a table's rows."""

from collections.abc import Iterable, Iterator
from functools import reduce

import numpy as np

from app.domain.model.clock import to_micros
from app.domain.model.filters import MetadataCondition, Origin, SearchFilter
from app.search.postings import NO_ROWS, Integers, Mask, Rows, keys_of
from app.search.table import Numbers, Table
from app.store.graph import filter_tokens, lookup_tokens
from app.store.graph.rank_features import RankFeatures


def admitted_facts(table: Table, wanted: SearchFilter) -> Mask:
    masks = (*_by_tags(table, wanted), *_by_place_and_time(table, wanted), *_by_origin(table, wanted.origin))
    return reduce(np.logical_and, masks, table.alive)


def admitted_entities(table: Table, wanted: SearchFilter) -> Mask:
    """Return the entities that pass the filter's tags, which is all that they have of their own."""
    return reduce(np.logical_and, _by_tags(table, wanted), table.alive)


def _by_tags(table: Table, wanted: SearchFilter) -> Iterator[Mask]:
    tokens = list(map(lookup_tokens.tag, wanted.tags))
    if wanted.tag_mode == "all":
        yield from (_with_any(table, [token]) for token in tokens)
    elif tokens:
        yield _with_any(table, tokens)


def _by_place_and_time(table: Table, wanted: SearchFilter) -> Iterator[Mask]:
    columns: RankFeatures[Integers] = RankFeatures(*table.features)
    if wanted.session_ids:
        yield _with_any(table, [*map(lookup_tokens.session, wanted.session_ids), lookup_tokens.APPROVED])
    if wanted.entity_uuids:
        yield _with_any(table, map(lookup_tokens.endpoint, wanted.entity_uuids))
    if wanted.known_at is not None:
        yield columns.created_us <= to_micros(wanted.known_at)
    if wanted.as_of is not None:
        moment = to_micros(wanted.as_of)
        holds = (columns.valid_us <= moment) & (columns.invalid_us > moment)
        if wanted.known_at is not None:  # A fact that changed since is judged later, from its history.
            holds |= columns.changed_us > to_micros(wanted.known_at)
        yield holds


def _by_origin(table: Table, origin: Origin) -> Iterator[Mask]:
    columns: RankFeatures[Integers] = RankFeatures(*table.features)
    if origin.sources:
        yield _with_any(table, map(lookup_tokens.source, origin.sources))
    if origin.speakers:
        yield _with_any(table, map(filter_tokens.speaker, origin.speakers))
    if origin.user_id is not None:
        yield _with_any(table, [filter_tokens.user(origin.user_id)])
    if origin.created_after is not None:
        yield columns.created_us > to_micros(origin.created_after)
    if origin.created_before is not None:
        yield columns.created_us < to_micros(origin.created_before)
    yield from (_by_metadata(table, condition) for condition in origin.metadata)


def _by_metadata(table: Table, condition: MetadataCondition) -> Mask:
    if condition.any_of:
        return _with_any(table, (filter_tokens.metadata(condition.key, value) for value in condition.any_of))
    return _mask(table, [_within(table.numbers, condition)], _within(table.pages.numbers, condition))


def _within(numbers: Numbers, condition: MetadataCondition) -> Rows:
    rows, ids, values = numbers
    within = ids == filter_tokens.number_id(condition.key, is_time=condition.is_time)
    if condition.low is not None:
        within &= values >= condition.low
    if condition.high is not None:
        within &= values <= condition.high
    return np.asarray(rows[within], np.int32)


def _with_any(table: Table, tokens: Iterable[str]) -> Mask:
    keys = keys_of(tokens)
    paged = table.pages.tokens.together(keys) if len(table.pages.seqs) else NO_ROWS
    return _mask(table, table.tokens.each(keys), paged)


def _mask(table: Table, found: Iterable[Rows], page_rows: Rows) -> Mask:
    """Return a mask of some rows, and of the facts that some rows of pages belong to."""
    mask = (
        np.isin(table.seqs, table.pages.seqs[page_rows]) if len(page_rows) else np.zeros(len(table), np.bool_)
    )
    for rows in found:
        mask[rows] = True
    return mask
