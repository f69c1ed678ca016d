"""Reads one mapping's output in every file format with other people's readers, and compares."""

import csv
import json
import sqlite3
import sys
from collections.abc import Callable
from datetime import UTC, date, datetime, time
from decimal import Decimal
from pathlib import Path
from typing import Any

import fastparquet
import openpyxl
import pyarrow.ipc
import pyarrow.parquet

Rows = list[dict[str, Any]]

# How each column's value is compared, whatever the format made of it.
MEANINGS: dict[str, Callable[[Any], object]] = {
    "long": lambda value: Decimal(str(value)),
    "amt": lambda value: Decimal(str(value)),
    "select": int,
    "xmin": int,
    "f": lambda value: repr(float(value)),
    "yes": lambda value: value in (True, "true"),
    "day": lambda value: date.fromisoformat(str(value)[:10]),
    "t": lambda value: time.fromisoformat(str(value)),
    "dt": lambda value: datetime.fromisoformat(str(value)),
    "at": lambda value: datetime.fromisoformat(str(value)),
    "zip": str,
    'a"; drop table x; --': str,
}


def meant(rows: Rows) -> list[list[object]]:
    # Python's csv and openpyxl cannot tell empty text from NULL.
    return [
        [None if row[name] in (None, "") else read(row[name]) for name, read in MEANINGS.items()]
        for row in rows
    ]


def delimited(file: Path, delimiter: str) -> Rows:
    with file.open(newline="", encoding="utf-8") as text:
        return list(csv.DictReader(text, delimiter=delimiter))


def excel_value(cell: Any) -> Any:
    return cell.value.replace(tzinfo=UTC) if "UTC" in cell.number_format else cell.value


def excel(file: Path) -> Rows:
    sheet = openpyxl.load_workbook(file)["in"]
    assert sheet.freeze_panes == "A2"
    assert all(cell.data_type != "f" for row in sheet.iter_rows() for cell in row)
    header, *rows = [[excel_value(cell) for cell in row] for row in sheet.iter_rows()]
    return [dict(zip(map(str, header), row, strict=True)) for row in rows]


def sqlite(file: Path) -> Rows:
    connection = sqlite3.connect(file)
    connection.row_factory = sqlite3.Row
    return [dict(row) for row in connection.execute('SELECT * FROM "in"')]


def older_parquet_reader_agrees(file: Path) -> None:
    with file.open("rb") as stream:
        read = fastparquet.ParquetFile(stream).to_pandas()
    for name, values in pyarrow.parquet.read_table(file).to_pydict().items():
        # fastparquet makes floats of decimals.
        expected = [round(float(it), 6) if isinstance(it, Decimal) else it for it in values]
        assert [round(it, 6) if isinstance(it, float) else it for it in read[name]] == expected, name
    print(len(read), "rows agree")


def main(folder: Path) -> None:
    def exact(text: str) -> Any:
        return json.loads(text, parse_float=Decimal)

    formats: dict[str, Rows] = {
        "csv": delimited(folder / "csv/in.csv", ","),
        "tsv": delimited(folder / "tsv/in.tsv", "\t"),
        "parquet": pyarrow.parquet.read_table(folder / "parquet/in.parquet").to_pylist(),
        "arrow": pyarrow.ipc.open_file(folder / "arrow/in.arrow").read_all().to_pylist(),
        "jsonl": [exact(line) for line in (folder / "jsonl/in.jsonl").read_text().splitlines()],
        "json": exact((folder / "json/in.json").read_text()),
        "xlsx": excel(folder / "a.xlsx"),
        "sqlite": sqlite(folder / "a.sqlite"),
    }
    source = meant(exact((folder / "in.json").read_text()))
    for name, rows in formats.items():
        assert meant(rows) == source, f"{name}: {meant(rows)} differs from {source}"
    print(len(formats), "formats agree")


if __name__ == "__main__":
    path = Path(sys.argv[1])
    if path.suffix == ".parquet":
        older_parquet_reader_agrees(path)
    else:
        main(path)
