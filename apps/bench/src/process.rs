//! A process's memory, as Linux reports it.

use anyhow::{Context, Result};

pub fn peak_megabytes(pid: u32) -> Result<u64> {
    megabytes(pid, "VmHWM:")
}

pub fn resident_megabytes(pid: u32) -> Result<u64> {
    megabytes(pid, "VmRSS:")
}

fn megabytes(pid: u32, field: &str) -> Result<u64> {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status"))?;
    let line = status.lines().find_map(|line| line.strip_prefix(field));
    let kibibytes: u64 =
        line.context("no memory is reported")?.trim_end_matches("kB").trim().parse()?;
    Ok(kibibytes * 1024 / 1_000_000)
}
