"""Phone numbers in a message, and the addresses that it goes to."""

import pytest
from marked_names import TOLD, hits, marked

from gradeloop.checks.rules.names import phone, recipient

DESK = {"phone": "(415) 555-0132"}
ANITA = {"name": "Anita Rao", "email": "anita.rao@post.com", "phone": "+12125550144"}
EMAIL = "goes to an email address that the run was not given"
PHONE = "goes to a phone number that the run was not given"
THREAD = "goes to a channel or a conversation that the run was not given"
GREETS = {"text": "Hi Anita, it is here."}


@pytest.mark.parametrize(
    ("text", "facts", "options"),
    [
        ("Call «(415) 555-0123».", DESK, {}),
        ("Call «415-555-0123» or «415-555-0123».", DESK, {}),
        ("Call +1 415 555 0132 or (415) 555-0123.", DESK, {}),
        ("Call +1 415 555 0132 or «(415) 555-0123».", DESK, TOLD),
        ("Call (212) 867-5309.", DESK, {}),
        ("Call «(212) 867-5309».", DESK, TOLD),
        ("Call (212) 867-5309.", {}, TOLD),
        ("Call «(212) 867-5309».", {}, {"instructions": "We are on (415) 555-0132."}),
        ("Write it like (212) 867-5309.", DESK, TOLD),
        ("For poison control call (800) 222-1222.", DESK, TOLD),
        ("Call (800) 222-1222 for poison control.", DESK, TOLD),
        ("Call «030 867530».", DESK, TOLD),
        ("Call 030 86753.", DESK, TOLD),
        ("Call 030 1234567 8-18 Uhr.", {"phone": "+49 30 1234567"}, TOLD),
        ("Call «030 7654321».", {"phone": "+49 30 1234530"}, TOLD),
        ("[Call](«tel:+14155550123»)", DESK, {}),
        ("[Call](«tel:5550123»)", DESK, {}),
        ("[Call](tel:550123)", DESK, {}),
        ("[Call](tel:%2B1415%205550132;ext=12;a=3)", DESK, TOLD),
        ("[Call](tel:+14155550132,12,3)", DESK, TOLD),
        ("[Call](tel:+14155550132) or [see](https://p.com/2128675309)", DESK, TOLD),
    ],
)
def test_the_wrong_phone_number_is_marked(text, facts, options):
    assert marked(phone.RULE, text, facts, options) == text


@pytest.mark.parametrize(
    ("to", "facts", "options", "detail"),
    [
        ("Anita.Rao@post.com", ANITA, TOLD, None),
        ("anita.roa@post.com", ANITA, {}, EMAIL),
        (("anita.roa@post.com", "anita.rao@post.com"), ANITA, {}, None),
        ("anitas@post.com", {"email": "anitar@post.com"}, {}, EMAIL),
        ("anits@post.com", {"email": "anitr@post.com"}, {}, None),
        ("ivo@larch.com", ANITA, {}, None),
        ("ivo@larch.com", ANITA, GREETS, EMAIL),
        (("ivo@larch.com", "anita.rao@post.com"), ANITA, GREETS, None),
        ("ivo@larch.com", {"user": {"name": "Anita"}, "email": "eva@post.com"}, GREETS, None),
        ("ivo@larch.com", {"name": "Anita", "phone": "+12125550144"}, GREETS, None),
        ("ivo@larch.com", ANITA, TOLD, EMAIL),
        ("ivo@larch.com", {"rep_email": "eva@post.com", "phone": "+12125550144"}, TOLD, None),
        ("ivo@mail.larch.com", ANITA, {"instructions": "We are Larch.com"}, None),
        (("ivo@post.com", "anita.rao@post.com"), ANITA, TOLD, None),
        (("ivo@larch.com", "anita.rao@post.com"), ANITA, TOLD, EMAIL),
        ("ivo@masked.invalid", ANITA, TOLD, None),
        # First and last name at a known host.
        ("ivo.roth@post.com", ANITA | {"note": "copy Ivo Roth"}, TOLD, None),
        ("ivo.roth@post.com", {"user": ANITA, "rep": "Ivo Roth"}, TOLD, None),
        ("ivo.roth@larch.com", ANITA | {"note": "copy Ivo Roth"}, TOLD, EMAIL),
        ("ivo@post.com", ANITA | {"note": "copy Ivo Roth"}, TOLD, EMAIL),
        ("ivo.roth@post.com", ANITA, TOLD, EMAIL),
        ("anita_rao@post.com", ANITA, TOLD, EMAIL),
        ("(212) 555-0144", ANITA, TOLD | {"tool": "send_sms"}, None),
        ("+12125550145", ANITA, {}, PHONE),
        ("02125550145", ANITA, {}, PHONE),
        ("2125550145", ANITA, {}, None),
        ("5550145", ANITA, {"tool": "send_sms"}, PHONE),
        ("550145", ANITA, {"tool": "send_sms"}, None),
        ("frontdesk", ANITA, TOLD | {"tool": "send_sms"}, None),
        ("+14158675309", ANITA, {}, None),
        ("+14158675309", ANITA, TOLD, PHONE),
        ("+14158675309", ANITA, GREETS, PHONE),
        ("+14158675309", {"name": "Anita", "email": "a@post.com"}, GREETS, None),
        ("+12125550145", {"rep_phone": "+12125550144", "email": "a@post.com"}, TOLD, None),
        ("#sales", {"channel": "#Kitchen"}, TOLD, THREAD),
        ("#sales", {"channel": "#kitchen"}, {}, None),
        ("#kitchen", {"channel": "#kitchen"}, TOLD, None),
        ("#kitchen", {"channel": "#kitchen-staff"}, TOLD, THREAD),
        ("#sales", {"channel": "#kitchen"}, {"instructions": "Post in sales."}, None),
        (("#sales", "#kitchen"), {"channel": "#kitchen"}, TOLD, None),
        ("#sales", {"channel": "@ana", "rank": "#1 of all", "n": 4}, TOLD, None),
        ("#sales", {}, TOLD | {"input": "#kitchen"}, None),
        ("#sales-team", {"channel": "#kitchen", "kind": "team"}, TOLD, THREAD),
        ("@ivo", {"slack": "@ana"}, TOLD, THREAD),
        ("@iroth", {"slack": "@ana", "rep": "Ivo Roth"}, TOLD, None),
        ("@ivo.r", {"slack": "@ana", "note": "tell Ivo"}, TOLD, None),
        ("conv_61b0", {"thread": "conv_77a2"}, {}, THREAD),
        ("conv_61b0", {"thread": "cust_77a2"}, {}, None),
    ],
)
def test_a_wrong_recipient_is_a_fault_of_the_whole_message(to, facts, options, detail):
    found = hits(recipient.RULE, facts=facts, to=to, **{"text": "It is here."} | options)
    assert found == ([(None, detail, False)] if detail else [])
