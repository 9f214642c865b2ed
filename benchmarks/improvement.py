"""Does a model's draft improve a real model's assistant, with no stock remedy and no person's help?

    python benchmarks/improvement.py FOLDER URL MODEL [STEP] [--only ASSISTANT] [--concurrency N]

    baseline   each assistant's failure rate on its first 12 inputs, before any draft
    search     for each: live runs, one search, its trial, promotion if that is better, then fresh inputs
    gepa       GEPA on the first assistant, with the search's runs and budget (`pip install gepa`)

With no step it takes all three. The assistants, inputs and bar are in improvement.toml. The model, at
temperature 0, is both the assistant and the drafter. A run fails when plain code fails it; there is no judge.
Every reply is kept in FOLDER, so running it again resumes. Read each assistant's fresh-*.txt afterwards.
Exits with 1 if the bar is missed.
"""

import argparse
import json
import os
import subprocess
import sys
import tomllib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import product
from pathlib import Path
from random import Random
from statistics import fmean

from improvement_server import RememberingServer

from gradeloop.candidates.diff import WORD, PieceKind, word_diff
from gradeloop.candidates.guards.registry import guard_draft
from gradeloop.formats.runs.native import to_run
from gradeloop.grading.examine import examine
from gradeloop.records.results import Verdict
from gradeloop.settings.load import load_settings
from gradeloop.stats.rates import Paired, Rate
from gradeloop.store.db.engine import URL_VARIABLE, open_store
from gradeloop.store.instructions.candidates import find_candidates

PLAN = tomllib.loads(Path(__file__).with_name("improvement.toml").read_text(encoding="utf-8"))
BAR = PLAN["bar"]
BASELINE_RUNS = 12
SETTINGS = """
[assistants.{name}]
{settings}
tools.send = {{ body = "body" }}
drafting = {{ replays = {bar[replays]}, stock_remedies = false }}

[assistants.{name}.trial]
runs = {bar[trial_runs]}
sent_by = "code"
model = {{ {model}, max_tokens = {max_tokens} }}

[assistants.{name}.drafter]
{model_lines}
max_tokens = 200
"""


class Assistant:
    """One of the plan's assistants, with a project of its own."""

    def __init__(self, name, folder, server):
        self.name, self.plan, self.folder, self.server = name, PLAN["assistants"][name], folder / name, server
        self.first = self.plan["instructions"]
        self.live, self.fresh = self._inputs("live"), self._inputs("fresh")
        self.folder.mkdir(parents=True, exist_ok=True)
        model = [f'base_url = "{server.url}"', f"model = {json.dumps(server.model)}"]
        model += [f"concurrency = {server.concurrency}", "timeout_seconds = 3600"]
        settings = SETTINGS.format(
            name=name, bar=BAR, model=", ".join(model), model_lines="\n".join(model), **self.plan
        )
        (self.folder / "gradeloop.toml").write_text(settings, encoding="utf-8")
        self.settings = load_settings(self.folder / "gradeloop.toml")

    def _inputs(self, kind):
        """Returns the facts of each input, by run id. No two are the same."""
        values = {"name": PLAN["names"][kind].split(), **self.plan["values"]}
        chosen = Random(f"{self.name} {kind}").sample(list(product(*values.values())), BAR[f"{kind}_runs"])
        return {f"{kind}-{n}": dict(zip(values, row, strict=True)) for n, row in enumerate(chosen, start=1)}

    def run(self, instructions, id):
        """Asks as a replay does, so that the same question is answered once."""
        facts = (self.live | self.fresh)[id]
        task = self.plan["task"].format(**facts)
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": task}]
        choice = self.server.choice(messages, self.plan["max_tokens"])
        call = {"tool": "send", "arguments": {"body": choice["message"]["content"]}}
        run = {"id": id, "assistant": self.name, "input": task, "facts": facts, "instructions": instructions}
        return run | {"calls": [call], "finish_reason": choice["finish_reason"]}

    def results(self, instructions, ids):
        with ThreadPoolExecutor(self.server.concurrency) as pool:
            runs = list(pool.map(partial(self.run, instructions), ids))
        return [examine(to_run(run, self.name), self.settings).result() for run in runs]

    def gradeloop(self, *words):
        environment = {name: value for name, value in os.environ.items() if name != URL_VARIABLE}
        command = [sys.executable, "-Pm", "gradeloop.cli", *words]
        done = subprocess.run(command, cwd=self.folder, env=environment, stdout=subprocess.PIPE, text=True)
        if done.returncode not in (0, 1):
            sys.exit(f"`gradeloop {' '.join(words)}` ended with status {done.returncode}.")
        return done.stdout

    def candidates(self):
        with open_store(self.folder) as store, store.reading() as session:
            return find_candidates(session, self.name)


