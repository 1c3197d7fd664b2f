//! Builds the console with npm, in a copy, so that the sources stay untouched.

use std::{
    env,
    fmt::Write,
    fs, io,
    path::{Path, PathBuf},
    process::Command,
};

const SOURCES: [&str; 6] =
    ["src", "index.html", "package.json", "package-lock.json", "tsconfig.json", "vite.config.js"];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let (sources, copy) = (Path::new("../../frontend"), out.join("console"));
    fs::create_dir_all(&copy)?;
    let _ = fs::remove_dir_all(copy.join("src"));
    for name in SOURCES {
        println!("cargo::rerun-if-changed={}", sources.join(name).display());
        copy_all(&sources.join(name), &copy.join(name))?;
    }
    let (wanted, installed) =
        (fs::read(copy.join("package-lock.json"))?, copy.join("node_modules/installed"));
    if fs::read(&installed).ok().as_ref() != Some(&wanted) {
        npm(&copy, &["ci", "--omit=dev", "--ignore-scripts", "--no-audit"])?;
        fs::write(installed, wanted)?;
    }
    npm(&copy, &["run", "build"])?;

    let mut assets = String::from("&[");
    for file in fs::read_dir(copy.join("dist/assets"))? {
        let (path, name) = file.map(|file| (file.path(), file.file_name()))?;
        write!(assets, "({name:?}, include_bytes!({path:?})),")?;
    }
    Ok(fs::write(out.join("assets.rs"), assets + "]")?)
}

fn copy_all(from: &Path, to: &Path) -> io::Result<()> {
    if from.is_file() {
        return fs::copy(from, to).map(drop);
    }
    fs::create_dir_all(to)?;
    fs::read_dir(from)?.try_for_each(|entry| {
        entry.and_then(|entry| copy_all(&entry.path(), &to.join(entry.file_name())))
    })
}

fn npm(folder: &Path, arguments: &[&str]) -> Result<(), String> {
    match Command::new("npm").args(arguments).current_dir(folder).status() {
        Ok(status) if status.success() => Ok(()),
        outcome => Err(format!(
            "building the console needs Node 20.19 or later, and `npm {}` gave {outcome:?}",
            arguments.join(" ")
        )),
    }
}
