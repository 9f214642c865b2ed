"""Measures how many of mutmut's mutants in the checks and the draft guards the cases and tests kill.

mutmut makes the mutants. Its runner names a module after its path, which `gradeloop.<folder>` defeats, so
they are run here: each in a fork, against the suite cases and then the unit tests that reach its statement.
Property tests are left out. mutmut leaves constants outside functions alone, so the large patterns and word
lists are not mutated. It would skip decorated functions too; here they count. No mutant is excused as
equivalent, and one that no test reaches has survived. Needs the `dev` extra and a system with `fork`.
"""

import argparse
import ast
import contextlib
import gc
import os
import random
import resource
import shutil
import signal
import sys
import traceback
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from difflib import ndiff
from enum import IntEnum
from functools import cache, cached_property, partial
from importlib import import_module
from importlib.machinery import SourceFileLoader
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time
from types import FrameType, FunctionType
from typing import Any, NoReturn

import libcst
import pytest
from mutmut.mutation.file_mutation import Mutation, create_mutations

CHECKOUT = Path(__file__).resolve().parents[1]
TARGETS = (
    "checks",
    "candidates/guards/size.py",
    "candidates/guards/details.py",
    "candidates/guards/language/details.py",
)
SUITES = ("rules", "numbers", "verdicts", "drafts")
TESTS = ("tests/checks", "tests/candidates/guards")
# These import nothing that is mutated, so they are never imported anew.
LOWER_FOLDERS = {"core", "stats", "records", "settings", "formats", "capture", "llm", "store"}
HIDDEN = "#hidden#"
MAX_MEMORY = 2 << 30
CACHED_FUNCTION: type[Any] = type(cache(len))

Line = tuple[str, int]
Test = Callable[[], bool]


class Fate(IntEnum):
    """Also the exit status of a mutant's process."""

    KILLED_BY_CASE = 10
    KILLED_BY_TEST = 11
    TIMED_OUT = 12
    SURVIVED = 13
    NOT_REACHED = 14


@dataclass(frozen=True)
class Mutant:
    path: Path
    module: libcst.Module
    mutation: Mutation
    function: ast.FunctionDef
    statement: ast.stmt

    @property
    def lines(self) -> set[Line]:
        first = self.statement.lineno
        return {(str(self.path), line) for line in range(first, (self.statement.end_lineno or first) + 1)}

    def code(self, of: Any) -> str:
        mutated = of.deep_replace(self.mutation.original_node, self.mutation.mutated_node)
        return self.module.code_for_node(mutated)

    def change(self) -> str:
        function: Any = self.mutation.contained_by_top_level_function
        lines = ndiff(self.module.code_for_node(function).splitlines(), self.code(function).splitlines())
        return "\n".join(f"  {line[0]} {line[1:].strip()}" for line in lines if line[0] in "+-")


def mutants_in(path: Path) -> Iterator[Mutant]:
    source = path.read_text(encoding="utf-8")
    statements = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.stmt)]
    functions = [node for node in statements if isinstance(node, ast.FunctionDef)]
    lines = source.split("\n")
    for decorator in (decorator for function in functions for decorator in function.decorator_list):
        for index in range(decorator.lineno - 1, decorator.end_lineno or 0):
            lines[index] = HIDDEN + lines[index]
    module, mutations, _, _ = create_mutations(str(path), "\n".join(lines))
    for mutation in mutations:
        if isinstance(mutation.contained_by_top_level_function, libcst.FunctionDef) and mutation.source_span:
            line = mutation.source_span.start_line
            # Outermost first.
            around = [node for node in statements if node.lineno <= line <= (node.end_lineno or 0)]
            function = next(node for node in around if isinstance(node, ast.FunctionDef))
            yield Mutant(path, module, mutation, function, around[-1])


