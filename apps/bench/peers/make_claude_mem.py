"""Writes a database in claude-mem's form from lines on stdin: make_claude_mem.py FILE ROWS."""

import json
import random
import sqlite3
import sys


def main(path: str, rows: int) -> None:
    lines = sys.stdin.read().splitlines()
    pick = random.Random(8)

    def row(number: int) -> tuple[str, str, str, str, str, str, int]:
        files = [f"src/module{pick.randrange(400)}/file{pick.randrange(40)}.ts" for _ in range(2)]
        return (
            f"project{number % 20}",
            pick.choice(lines)[:60],
            " ".join(pick.sample(lines, 3)),
            json.dumps([line[:120] for line in pick.sample(lines, 3)]),
            json.dumps(pick.sample(["how-it-works", "gotcha", "pattern", "trade-off"], 2)),
            json.dumps(files),
            1_760_000_000_000 + number * 60_000,
        )

    with sqlite3.connect(path) as database:
        database.execute(
            "CREATE TABLE observations (id INTEGER PRIMARY KEY, type,"
            " project, title, narrative, facts, concepts, files_read, created_at_epoch)"
        )
        database.executemany(
            "INSERT INTO observations VALUES (NULL, 'discovery', ?, ?, ?, ?, ?, ?, ?)",
            map(row, range(rows)),
        )


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
