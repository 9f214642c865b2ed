import pytest
from marked_texts import marked

from gradeloop.checks.rules.blank import LabelKind, kind_of_label

LABELS = {
    LabelKind.SLOT: [
        *("Your Name", " firstName ", "insert the day", "Name 2", "date of visit", "name of the dog"),
        *("New Date", "Image URL", "photo url", "source url", "enter name", "enter project", "enter the day"),
        *("names the date", "goes over here", "Customer Name A"),
    ],
    LabelKind.TOPIC: ["Project", "Product A", "cost of repair", "he/she", "pet_breed", "lists the cost"],
    LabelKind.OTHER: ["dentist", "X", "enter", "a very good dog", "plan ab", "dog b"],
    LabelKind.REMARK: [
        *("", "sic", "y/n", "name?", "page 3", "dog 2", "name withheld", "a very good old dog", "a, b"),
        *("new", "new dog", "new start date", "image of a cat", "local time", "see name"),
        *("Enter Hamlet", "enter stage left", "looks at her phone", "Ana checks the time"),
    ],
}


@pytest.mark.parametrize(("label", "kind"), [(label, kind) for kind in LABELS for label in LABELS[kind]])
def test_a_labels_words_give_its_kind(label, kind):
    assert kind_of_label(label) is kind


@pytest.mark.parametrize(
    "text",
    [
        "<p>Hi ⟦{{name}}⟧, welcome.</p>",
        "Hi ⟦____⟧, welcome.",
        "See https://shop.example/⟦{{id}}⟧ now.",
        "See https://api.shop.example/{id} now.",
        "Write `x = {{name}}` there.",
        "Take \\frac{ab}{cd} of it.",
        # Links.
        "See [Name][Home].\n\n[HOME]: https://shop.example",
        "See [Name].\n\n[name]: https://shop.example",
        "See ⟦[Name]⟧.\n\n[home]: https://shop.example",
        'See <a href="https://shop.example">[Website]</a> now.',
        'See <a href="https://shop.example">⟦[Your Name]⟧</a> now.',
        "See <https://shop.example|[Website]> now.",
        "See ⟦[Website]⟧ now.",
        # Signs that mean themselves.
        "The total ⟦is $⟧.",
        "The price range is $.",
        *(f"It is the set {braces} here." for braces in ("{}", "{0}", "{1}")),
        "It is the set ⟦{2}⟧ here.",
        "It is ⟦{}⟧ here.",
        # Variables.
        "We like $COST a lot.",
        "We like ⟦$PRICE⟧ a lot.",
        "We like ⟦$cost⟧ a lot.",
        "We like ⟦$NAME⟧ a lot.",
        "We like ⟦%COST%⟧ a lot.",
        "We like $AAPL a lot.",
        "Hi ⟦$USER⟧, welcome.",
        "Hi ⟦<dentist>⟧, welcome.",
        "Hi <sic>, welcome.",
        "The variable $name is set.",
        # Brackets.
        "It was [sic] there.",
        "Hi ⟦[dentist]⟧, welcome.",
        "Come at 3pm [London time].",
        "Come at ⟦[London time]⟧.",
        "Come at 3pm ⟦[Your Name]⟧.",
        "So [the company] grew.",
        "So ⟦[The Company]⟧ grew.",
        "So ⟦[our company]⟧ grew.",
        *(f'She said "so [{word} company] grew".' for word in ("The", "my", "our", "his", "her")),
        'She said "so ⟦[company]⟧ grew".',
        "[Project] Weekly notes",
        "⟦[Project]⟧ is late.",
        "Our ⟦[Project]⟧ starts soon.",
        "Click on [Project] now.",
        "It takes ⟦[X]⟧ days.",
        "It takes ⟦[N]⟧ days.",
        "It takes [Y] days.",
        "- [X]",
        "Go with [ab] now.",
        "Go with ⟦[vet]⟧ now.",
        "Go with ⟦[Dentist]⟧ now.",
        "Go with [JFK] now.",
        "It went from [Ready] to [Done].",
        "A [dentist] came.",
        'She said "go with [dentist] now".',
    ],
)
def test_a_blank_is_marked_and_its_lookalike_is_not(text):
    assert marked("blank", text) == text
