"""A language model's name and summary for a community, kept only as far as its facts support them."""

import asyncio
import json
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from pydantic import BaseModel

from app.domain.model.records import Fact
from app.domain.rules.communities import MAX_NAME_CHARS, MAX_SUMMARY_CHARS, Description, describe, statements
from app.extraction.llm.grounding.verdicts import grounded_summary
from app.extraction.llm.grounding.words import content_stems, printable, words_of
from app.extraction.llm.prompts import DATA_NOTE
from app.providers.llm.model import LanguageModel
from app.providers.llm.usage import UsageMeter

_SYSTEM = (
    "The facts describe one cluster of related things. Give it a name of two to six words, and a summary of"
    " at most three sentences that each restate one fact. Use only words from the facts."
    f" {DATA_NOTE} Reply in JSON."
)
_MAX_STATEMENT_CHARS = 1_000
_MAX_REPLY_TOKENS = 300


class CommunityProfile(BaseModel):
    name: str
    summary: str


async def described_by_model(
    model: LanguageModel, central: Sequence[Fact], now: datetime, meter: UsageMeter
) -> Description:
    plain = describe(central, now)
    if all(fact.has_ended(now) for fact in central):
        return plain  # A rewording would drop the note that they no longer hold.
    shown = [text[:_MAX_STATEMENT_CHARS] for text in statements(central, now)]
    question = json.dumps({"facts": shown}, ensure_ascii=False)
    profile = await model.ask(_SYSTEM, question, CommunityProfile, max_tokens=_MAX_REPLY_TOKENS, meter=meter)
    return await asyncio.to_thread(_grounded, profile, shown, plain)


def _grounded(profile: CommunityProfile, shown: Sequence[str], plain: Description) -> Description:
    name = printable(profile.name)
    stems = content_stems(words_of(name))
    if stems and stems <= content_stems(words_of(" ".join(shown))) and len(name) <= MAX_NAME_CHARS:
        plain = replace(plain, name=name)
    summary = printable(grounded_summary(printable(profile.summary), shown)[0])
    return replace(plain, summary=summary) if 0 < len(summary) <= MAX_SUMMARY_CHARS else plain
