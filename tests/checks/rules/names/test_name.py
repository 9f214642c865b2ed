"""People, places, streets and routes that stand in the place of the run's."""

import pytest
from marked_names import MASKED, TOLD, marked

from gradeloop.checks.rules.names.name import RULE
from gradeloop.records.results import REPLY, Part

LEAD = "names someone or something that the run does not have, in place of "
STREET = "→gives a street address that the run does not have"
DOCTOR = {"doctor": "Dr. Patel"}
HOTEL = {"hotel": "Larch Lodge"}
ANITA = {"name": "Anita Rao", "email": "ar@post.example"}
TO_ANITA = TOLD | {"to": "ar@post.example"}
CHAT = TOLD | {"settings": {"channel": "chat"}}
SLACK = TOLD | {"settings": {"channel": "slack"}}
REPS = {"reps": [{"name": "Dana Ruiz", "sales": 4200.5}, {"name": "Ivo Roth", "sales": 3100}]}
DEAL = {"name": "Anita", "deal": {"vendor": "Larch Tools", "item": "bolts", "total": 420}}
VENDORS = {"name": "Anita", "vendors": ["Larch Tools", "Birch Paper"]}
LARCH = {"address": "18 Larch Road"}
ROUTE = {"origin": "Leeds", "destination": "York"}