def failed(result):
    """With no judge, `not_judged` is the best that a run can be. A missing message is a failure."""
    return result.verdict is not Verdict.NOT_JUDGED


def in_words(results):
    checks = Counter(check for result in results for check in {found.check for found in result.findings})
    words = fmean(len(" ".join(message.text for message in result.messages).split()) for result in results)
    causes = ", ".join(f"{check} {runs}" for check, runs in checks.most_common()) or "no finding"
    return f"failed {Rate(sum(map(failed, results)), len(results))} ({causes}); {words:.0f} words a message"


def baseline(assistant):
    results = assistant.results(assistant.first, list(assistant.live)[:BASELINE_RUNS])
    print(f"{assistant.name}, {len(assistant.first.split())} words of instructions: {in_words(results)}")
    write_messages(assistant, "baseline", results)
    if sum(map(failed, results)) < BASELINE_RUNS / 4:
        print("  It fails too seldom for the fresh inputs to show a gain.")


def search(assistant):
    """Returns whether the bar is met, and the outcome of each of the model's attempts."""
    print(f"\n{assistant.name}")
    print(f"  Live runs: {in_words(assistant.results(assistant.first, assistant.live))}")
    if not assistant.candidates():
        runs = (json.dumps(assistant.run(assistant.first, id)) + "\n" for id in assistant.live)
        (assistant.folder / "live.jsonl").write_text("".join(runs))
        (assistant.folder / "first.txt").write_text(assistant.first, encoding="utf-8")
        assistant.gradeloop(
            "instructions", "adopt", assistant.name, "first.txt", "--by", "the benchmark", "--yes"
        )
        assistant.gradeloop("import", "live.jsonl")
        assistant.gradeloop("grade")
        assistant.gradeloop("draft", "--live")
    if not (candidates := assistant.candidates()):
        print("  No draft was stored. If the search was cut short, run the benchmark again.")
        return False, []
    candidate, found = candidates[-1], candidates[-1].draft.search
    print(f"  Search: {found.replays} replays. {candidate.id} is attempt {found.attempt}.")
    for number, attempt in enumerate(found.attempts, start=1):
        edits = " ".join(edit.in_words for edit in attempt.edits) or attempt.detail
        print(f"    {number}. {attempt.outcome}, failed {attempt.failed} of {attempt.screened}: {edits}")
    outcomes = [attempt.outcome for attempt in found.attempts]
    if candidate.draft.objections:
        return False, outcomes
    [trial] = map(json.loads, assistant.gradeloop("trial", candidate.id, "--live", "--json").splitlines())
    if not trial["finished"]:
        sys.exit("A trial is not finished. Run the benchmark again to resume it.")
    counts = f"{trial['fixed']} fixed and {trial['broken']} broken of {trial['compared']}"
    print(f"  Trial: {trial['conclusion']}; {counts}, p = {trial['p_value']:.2g}")
    is_promoted = trial["conclusion"] == "better"
    if is_promoted and not candidate.decided_by:
        assistant.gradeloop("promote", candidate.id, "--by", "the benchmark", "--yes")
    return on_fresh_inputs(assistant, "search", candidate.draft.text) and is_promoted, outcomes


