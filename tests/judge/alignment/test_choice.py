import random

import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge

from gradeloop.judge.alignment.choice import choose
from gradeloop.judge.alignment.fit import Fit, Way
from gradeloop.judge.alignment.learning import Dataset, Observation
from gradeloop.judge.alignment.remarks import Remark
from gradeloop.judge.alignment.signal import SIGNIFICANCE, chance_of_no_signal
from gradeloop.judge.labelled import groups_of
from gradeloop.judge.reply import Report
from gradeloop.records.labels import JudgeInput, Label
from gradeloop.records.runs import Run

WORDS = [first + second for first in "bcdfghjklm" for second in "aeiou"]


def observations(chance, count, *, score, words=lambda met, group: "", label=None, size=1):
    """`score` gives the model's log-odds for a label."""
    found = []
    for index in range(count):
        group = index // size
        met = label(group) if label else index % 2 == 0
        probability = 1 / (1 + np.exp(-score(met)))
        text = " ".join([words(met, group), *chance.sample(WORDS, 8)])
        report = Report(bool(probability >= 0.5), float(probability), None)
        found.append(Observation(str(index), JudgeInput(text).message, group, met, report))
    return found


def test_a_model_that_ranks_well_and_passes_everything_gets_a_cut_off():
    chance = random.Random(0)
    choice = choose(observations(chance, 70, score=lambda met: chance.gauss(7 if met else 3, 1)))
    assert choice.chosen.fit.ways == (Way.CUTOFF,)
    assert 0.985 < choice.chosen.fit.cutoff < 0.997
    assert choice.before.balanced.value == 0.5
    assert choice.gain.low > 0.3


def test_a_middling_model_is_joined_with_words_that_tell_something_even_where_a_cut_off_seems_as_good():
    def choice_on(chance):
        seen = observations(
            chance,
            70,
            score=lambda met: chance.gauss(4.7 if met else 3, 1),
            words=lambda met, _: "well done" * (chance.random() < (0.8 if met else 0.25)),
        )
        return choose(seen)

    def lead_of_the_cut_off(choice):
        _, cut_off, combined = (tried.errors.balanced.value for tried in choice.tried)
        return cut_off - combined

    choices = [choice_on(random.Random(seed)) for seed in range(15)]
    telling = [choice for choice in choices if choice.word_counts.balanced.low > 0.5]
    close = [choice for choice in telling if -0.01 < lead_of_the_cut_off(choice) < 0.05]
    assert {choice.chosen.fit.ways for choice in close} == {(Way.WORD_COUNTS,)}


def test_a_judge_that_is_right_already_is_left_alone():
    chance = random.Random(0)
    assert (
        choose(observations(chance, 70, score=lambda met: chance.gauss(5 if met else -5, 1))).chosen is None
    )


def test_words_that_tell_the_label_are_used_and_the_model_is_said_to_add_nothing():
    chance = random.Random(0)
    seen = observations(
        chance, 70, score=lambda _: chance.gauss(0, 1), words=lambda met, _: "well done" * met
    )
    choice = choose(seen)
    assert choice.chosen.fit.ways == (Way.WORD_COUNTS,)
    assert Remark.ADDS_NOTHING in choice.remarks


def test_a_model_that_reads_backwards_is_said_to_and_counts_in_reverse():
    chance = random.Random(0)
    choice = choose(observations(chance, 70, score=lambda met: chance.gauss(-2 if met else 2, 1)))
    assert choice.remarks == [Remark.BACKWARDS]
    assert choice.chosen.fit.combination.score_weight < 0


def test_giving_the_commoner_answer_is_no_gain():
    chance = random.Random(0)
    seen = observations(chance, 70, score=lambda _: chance.gauss(-3, 1), label=lambda group: group % 7 > 0)
    assert choose(seen).chosen is None


def test_words_that_only_name_the_dialogue_are_no_gain():
    chance = random.Random(0)
    labels = [chance.random() < 0.5 for _ in range(20)]
    seen = observations(
        chance,
        100,
        score=lambda _: 1,
        words=lambda _, group: f"topic{WORDS[group]}",
        label=labels.__getitem__,
        size=5,
    )
    choice = choose(seen)
    assert choice.remarks == [Remark.NO_SIGNAL]
    assert choice.word_counts.balanced.value < 0.65


@pytest.mark.slow
def test_noise_seldom_passes_for_a_signal():
    chance = random.Random(0)
    datasets = (
        Dataset(
            observations(
                chance, 40, score=lambda _: chance.gauss(0, 2), label=lambda _: chance.random() < 0.6
            )
        )
        for _ in range(200)
    )
    assert sum(chance_of_no_signal([dataset]) < SIGNIFICANCE for dataset in datasets) <= 10


def test_the_stored_weights_decide_as_the_fit_that_was_cross_validated():
    chance = random.Random(0)
    seen = observations(chance, 40, score=lambda met: chance.gauss(met, 1), label=lambda group: group % 3 > 0)
    dataset, every = Dataset(seen), np.arange(40)
    fit = Fit.model_validate_json(Fit(combination=dataset.combination()).model_dump_json())
    margins = [fit.combination.margin(found.report, found.message) for found in seen]
    assert margins == pytest.approx(dataset.by_combination(every, every), abs=1e-3)


def test_the_word_count_model_is_scikit_learns_ridge_regression_but_for_its_threshold():
    chance = random.Random(0)
    dataset = Dataset(observations(chance, 40, score=lambda _: 0))
    fitted, held, kernel = np.arange(30), np.arange(30, 40), dataset.word_kernel + 10
    theirs = KernelRidge(kernel="precomputed").fit(kernel[:30, :30], dataset.met[:30] * 2.0 - 1)
    assert np.ptp(dataset.by_words(fitted, held) - theirs.predict(kernel[30:, :30])) < 1e-6


def test_labels_of_one_run_dialogue_or_text_are_one_group_and_a_standing_task_joins_none():
    def label(text, task="Write the review.", run=None, dialogue=None):
        return Label(JudgeInput(text, task=task), True, False, "Ana", run, dialogue=dialogue)

    tagged = Run(id="r", assistant="a", tags={"conversation_id": "c7"})
    opening = "Please solve this. " * 20
    pairs = [
        (label("a", run=1), label("b", run=1)),
        (label("c", dialogue="d"), label("d", dialogue="d")),
        (label("e", "One task."), label("e", "Another.")),
        (label("f", opening), label("g", opening + "And then?")),
        (label("h"), label("i")),
    ]
    labels = [given for pair in pairs for given in pair]
    groups = groups_of(labels, [None] * 8 + [tagged] * 2)
    assert groups[::2] == groups[1::2]
    assert len(set(groups)) == len(pairs)
