"""Finds the values that a formula's paths lead to, in the facts and in what else the run was given."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from functools import cached_property
from itertools import islice

from gradeloop.checks.context import Node, RunContext, Source
from gradeloop.checks.numbers.facts import facts_in
from gradeloop.checks.numbers.formulas.quantities import MAX_VALUE, Quantity
from gradeloop.checks.numbers.meaning import Meanings
from gradeloop.checks.numbers.parsing.locales import read_locale
from gradeloop.checks.numbers.types import Fact, Origin
from gradeloop.checks.numbers.units import UNKNOWN, Kind
from gradeloop.checks.numbers.working.operands import of_fact
from gradeloop.checks.text.patterns import Pattern
from gradeloop.core.errors import nearest
from gradeloop.core.formulas.tree import Cause, FormulaError, Path, Rows, Step, written_key
from gradeloop.core.text import normalize, quoted, shorten

_TODAY = ("today",)
_DATE = Pattern(r"\d{4} - \d\d - \d\d (?: [T ] \d\d : \d\d [\d:.Z+-]{0,20} )?")
_NAMES_SHOWN, _NAMES_COMPARED = 20, 500
_VERY_LIKE = 0.8

# The path of a row, after those of the rows around it: ("orders[0]", "orders[0].items[2]").
Row = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Column:
    """One value for each row of a list."""

    cells: dict[Row, Quantity]
    # A filter chose the rows, so where just one is left it can stand as a single value.
    is_filtered: bool = False


Value = Quantity | Column


class Scope:
    """What formulas can name in one run."""

    def __init__(self, context: RunContext) -> None:
        self.context = context
        self.locale = read_locale(context.locale)
        self.meanings = Meanings(context, self.locale.language)
        # Leaves out the calls from this place on.
        self.before: int | None = None
        # The derived facts so far, by name, or why the run has none.
        self.declared: dict[str, Value | FormulaError] = {}

    def value(self, path: Path) -> Value:
        """Returns the number or the date at a path, or those of each row. A row with a null is left out."""
        if (declared := self._declared(path)) is not None:
            return declared
        if path.steps == _TODAY and not self._child(self._facts, "today"):
            if not (now := self.context.now):
                raise FormulaError("today is unknown; record the run's started_at", Cause.UNKNOWN_PATH)
            return _date(Node("today", _TODAY, None, Source.FACTS), now)
        nodes, has_rows = self.nodes(path)
        if not has_rows and not _is_list(nodes[()]):
            return self._cell(nodes[()], path)
        cells = {row: self._cell(node, path) for row, node in self._entries(nodes) if node.value is not None}
        return Column(cells, any(isinstance(step, Rows) and step.key for step in path.steps))

    def count(self, path: Path) -> Quantity:
        """Returns how many rows a path leads to."""
        if isinstance(declared := self._declared(path), Column):
            count = len(declared.cells)
        elif declared:
            raise _no_list(path, Cause.WRONG_TYPE)
        else:
            nodes, has_rows = self.nodes(path)
            if not has_rows and not isinstance(nodes[()].value, list | tuple | dict):
                raise _no_list(path, Cause.NO_VALUE if nodes[()].value is None else Cause.WRONG_TYPE)
            if not has_rows and isinstance(entries := nodes[()].value, dict):
                count = len(entries)
            else:
                count = sum(node.value is not None for _, node in self._entries(nodes))
        return self.quantity(Fact(path.text, path.keys, Decimal(count), Origin.LENGTH))

    def identity(self, path: Path) -> Hashable:
        """Returns the same for every spelling of one path."""
        if path.name in self.declared:
            return path.name
        with suppress(FormulaError):
            return tuple(node.path for _, node in self._entries(self.nodes(path)[0])) or path.steps
        return path.steps

    def quantity(self, fact: Fact) -> Quantity:
        """Returns a fact with what its place in the run says of it."""
        if abs(fact.value) > MAX_VALUE:
            raise FormulaError(
                f"{fact.path} is over the limit of {MAX_VALUE:.0e}; leave it out", Cause.NO_VALUE
            )
        unit, operand = self.meanings.unit(fact), of_fact(fact, self.meanings)
        is_percent = unit.kind is Kind.PERCENT
        is_fraction = unit.kind is None and 0 < abs(fact.value) < 1
        return Quantity(
            fact.value,
            UNKNOWN if is_percent else unit,
            (fact,),
            is_ratio=is_percent or is_fraction,
            hundreds=int(is_percent),
            is_earlier=bool(operand and operand.is_earlier),
            row=fact.parent if fact.parent.endswith("]") else None,
        )

    def nodes(self, path: Path) -> tuple[dict[Row, Node], bool]:
        """Returns what the path leads to, by row, and whether it passed through rows."""
        nodes, steps, has_rows = self._start(path)
        for step in steps:
            if isinstance(step, Rows) or (isinstance(step, str) and any(map(_is_list, nodes.values()))):
                nodes, has_rows = dict(self._entries(nodes, of_objects=isinstance(step, Rows))), True
            nodes = self._stepped(nodes, step, path, has_rows)
        return nodes, has_rows

    def _declared(self, path: Path) -> Value | None:
        declared = self.declared.get(path.name)
        if isinstance(declared, FormulaError):
            raise FormulaError(f"it needs {path.name}, where {declared}", declared.cause)
        if declared is not None and not all(isinstance(step, str) or step == Rows() for step in path.steps):
            raise FormulaError(f"{quoted(path.text)} picks among derived rows; pick in their own formula")
        return declared

    def _start(self, path: Path) -> tuple[dict[Row, Node], Sequence[Step], bool]:
        """Returns where a path starts, the steps that are left, and whether the start is several rows."""
        first, *rest = path.steps
        results = self._results
        if not isinstance(first, str) or self._child(self._facts, first):
            return {(): self._facts}, path.steps, False
        if first == "results" and rest and isinstance(tool := rest[0], str) and tool in results:
            if isinstance(place := next(iter(rest[1:]), None), int):
                return {(): _at(results[tool], place, path)}, rest[2:], False
            return {(node.path,): node for node in results[tool]}, rest[1 + (place == Rows()) :], True
        if first in results:
            return {(): results[first][-1]}, rest, False
        if first == "facts" or first in self._roots:
            return {(): self._facts if first == "facts" else self._roots[first]}, rest, False
        # An agent writes what it saw in a result, without the tool's name.
        holders = (root for root in self._others if self._child(root, first))
        return {(): next(holders, self._facts)}, path.steps, False

    def _stepped(self, nodes: dict[Row, Node], step: Step, path: Path, has_rows: bool) -> dict[Row, Node]:
        if isinstance(step, Rows) and step.key is None:
            return nodes
        if not has_rows and nodes[()].value is None and nodes[()].path:
            raise _null(nodes[()])
        if isinstance(step, int):
            return {row: _at(self._children(node), step, path) for row, node in nodes.items()}
        key = step if isinstance(step, str) else step.key or ""
        found = {row: child for row, node in nodes.items() if (child := self._child(node, key))}
        if nodes and not found:
            raise self._unknown(key, next(iter(nodes.values())), path)
        if isinstance(step, str):
            return found
        wanted = normalize(step.text)
        matching = {row for row, child in found.items() if normalize(str(child.value)) == wanted}
        return {row: node for row, node in nodes.items() if (row in matching) != step.is_negated}

    def _entries(self, nodes: dict[Row, Node], *, of_objects: bool = False) -> Iterator[tuple[Row, Node]]:
        """Yields each list's rows in place of the list."""
        for row, node in nodes.items():
            if _is_list(node) or (of_objects and isinstance(node.value, dict)):
                yield from (((*row, entry.path), entry) for entry in self._children(node))
            else:
                yield row, node

    def _cell(self, node: Node, path: Path) -> Quantity:
        if node.value is None:
            raise _null(node)
        if isinstance(node.value, str) and _DATE.fullmatch(node.value):
            with suppress(ValueError, OverflowError):
                moment, zone = datetime.fromisoformat(node.value), self.context.zone
                return _date(node, moment.astimezone(zone) if moment.tzinfo and zone else moment)
        for fact in facts_in(node, self.locale):
            if fact.origin is Origin.VALUE and not fact.in_date:
                return self.quantity(fact)
        fix = f"add one of its keys: {self._keys_of(node)}"
        if not isinstance(node.value, dict):
            fix = "use a number, or a date such as 2026-03-17"
        raise FormulaError(f"{quoted(path.text)} is no number; {fix}", Cause.WRONG_TYPE)

    def _unknown(self, key: str, holder: Node, path: Path) -> FormulaError:
        known = list(islice(holder.value, _NAMES_COMPARED)) if isinstance(holder.value, dict) else []
        if holder is self._facts:
            known += [*self.declared, *self._results]
            known += [key for root in self._others for key in islice(self._index[root.path], _NAMES_SHOWN)]
        problem = f"the run has no {quoted(path.text)}"
        if similar := nearest(key, map(str, known), cutoff=_VERY_LIKE):
            fix = f"write {shorten(written_key(similar), 80)} for {shorten(key, 80)}"
            return FormulaError(f"{problem}; {fix}", Cause.MISSPELT_PATH)
        fix = f"choose from {_listed(known)}" if known else f"{holder.path or 'facts'} has no keys"
        return FormulaError(f"{problem}; {fix}", Cause.UNKNOWN_PATH)

    def _keys_of(self, node: Node) -> str:
        return _listed(list(self._index[node.path]))

    def _child(self, node: Node, key: str) -> Node | None:
        return self._index[node.path].get(key) if isinstance(node.value, dict) else None

    def _children(self, node: Node) -> list[Node]:
        return list(self._index[node.path].values())

    @cached_property
    def _index(self) -> defaultdict[str, dict[str, Node]]:
        """Each list's and object's entries, by its path. An object's are under their keys."""
        index: defaultdict[str, dict[str, Node]] = defaultdict(dict)
        lists = set()
        for node in self.context.given:
            if _is_list(node):
                lists.add(node.path)
            if node.parent or (node.path and node.source is Source.FACTS):
                index[node.parent].setdefault(node.path if node.parent in lists else node.keys[-1], node)
        return index

    @cached_property
    def _roots(self) -> dict[str, Node]:
        return {
            node.path: node
            for node in self.context.given
            if not node.parent and (node.source is not Source.FACTS or not node.path)
        }

    @cached_property
    def _facts(self) -> Node:
        return self._roots.get("") or Node("", (), {}, Source.FACTS)

    @cached_property
    def _all_results(self) -> list[tuple[int, str, Node]]:
        return [
            (place, call.tool, node)
            for place, call in enumerate(self.context.run.calls)
            if call.error is None and (node := self._roots.get(f"calls[{place}].result"))
        ]

    @property
    def _results(self) -> dict[str, list[Node]]:
        """Each tool's results in order. The tool that was called last comes last."""
        results: dict[str, list[Node]] = {}
        for place, tool, node in self._all_results:
            if self.before is None or place < self.before:
                results[tool] = results.pop(tool, [])
                results[tool].append(node)
        return results

    @property
    def _others(self) -> list[Node]:
        """Where else a path's first key is looked for, in turn."""
        latest = [nodes[-1] for nodes in reversed(self._results.values())]
        roots = latest + [self._roots[name] for name in ("input", "variables") if name in self._roots]
        return [root for root in roots if isinstance(root.value, dict)]