def on_fresh_inputs(assistant, label, text):
    """Returns whether the text meets the bar against the first instructions. No store holds these inputs."""
    arms = {"first": assistant.first, label: text}
    results = {name: assistant.results(instructions, assistant.fresh) for name, instructions in arms.items()}
    for name, of_arm in results.items():
        print(f"  Fresh inputs, {name}: {in_words(of_arm)}")
        write_messages(assistant, f"fresh-{name}", of_arm)
    pairs = [(failed(before), failed(after)) for before, after in zip(*results.values(), strict=True)]
    paired = Paired(pairs.count((True, False)), pairs.count((False, True)), len(pairs))
    print(f"  {paired.wins} fixed, {paired.losses} newly broken, p = {paired.p_value:.2g}")
    changed = Counter()
    for piece in word_diff(assistant.first, text):
        changed[piece.kind] += len(WORD.findall(piece.text))
    guards = ", ".join(dict.fromkeys(objection.guard for objection in guard_draft(assistant.first, text, ())))
    print(f"  {changed[PieceKind.ADDED]} words added, {changed[PieceKind.DELETED]} deleted.", end=" ")
    print(f"Refused by: {guards}." if guards else "It passes the guards.")
    before, after = (sum(column) for column in zip(*pairs, strict=True))
    return after <= before * BAR["share_of_failures"] and paired.p_value < BAR["significance"]


def write_messages(assistant, name, results):
    blocks = []
    for result in results:
        findings = ", ".join(finding.check for finding in result.findings) or "clean"
        blocks.append("\n".join([f"--- {findings}", *(message.text for message in result.messages), ""]))
    (assistant.folder / f"{name}.txt").write_text("\n".join(blocks), encoding="utf-8")


def gepa(assistant):
    from improvement_gepa import optimized

    if not (candidates := assistant.candidates()):
        sys.exit(f"Take the step `search` for {assistant.name} first: GEPA gets the same runs.")
    text, rollouts = optimized(assistant, list(candidates[-1].draft.seen), BAR["replays"], failed)
    (assistant.folder / "gepa-instructions.txt").write_text(text, encoding="utf-8")
    print(f"\n{assistant.name}, by GEPA in {rollouts} rollouts")
    on_fresh_inputs(assistant, "gepa", text)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("url")
    parser.add_argument("model")
    parser.add_argument("step", nargs="?", choices=["baseline", "search", "gepa"])
    parser.add_argument("--only", choices=list(PLAN["assistants"]))
    parser.add_argument("--concurrency", type=int, default=1, help="requests that the server takes at once")
    given = parser.parse_args()
    os.environ.pop(URL_VARIABLE, None)
    sys.stdout.reconfigure(line_buffering=True)
    folder, is_met = given.folder.resolve(), True
    with RememberingServer(given.url, given.model, folder / "replies", given.concurrency) as server:
        assistants = [
            Assistant(name, folder, server) for name in PLAN["assistants"] if given.only in (None, name)
        ]
        if given.step in (None, "baseline"):
            for assistant in assistants:
                baseline(assistant)
        if given.step in (None, "search"):
            passed, outcomes = zip(*map(search, assistants), strict=True)
            attempts = [outcome for of_assistant in outcomes for outcome in of_assistant]
            well_formed = Rate(sum(outcome != "malformed" for outcome in attempts), len(attempts))
            print(f"\nWell-formed edits: {well_formed}; the bar is {BAR['well_formed']:.0%}.")
            print(
                f"{sum(passed)} of {len(passed)} assistants meet the bar; {BAR['assistants_to_pass']} must."
            )
            is_met = sum(passed) >= BAR["assistants_to_pass"] and well_formed.value >= BAR["well_formed"]
        if given.step in (None, "gepa"):
            gepa(assistants[0])
        print(f"\nAsked of the model in this run: {server.spent}.")
    return int(not is_met)


if __name__ == "__main__":
    sys.exit(main())
