"""Times inputs that could grow faster than their size, at one and ten times it, as a Markdown table."""

import json
import random
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from bench import ROWSMITH, TARGET

WORK = TARGET / "bench" / "growth"
MB = 1_000_000
ITEM = '{"sku":"A-1042","qty":3,"price":19.95,"note":"left at the gate"}'
BLOCK = 10_000


def items(size: int) -> Iterator[str]:
    """The members of a list of about `size` bytes."""
    block = ",".join([ITEM] * BLOCK)
    yield block
    for _ in range(size // len(block) - 1):
        yield "," + block


def list_in_record(size: int) -> Iterator[str]:
    yield '[{"id":1,"l":['
    yield from items(size)
    yield '],"after":2}]'


def lists_in_documents(size: int) -> Iterator[str]:
    for number in range(4):
        yield f'{{"id":{number},"l":['
        yield from items(size // 4)
        yield '],"after":2}\n'


def long_root_value(rows: int) -> Iterator[str]:
    yield json.dumps({"terms": "x" * 100_000, "rows": [{"n": number} for number in range(rows)]})


def long_root_list(size: int) -> Iterator[str]:
    yield '{"rows":['
    yield from items(size * 9 // 10)
    yield '],"others":['
    yield from items(size // 10)
    yield "]}"


def wide(fields: int, seed: int) -> Iterator[str]:
    """Two tables, since the old and the new fields of one would pass its limit."""
    rng = random.Random(seed)

    def table() -> list[dict[str, int]]:
        keys = ["".join(rng.choices("abcdefghiklmnoprstuv", k=10)) for _ in range(fields // 2)]
        return [dict.fromkeys(keys, 1), dict.fromkeys(keys, 2)]

    yield json.dumps({"a": table(), "b": table()})


def nested_ids(depth: int) -> Iterator[str]:
    yield "".join(f'{{"{20_000_000 + level}":' for level in range(depth)) + '{"v":1}' + "}" * depth


def posts_and_people(count: int) -> Iterator[str]:
    posts = [{"by": number * 7 % count} for number in range(count)]
    people = [{"id": number, "name": f"name {number}"} for number in range(count)]
    yield json.dumps({"posts": posts, "people": people})


def parallel_lists(rows: int) -> Iterator[str]:
    columns = {"time": list(range(rows)), "rain": [1.5] * rows, "wind": ["north"] * rows}
    yield json.dumps({"hourly": columns})


def frame_by_columns(rows: int) -> Iterator[str]:
    cells = {"rain": 1.5, "wind": "north", "dry": False}
    yield json.dumps({name: dict.fromkeys(range(rows), cell) for name, cell in cells.items()})


def cube(cells: int) -> Iterator[str]:
    sizes = {"area": 100, "year": 100, "kind": cells // 10_000}
    dimensions = {
        name: {"category": {"index": [f"{name} {number}" for number in range(size)]}}
        for name, size in sizes.items()
    }
    outline = {"id": list(sizes), "size": list(sizes.values()), "dimension": dimensions}
    yield json.dumps({**outline, "value": [1.5] * cells})


def looking_up(field: str, settings: str = "") -> str:
    """A command that writes a project of posts with this further field."""
    fields = f'(name: "by", path: "by", type: Integer), (name: "name", {field})'
    posts = f'(name: "posts", path: "/posts[]", fields: [{fields}])'
    start = 'version: 1, source: File(paths: ["in.json"]), output: (to: "out")'
    return f"cat > p.ron <<'END'\nProject({start}, transactions: [{posts}], {settings})\nEND"


def people(count: int) -> Iterator[str]:
    yield json.dumps({str(number): f"name {number}" for number in range(count)})


@dataclass
class Case:
    name: str
    # The smaller of the two, and what it counts.
    size: int
    unit: str
    text: Callable[[int], Iterator[str]]
    command: str
    setup: str = "rowsmith detect in.json -o p.ron"
    sample: Callable[[int], Iterator[str]] | None = None


RUN = "rowsmith run p.ron --quiet"
ABSOLUTE = """rowsmith detect in.json -o p.ron --entry '/rows[]' --exclude others
sed -i 's|(name: "qty"|(name: "others", path: "/others[]/count()", type: Integer), &|' p.ron"""
ROWS = "rowsmith detect in.json -o p.ron --arrays rows"
SAMPLED = "rowsmith detect sample.json -o p.ron --not-keyed a,b"
CASES = [
    Case("A list in one record", 100, "MB", lambda size: list_in_record(size * MB), RUN),
    Case("The same, by `convert`", 100, "MB", lambda size: list_in_record(size * MB),
         "rowsmith convert in.json --to out --quiet", "true"),
    Case("The same, as one flat table", 100, "MB", lambda size: list_in_record(size * MB), RUN, ROWS),
    Case("The same, under `Reject`, to Parquet", 100, "MB", lambda size: list_in_record(size * MB),
         RUN + " --on-error reject --format parquet"),
    Case("A list in each of four documents", 100, "MB", lambda size: lists_in_documents(size * MB), RUN,
         "rowsmith detect in.json -o p.ron --entry /"),
    Case("A value of 100 kB on every row, to Parquet", 3_000, "rows", long_root_value,
         RUN + " --format parquet", ROWS),
    Case("An absolute field over a tenth of the file", 20, "MB", lambda size: long_root_list(size * MB),
         RUN, ABSOLUTE),
    Case("A lookup of each row in a list of the document", 100_000, "items", posts_and_people, RUN,
         looking_up('path: "/people[id=$by]/name"')),
    Case("A lookup of each row in a file of codes", 100_000, "items", posts_and_people, RUN,
         looking_up("formula: \"lookup('l', by)\"",
                    'ignore: ["people"], lookups: [(name: "l", file: "sample.json")]'), people),
    Case("Three parallel lists", 100_000, "rows", parallel_lists, RUN),
    Case("A data frame of three columns, by columns", 100_000, "rows", frame_by_columns, RUN),
    Case("A cube of three dimensions", 100_000, "cells", cube, RUN),
    Case("`refresh` with every key renamed", 1_500, "fields", lambda size: wide(size, 1),
         "rowsmith refresh p.ron in.json || [ $? = 3 ]", SAMPLED, lambda size: wide(size, 2)),
    Case("`Add` with every key renamed", 1_500, "fields", lambda size: wide(size, 1),
         RUN + " in.json --on-new-field add", SAMPLED, lambda size: wide(size, 2)),
    Case("`detect` of wide records", 1_500, "fields", lambda size: wide(size, 1),
         "rowsmith detect in.json --not-keyed a,b", "true"),
    Case("`detect` of nested ids as keys", 50, "levels", nested_ids, "rowsmith detect in.json", "true"),
]  # fmt: skip


def measured(case: Case, size: int) -> str:
    shutil.rmtree(WORK, ignore_errors=True)
    WORK.mkdir(parents=True)
    for name, text in [("in.json", case.text), ("sample.json", case.sample)]:
        if text:
            with (WORK / name).open("w") as file:
                file.writelines(text(size))
    environment = {"PATH": f"{ROWSMITH.parent}:/usr/bin:/bin"}
    subprocess.run(["bash", "-ec", case.setup], cwd=WORK, env=environment, check=True, capture_output=True)
    subprocess.run(["sync"], check=True)
    timed = ["time", "--format=%e %M", "bash", "-ec", case.command]
    done = subprocess.run(timed, cwd=WORK, env=environment, check=True, capture_output=True)
    seconds, kilobytes = done.stderr.split()[-2:]
    return f"{float(seconds):.2f} s, {int(kilobytes) // 1000} MB"


def main() -> None:
    """A word after `growth` picks the cases that have it in their name."""
    print("| Input | Size | At that size | At ten times |\n|---|---|---|---|")
    for case in CASES:
        if all(word in case.name for word in sys.argv[2:]):
            small, large = measured(case, case.size), measured(case, case.size * 10)
            print(f"| {case.name} | {case.size:,} {case.unit} | {small} | {large} |", flush=True)
    shutil.rmtree(WORK, ignore_errors=True)


if __name__ == "__main__":
    main()
