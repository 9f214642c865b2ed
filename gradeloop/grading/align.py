"""Aligns a judge with people's labels. `propose_alignment` changes no pin; only a person's word does."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass, field
from datetime import UTC, datetime

from gradeloop.core.audit import named
from gradeloop.core.errors import RefusalError
from gradeloop.core.progress import Progress
from gradeloop.core.text import pluralize
from gradeloop.grading.alignment_summary import (
    AlignmentSummary,
    CriterionSummary,
    ProposedFit,
    save_alignment,
)
from gradeloop.grading.labelled import LabelSet, labelled_cases
from gradeloop.judge.alignment.choice import Choice, shortage_of
from gradeloop.judge.alignment.fit import Combination, PinnedFit
from gradeloop.judge.alignment.learning import MOST_FITTED
from gradeloop.judge.alignment.search import Search, observations_of
from gradeloop.judge.judge import Judge
from gradeloop.judge.labelled import Labelled
from gradeloop.judge.pinning.lock_file import LOCK_NAME, read_pins, write_pin
from gradeloop.judge.pinning.pin import Pin
from gradeloop.judge.pool import JUDGING, open_judges
from gradeloop.judge.rubric import Rubric
from gradeloop.llm.budget import Budget
from gradeloop.llm.client import Model
from gradeloop.records.labels import HELD_OUT_PERCENT, Split
from gradeloop.records.results import ModelFailure
from gradeloop.settings.schema import Settings
from gradeloop.store.db.engine import Store
from gradeloop.store.db.locks import exclusive, shared
from gradeloop.store.judging.fits import put_fit
from gradeloop.store.judging.labels import label_by_hash

WORKING_SHARE = 1 - HELD_OUT_PERCENT / 100
_WORDS_SHOWN = 8


@dataclass(frozen=True)
class CriterionProposal:
    name: str
    cases: Sequence[Labelled] = field(repr=False)
    choice: Choice
    # Labels on which the judge gave no usable answer.
    unanswered: int = 0
    # Why ways were not tried.
    skipped: Sequence[str] = ()


@dataclass(frozen=True)
class AlignmentProposal:
    assistant: str
    labels: LabelSet = field(repr=False)
    criteria: Sequence[CriterionProposal]
    current: Pin
    proposed: Pin

    @property
    def changes_pin(self) -> bool:
        return self.proposed.id != self.current.id


def propose_alignment(
    settings: Settings,
    store: Store,
    assistant: str,
    *,
    live: bool,
    budget: Budget,
    progress: Progress,
    quick: bool = False,
) -> AlignmentProposal:
    """Returns the best fit of each criterion to the working labels, with its errors before and after.

    Every answer is stored, and the same answers give the same proposal. So without `live` this returns what
    the last live call did, and refuses if an answer is missing. `quick` tries no other prompts.
    A summary is stored for the review app.
    """
    with _opened(settings, store, assistant, budget, live=live) as (judge, drafter):
        started_at = datetime.now(UTC)
        with store.reading() as session:
            labels = labelled_cases(session, settings, assistant, Split.WORKING)
        cases = {name: _cases_for(name, labels.cases) for name in judge.criteria}
        shortages = {name: shortage_of(observations_of(cases[name], name)) for name in cases}
        if all(shortages.values()):
            raise RefusalError(_too_few(assistant, labels, cases))
        current, lost = _pin_of(judge), judge.rubric.lost
        # The search starts from the judge as the settings word it, whatever has become of an earlier fit.
        judge.use_pin(current.aligned({}, {}))
        if error := judge.config_error:
            raise RefusalError(f"{assistant}: {error.detail}.")
        criteria, alignment = [], {}
        for name, shortage in shortages.items():
            search = Search(
                judge, drafter, store, name, cases[name], progress, [current.unaligned_id, current.id]
            )
            together = sum(not shortage for shortage in shortages.values())
            choice = Choice(shortage) if shortage else search.run(criteria=together, quick=quick)
            criteria.append(CriterionProposal(name, cases[name], choice, search.unanswered, search.skipped))
            if choice.chosen:
                alignment[name] = choice.chosen.fit.pinned
            elif choice.shortage and name in current.alignment and name not in lost:
                alignment[name] = current.alignment[name]
        proposed = current.aligned(alignment, current.alignment)
        proposal = AlignmentProposal(assistant, labels, criteria, current, proposed)
        with store.writing() as session:
            save_alignment(session, assistant, _summary_of(proposal), started_at)
    return proposal


def accept_alignment(settings: Settings, store: Store, proposal: AlignmentProposal, by: str) -> None:
    """Stores the proposal's fits and pins them, on the word of the person named."""
    assistant, person = proposal.assistant, named(by)
    # An erasure takes the first lock alone, so it cannot miss a fit that is being stored.
    with shared(store, JUDGING), exclusive(store, LOCK_NAME, wait=True):
        pinned = read_pins(settings.folder).get(assistant)
        if pinned is None or pinned.id != proposal.current.id:
            raise RefusalError(f"{LOCK_NAME} has changed meanwhile. Nothing was changed. Align again.")
        with store.writing() as session:
            for criterion in proposal.criteria:
                if (chosen := criterion.choice.chosen) is None:
                    continue
                hashes = [case.label.judge_input.hash for case in criterion.cases]
                if not all(label_by_hash(session, assistant, label) for label in hashes):
                    raise RefusalError("A label was erased meanwhile. Nothing was changed. Align again.")
                fit = chosen.fit.pinned
                put_fit(
                    session,
                    assistant,
                    fit.hash,
                    chosen.fit.model_dump(mode="json"),
                    labels=hashes if fit.holds_text else [],
                    by=person,
                    now=datetime.now(UTC),
                )
        write_pin(settings.folder, assistant, proposal.proposed)


