#!/usr/bin/env python3
"""Prints the licence notices of the crates and npm packages that Cairn is built from."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
NOTICE_NAME = re.compile(
    r"(?!.*\.(rs|jsx?|mjs|ts|map|json|py)$)(.*\.)?((un)?licen[cs]e|copying|copyright|notice)",
    re.IGNORECASE,
)
RULE = "=" * 80
PREFACE = """\
Cairn is built from the libraries below. Each one's source is published, under that name and
version, in the package registry of its language. The texts that they come with follow the list.
One that comes with none is under the standard text of the licence named, as is Rust's standard
library (MIT OR Apache-2.0).
"""


@dataclass(frozen=True, order=True)
class Library:
    title: str
    terms: str
    texts: frozenset[str]


def run(command: str, folder: Path = ROOT) -> str:
    return subprocess.check_output(command.split(), cwd=folder, text=True)


def notice_files(folder: Path) -> Iterator[bytes]:
    """Also those of what a library bundles, such as C sources or the zipped Swagger UI."""
    for parent, folders, names in os.walk(folder):
        if "node_modules" in folders:
            folders.remove("node_modules")
        yield from (Path(parent, name).read_bytes() for name in names if NOTICE_NAME.match(name))
    for path in folder.glob("res/*.zip"):
        with zipfile.ZipFile(path) as archive:
            for member in archive.infolist():
                if NOTICE_NAME.match(Path(member.filename).name) and not member.is_dir():
                    yield archive.read(member)


def library(title: str, licence: str | None, authors: list[str], folder: Path) -> Library:
    files = (file.decode(errors="replace").replace("\r\n", "\n") for file in notice_files(folder))
    texts = frozenset(file.strip("\n") for file in files)
    terms = licence or "see its text"
    if authors and not texts:
        terms += f", by {', '.join(authors)}"
    return Library(title, terms, texts)


def crates() -> Iterator[Library]:
    # Build dependencies count, since some put files of their own into the program.
    tree = run("cargo tree --locked -p cairn-server -p cairn-cli --edges no-dev --prefix none")
    shipped = {" ".join(line.split()[:2]) for line in tree.splitlines()}
    metadata = run("cargo metadata --locked --format-version 1 --filter-platform host-tuple")
    for crate in json.loads(metadata)["packages"]:
        title = f"{crate['name']} v{crate['version']}"
        if crate["source"] and title in shipped:
            folder = Path(crate["manifest_path"]).parent
            yield library(f"{title} (Rust)", crate["license"], crate["authors"], folder)


def npm_packages() -> Iterator[Library]:
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch)
        for name in ("package.json", "package-lock.json"):
            shutil.copy(ROOT / "frontend" / name, copy)
        run("npm ci --omit=dev --ignore-scripts --no-audit --prefer-offline", copy)
        lock = json.loads((copy / "package-lock.json").read_text())
        for path, package in lock["packages"].items():
            if path and (copy / path).is_dir():
                title = f"{path.rpartition('node_modules/')[2]} v{package['version']} (npm)"
                yield library(title, package.get("license"), [], copy / path)


def main() -> None:
    lines = [PREFACE]
    titles_by_text: dict[str, list[str]] = defaultdict(list)
    for each in sorted({*crates(), *npm_packages()}):
        lines.append(f"{each.title}: {each.terms}")
        for text in sorted(each.texts):
            titles_by_text[text].append(each.title)
    for text, titles in titles_by_text.items():
        lines += ["", RULE, *titles, RULE, "", text]
    sys.stdout.buffer.write("\n".join([*lines, ""]).encode())


if __name__ == "__main__":
    main()