def _is_list(node: Node) -> bool:
    return isinstance(node.value, list | tuple)


def _at(rows: Sequence[Node], place: int, path: Path) -> Node:
    if not -len(rows) <= place < len(rows):
        raise FormulaError(
            f"{quoted(path.text)} is past the end of a list of {len(rows)}; the first row is [0]",
            Cause.NO_VALUE,
        )
    return rows[place]


def _date(node: Node, moment: datetime) -> Quantity:
    day = Decimal(moment.toordinal())
    fact = Fact(node.path, node.keys, day, source=node.source, parent=node.parent, in_date=True)
    return Quantity(
        day, operands=(fact,), is_date=True, row=node.parent if node.parent.endswith("]") else None
    )


def _no_list(path: Path, cause: Cause) -> FormulaError:
    return FormulaError(f"{quoted(path.text)} is no list; write it without count()", cause)


def _null(node: Node) -> FormulaError:
    return FormulaError(f"{node.path} is null in this run; leave that figure out", Cause.NO_VALUE)


def _listed(keys: Sequence[object]) -> str:
    names = [shorten(written_key(str(key)), 40) for key in dict.fromkeys(keys)]
    return ", ".join(names[:_NAMES_SHOWN]) + (", …" if len(names) > _NAMES_SHOWN else "")
