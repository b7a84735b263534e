"""Link F1 of the built-in extractor on WebNLG, over HTTP: `python -m benchmarks.links --data FOLDER`."""

from itertools import batched
from pathlib import Path

from benchmarks.calls import delete, post
from benchmarks.command import standalone
from benchmarks.link_scoring import Score, load_examples, score_links
from benchmarks.report import table
from benchmarks.service import Service


def run(service: Service, data: Path) -> list[str]:
    examples = load_examples(data / "webnlg")
    if not examples:
        raise SystemExit(f"{data / 'webnlg'} holds no sentences. docs/benchmarks.md says where to get them.")
    score = Score()
    with service.client("webnlg") as client:
        delete(client, "group")
        for batch in batched(examples, 100):
            episodes = [{"content": example.text} for example in batch]
            jobs = post(client, "episodes/bulk?wait=true", episodes=episodes)["jobs"]
            for job, example in zip(jobs, batch, strict=True):
                pairs = (
                    (edge["source_entity"]["name"], edge["target_entity"]["name"]) for edge in job["edges"]
                )
                score += score_links(pairs, example.pairs)
    figures = (f"{figure:.3f}" for figure in (score.precision, score.recall, score.f1))
    return table(["Sentences", "Precision", "Recall", "Link F1"], [[str(len(examples)), *figures]])


if __name__ == "__main__":
    standalone(run, __doc__)
