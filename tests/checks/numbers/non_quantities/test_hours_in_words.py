import pytest

from gradeloop.checks.numbers.non_quantities.find import non_quantities
from gradeloop.checks.numbers.types import Language


@pytest.mark.parametrize(
    ("text", "language"),
    [("a la una", Language.ES), ("half past three", Language.EN), ("halb drei", Language.DE)],
)
def test_an_hour_in_words_is_found_at_the_start_of_a_sentence_too(text, language):
    def places(written):
        return [(found.start, found.end) for found in non_quantities(written, language)]

    assert places(text.capitalize()) == places(text) != []
