"""With a hosted agent's credential in CAIRN_TOKEN: python bot.py ana "I am on call this week." """

import sys

from cairn_memory import Client

user, message = sys.argv[1:]
with Client() as cairn:
    memory = cairn.for_subject(user)
    print(memory.recall(query=message)["context"] or "I remember nothing about that yet.")
    memory.store(text=message)
