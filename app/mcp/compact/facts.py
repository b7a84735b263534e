"""These are the compact replies of the tools that store, find and answer from facts."""

from collections.abc import Sequence

from app.api.schemas.answers import AnswerResult
from app.api.schemas.jobs import Job
from app.api.schemas.recall import RecallResult
from app.api.schemas.records import Fact
from app.api.schemas.search import FactSearchResult
from app.mcp.compact.fitting import fitted
from app.mcp.compact.records import Form, Json, facts_and_entities, is_standing_rule, present
from app.text.excerpts import shortened


def stored(job: Job, form: Form) -> Json:
    own = {
        "uuid": job.uuid,
        "status": job.status,
        "episode_uuid": job.episode_uuid,
        "error": job.error,
        "warnings": job.warnings,
        "rejected_count": len(job.rejected),
    }
    # What the writer must hear of survives a cut.
    facts = sorted(job.edges, key=lambda fact: not (fact.conflicting_fact_uuids or fact.outdated_by))

    def shape(count: int) -> Json:
        return present(own) | facts_and_entities(facts[:count], form, job.nodes)

    advice = "All of it is stored, so do not send it again. search_memory finds the other facts."
    return fitted(shape, len(facts), form, advice)


def corrected(fact: Fact, form: Form) -> Json:
    return facts_and_entities([fact], form)


def found(result: FactSearchResult | RecallResult, form: Form) -> Json:
    """Give the facts of a search or a recall. A recall's prompt would only repeat them."""
    facts: Sequence[Fact] = result.facts
    by_claim = sorted(range(len(facts)), key=lambda index: not is_standing_rule(facts[index]))

    def shape(count: int) -> Json:
        omitted = result.rules_omitted + sum(is_standing_rule(facts[index]) for index in by_claim[count:])
        kept = [facts[index] for index in sorted(by_claim[:count])]
        return facts_and_entities(kept, form) | {"rules_omitted": omitted}

    return fitted(shape, len(facts), form, "More facts match. Raise max_chars, or ask a narrower question.")


def answered(result: AnswerResult, form: Form) -> Json:
    own = result.model_dump(mode="json", include={"citations", "generated", "rules_omitted"})

    def shape(count: int) -> Json:
        return {"answer": shortened(result.answer, count), **own}

    return fitted(shape, len(result.answer), form, "The answer was cut. Raise max_chars.")
