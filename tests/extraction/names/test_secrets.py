import pytest

from app.extraction.names.secrets import find_secrets

# Joined here, so that scanners do not take this file for a leak.
AWS = "AKIA" + "QW3RTY7UIOP2ASDF"
GITHUB = "ghp_" + "a1B2c3D4e5F6" * 3
MODEL_KEY = "sk-" + "ant-api03-Zx81kLmQ0pWn4Rt7"


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("My password is Hunter2!", "Hunter2!"),
        ("The wifi password for the Oslo office is Tr0ub4dor&3.", "Tr0ub4dor&3"),
        ("I changed the password to Swordfish.", "Swordfish"),
        ('The passphrase is "correct horse battery".', "correct horse battery"),
        ("Log in as admin with password Winter2026 please", "Winter2026"),
        ('{"user": "ana", "dbPassword": "opensesame"}', "opensesame"),
        ("DB_PASSWORD=s3cr3t-Pa55", "s3cr3t-Pa55"),
        ("Das Passwort lautet Sommer#24.", "Sommer#24"),
        ("Her PIN is 4821.", "4821"),
        ("Connect to postgres://app:Xk29vLq@db.internal/orders", "Xk29vLq"),
        ("Authorization: Bearer 9f8e7d6c5b4a39281706", "9f8e7d6c5b4a39281706"),
        ("The API key is 7c1f09ab55e2.", "7c1f09ab55e2"),
        (f"Deploy with {AWS} today", AWS),
        (f"Ana pasted {GITHUB} in the channel", GITHUB),
        (f"Use {MODEL_KEY}.", MODEL_KEY),
    ],
)
def test_finds_a_secret(text, secret):
    assert [text[found.start : found.end] for found in find_secrets(text)] == [secret]


@pytest.mark.parametrize(
    "text",
    [
        "The password is expired, and the token was revoked.",
        "Passwords must be 12 characters long.",
        "The password reset for Dana is done.",
        "Send the password to Dana Ortiz.",
        "Send the password to Dana.",
        "The password is stored in Vault.",
        "password: ********",
        "The secret is patience.",
        "The pin is Blue.",
        "Invoice AP2024000123 and payment pi_3MtwBwLkdIwHu7ix28a3tqPa came from 203.0.113.77.",
        "Commit 9fceb02d0ae598e95dc970b74767f19372d61af8 fixed task-runner-service-v2.",
    ],
)
def test_leaves_ordinary_text_alone(text):
    assert find_secrets(text) == []
