import json

import pytest

from app.domain.model.policy import Policy, Redaction
from app.extraction.redaction import Redactor, redacted

BOTH = Policy(redact=tuple(Redaction))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Card 4111111111111111.", "Card [redacted]."),
        ("Pay with 4111 1111 1111 1111 12/27, CVV 123", "Pay with [redacted] 12/27, CVV [redacted]"),
        ("Item 2 5555-5555-5555-4444", "Item 2 [redacted]"),
        ("Amex 3782 822463 10005", "Amex [redacted]"),
        ("卡号６０１１１１１１１１１１１１１７です", "卡号[redacted]です"),
        ("4111111111111111,4012888888881881", "[redacted],[redacted]"),
        ("The key is AKIAIOSFODNN7EXAMPLE.", "The key is [redacted]."),
        ("Use postgres://app:s3cretpw@db.internal/x", "Use postgres://app:[redacted]@db.internal/x"),
        ("Try (hunter22)! My password is hunter22.", "Try ([redacted])! My password is [redacted]."),
        ("Key:\n-----BEGIN PRIVATE KEY-----\nMIIE\n-----END PRIVATE KEY-----\nBye", "Key:\n[redacted]\nBye"),
        ("The PIN is 2024, set in 2024.", "The PIN is [redacted], set in 2024."),
    ],
)
def test_a_value_is_replaced_and_the_rest_is_kept(text, expected):
    assert redacted(BOTH, text) == expected
    assert redacted(BOTH, expected) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Order 4111111111111112 fails the checksum.",
        "At 1700000000004 ms the ratio was 0.4111111111111111.",
        "Commit a4111111111111111f, call +49 151 1234 5678.",
        "The password is expired.",
    ],
)
def test_look_alikes_are_kept(text):
    assert redacted(BOTH, text) == text


def test_only_the_chosen_kinds_are_replaced():
    text = "Card 4111111111111111, password: hunter22"
    assert redacted(Policy(redact=(Redaction.CARDS,)), text) == "Card [redacted], password: hunter22"
    assert redacted(Policy(), text) == text


def test_json_stays_json_and_its_keys_are_labels():
    document = '{"card": 4111111111111111, "db_pwd":"a \\"b\\" c9", "n": [1.50, "é"], "o": "pin: 1234\\nok"}'
    kept = Redactor(BOTH).json(document)
    assert "[1.50, " in kept
    assert json.loads(kept) == {
        "card": "[redacted]",
        "db_pwd": "[redacted]",
        "n": [1.5, "é"],
        "o": "pin: [redacted]\nok",
    }


def test_metadata_keeps_its_other_values_and_types():
    metadata = {"card": 4111111111111111, "password": "opensesame", "seats": 3, "paid": True, "to": ["a"]}
    assert Redactor(BOTH).metadata(metadata) == metadata | {"card": "[redacted]", "password": "[redacted]"}


def test_a_lone_surrogate_in_json_stays_escaped():
    assert Redactor(BOTH).json('["é \\ud83d 4111111111111111"]') == '["é \\ud83d [redacted]"]'
