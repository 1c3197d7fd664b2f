"""Runs schemathesis against a server: generated.py URL TOKEN EXAMPLES."""

import sys
from pathlib import Path

from schemathesis.cli import schemathesis

url, token, examples = sys.argv[1:]
Path("schemathesis.toml").write_text('[parameters]\n"path.slug" = "handbook"\n')
checks = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_schema_conformance",
]
ending_own_access = ["revoke_credential", "remove_member", "update_member"]
calling_other_hosts = ["set_provider", "inspect_consent", "decide_consent", "connect_source"]
schemathesis(
    [
        "run",
        f"{url}/openapi.json",
        f"--header=Authorization: Bearer {token}",
        f"--checks={','.join(checks)}",
        f"--max-examples={examples}",
        f"--phases={'fuzzing' if int(examples) < 10 else 'coverage,fuzzing'}",
        "--seed=1",
        "--no-shrink",
        "--suppress-health-check=all",
        "--warnings=off",
        *(f"--exclude-operation-id={name}" for name in ending_own_access + calling_other_hosts),
    ]
)
