"""Run by `check` in an environment that has only the SDK."""

import uuid

from cairn_memory import Client

with Client() as cairn:
    workspace = uuid.uuid4().hex
    memory = cairn.store(text="Deploys freeze on Fridays.", workspace=workspace)
    found = cairn.recall(query="When do deploys freeze?", filter={"workspace": workspace})
    assert [item["id"] for item in found["items"]] == [memory["id"]]
    cairn.erase(memory["id"])
