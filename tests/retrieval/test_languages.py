"""Search in languages that the embedder does not know, and with embedders whose cosines differ."""

import numpy as np
import pytest

from app.providers.embedder import unit_rows
from app.text.languages import language_of
from tests.support.fresh_index import embedder
from tests.support.memory import Memory, texts
from tests.support.scripted_llm import ScriptedLlm

CASES = {
    "Thai": (
        ["สมชายทำงานที่โรงพยาบาลในเชียงใหม่", "ใบแจ้งหนี้ต้องชำระภายในสามสิบวัน", "แมวของมาลีชอบกินปลาทู"],
        "ต้องชำระใบแจ้งหนี้เมื่อไร",
        "พรุ่งนี้ฝนจะตกไหม",
    ),
    "Arabic": (
        ["يعمل سامي في مستشفى في القاهرة.", "يجب دفع الفواتير خلال ثلاثين يوما.", "قطة ليلى تحب السمك."],
        "متى يجب دفع فواتير المورد؟",
        "هل ستمطر غدا؟",
    ),
    "Han": (
        ["王伟在上海的医院工作。", "发票必须在三十天内支付。", "小李的猫喜欢吃鱼。"],
        "发票什么时候支付？",
        "明天会下雨吗？",
    ),
    "Cyrillic": (
        [
            "Иван работает в больнице в Казани.",
            "Счета оплачиваются в течение тридцати дней.",
            "Кошка Анны любит рыбу.",
        ],
        "Когда оплачивается счёт?",
        "Завтра будет дождь?",
    ),
}


@pytest.mark.parametrize("language", CASES)
def test_keywords_find_the_fact_and_an_unrelated_question_finds_nothing(memory, language):
    facts, question, unrelated = CASES[language]
    memory.add_all({"content": fact} for fact in facts)
    assert language_of(question) == language
    assert texts(memory.search(question))[0] == facts[1]
    assert texts(memory.post("/v1/recall", query=question)["facts"]) == [facts[1]]
    assert memory.post("/v1/recall", query=unrelated)["facts"] == []


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Who manages Northwind?", "English"),
        ("kubectl grafana loki", "English"),
        ("Where does 佐藤 work these days?", "English"),
        ("Wann wurde die Rechnung bezahlt?", "Latin"),
        ("Panthers 的防守丢了多少分？", "Han"),
    ],
)
def test_the_language_of_a_query(text, language):
    assert language_of(text) == language


def test_an_embedder_whose_cosines_are_all_high_gives_the_same_answers(own_service):
    model, seen = embedder()._embedder, []

    def embed(body):
        """Unrelated texts score about 0.75, as with E5."""
        seen.extend(body["input"])
        vectors = model._encode([text.partition(": ")[2] or text for text in body["input"]])
        crowded = unit_rows(np.hstack([vectors, np.full((len(vectors), 1), 1.7)]))
        return {"data": [{"embedding": vector} for vector in crowded.tolist()]}

    with ScriptedLlm() as endpoint:
        endpoint.on_embeddings = embed
        service = own_service(
            EMBEDDING_BASE_URL=endpoint.base_url,
            EMBEDDING_MODEL="crowded",
            EMBEDDING_QUERY_PREFIX="query: ",
            EMBEDDING_PASSAGE_PREFIX="passage: ",
        )
        memory = Memory(service, "crowded")
        rules = ["Refunds above $1,000 need two approvers.", "Laptops must be encrypted."]
        memory.add_all({"content": rule, "source": "approved_rule"} for rule in rules)
        memory.add_facts("Priya lives in Leeds.", "The printer is out of toner.")
        (recalled,) = memory.post("/v1/recall", query="Where does Priya live?")["facts"]
        assert (
            texts(memory.search("Where does Priya live?")) == [recalled["fact"]] == ["Priya lives in Leeds."]
        )
        assert recalled["similarity"] > 0.9  # The true cosine.
        assert texts(memory.search("Can I give this customer her money back?")) == rules[:1]
    assert {"query: Where does Priya live?", "passage: Priya lives in Leeds."} <= set(seen)
