from app.retrieval import rule_selection
from app.settings.loading import Settings
from app.wiring.models import open_embedder
from benchmarks.questions import LABELLED


async def test_the_first_look_spares_most_rules_a_second_and_drops_none_that_would_lead():
    embedder = await open_embedder(Settings())
    readings = [rule_selection.read(rule) for rule in LABELLED["rules"]]
    rule_vectors = await embedder.embed(LABELLED["rules"])
    outcomes = []
    for question in (question["ask"] for kind in LABELLED["questions"].values() for question in kind):
        topic = rule_selection.topic_of(question, readings)
        with_query, with_topic = await embedder.embed([question, topic.text]) @ rule_vectors.T
        outcomes += [
            (
                rule_selection.could_be_on_topic(topic, reading, whole, is_best=is_best),
                rule_selection.is_on_topic(topic, reading, nameless, is_best=is_best),
            )
            for reading, whole, nameless in zip(readings, with_query, with_topic, strict=True)
            if topic.name_terms and rule_selection.verdict_by_words(topic, reading) is None
            for is_best in (False, True)
        ]
    await embedder.close()
    assert (True, True) in outcomes
    assert (False, True) not in outcomes
    assert outcomes.count((False, False)) > len(outcomes) / 2
