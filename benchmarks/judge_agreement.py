"""Measures a real judge against people's labels on tutors' replies, before and after `judge align --quick`.

python benchmarks/judge_agreement.py DATA/judge/mrbench.jsonl ANSWERS [--ask BASE_URL MODEL]

Each answer is added to the file ANSWERS, so a run can be stopped and resumed. Without a model, it reports
on the answers that are there. Dialogues are split in two by a hash. One half gives 100 labels for each
criterion, of which the working ones are fitted on. The other gives those to test on. Half of each are fails.
"""

import argparse
import hashlib
import json
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random
from statistics import fmean, median

import numpy as np

from gradeloop.judge.alignment.choice import choose
from gradeloop.judge.alignment.fit import Fit
from gradeloop.judge.alignment.learning import Dataset, Observation
from gradeloop.judge.prompt import Question
from gradeloop.judge.reply import Report, report_in
from gradeloop.llm.client import Model
from gradeloop.records.labels import JudgeInput, Split
from gradeloop.records.model_calls import ModelCall, Prompt
from gradeloop.settings.criteria import Criterion
from gradeloop.settings.models import ModelSettings
from gradeloop.stats.agreement import auc, confusion_of

NEEDS_TASK = {"encouraging": False, "next_step": False, "notices_mistake": True, "keeps_answer": True}
LABELS, DRAWS = 100, 20


def hashed(text: str) -> int:
    return int(hashlib.sha256(text.encode()).hexdigest(), 16)


@dataclass(frozen=True)
class Row:
    dialogue: int
    reply: int
    name: str
    question: Question
    shown: JudgeInput
    met: bool

    @property
    def prompt(self) -> Prompt:
        return self.question.prompt(self.shown)

    @property
    def observation(self) -> Observation:
        return Observation(str(self.reply), self.shown.message, self.dialogue % 2**62, self.met)


def read_rows(path: str) -> list[Row]:
    rows = []
    for row in map(json.loads, Path(path).read_text(encoding="utf-8").splitlines()):
        dialogue, writer, name = row["id"].split("/")
        question = Question.of(Criterion(must=row["criterion"], task=NEEDS_TASK[name]))
        shown = JudgeInput(row["message"], task=row["task"])
        rows.append(
            Row(
                hashed(dialogue),
                hashed(f"{dialogue}/{writer}"),
                name,
                question,
                shown,
                row["label"] == "pass",
            )
        )
    return sorted(rows, key=lambda row: row.reply)