IN_A_SLOT = [
    ("On Friday you see «Dr. Shah→doctor».", DOCTOR, {}),
    ("See «Dr. Shah→doctor» on Friday.", DOCTOR, {}),
    ("You see Dr. Shah on Friday.", DOCTOR, {"subject": "Dr. Patel is away"}),
    ("You see Dr. Shah, not Dr. Patel.", DOCTOR, {}),
    ("You see Dr. Shah on Friday.", DOCTOR | {"note": "or Shah"}, {}),
    ("You see Dr. Shahs on Friday.", DOCTOR | {"note": "or Shah"}, {}),
    ("You see Dr. Seuss on Friday.", DOCTOR, {}),
    ("You see Dr. Q on Friday.", DOCTOR, {}),
    ("You see «Dr. Ng→doctor» on Friday.", DOCTOR, {}),
    ("Hi, this is Dr. Shah at the desk.", DOCTOR, {}),
    ("Dear Dr. Shah, it is here.", DOCTOR, {}),
    ("Hi Ana, you see «Dr. Shah→doctor».", DOCTOR, {}),
    ("You see Dr. Helen Patel on Friday.", DOCTOR, {}),
    ("You see «Dr. Dana Shah→doctor» on Friday.", {"doctor": "Dr. Dana Patel"}, {}),
    ("You see Dr. Shah on Friday.", {"doctor": "patel"}, {}),
    ("You see Dr. Shah on Friday.", {"doctor": "PATEL"}, {}),
    ("You see «Dr. Shah→doctor» on Friday.", {"doctor": "PATELS"}, {}),
    ("You see «Dr. Shah→customer.doctor» on Friday.", {"customer": DOCTOR}, {}),
    ("You see Dr. Zorwik on Friday.", {"doctor": "Dr. Zorvik"}, {}),
    ("You see «Dr. Zowik→doctor» on Friday.", {"doctor": "Dr. Zorvik"}, {}),
    ("You see «Dr. Zorwik→doctor» on Friday.", {"doctor": "Dr. Zovik"}, {}),
    ("You see «Dr. Zoltan→doctor» on Friday.", {"doctor": "Dr. Zorvik"}, {}),
    ("Your driver is Bill.", {"driver": "William"}, {}),
    ("Su cita es con Dr. Marku.", {"doctor": "Marek"}, {}),
    ("You see «Dr. Marku→doctor» on Friday.", {"doctor": "Marek"}, {}),
    ("Your driver is Bill.", {"driver": MASKED}, {}),
    ("Your driver is «Bernard→driver».", {"driver": MASKED}, {}),
    ("Su cita es con Bernard.", {"driver": MASKED}, {}),
    ("You see «Dr. Shah→doctor» on Friday.", {"doctor": MASKED}, {}),
    ("Your driver is «Bernard→driver», says Erik Berg.", {"driver": "Ava Berg", "name": "Erik Berg"}, {}),
    ("You see Dr. Shah on Friday.", {"doctors": ["Dr. Patel", "Dr. Ek"]}, {}),
    ("You see «Dr. Shah→doctors[0]» on Friday.", {"doctors": ["Dr. Patel", "Dr. Ek"]}, TOLD),
    ("You see «Dr. Shah→nurse» on Friday.", {"doctors": ["Dr. Patel", "Dr. Ek"], "nurse": "Ivo"}, TOLD),
    ("Your stay at «Birch Lodge→hotel» is set.", HOTEL, TOLD),
    ("Your stay at «Birch→hotel» is set.", {"hotel": MASKED}, TOLD),
    ("Your stay at Birch Lodge is set. Larch is full.", HOTEL, TOLD),
    ("Your stay at Birch is set. Larch is full.", {"hotel": "Larch Hill"}, TOLD),
    ("Your stay at «Birch→hotel» is set. Larch is full.", {"hotel": "Larch Hill Farm"}, TOLD),
    ("Your stay at Larch Lodge Spa is set.", HOTEL, TOLD),
    ("Your stay at Larch Hotel is set.", {"hotel": "Larch Hill"}, TOLD),
    ("Your stay at the LHF Hotel is set.", {"hotel": "Larch Hill Farm"}, TOLD),
    ("Your trip to «York→city» is set.", {"city": "Leeds"}, {}),
    ("Your trip to York is set.", {"customer": {"city": "Leeds"}}, {}),
    ("Your trip to Portugal is set.", {"city": "Lisbon"}, {}),
    ("Dana won, in a deal closed by «Zorvik Ek→rep».", {"name": "Ana", "rep": "Dana"} | HOTEL, TOLD),
    ("Ivo Roth 3,100\n«Zorvik Ek→reps[0].name» 4,200.50", REPS, {}),
    ("Ivo Roth 3,100\nZorvik Ek 9,900", REPS, {}),
    ("Ivo Roth 3,100\nZorvik 4,200", REPS, {}),
    ("Ivo Roth 3,100\nZorvik Total 4,200", REPS, {}),
    ("Ivo Roth 3,100\nZorvik Sales 4,200", REPS, {}),
    ("Zorvik Ek 4,200", REPS, {}),
]
THE_TOPIC = [
    ("We found one called «Zorvik→hotel».", HOTEL, {}),
    ("We found one called Zorvik", HOTEL, {"part": Part.SUBJECT}),
    ("We found one called Zorvik.", HOTEL | {"name": "Ana"}, {"subject": "Ana"}),
    ("We found one called Zorvik.", HOTEL | {"vendor": "Birch"}, {}),
    ("We found one called Larch Lodge or one called Zorvik.", HOTEL, {}),
    ("We found one called «Zorvik→hotel»." + "." * 293, HOTEL, {}),
    ("We found one called Zorvik." + "." * 294, HOTEL, {}),
    ("We chose Zorvik.", HOTEL, {}),
    ("We chose «Zorvik→hotel» for the pool.", HOTEL | {"has": "pool", "area": "north"}, {}),
    ("We chose Zorvik for the pool.", HOTEL | {"has": "pool", "area": "north", "kind": "cheap"}, {}),
    ("We chose «Zorvik→hotel» for the pool.", HOTEL | {"has": "pool", "a": "", "b": "True", "c": "x"}, {}),
    ("We chose «Zorvik→hotel» for the pool.", HOTEL | {"has": "pool", "a": "False", "b": None, "c": "x"}, {}),
    ("We chose «Zorvik→hotel» with 4 stars.", HOTEL | {"rating": 4}, {}),
    ("We chose Zorvik with 5 stars.", HOTEL | {"rating": 4}, {}),
    ("We chose «Zorvik→hotel» for Friday.", HOTEL | {"on": "2026-03-06"}, {}),
    ("We chose Zorvik for you.", HOTEL | {"on": "2026-03-06"}, {}),
    ("It is sunny in «York→city».", {"city": "Leeds", "sky": "sunny"}, {}),
    ("It is sunny, says York.", {"city": "Leeds", "sky": "sunny"}, {}),
]
STRANGERS = [
    # The rule for greetings reports this one.
    ("It is here, Helen.", {"name": "Dana"}, TOLD),
    ("We have it. Good news, «Helen→name»: it is here.", ANITA, TO_ANITA),
    ("We have it. Good news, «Zorvik→name»: it is here.", ANITA, TO_ANITA | CHAT),
    ("We have it. Good news, Helen: it is here.", ANITA, {}),
    ("We told «Helen→name» of it.", ANITA, TO_ANITA),
    ("We told Helen Roth of it.", ANITA, TO_ANITA),
    ("We told Zorvik of it.", ANITA, TO_ANITA),
    ("We told Helen of it", ANITA, TO_ANITA | {"part": Part.SUBJECT}),
    ("We told Helen of it.", {"rep": "Dana"}, CHAT),
    ("We told Helen of it.", {"rep": "Dana"}, TOLD | {"tool": REPLY}),
    ("We told «Helen→rep» of the bolts.", {"rep": "Dana", "item": "bolts"}, CHAT),
    ("We told Helen and William of it.", {"rep": "Dana"}, TOLD),
    ("We told «Helen→rep» of it, and Dana.", {"name": "Ana", "rep": "Dana"}, TOLD | {"subject": "Ana"}),
    ("We told Helen Roth of it, and Dana.", {"rep": "Dana"}, TOLD),
    (f"We told Helen of it, and {MASKED}.", {"rep": MASKED}, TOLD),
    ("We told «Helen Roth→rep» of it.", {"rep": "Dana Ruiz"}, TOLD),
    ("We told «Helen→incoming» of it.", {"incoming": "Zorvik Ek"}, TOLD),
    ("We told Helen of it.", {"incoming": "Zorvik"}, TOLD),
    ("We told Helen of it.", {"incoming": "Zorvik Lodge"}, TOLD),
    ("We told Helen of it.", {"vendor": "Zorvik Ek"}, TOLD),
    ("We told Helen Roth of it.", {"pupil": "Dana Ruiz"}, TOLD),
    ("We told «Helen Roth→pupil» of it.", {"pupil": "Dana Ruiz"}, SLACK),
    ("We saw «Zorvik→pupil» do well.", {"parent": ANITA, "pupil": "Dana"}, TO_ANITA),
    ("We saw Zorvik do well.", {"parent": ANITA, "pupils": ["Dana", "Ivo"]}, TO_ANITA),
    ("We saw Zorvik do well.", {"parent": ANITA, "rep": "Dana"}, TO_ANITA),
    ("We told Ivo and «Helen Shah→reps[0].name» of it.", REPS, TOLD),
    ("We told Helen Shah of it.", REPS, TOLD),
    ("We paid «Zorvik Metals→deal.vendor» 420 for bolts.", DEAL, TOLD),
    ("We paid Zorvik Metals today.", DEAL, TOLD),
    ("We paid Zorvik 420 for bolts.", DEAL, TOLD),
    ("We suggest Zorvik Metals, at 420 for bolts.", DEAL, TOLD),
    ("We paid «Zorvik→vendor» for bolts, Anita.", {"name": "Anita", "vendor": "Larch"}, TOLD),
    ("We paid Zorvik for bolts, Anita.", {"name": "Anita", "stage": "Larch"}, TOLD),
    ("We paid Zorvik Metals for bolts.", {"customer": "Larch Tools", "item": "bolts"}, TOLD),
    ("We paid «Zorvik Metals→customer» for bolts.", {"customer": "Larch Tools", "item": "bolts"}, SLACK),
    ("We paid Larch Tools and «Zorvik Metals→vendors[1]».", VENDORS, TOLD),
    ("We paid Zorvik Metals.", VENDORS, TOLD),
]
STREETS_AND_ROUTES = [
    (f"We are at «81 Larch Road{STREET}».", LARCH, {}),
    (f"Not 18 Larch Road but «81 Larch Road{STREET}».", LARCH, {}),
    (f"We are at «81 North Larch Road{STREET}».", {}, {"instructions": "We are at 18 Larch Road."}),
    (f"We are at «81 Elm Street{STREET}».", {"address": "18 Elm Road"}, {}),
    ("We are at 18 Larch Rd.", LARCH, TOLD),
    ("Write it like 81 Larch Road.", LARCH, {}),
    ("We are at 18 Birch Road.", LARCH, {}),
    (f"We are at «18 Birch Road{STREET}».", LARCH, TOLD),
    ("We are at 18 Birch Road.", {}, TOLD),
    ("We are at 18 Birch Road.", LARCH | {"note": "birchroad"}, TOLD),
    ("We passed 18 Birch Road.", LARCH, TOLD),
    ("Go from 18 Larch Road to 20 Birch Road.", LARCH, TOLD),
    (f"Wir sind in der «Lindenstr. 81{STREET}».", {"address": "Lindenstraße 18"}, {}),
    ("Wir sind in der Lindenstr. 18.", {"address": "Lindenstraße 18"}, TOLD),
    ("Go from York to «Leeds→gives origin as the destination».", ROUTE, {}),
    ("York to «Leeds→gives a.from as the destination»", {"a": {"from": "Leeds, UK", "to": "York"}}, {}),
    ("Go from Leeds to York.", ROUTE, {}),
    ("Go to Leeds, load, and unload in York.", ROUTE, {}),
    ("Go on to Leeds.", ROUTE, {}),
    ("Go to York, then on to Leeds.", ROUTE, {}),
    ("From Leeds you reach York, so head to Leeds.", ROUTE, {}),
    ("Return from York to Leeds.", ROUTE, {}),
    ("Go from York to Leeds.", ROUTE | {"pickup": "Hull"}, {}),
    ("Go from York to Leeds.", ROUTE | {"dropoff": "Hull"}, {}),
    ("Go from York to Leeds.", {"a": {"origin": "Leeds"}, "b": {"destination": "York"}}, {}),
    ("Go from York to Leeds.", {"from_to": "Leeds", "destination": "York"}, {}),
    ("Go from York to Leeds.", {"origin": "Leeds", "office": "York"}, {}),
]


@pytest.mark.parametrize(("text", "facts", "options"), IN_A_SLOT + THE_TOPIC + STRANGERS + STREETS_AND_ROUTES)
def test_the_wrong_name_is_marked(text, facts, options):
    assert marked(RULE, text, facts, options, LEAD) == text
