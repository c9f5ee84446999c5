"""Tables as people save them, and tables that open safely in a spreadsheet."""

import csv
import gzip
import io
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from gazerig.stimuli.errors import UserError
from gazerig.stimuli.files import decode, replacing
from gazerig.stimuli.screen import Floats

SEPARATORS = ",;\t|"
HEADER_WITHIN_LINES = 200
MISSING = ("", ".", "na", "n/a", "nan", "null", "none")


def plain_name(name: str) -> str:
    """`Duration (ms)` and `duration_ms` are one name."""
    return re.sub(r"[\W_]+", "_", name.casefold()).strip("_")


@dataclass(frozen=True)
class Table:
    """Every cell as stripped text, under the file's own headings, indexed by row number in the file."""

    name: str
    cells: pd.DataFrame

    def find(self, names: Iterable[str]) -> str | None:
        """The heading that stands for the first of these plain names that the table has."""
        headings = {plain_name(heading): heading for heading in self.cells}
        return next((headings[name] for name in names if name in headings), None)

    def numbers(self, heading: str) -> Floats:
        """A column as numbers, with decimal points or commas; NaN where it is empty."""
        text = self.cells[heading]
        grouped = text[text.str.contains(",", regex=False)]
        if len(grouped) and grouped.str.fullmatch(r"-?[1-9]\d{0,2},\d{3}").all() and not self._has_decimal_commas():
            raise UserError(
                f'{self.name}, row {grouped.index[0]}: "{grouped.iloc[0]}" in {heading} could have a decimal comma or '
                "a thousands separator. Save the numbers without thousands separators."
            )
        values = pd.to_numeric(text.str.replace(",", ".", regex=False), errors="coerce").to_numpy(float)
        unread = text[~np.isfinite(values)]
        if len(wrong := unread[~unread.str.lower().isin(MISSING)]):
            raise UserError(f'{self.name}, row {wrong.index[0]}: "{wrong.iloc[0]}" in {heading} is not a number.')
        return np.asarray(values)

    def _has_decimal_commas(self) -> bool:
        return any(
            self.cells[name].str.fullmatch(r"-?(\d+,(\d\d?|\d{4,})|(0|\d{4,}),\d+)").any() for name in self.cells
        )


def read_table(path: Path, is_header: Callable[[set[str]], bool], expected: str) -> Table:
    """The table under the first row whose plain names satisfy `is_header`. `expected` describes that row."""
    data = path.read_bytes()
    text = decode(gzip.decompress(data) if path.suffix.lower() == ".gz" else data, path.name)
    stream = io.StringIO(text, newline=None)
    for number in range(1, HEADER_WITHIN_LINES):
        line = stream.readline()
        for separator in SEPARATORS:
            headings = [cell.strip() for cell in next(csv.reader([line], delimiter=separator), [])]
            if is_header({plain_name(heading) for heading in headings}):
                rows = list(csv.reader(stream, delimiter=separator, skipinitialspace=True))
                return _table(path.name, headings, rows, number + 1)
    raise UserError(f"{path.name} has no header row with {expected}. Name its columns so.")


def _table(name: str, headings: list[str], rows: list[list[str]], first_row: int) -> Table:
    named = [plain_name(heading) for heading in headings if heading]
    if twice := next((heading for heading in named if named.count(heading) > 1), None):
        raise UserError(f'{name} has two columns called "{twice}". Rename or remove one.')
    for number, row in enumerate(rows, first_row):
        if any(cell.strip() for cell in row[len(headings) :]):
            raise UserError(f"{name}, row {number} has {len(row)} cells under {len(headings)} headings. Correct it.")
    cells = pd.DataFrame(rows, index=range(first_row, first_row + len(rows)), dtype="string[pyarrow]")
    cells = cells.reindex(columns=range(len(headings))).astype("string[pyarrow]").fillna("")
    cells = pd.DataFrame({heading: cells[column].str.strip() for column, heading in enumerate(headings) if heading})
    return Table(name, cells[(cells != "").any(axis=1)])


def write_table(table: pd.DataFrame, path: Path) -> None:
    """CSV in which text that a spreadsheet would run as a formula gets a leading apostrophe."""
    safe = table.rename(columns=_inert)
    for name in safe.select_dtypes(["object", "string"]):
        safe[name] = safe[name].map(_inert)
    text = safe.to_csv(index=False, float_format="%.10g", lineterminator="\n")
    with replacing(path) as draft:
        # Excel reads accents rightly only after a byte-order mark.
        draft.write_bytes(text.encode("utf-8" if text.isascii() else "utf-8-sig"))


def _inert(cell: object) -> object:
    is_formula = isinstance(cell, str) and re.match(r"[=+\-@\t\r]", cell) and not re.fullmatch(r"-\d+(\.\d+)?", cell)
    return f"'{cell}" if is_formula else cell
