"""Works out what each list of a run gives: its lines' amounts, its totals and averages, and its groups'."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, product

from gradeloop.checks.context import Node, Source
from gradeloop.checks.numbers.attribution.lexicon import word
from gradeloop.checks.numbers.meaning import Meanings
from gradeloop.checks.numbers.units import COUNT, Kind
from gradeloop.checks.numbers.wording import Stems, key_words, stems_of, stems_of_keys
from gradeloop.checks.numbers.working.operands import Operand, Role, overlap
from gradeloop.core.text import word_set

_QUANTITY = word_set("quantity qty count units seats nights hours days months")
_COUNTED = (Source.FACTS, Source.RESULT)
_MAX_GROUPS = 12
_LONG_LIST = 8
_MAX_TAGS = 6
# A column and one of its values.
_Tag = tuple[tuple[str, ...], str]


def summaries(operands: Sequence[Operand], given: Sequence[Node], meanings: Meanings) -> Iterator[Operand]:
    """Yields what each list and table gives: its lines' amounts, its totals and averages, and its groups'."""
    rows: dict[str, list[Operand]] = defaultdict(list)
    for operand in operands:
        if operand.role is Role.FACT and operand.record is not None:
            rows[operand.record].append(operand)
    lines = [line for record, cells in rows.items() for line in _line_amounts(record, cells)]
    yield from lines
    groups = _groups(given)
    for column in _columns([*(cell for cells in rows.values() for cell in cells), *lines]):
        yield from _column_summaries(column, groups, meanings)
    for record, cells in rows.items():
        yield from _breakdown(record, cells, meanings)
    yield from _group_counts(groups, meanings)


def _line_amounts(record: str, cells: Sequence[Operand]) -> Iterator[Operand]:
    if not record.endswith("]"):
        return
    prices = [cell for cell in cells if cell.unit.kind is Kind.MONEY or cell.is_a_rate]
    counts = [cell for cell in cells if cell.column and not _QUANTITY.isdisjoint(key_words(cell.column[-1]))]
    for price, count in product(prices[:2], counts[:2]):
        if price is not count:
            column = (*price.column[:-1], f"{price.column[-1]} × {count.column[-1]}")
            label = f"{price.label} × {count.label}"
            yield replace(
                price,
                value=price.value * count.value,
                label=label,
                role=Role.LINE,
                is_a_rate=False,
                column=column,
                stated=[],
                written_in=set(),
            )


def _columns(cells: Sequence[Operand]) -> Iterator[list[Operand]]:
    """Yields the cells that share their keys: in each innermost list, and through all the lists around it."""
    columns: dict[object, list[Operand]] = defaultdict(list)
    for cell in cells:
        place = cell.label if cell.role is Role.FACT else cell.record or ""
        own = place.partition(".result")[2] if place.startswith("calls[") else place
        if "[" in own:
            columns[place.rpartition("[")[0], cell.column].append(cell)
        if place.count("[") > 1 or own is not place:
            columns[cell.column].append(cell)
        elif len(cell.column) > 2:
            # An object of objects is a table too: {"north": {"calls": 4}, "south": {"calls": 7}}.
            columns[cell.column[:-2], None, cell.column[-1]].append(cell)
    seen = set()
    for column in columns.values():
        if len(column) > 1 and (key := (id(column[0]), len(column))) not in seen:
            seen.add(key)
            yield column


def _column_summaries(
    cells: Sequence[Operand], groups: dict[_Tag, list[str]], meanings: Meanings
) -> Iterator[Operand]:
    first = cells[0]
    name, total = ".".join(first.column), sum(cell.value for cell in cells)
    terms = stems_of_keys(first.column, meanings.language)
    unit = (
        first.unit if all(cell.unit == first.unit for cell in cells) else first.unit._replace(currency=None)
    )
    whole = replace(
        first, unit=unit, terms=terms, record=None, row=None, dated="", stated=[], written_in=set()
    )
    yield replace(whole, value=total, label=f"sum({name})", role=Role.TOTAL)
    yield replace(
        whole, value=total / len(cells), label=f"mean({name})", role=Role.AVERAGE, stated=[], written_in=set()
    )
    by_record = {cell.record: cell.value for cell in cells}
    for (keys, text), records in groups.items():
        members = (
            [by_record[record] for record in records if record in by_record]
            if keys[:-1] == first.column[:-1]
            else []
        )
        if 1 < len(members) < len(cells):
            label = f"sum({name}) by {keys[-1]}"
            words = _group_terms(keys, text, meanings)
            yield replace(
                whole,
                value=sum(members),
                label=label,
                role=Role.GROUP,
                terms=words,
                stated=[],
                written_in=set(),
            )


def _breakdown(record: str, cells: Sequence[Operand], meanings: Meanings) -> Iterator[Operand]:
    """An object of like figures is a breakdown: {"groceries": 310, "dining": 95, "travel": 40}."""
    if not record or record.endswith(("]", ".result")) or len(cells) < 2 or cells[0].label.endswith("]"):
        return
    units = {cell.unit for cell in cells}
    is_one_unit = len(units) == 1 or {unit.kind for unit in units} == {None, Kind.COUNT}
    are_periods = len({(cell.age, cell.is_reference) for cell in cells}) > 1
    if is_one_unit and not (are_periods or overlap(cells)):
        name = stems_of(key_words(record.rpartition(".")[2]), meanings.language)
        label = " + ".join(cell.column[-1] for cell in cells) if len(cells) <= 3 else f"sum({record})"
        total = sum(cell.value for cell in cells)
        unit = min(units, key=lambda unit: unit.kind is not None)
        yield Operand(total, unit, label, Role.TOTAL, name, name, age=cells[0].age)
        yield Operand(len(cells), COUNT, f"count({record})", Role.GROUP, name, name)


def _groups(given: Sequence[Node]) -> dict[_Tag, list[str]]:
    """Returns the rows that share each value of a column with few values, such as a status."""
    rows: dict[_Tag, list[str]] = defaultdict(list)
    for node in given:
        if not isinstance(node.value, str | bool) or node.source not in _COUNTED:
            continue
        # A row may hold an object of its own: {"team": {"name": "North"}}.
        row, bracket, rest = node.path.rpartition("]")
        if node.keys and "." in rest and not rest.startswith(".result") and len(str(node.value)) <= 40:
            rows[node.keys, str(node.value)].append(row + bracket)
    values = Counter(keys for keys, _ in rows)
    return {tag: records for tag, records in rows.items() if values[tag[0]] <= _MAX_GROUPS}


def _group_counts(groups: dict[_Tag, list[str]], meanings: Meanings) -> Iterator[Operand]:
    """Yields how many rows share each value, and in a long list each two values: a team's yellow cards."""
    tags_of = defaultdict(list)
    for tag, records in groups.items():
        # One row alone has a name, and no status.
        if len(records) > 1 or tag[1].islower():
            for record in records:
                tags_of[record].append(tag)
    counts = Counter[tuple[_Tag, ...]]()
    for tags in tags_of.values():
        counts.update((tag,) for tag in tags)
        if len(tags_of) >= _LONG_LIST:
            counts.update(combinations(tags[:_MAX_TAGS], 2))
    for shared, count in counts.items():
        keys = shared[0][0]
        name = stems_of_keys(keys[:-1], meanings.language)
        label = f"count({keys[0]}) by {' and '.join(keys[-1] for keys, _ in shared)}"
        terms = frozenset().union(*(_group_terms(*tag, meanings) for tag in shared))
        yield Operand(count, COUNT, label, Role.GROUP, name, terms)


def _group_terms(keys: tuple[str, ...], text: str, meanings: Meanings) -> Stems:
    """A group is called by its value, or by its key where the value is only true or false."""
    words = key_words(keys[-1] if text in ("True", "False") else text)
    return frozenset(word(part, meanings.language).stem for part in words if len(part) > 2)
