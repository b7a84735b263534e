"""Model-labelled vendor, incident and policy questions: `python -m benchmarks.questions`.

They check that what helps on LoCoMo does no harm elsewhere. No weight is fitted on them.
"""

import json
from pathlib import Path

import httpx

from benchmarks.calls import Json, load, search
from benchmarks.command import standalone
from benchmarks.report import table
from benchmarks.service import Service

LABELLED = json.loads(Path(__file__).with_suffix(".json").read_text())
_LITTLE = 2


def misses(service: Service) -> dict[str, list[str]]:
    """The questions of each kind whose reply is not as labelled."""
    episodes = [{"content": note} for note in LABELLED["notes"]]
    episodes += [{"content": rule, "source": "approved_rule"} for rule in LABELLED["rules"]]
    with service.client("questions") as client:
        load(client, [episode | {"external_id": str(number)} for number, episode in enumerate(episodes)])
        return {
            kind: [question["ask"] for question in questions if not _is_as_labelled(client, question)]
            for kind, questions in LABELLED["questions"].items()
        }


def _is_as_labelled(client: httpx.Client, question: Json) -> bool:
    facts = search(client, question["ask"])
    texts = [fact["fact"] for fact in facts]
    leads = [fact["fact"] for fact in facts if fact["approved"]]
    if not all(any(allowed in lead for allowed in question.get("leads", [])) for lead in leads):
        return False
    if question.get("nothing"):
        return len(facts) <= _LITTLE
    wanted, within = (question["first"], 1) if "first" in question else (question["among"], 5)
    return any(wanted in text for text in texts[:within])


def run(service: Service, _data: Path) -> list[str]:
    rows = (
        [
            kind,
            f"{len(LABELLED['questions'][kind]) - len(missed)} of {len(LABELLED['questions'][kind])}",
            "; ".join(missed),
        ]
        for kind, missed in misses(service).items()
    )
    return table(["Kind", "As labelled", "Missed"], rows)


if __name__ == "__main__":
    standalone(run, __doc__)