def suite_cases() -> dict[str, Test]:
    # gradeloop is imported only once its copy is first on the path.
    from gradeloop.suites.discovery import built_in_suites
    from gradeloop.suites.runner import run_case

    def passes(filed: Any) -> bool:
        return run_case(filed).passed

    return {
        f"{filed.path.name}: {filed.case.name}": partial(passes, filed)
        for suite in built_in_suites(SUITES)
        for filed in suite.cases
    }


class UnitTests:
    """A pytest plugin that hands the collected tests to `use`, in place of running them."""

    def __init__(self, use: Callable[[dict[str, Test]], None]) -> None:
        self.use = use
        self.failed = False

    def collect(self) -> None:
        os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
        pytest.main([*TESTS, "-qqs", "--assert=plain", "--no-summary"], plugins=[self])

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        if not session.testsfailed:
            items: list[Any] = session.items
            examples = [item for item in items if not hasattr(item.function, "hypothesis")]
            self.use({item.nodeid: partial(self.passes, item) for item in examples})
        return True

    def passes(self, item: pytest.Item) -> bool:
        self.failed = False
        item.ihook.pytest_runtest_protocol(item=item, nextitem=None)
        return not self.failed

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> None:
        self.failed |= call.excinfo is not None
        call.excinfo = None  # Writing the traceback takes longer than the test.

    def pytest_report_teststatus(self) -> tuple[str, str, str]:
        return "", "", ""


