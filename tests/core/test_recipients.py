import pytest

from gradeloop.core.recipients import recipients_in


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        ("ANA@Example.com ", ["ana@example.com"]),
        ("Ana Ruiz <Ana@example.com>", ["ana@example.com"]),
        ('"Ruiz, Ana (old@example.com)" <ana@example.com>', ["ana@example.com"]),
        ("Ruiz, Ana <ana@example.com>; bo@example.com", ["ana@example.com", "bo@example.com"]),
        ("mailto:o'neil@example.com", ["o'neil@example.com"]),
        ('"ana@example.com"', ["ana@example.com"]),
        ("+1 (555) 010-2000", ["+15550102000"]),
        ("Ana <555.010.2000>", ["5550102000"]),
        ("whatsapp:+15550102000, +15550102001", ["+15550102000", "+15550102001"]),
        ("Ana  Ruiz <U024BE7LH>", ["u024be7lh"]),
        ("Ruiz,  Ana", ["ruiz, ana"]),
        ("@Ana", ["@ana"]),
        ("12-34", ["12-34"]),
        (",", [","]),
    ],
)
def test_a_recipient_has_one_spelling(written, plain):
    assert recipients_in(written) == plain