def undo_alignment(settings: Settings, store: Store, assistant: str) -> Pin:
    """Pins the alignment before the last, less what has been erased, and returns the pin."""
    with exclusive(store, LOCK_NAME, wait=True):
        pin = read_pins(settings.folder).get(assistant)
        if pin is None or not (pin.alignment or pin.earlier_alignment):
            raise RefusalError(f"The judge of {assistant} is not aligned, so there is nothing to undo.")
        with store.reading() as session:
            lost = Rubric.of(session, assistant, {}, pin.aligned(pin.earlier_alignment, {})).lost
        earlier: Mapping[str, PinnedFit] = {
            name: fit for name, fit in pin.earlier_alignment.items() if name not in lost
        }
        write_pin(settings.folder, assistant, restored := pin.aligned(earlier, {}))
    return restored


@contextmanager
def _opened(
    settings: Settings, store: Store, assistant: str, budget: Budget, *, live: bool
) -> Iterator[tuple[Judge, Model | None]]:
    # Live judges take the lock themselves.
    no_erasure = nullcontext() if live else shared(store, JUDGING)
    with no_erasure, open_judges(settings, store, budget, live=live) as judges:
        if isinstance(judge := judges[assistant], ModelFailure):
            raise RefusalError(f"{judge.detail}.")
        chosen = settings.drafter_of(assistant)
        held = store.locks.require_held
        drafter = Model(chosen, live=live, budget=budget, before_request=held) if chosen else None
        with closing(drafter) if drafter else nullcontext():
            yield judge, drafter


def _pin_of(judge: Judge) -> Pin:
    """Returns the judge's pin, and makes the first if there is none."""
    error = None if judge.pin else judge.preflight_error
    if error or judge.pin is None:
        raise RefusalError(f"{judge.assistant}: {error.detail if error else 'no pin'}.")
    return judge.pin


def _cases_for(name: str, cases: Sequence[Labelled]) -> list[Labelled]:
    """Returns the cases that tell of a criterion. Where there are too many, the commoner kind gives way."""
    telling = [case for case in cases if name in case.met]
    rarer, commoner = sorted(
        ([case for case in telling if case.met[name] is kind] for kind in (True, False)), key=len
    )
    rarer = rarer[: MOST_FITTED // 2]
    taken = {id(case) for case in rarer + commoner[: MOST_FITTED - len(rarer)]}
    return [case for case in telling if id(case) in taken]


def _summary_of(proposal: AlignmentProposal) -> AlignmentSummary:
    current, proposed = proposal.current, proposal.proposed
    criteria = (
        CriterionSummary(
            name=criterion.name,
            labels=len(criterion.cases),
            unanswered=criterion.unanswered,
            shortage=shortage.describe(WORKING_SHARE) if (shortage := criterion.choice.shortage) else None,
            remarks=tuple(criterion.choice.remarks),
            tried=tuple((tried.fit.ways, tried.errors) for tried in criterion.choice.tried),
            fit=_proposed_fit(criterion.choice),
            is_dropped=criterion.name in current.alignment and criterion.name not in proposed.alignment,
        )
        for criterion in proposal.criteria
    )
    return AlignmentSummary(tuple(criteria), current.id, proposed.id)


def _proposed_fit(choice: Choice) -> ProposedFit | None:
    if not (choice.chosen and choice.before and choice.gain):
        return None
    fit, combination = choice.chosen.fit, choice.chosen.fit.combination
    return ProposedFit(
        before=choice.before,
        after=choice.chosen.errors,
        could_be_chance=choice.gain.low <= 0,
        wording=fit.wording,
        examples=tuple((example.evidence["message"], example.met) for example in fit.examples),
        cutoff=fit.cutoff,
        words=(_heaviest(combination, 1), _heaviest(combination, -1)) if combination else None,
        reverses_the_judge=bool(combination and combination.score_weight < 0),
    )


def _heaviest(combination: Combination, sign: int) -> tuple[str, ...]:
    """Returns the words and pairs of words that count most for a criterion or, with -1, against it."""
    weights = {term: sign * weight for term, weight in combination.weights.items() if sign * weight > 0}
    words = [term for term in weights if all(map(str.isalpha, term.split(" ")))]
    return tuple(sorted(words, key=lambda term: -weights[term])[:_WORDS_SHOWN])


def _too_few(assistant: str, labels: LabelSet, cases: Mapping[str, Sequence[Labelled]]) -> str:
    lines = [f"{assistant} has too few labels to align its judge. Nothing was asked."]
    for name, telling in cases.items():
        if shortage := shortage_of(observations_of(telling, name)):
            dialogues = pluralize(len({case.group for case in telling}), "dialogue")
            has = f"{pluralize(len(telling), 'working label')} from {dialogues}"
            lines.append(f"  {name} has {has}, and needs {shortage.describe(WORKING_SHARE)}.")
    if unclear := sum(not case.met for case in labels.cases):
        lines.append(f"  Not counted: {pluralize(unclear, 'fail')} with no criterion named.")
    if labels.without_context:
        lines.append(
            f"  Not counted: {pluralize(labels.without_context, 'label')} without the context needed."
        )
    return "\n".join([*lines, "Add some with `gradeloop label`."])
