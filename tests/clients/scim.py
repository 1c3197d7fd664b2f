"""Runs scim2-tester against a service, and prints what it found: scim.py URL TOKEN."""

import json
import sys

from httpx2 import Client
from scim2_client.engines.httpx2 import SyncSCIMClient
from scim2_tester import check_server

url, token = sys.argv[1:]
client = SyncSCIMClient(Client(base_url=url, headers={"Authorization": f"Bearer {token}"}))
results = check_server(client, seed=1)
print(json.dumps([{"status": r.status.name, "check": r.title, "why": r.reason} for r in results]))
