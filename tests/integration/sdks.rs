//! Each SDK's own checks, with its built package against the real server.

use std::process::Command;

use crate::support::{Org, shared};

fn check(sdk: &str) {
    let org = Org::new();
    let owner = org.with_role("owner");
    let output = Command::new(format!("{}/../{sdk}/check", env!("CARGO_MANIFEST_DIR")))
        .env("CAIRN_URL", &shared().url)
        .env("CAIRN_TOKEN", owner.token.as_ref().unwrap())
        .env("CAIRN_AGENT_TOKEN", org.agent(&owner, "assistant").token.unwrap())
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&[output.stdout, output.stderr].concat())
    );
}

#[test]
fn python() {
    check("sdk-python");
}

#[test]
fn dotnet() {
    check("sdk-dotnet");
}

#[test]
fn typescript() {
    check("sdk-typescript");
}