class Bench:
    """A warm process that knows which tests reach each line, and how long each takes."""

    def __init__(self, mutants: Sequence[Mutant]) -> None:
        self.files = {str(mutant.path) for mutant in mutants}
        self.traced: set[Line] = set()
        self.reach: dict[Line, set[str]] = defaultdict(set)
        self.seconds: dict[str, float] = {}

    def trace(self, frame: FrameType, event: str, argument: object) -> Any:
        if frame.f_code.co_filename not in self.files:
            return None
        if frame.f_code.co_name != "<module>" and event == "line":
            self.traced.add((frame.f_code.co_filename, frame.f_lineno))
        return self.trace

    def survey(self, cases: dict[str, Test], unit_tests: dict[str, Test]) -> None:
        sys.settrace(None)
        self.on_import, self.cases, self.tests = self.traced, cases, cases | unit_tests
        for name, test in self.tests.items():
            start = process_time()
            if test():
                self.seconds[name] = process_time() - start
            else:
                print(f"Left out, as it fails with no mutant: {name}", file=sys.stderr)
        # A module that gradeloop loads only when it is needed must be there to be mutated.
        for file in self.files:
            import_module(
                ".".join(Path(file).relative_to(Path.cwd()).with_suffix("").parts).removesuffix(".__init__")
            )
        # A test that ran a command has frozen what was there, and so hidden it.
        gc.unfreeze()
        live = gc.get_objects()
        self.functions = [
            one for one in live if type(one) is FunctionType and one.__code__.co_filename in self.files
        ]
        forgetters = [forget for thing in live for forget in _forgetters(thing)]
        for name in self.seconds:
            # A value that an earlier test left in a cache would hide the lines that made it.
            for forget in forgetters:
                forget()
            self.traced = set()
            sys.settrace(self.trace)
            self.tests[name]()
            sys.settrace(None)
            for line in self.traced:
                self.reach[line].add(name)
        for forget in forgetters:
            forget()
        gc.freeze()

    def fates(self, mutants: Sequence[Mutant], jobs: int) -> Iterator[tuple[Mutant, Fate]]:
        running: dict[int, Mutant] = {}
        for mutant in mutants:
            if len(running) == jobs:
                yield _next_to_end(running)
            sys.stdout.flush()
            if not (pid := os.fork()):
                self._try_and_exit(mutant)
            running[pid] = mutant
        while running:
            yield _next_to_end(running)

    def _try_and_exit(self, mutant: Mutant) -> NoReturn:
        try:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            with contextlib.suppress(ValueError):
                resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY, MAX_MEMORY))
            # A method that calls super() needs its class, and cannot be swapped in alone.
            if mutant.lines & self.on_import or "super()" in ast.unparse(mutant.function):
                self._try_on_import(mutant)
            if not (names := {name for line in mutant.lines for name in self.reach.get(line, ())}):
                os._exit(Fate.NOT_REACHED)
            self._swap_in(mutant)
            self._run({name: self.tests[name] for name in names})
            os._exit(Fate.SURVIVED)
        except BaseException:
            # A mutant that could not be tried counts against the score.
            traceback.print_exc()
            os._exit(Fate.SURVIVED)

    def _run(self, tests: dict[str, Test]) -> None:
        """Exits at the first failure. The limit is on processor time, so a busy machine kills nothing."""
        passing = tests.keys() & self.seconds.keys()
        for name in sorted(passing, key=lambda name: (name not in self.cases, self.seconds[name])):
            signal.setitimer(signal.ITIMER_PROF, 2 + 10 * self.seconds[name])
            if not tests[name]():
                os._exit(Fate.KILLED_BY_CASE if name in self.cases else Fate.KILLED_BY_TEST)

    def _swap_in(self, mutant: Mutant) -> None:
        """Changes the function in place, so that every table and decorator that holds it has the mutant."""
        start = min([mutant.function.lineno, *(node.lineno for node in mutant.function.decorator_list)])
        [live] = [
            function
            for function in self.functions
            if (function.__code__.co_filename, function.__code__.co_firstlineno) == (str(mutant.path), start)
            and function.__code__.co_name == mutant.function.name
        ]
        made: dict[str, Any] = {}
        code = mutant.code(mutant.mutation.contained_by_top_level_function)
        exec(f"from __future__ import annotations\n{code}", live.__globals__, made)
        for part in ("__code__", "__defaults__", "__kwdefaults__"):
            setattr(live, part, getattr(made[mutant.function.name], part))

    def _try_on_import(self, mutant: Mutant) -> NoReturn:
        """Code that runs on import builds constants, so all is imported anew and every test is run."""
        for name, module in list(sys.modules.items()):
            place = Path(getattr(module, "__file__", None) or "/")
            if place.is_relative_to(Path.cwd()) and LOWER_FOLDERS.isdisjoint(name.split(".")[1:2]):
                del sys.modules[name]
        mutated = compile(mutant.code(mutant.module).replace(HIDDEN, ""), mutant.path, "exec")
        get_code: Any = SourceFileLoader.get_code
        SourceFileLoader.get_code = lambda self, fullname: (  # type: ignore[method-assign]
            mutated if vars(self)["path"] == str(mutant.path) else get_code(self, fullname)
        )
        signal.setitimer(signal.ITIMER_PROF, 30)
        try:
            cases = suite_cases()
        except Exception:
            os._exit(Fate.KILLED_BY_CASE)
        self._run(cases)

        def finish(tests: dict[str, Test]) -> None:
            self._run(tests)
            os._exit(Fate.SURVIVED)

        signal.setitimer(signal.ITIMER_PROF, 30)
        UnitTests(finish).collect()
        os._exit(Fate.KILLED_BY_TEST)


def _forgetters(thing: Any) -> Iterator[Callable[[], object]]:
    """What empties each cache of gradeloop's that `thing` is or has."""
    if type(thing) is CACHED_FUNCTION and thing.__module__.startswith("gradeloop."):
        yield thing.cache_clear
    elif str(type(thing).__module__).startswith("gradeloop."):
        for name, attribute in vars(type(thing)).items():
            if isinstance(attribute, cached_property):
                yield partial(vars(thing).pop, name, None)


def _next_to_end(running: dict[int, Mutant]) -> tuple[Mutant, Fate]:
    pid, status = os.wait()
    code = os.waitstatus_to_exitcode(status)
    return running.pop(pid), Fate.TIMED_OUT if code == -signal.SIGPROF else Fate(code)


