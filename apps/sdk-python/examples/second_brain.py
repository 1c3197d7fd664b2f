"""A personal second brain: jot things down, add files, ask, and review what your agents wrote.

Set CAIRN_URL, and CAIRN_TOKEN to your own token, then:

    python second_brain.py jot "Mia's birthday is on 3 March." --tag family
    python second_brain.py add notes/*.md
    python second_brain.py ask "When is Mia's birthday?"
    python second_brain.py recent --tag family
    python second_brain.py review
    python second_brain.py backup brain.jsonl
"""

import argparse
import json
import sys
from pathlib import Path

from cairn_memory import CairnError, Client, InvalidRequestError, routes
from cairn_memory.types import QueueEntry

DECISIONS = {"a": "approve", "r": "reject"}


def jot(cairn: Client, text: str, tag: list[str]) -> None:
    memory = cairn.store(text=text, tags=tag, similar=True)
    print("Kept.")
    for earlier in memory.get("similar") or []:
        print(f"Close to: {earlier['text']}")


def add(cairn: Client, files: list[Path]) -> None:
    for file in files:
        try:
            uploaded = cairn.call(routes.upload_file(file.read_bytes(), name=file.name))
        except InvalidRequestError as error:
            print(f"{file.name}: {error.detail}")
            continue
        print(f"{file.name}: {len(uploaded['stored'])} stored, {uploaded['present']} known")
        for skipped in uploaded["skipped"]["items"]:
            print(f"  skipped: {skipped['detail']}")


def ask(cairn: Client, question: str) -> None:
    recall = cairn.recall(query=question, limit=5, token_budget=800)
    print("Nothing comes to mind." if recall["nothing_relevant"] else recall["context"])


def recent(cairn: Client, tag: str | None) -> None:
    for memory in cairn.list(about=tag, limit=10):
        print(memory["observed_at"][:10], memory.get("title") or memory["text"])


def review(cairn: Client) -> None:
    queue = cairn.review_queue(limit=20)
    print(f"{queue['total']} waiting.")
    for entry in queue["items"]:
        print(describe(entry))
        if decision := DECISIONS.get(input("[a]pprove, [r]eject or skip? ").strip().lower()):
            subject = entry.get("proposal") or entry["memory"]
            # With the revision, a memory that an agent changed meanwhile is not approved unseen.
            revision = entry["memory"]["revision"]
            cairn.review([{"id": subject["id"], "decision": decision, "revision": revision}])


def describe(entry: QueueEntry) -> str:
    lines = [entry["memory"]["text"]]
    if proposal := entry.get("proposal"):
        patch = proposal.get("patch") or {}
        lines.append(f"  Proposed: {proposal['kind']}")
        lines += [f"    {name}: {new!r}" for name, new in patch.items() if new is not None]
    if rival := entry.get("rival"):
        lines.append(f"  Against: {rival['text']}")
    return "\n".join(lines)


def backup(cairn: Client, file: Path) -> None:
    """Writes a page on each line. `import_page` takes them back."""
    with file.open("x", encoding="utf-8") as lines:
        for page in cairn.export():
            print(json.dumps(page), file=lines)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    commands = parser.add_subparsers(required=True)
    parsers = {}
    for command in (jot, add, ask, recent, review, backup):
        parsers[command] = commands.add_parser(command.__name__)
        parsers[command].set_defaults(command=command)
    parsers[jot].add_argument("text")
    parsers[jot].add_argument("--tag", action="append", default=[])
    parsers[add].add_argument("files", type=Path, nargs="+")
    parsers[ask].add_argument("question")
    parsers[recent].add_argument("--tag")
    parsers[backup].add_argument("file", type=Path)
    arguments = vars(parser.parse_args())
    try:
        with Client() as cairn:
            arguments.pop("command")(cairn, **arguments)
    except (EOFError, KeyboardInterrupt):
        print()
    except (CairnError, OSError, ValueError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
