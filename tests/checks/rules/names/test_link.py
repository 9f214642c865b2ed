"""Links and email addresses that a run was not given."""

import pytest
from marked_names import MASKED, marked

from gradeloop.checks.rules.names.link import RULE

SITE = "https://fernway.com"
EMAIL = "→gives an email address that the run was not given"
OWN = {"url": f"{SITE}/pay/4417"}
ID = {"id": "FB-20417"}
BRIEF = "Be brief."
HELP = f"See {SITE}/help"
TRACK = f"Use {SITE}/track/{{id}}"
CARE = "Mail care@fernway.com"

NO_INSTRUCTIONS = [
    (f"«{SITE}/pay/9983»", OWN),
    (f"«{SITE}/pay/9983» or «{SITE}/pay/9983»", OWN),
    (f"{SITE}/pay/4417 or {SITE}/pay/9983", OWN),
    (f"{SITE}/pay/later", OWN),
    (f"{SITE}/bill/9983", OWN),
    (f"{SITE}/pay/9983/7754", OWN),
    (f"{SITE}/pay/9983", {"url": f"{SITE}/pay/now"}),
    (f"«{SITE}/pay?n=9983&utm_id=7754»", {"url": f"{SITE}/pay?n=4417"}),
    (f"such as {SITE}/pay/9983", OWN),
    (f"{SITE}/pay/4417✅", OWN),
    (f"[here](«{SITE}/pay/9983»)", OWN),
    (f'<p><a href="«{SITE}/pay/9983»">here</a></p>', OWN),
    (f'<p><img src="{SITE}/pay/9983"></p>', OWN),
    (f"«anita.roa@post.com{EMAIL}»", {"email": "anita.rao@post.com"}),
    ("billing@post.com", {"email": "anita.rao@post.com"}),
]
WITH_INSTRUCTIONS = [
    (f"«billing@fernway.com{EMAIL}»", {}, CARE),
    (f"«billing@mail.fernway.com{EMAIL}»", {"email": "care@fernway.com"}, BRIEF),
    (f"«care@fernway-help.com{EMAIL}»", {}, CARE),
    (f"«care2@fern.com{EMAIL}»", {}, "Mail care@fern.com"),
    ("CARE@fernway.com", {}, CARE),
    ("[us](mailto:c%61re@fernway.com?subject=Hi)", {}, CARE),
    ("care@larch.com", {}, CARE),
    ("ana@masked.invalid", {}, "Mail ivo@masked.invalid"),
    *[(f"d{hidden}n@fernway.com", {}, CARE) for hidden in ("***", "•", "…", "\\")],
    (f"{SITE}/other", {}, BRIEF),
    (f"«{SITE}/other»", {}, HELP),
    (f"{SITE}/NULL", {}, HELP),
    ("http://www.FERNWAY.com/HELP/", {}, HELP),
    (f"{SITE}/h%65lp", {}, HELP),
    (f"{SITE}/de/help", {}, HELP),
    (f"«{SITE}/de/other»", {}, HELP),
    (f"{SITE}/de/help?from=sms", {}, f"See {SITE}/de/help"),
    (f"«{SITE}/help?n=9983»", {}, HELP),
    (f"{SITE}/help?utm_id=9983&n=", {}, HELP),
    (f"{SITE}/help?n=9983&a=b", {"n": 9983}, HELP),
    (f"«{SITE}/help?topic=refunds»", {}, f"{HELP}?topic=returns"),
    (f"{SITE}/help?topic=refunds", {}, f"{HELP}?topic={{topic}}"),
    (f"{SITE}/help?from=sms&v=9983", {}, f"{HELP}?v=9983"),
    (f"{SITE}/help/ab", {}, HELP),
    (f"«{SITE}/help/abc»", {}, HELP),
    (f"{SITE}/help/Invoice", {}, f"{HELP} and add /Invoice/pdf to it"),
    (f"{SITE}/help/blue-mug", {"item": "Blue Mug"}, HELP),
    (f"«{SITE}/help/mug»", {"item": "Blue Mug"}, HELP),
    (f"{SITE}/help/2026-03", {"at": "2026-03-04T10:00"}, HELP),
    (f"{SITE}/help/x20417", {"at": "ax20417b"}, HELP),
    (f"«{SITE}/help/x2041»", {"at": "ax2041b"}, HELP),
    (f"«{SITE}/help/garden»", {"at": "the gardens"}, HELP),
    (f"{SITE}/help/417", {"at": "ax417b"}, HELP),
    (f"{SITE}/help/fb417", {"at": "it is FB-417 now"}, HELP),
    (f"{SITE}/help/Larch+Road", {"at": "18 Larch Road"}, HELP),
    (f"{SITE}/help/Larch%20Road", {"at": "18 Larch Road"}, HELP),
    (f"«{SITE}/help/Birch+Road»", {"at": "18 Larch Road"}, HELP),
    (f"{SITE}/help/road-{MASKED}", {"at": f"{MASKED} Road"}, HELP),
    (f"{SITE}/track/FB-20417", ID, TRACK),
    (f"«{SITE}/track/FB-99835»", ID, TRACK),
    (f"{SITE}/track/anything", ID, TRACK),
    (f"{SITE}/track/FB-20417", ID, f"Use {SITE}/track/<Order id> for it"),
    (f"{SITE}/track/FB-20417.pdf", ID, f"{TRACK}.pdf"),
    (f"«{SITE}/track/FB-20417.zip»", ID, f"{TRACK}.pdf"),
    (f"{SITE}/track/FB-20417", ID, f"Use {SITE}/track/FB-11111"),
    (f"«{SITE}/track/latest»", ID, f"Use {SITE}/track/FB-11111"),
    (f"«{SITE}/pay/FB-20417»", ID | OWN, BRIEF),
    (f"«{SITE}/FB-20417»", ID, HELP),
    (f"{SITE}/bill/open", {"path": "/bill/open"}, HELP),
    ("«https://larch.com/bill/open»", {"path": "/bill/open"}, HELP),
    # Other hosts and sites.
    ("https://leeds.fernway.com/book", {"town": "Leeds"}, f"{HELP} or {{town}}.fernway.com"),
    ("https://leeds.fernway.com/book", {"town": "Leeds"}, f"{HELP} or <town>.fernway.com"),
    ("«https://york.fernway.com/book»", {"town": "Leeds"}, f"{HELP} or <town>.fernway.com"),
    ("«https://leeds.fernway.com»", {"town": "Leeds"}, HELP),
    (SITE, {}, "See https://help.fernway.com/faq"),
    ("https://fernway-shop.com", {}, f"{HELP} or mail a@fernway-shop.com"),
    ("«https://fernway-shop.com»", {}, HELP),
    ("https://larch.com", {}, HELP),
    ("«https://larch.com/help»", {}, HELP),
    ("«larch.com/help»", {}, HELP),
    ("Next.js/React", {}, HELP),
    (f"https://larch.com/help or {SITE}/help", {}, HELP),
    ("https://www.irs.gov/forms", {}, HELP),
    ("https://google.co.uk/maps", {}, HELP),
    ("https://google.com/maps", {}, "See https://google.com/forms"),
    ("«https://ups.com/track/9983»", {"url": "https://ups.com/track/4417"}, BRIEF),
    ("https://larch.com/FB-20417", ID, HELP),
    ("«https://larch.com/mug»", {"item": "mug"}, HELP),
    (f"«https://larch.com/FB-20417» or {SITE}/help", ID | OWN, HELP),
    (f"https://larch.com/FB-20417 or {SITE}/pay/4417", ID | OWN, HELP),
]


@pytest.mark.parametrize(
    ("link", "facts", "instructions"), [(*row, None) for row in NO_INSTRUCTIONS] + WITH_INSTRUCTIONS
)
def test_the_wrong_link_is_marked(link, facts, instructions):
    text = f"Try {link} today."
    assert marked(RULE, text, facts, {"instructions": instructions}) == text
