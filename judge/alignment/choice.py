"""Chooses one criterion's fit by cross-validation, from answers that have been bought already. Pure."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from gradeloop.judge.alignment.fit import Fit, Way
from gradeloop.judge.alignment.learning import Array, Dataset, Observation
from gradeloop.judge.alignment.remarks import Remark, Shortage, shortage_in
from gradeloop.judge.alignment.signal import SIGNIFICANCE, chance_of_no_signal, gain_of
from gradeloop.stats.agreement import Confusion, auc
from gradeloop.stats.rates import Estimate

_LEAST_LABELS = 20
_LEAST_OF_EACH = 6
_LEAST_GROUPS = 10
_LEAST_GAIN = 0.02
# The agreement that each way must add to be chosen. Words can be gamed, and a prompt may win by luck.
_PRICES = {Way.CUTOFF: 0.005, Way.WORD_COUNTS: 0.02, Way.EXAMPLES: 0.03, Way.REWORDING: 0.03}
_MOSTLY = 0.9
# From this agreement, a model has little to gain from words.
_STRONG_MODEL = 0.9
# On a hundred labels, two fits differ this much by chance.
_NOISE = 0.05


@dataclass(frozen=True)
class Variant:
    """One way to put the question, with the model's answers on labels that had no part in making it."""

    fit: Fit
    observations: Sequence[Observation]


@dataclass(frozen=True)
class Tried:
    fit: Fit
    # Cross-validated.
    errors: Confusion


@dataclass(frozen=True)
class Choice:
    """What alignment found for one criterion."""

    shortage: Shortage | None = None
    # The judge without alignment comes first.
    tried: Sequence[Tried] = ()
    word_counts: Confusion | None = None
    remarks: Sequence[Remark] = ()
    # None where nothing does better. `before` and `gain` are on the labels that this was tried on.
    chosen: Tried | None = None
    before: Confusion | None = None
    gain: Estimate | None = None


@dataclass(frozen=True)
class _Candidate:
    fit: Fit
    dataset: Dataset = field(repr=False)
    predicted: Array

    @property
    def tried(self) -> Tried:
        return Tried(self.fit, self.dataset.confusion(self.predicted))

    @property
    def agreement(self) -> float:
        return self.tried.errors.balanced.value

    def predictions_for(self, dataset: Dataset) -> Array:
        keys = (observation.key for observation in self.dataset.observations)
        by_key = dict(zip(keys, self.predicted, strict=True))
        return np.array([by_key[observation.key] for observation in dataset.observations])

    def merit_on(self, dataset: Dataset) -> float:
        agreement = dataset.confusion(self.predictions_for(dataset)).balanced.value
        return agreement - sum(_PRICES[way] for way in self.fit.ways)


def shortage_of(observations: Sequence[Observation]) -> Shortage | None:
    """Returns how many more labels a fit needs. Those of one dialogue say little more than one does."""
    labels = [observation.met for observation in observations]
    groups = len({observation.group for observation in observations})
    total = max(_LEAST_LABELS, len(labels) + _LEAST_GROUPS - groups)
    return shortage_in(labels, total=total, of_each=_LEAST_OF_EACH)


def reads_backwards(dataset: Dataset) -> bool:
    area = auc(dataset.scores[dataset.met].tolist(), dataset.scores[~dataset.met].tolist())
    return area is not None and area.high < 0.5


def choose(
    observations: Sequence[Observation], variants: Sequence[Variant] = (), criteria: int = 1
) -> Choice:
    """Returns the best fit, if the labels hold a signal and it beats the judge as it is.

    `observations` have the answers to the plain question. `criteria` is how many are aligned together, since
    each is another chance to be fooled.
    """
    observations = _comparable(observations)
    if shortage := shortage_of(observations):
        return Choice(shortage)
    plain = Dataset(observations)
    families = [list(_candidates(Fit(), plain))]
    keys = {observation.key for observation in observations}
    for variant in variants:
        answered = [
            observation for observation in _comparable(variant.observations) if observation.key in keys
        ]
        # A prompt that ducks the hard messages would be scored on the easy ones.
        is_usable = len(answered) >= _MOSTLY * len(variant.observations) and not shortage_of(answered)
        if is_usable:
            families.append(list(_candidates(variant.fit, Dataset(answered))))
    by_words = _Candidate(Fit(), plain, plain.cross_validate(plain.by_words))
    tried = [candidate.tried for family in families for candidate in family]
    choice = Choice(tried=tried, word_counts=by_words.tried.errors)
    if chance_of_no_signal([family[0].dataset for family in families]) >= SIGNIFICANCE / criteria:
        return replace(choice, remarks=[Remark.NO_SIGNAL])

    best = _best_of(families, words_tell=by_words.tried.errors.balanced.low > 0.5)
    remarks = [Remark.BACKWARDS] if reads_backwards(plain) else []
    words_alone = best.dataset.confusion(by_words.predictions_for(best.dataset))
    if best.agreement < words_alone.balanced.value + _LEAST_GAIN:
        remarks.append(Remark.ADDS_NOTHING)
    used = {observation.key for observation in best.dataset.observations}
    unaligned = Dataset([observation for observation in observations if observation.key in used])
    gain = gain_of(unaligned, best.predictions_for(unaligned))
    if gain.value < _LEAST_GAIN:
        return replace(choice, remarks=remarks)
    before = unaligned.confusion(unaligned.said)
    return replace(choice, remarks=remarks, chosen=best.tried, before=before, gain=gain)


def _comparable(observations: Sequence[Observation]) -> list[Observation]:
    """Returns those with an answer, and with a probability if nearly all have one."""
    answered = [observation for observation in observations if observation.report]
    scored = [
        observation
        for observation in answered
        if observation.report and observation.report.probability is not None
    ]
    return scored if len(scored) >= _MOSTLY * len(answered) else answered


def _candidates(asked: Fit, dataset: Dataset) -> Iterator[_Candidate]:
    yield _Candidate(asked, dataset, dataset.said)
    if dataset.has_probabilities:
        fit = asked.model_copy(update={"cutoff": dataset.cutoff()})
        yield _Candidate(fit, dataset, dataset.cross_validate(dataset.by_cutoff))
    fit = asked.model_copy(update={"combination": dataset.combination()})
    yield _Candidate(fit, dataset, dataset.cross_validate(dataset.by_combination))


def _best_of(families: Sequence[Sequence[_Candidate]], *, words_tell: bool) -> _Candidate:
    """Returns the best for the plain question, unless another prompt's beats it on that prompt's labels."""
    winners = [_winner_in(family, words_tell=words_tell) for family in families]
    return max(
        winners, key=lambda winner: winner.merit_on(winner.dataset) - winners[0].merit_on(winner.dataset)
    )


def _winner_in(family: Sequence[_Candidate], *, words_tell: bool) -> _Candidate:
    """Returns the best of one prompt's fits.

    Two fair signals do better together than either alone, by less than so few labels can show. So there the
    combination wins unless it is clearly behind.
    """
    best = max(family, key=lambda candidate: candidate.merit_on(candidate.dataset))
    as_asked, combined = family[0], family[-1]
    is_close = combined.agreement >= max(best.agreement - _NOISE, as_asked.agreement + _LEAST_GAIN)
    return combined if words_tell and best.agreement < _STRONG_MODEL and is_close else best
