"""Stores the conversations of task.json in mem0, and writes its timed answers to answers.json.

mem0 runs in this process with no LLM (infer=False), on pgvector, with Cairn's model file.
"""

import json
import time
import uuid
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import psycopg
from mem0 import Memory
from tokenizers import Tokenizer

WINDOW_TOKENS = 256
# mem0 wants clients for an LLM and an embedder. Neither is ever called.
UNUSED = {"provider": "openai", "config": {"api_key": "unused"}}


class Embedder:
    def __init__(self, folder: Path) -> None:
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(WINDOW_TOKENS)
        options = onnxruntime.SessionOptions()
        # As in Cairn: idle threads would spin on the cores that Postgres needs.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        self.session = onnxruntime.InferenceSession(folder / "onnx/model.onnx", options)

    def embed(self, text: str, _action: str | None = None) -> list[float]:
        ids = np.array([self.tokenizer.encode(text).ids])
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        total = self.session.run(None, inputs)[0][0].sum(axis=0)
        return [float(value) for value in total / np.linalg.norm(total)]


def answer(memory: Memory, user: str, conversation: dict[str, list[str]]) -> list[dict[str, Any]]:
    for position, text in enumerate(conversation["memories"]):
        memory.add(text, user_id=user, metadata={"position": position}, infer=False)
    answers = []
    for question in conversation["questions"]:
        started = time.perf_counter()
        found = memory.search(question, top_k=10, filters={"user_id": user})
        seconds = time.perf_counter() - started
        returned = [item["metadata"]["position"] for item in found["results"]]
        answers.append({"returned": returned, "seconds": seconds})
    return answers


def main() -> None:
    task = json.loads(Path("task.json").read_text(encoding="utf-8"))
    embedder = Embedder(Path(task["model"]))
    table = f"mem0_{uuid.uuid4().hex}"
    store = {
        "connection_string": task["database_url"],
        "collection_name": table,
        "embedding_model_dims": len(embedder.embed("width")),
    }
    memory = Memory.from_config(
        {
            "vector_store": {"provider": "pgvector", "config": store},
            "llm": UNUSED,
            "embedder": UNUSED,
        }
    )
    memory.embedding_model = embedder
    try:
        answers = [
            one
            for number, conversation in enumerate(task["conversations"])
            for one in answer(memory, f"user{number}", conversation)
        ]
    finally:
        with psycopg.connect(task["database_url"]) as database:
            database.execute(f"DROP TABLE IF EXISTS {table}, {table}_entities")
    Path("answers.json").write_text(json.dumps(answers), encoding="utf-8")


if __name__ == "__main__":
    main()
