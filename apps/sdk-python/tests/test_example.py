import json
import os
import subprocess
import sys
from pathlib import Path

from cairn_memory import Client

EXAMPLE = Path(__file__).parent.parent / "examples/second_brain.py"


def brain(*arguments, typed=""):
    command = [sys.executable, EXAMPLE, *arguments]
    return subprocess.check_output(command, input=typed, text=True, timeout=120)


def test_the_second_brain(tmp_path, unique):
    birthday = f"The birthday of {unique} is on 3 March."
    assert "Kept." in brain("jot", birthday, "--tag", unique)
    assert birthday in brain("ask", f"When is the birthday of {unique}?")
    assert birthday in brain("recent", "--tag", unique)

    (tmp_path / "photo.png").write_bytes(b"\x89PNG\0")
    (tmp_path / "soup.md").write_text(f"# Soup\n\nSimmer the {unique} for an hour.")
    assert "soup.md: 1 stored" in brain("add", tmp_path / "photo.png", tmp_path / "soup.md")

    with Client() as cairn:
        cairn.with_token(os.environ["CAIRN_AGENT_TOKEN"]).store(text=f"I like {unique}.")
        first = cairn.review_queue()["items"][0]["memory"]
        assert first["text"] in brain("review", typed="a\n")
        assert cairn.get(first["id"])["review"] == "reviewed"

    brain("backup", tmp_path / "brain.jsonl")
    pages = map(json.loads, (tmp_path / "brain.jsonl").read_text().splitlines())
    assert birthday in [memory["text"] for page in pages for memory in page["memories"]]


def test_the_bot_remembers_each_user_apart(hosted, monkeypatch):
    monkeypatch.setenv("CAIRN_TOKEN", hosted["token"])
    bot = EXAMPLE.with_name("bot.py")

    def say(user, message):
        return subprocess.check_output([sys.executable, bot, user, message], text=True, timeout=120)

    assert "nothing" in say("ana", "My bicycle is a green Brompton.")
    assert "Brompton" in say("ana", "Which bicycle do I have?")
    assert "Brompton" not in say("ben", "Which bicycle do I have?")
    assert len(bot.read_text().splitlines()) <= 12
