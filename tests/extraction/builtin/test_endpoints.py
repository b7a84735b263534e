import pytest

from app.extraction.builtin.endpoints import guess_endpoints, names_in


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Acme is owned by Globex.", ("Acme", "OWNED_BY", "Globex")),
        ("Invoice INV-2024-0042 is overdue.", ("INV-2024-0042", "RELATES_TO", "INV-2024-0042")),
        ("The engine is written in C++.", ("C++", "RELATES_TO", "C++")),
        ("The team meets at the Café Lumière.", ("Café Lumière", "RELATES_TO", "Café Lumière")),
        ("Dana’s renewal is due.", ("Dana", "RELATES_TO", "Dana")),
        ("Never pay without a purchase order.", ("purchase order", "RELATES_TO", "purchase order")),
        ("佐藤さんは東京で働いています。", ("佐藤", "RELATES_TO", "東京")),
        ("🎉🎉", ("🎉🎉", "RELATES_TO", "🎉🎉")),
        ("?!", ("?!", "RELATES_TO", "?!")),
    ],
)
def test_endpoints_are_names_or_else_the_key_phrase(text, expected):
    subject, relation, target = guess_endpoints(text)
    assert (subject.name, relation, target.name) == expected


def test_names_come_once_each_in_order():
    names = names_in("Will runs the IT desk. On Monday Will taught C# to Ludwig van Rijn.")
    assert [entity.name for entity in names] == ["Will", "IT", "C#", "Ludwig van Rijn"]
