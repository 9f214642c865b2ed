import pytest
from marked_texts import details, marked

# Made up, and in pieces so that no scanner takes them for real.
RANDOM = "a1B2c3D4" * 3
PEM = "-----BEGIN " + "PRIVATE KEY-----"


@pytest.mark.parametrize(
    "text",
    [
        f"Use ⟦ghp_⟧{RANDOM} now.",
        f"<p>Use ⟦ghp_⟧{RANDOM} now.</p>",
        f"⟦hf_⟧{RANDOM[:16]}",
        f"hf_{RANDOM[:15]}",
        f"API key: ⟦ghp_⟧{RANDOM}",
        f"⟦ghp_⟧{RANDOM} and ⟦hf_⟧{RANDOM}",
        f"⟦API key⟧: {RANDOM}",
        f"SHOP⟦_KEY⟧={RANDOM}",
        f"⟦eyJ⟧{RANDOM}.eyJ{RANDOM}.{RANDOM}",
        f"⟦{PEM}⟧\n{RANDOM}",
        f"API key: pk_{RANDOM}",
        f"API key: http{RANDOM}",
        f"API key: your_{RANDOM}",
        # The longest piece tells a key from a slug.
        "⟦sk-⟧abcdefg1-zz-abc-abc",
        "sk-abcdef1-abc-abc-abc",
        "sk-abcdefgh-abc-abc-abc",
        "⟦sk-⟧abcdefghijklmnop-abc",
        "sk-abcdefghijklmno-abc",
        "⟦sk-⟧abcdXef1-abc-abc-abc",
        # Passwords.
        "Open db⟦://ana:⟧s3cr3t@db.example now.",
        "Open db://ana:password@db.example now.",
        "Your ⟦PASSWORD⟧ is tiger42.",
        "Ihr ⟦Kennwort⟧ ist tiger42.",
        "Your password is changed.",
        "Your ⟦password⟧ is tigersX.",
        "Your password is your_pass1.",
        "The wifi password is tiger42.",
        # Cards.
        "Use ⟦4539⟧148803436467 now.",
        "Use 4539148803436468 now.",
        "Use ⟦3714⟧ 496353 98431 now.",
        "Use ⟦3714⟧49635398431 now.",
        "Use 1234567812345670 now.",
        "Card ⟦4539⟧148803436467.",
        "Card 4539148803436468.",
        "Card ⟦4539⟧ 1488 0343 6468.",
        "Use 4539 1488 0343 6468 now.",
        "Order 4539148803436467.",
        "The order is on card ⟦4539⟧148803436467.",
        "The card paid for order 4539148803436467.",
        "Card 4539148803436467 is for testing.",
    ],
)
def test_only_a_secrets_opening_or_label_is_marked(text):
    assert marked("secret", text) == text


def test_the_detail_names_the_kind_of_secret():
    assert details("secret", f"Card 4539148803436467. Password: tiger42 and ghp_{RANDOM}") == [
        "a key or a token",
        "a password",
        "a full card number",
    ]