def balanced(rows: Sequence[Row], count: int) -> list[Row]:
    """Returns the first passes and the first fails, in turn."""
    passes, fails = ([row for row in rows if row.met is kind][: count // 2] for kind in (True, False))
    return [row for pair in zip(passes, fails, strict=False) for row in pair]


def working(rows: Sequence[Row]) -> list[Row]:
    return [row for row in balanced(rows, LABELS) if row.shown.is_in(Split.WORKING)]


def read_answers(path: Path) -> dict[str, dict]:
    lines = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
    return {answer["question"]: answer for answer in map(json.loads, lines)}


def collect(rows: Sequence[Row], path: Path, settings: ModelSettings) -> None:
    known = read_answers(path)
    prompts = {row.prompt.hash: row for row in rows if row.prompt.hash not in known}
    # Questions on one task follow one another, for the server's prompt cache.
    batches: dict[int | str, list[Prompt]] = {}
    for key, row in prompts.items():
        batches.setdefault(row.dialogue if NEEDS_TASK[row.name] else key, []).append(row.prompt)

    def ask(batch: list[Prompt]) -> None:
        for prompt in sorted(batch, key=lambda prompt: prompt.user):
            call = model.ask(prompt, probabilities=True)
            if call.reply is None:
                sys.exit(f"No reply: {call.fault}")
            answer = {"question": prompt.hash, "reply": call.reply, "probabilities": call.probabilities}
            usage = {key: getattr(call.usage, key) for key in ("input_tokens", "output_tokens")}
            with path.open("a", encoding="utf-8") as file:
                file.write(json.dumps(answer | usage) + "\n")

    with closing(Model(settings, live=True)) as model, ThreadPoolExecutor(settings.concurrency) as pool:
        list(pool.map(ask, batches.values()))


def observed(rows: Sequence[Row], answers: dict[str, dict]) -> list[Observation]:
    """Returns the rows that have been asked about, each with its report if that was usable."""
    found = []
    for row in rows:
        if answer := answers.get(row.prompt.hash):
            call = ModelCall(
                row.prompt, "", reply=answer["reply"], probabilities=tuple(answer["probabilities"])
            )
            report = report_in(call, row.question, row.shown.message)
            is_usable = isinstance(report, Report) and report.sentence
            found.append(replace(row.observation, report=report if is_usable else None))
    return found


def by_word_counts(fitted: Sequence[Observation], tested: Sequence[Observation]) -> list[bool]:
    every = np.arange(len(fitted) + len(tested))
    return (Dataset([*fitted, *tested]).by_words(every[: len(fitted)], every[len(fitted) :]) > 0).tolist()


def report_on_word_counts(fit_half: list[Row], test_half: list[Row]) -> None:
    chance, tested, figures = Random(0), [row.observation for row in test_half], []
    for _ in range(DRAWS):
        fitted = [row.observation for row in working(chance.sample(fit_half, len(fit_half)))]
        pairs = zip((row.met for row in tested), by_word_counts(fitted, tested), strict=True)
        figures.append(confusion_of(pairs).balanced.value)
    spread = f"{min(figures):.0%} to {max(figures):.0%} over {DRAWS} draws of labels"
    print(f"  word counts, on all {len(tested)} replies of the other half: {fmean(figures):.1%} ({spread})")


def area_of(dataset: Dataset) -> str:
    area = auc(dataset.scores[dataset.met].tolist(), dataset.scores[~dataset.met].tolist())
    return f"{area:.2f}" if area else "none"


def report_on_model(labels: list[Row], tested_rows: list[Row], answers: dict[str, dict]) -> None:
    fitted, asked = observed(labels, answers), observed(tested_rows, answers)
    tested = [observation for observation in asked if observation.report]
    usable = len(tested) + sum(observation.report is not None for observation in fitted)
    counts = f"{len(fitted)} of {len(labels)} labels, {len(asked)} of {len(tested_rows)} tests"
    print(f"  asked: {counts}; {usable} usable")
    choice = choose(fitted)
    for tried in choice.tried:
        print(f"  cross-validated, {', '.join(tried.fit.ways) or 'as it is'}: {tried.errors.balanced:.1%}")
    if choice.word_counts:
        print(f"  cross-validated, no model: {choice.word_counts.balanced:.1%}")
        print(
            f"  on the labels, the model's AUC: {area_of(Dataset([seen for seen in fitted if seen.report]))}"
        )
        print(f"  chosen: {choice.chosen and ', '.join(choice.chosen.fit.ways)}; {', '.join(choice.remarks)}")
    if not tested:
        return
    dataset = Dataset(tested)
    fit = choice.chosen.fit if choice.chosen else Fit()
    for way, predicted in (
        ("no labels", dataset.said.tolist()),
        (
            f"aligned ({', '.join(fit.ways) or 'unchanged'})",
            [fit.decide(seen.report, seen.message) for seen in tested],
        ),
        ("word counts", by_word_counts(fitted or [row.observation for row in labels], tested)),
    ):
        print(f"  {way}: {dataset.confusion(np.array(predicted, dtype=bool)).balanced:.1%}")
    print(f"  the model's AUC: {area_of(dataset)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("source")
    parser.add_argument("answers", type=Path)
    parser.add_argument("--ask", nargs=2, metavar=("BASE_URL", "MODEL"))
    parser.add_argument("--only", nargs="+", choices=NEEDS_TASK, default=list(NEEDS_TASK))
    parser.add_argument("--tested", type=int, default=80, help="replies to test each criterion on")
    parser.add_argument("--concurrency", type=int, default=1, help="requests that the server takes at once")
    given = parser.parse_args()
    rows, path = read_rows(given.source), given.answers
    halves = {
        name: [[row for row in rows if row.name == name and row.dialogue % 2 == side] for side in (0, 1)]
        for name in given.only
    }
    samples = {name: (working(fit), balanced(test, given.tested)) for name, (fit, test) in halves.items()}
    if given.ask:
        url, model = given.ask
        settings = ModelSettings(
            base_url=url, model=model, concurrency=given.concurrency, timeout_seconds=900
        )
        collect([row for pair in samples.values() for sample in pair for row in sample], path, settings)
    answers = read_answers(path)
    for name in given.only:
        print(name)
        report_on_word_counts(*halves[name])
        report_on_model(*samples[name], answers)
    for key in ("input_tokens", "output_tokens") if answers else ():
        print(f"median {key}: {median(answer[key] for answer in answers.values()):.1f}")


if __name__ == "__main__":
    main()
