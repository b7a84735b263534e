from types import SimpleNamespace

from app.answers.recipes import fuse_ranks
from app.retrieval.matches import Hit


def test_rank_fusion_prefers_what_both_rankings_place_well():
    similarities = {
        "a payment is due": 0.9,
        "overdue invoice": 0.8,
        "an invoice": 0.85,
        "the overdue invoice": 0.1,
    }
    hits = [
        Hit(SimpleNamespace(fact=text), SimpleNamespace(similarity=similarity))
        for text, similarity in similarities.items()
    ]
    fused = [hit.fact.fact for hit in fuse_ranks(hits, "overdue invoice")]
    assert fused == ["overdue invoice", "the overdue invoice", "an invoice", "a payment is due"]
