#!/usr/bin/env python3
"""Fails if a package that the console is built from has a licence outside the allow-list."""

import argparse
import json
import sys
import tomllib
from pathlib import Path


def is_allowed(licence: str, allowed: list[str]) -> bool:
    """Takes a name or a choice of names. Any other expression must be listed as it is."""
    if licence in allowed:
        return True
    choices = licence.strip("()").split(" OR ")
    return " AND " not in licence and any(choice in allowed for choice in choices)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("policy", type=Path, help="deny.toml")
    parser.add_argument("lock", type=Path, help="package-lock.json")
    arguments = parser.parse_args()
    allowed = tomllib.loads(arguments.policy.read_text())["licenses"]["allow"]
    licences = {
        path: package.get("license", "no licence")
        for path, package in json.loads(arguments.lock.read_text())["packages"].items()
        if path and not package.get("dev")
    }
    refusals = [
        f"{path}: {licence} is not allowed by {arguments.policy}"
        for path, licence in licences.items()
        if not is_allowed(licence, allowed)
    ]
    if refusals:
        sys.exit("\n".join(refusals))


if __name__ == "__main__":
    main()