def report(fates: dict[str, Counter[Fate]], population: int) -> None:
    from gradeloop.stats.rates import Rate

    total = sum(fates.values(), Counter[Fate]())
    headings = ("mutants", "killed", "by cases", "timed out", "survived", "not reached", "caught")
    print(f"{'module':34}", *(f"{heading:>11}" for heading in headings))
    for name, count in [*sorted(fates.items()), ("all", total)]:
        killed = count[Fate.KILLED_BY_CASE] + count[Fate.KILLED_BY_TEST]
        caught = killed + count[Fate.TIMED_OUT]
        row = [count.total(), killed, count[Fate.KILLED_BY_CASE], count[Fate.TIMED_OUT]]
        row += [count[Fate.SURVIVED], count[Fate.NOT_REACHED]]
        print(f"{name:34}", *(f"{cell:>11}" for cell in row), f"{caught / count.total():>11.1%}")
    print("Caught is killed or timed out. By cases: killed by the suite cases alone.")
    if total.total() < population:
        print(f"Sampled from {population:,}. With its 95% Wilson interval: {Rate(caught, total.total())}.")


def copy_checkout(to: Path) -> None:
    skipped = shutil.ignore_patterns("__pycache__")
    shutil.copytree(CHECKOUT / "gradeloop", to / "gradeloop", ignore=skipped)
    shutil.copytree(CHECKOUT / "tests", to / "tests", ignore=skipped)
    shutil.copytree(CHECKOUT / "docs", to / "docs", ignore=skipped)
    shutil.copytree(CHECKOUT / "benchmarks" / "data", to / "benchmarks" / "data")
    shutil.copy(CHECKOUT / "pyproject.toml", to)
    (to / "setup.cfg").write_text("[mutmut]\nsource_paths = gradeloop\n")


def measure(options: argparse.Namespace, source: Path) -> None:
    places = [source / path for path in options.paths]
    files = [path for path in sorted(source.rglob("*.py")) if any(map(path.is_relative_to, places))]
    everyone = [mutant for path in files for mutant in mutants_in(path)]
    if not everyone:
        sys.exit(f"No mutants in {', '.join(options.paths)}. Give paths such as checks/rules/blank.py.")
    size = min(options.sample or len(everyone), len(everyone))
    mutants = [everyone[i] for i in sorted(random.Random(options.seed).sample(range(len(everyone)), size))]
    fates: dict[str, Counter[Fate]] = defaultdict(Counter)

    def run(unit_tests: dict[str, Test]) -> None:
        bench.survey(cases, unit_tests)
        print(f"{size:,} mutants, {len(cases):,} cases, {len(unit_tests):,} unit tests", file=sys.stderr)
        for mutant, fate in bench.fates(mutants, options.jobs):
            name = mutant.path.relative_to(source).as_posix()
            fates[name][fate] += 1
            if options.survivors and fate >= Fate.SURVIVED:
                print(f"{name}:{mutant.statement.lineno} {fate.name.lower()}\n{mutant.change()}")

    bench = Bench(mutants)
    sys.settrace(bench.trace)
    cases = suite_cases()
    UnitTests(run).collect()
    if sum(count.total() for count in fates.values()) < size:
        sys.exit("Not every mutant was run, so there is no figure. Do the tests pass under pytest?")
    report(fates, len(everyone))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", default=TARGETS, help="files or folders to mutate")
    parser.add_argument("--sample", type=int, metavar="N", help="try only N mutants, drawn at random")
    parser.add_argument("--seed", type=int, default=0, metavar="S")
    parser.add_argument("--jobs", type=int, default=1, help="mutants to try at once")
    parser.add_argument("--survivors", action="store_true", help="print each survivor's change")
    options = parser.parse_args()
    if options.jobs < 1 or (options.sample is not None and options.sample < 1):
        parser.error("--jobs and --sample must be 1 or more")
    with TemporaryDirectory() as folder, contextlib.chdir(folder):
        copy_checkout(Path.cwd())
        sys.path.insert(0, str(Path.cwd()))
        measure(options, Path.cwd() / "gradeloop")


if __name__ == "__main__":
    main()
