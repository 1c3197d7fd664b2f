//! Who Postgres runs as. It refuses root, so under root it gets a system account of its own.

use std::{
    ffi::CString,
    io,
    os::unix::{ffi::OsStrExt, process::CommandExt},
    path::Path,
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};
use nix::unistd::{self, Gid, Uid, User};

/// Not `nobody`, which other programs share.
const SYSTEM_USER: &str = "cairn-db";

#[derive(Clone, Copy)]
pub(crate) enum Account {
    Own,
    System(Uid, Gid),
}

impl Account {
    pub fn find() -> Result<Self> {
        if !Uid::effective().is_root() {
            return Ok(Self::Own);
        }
        ensure!(
            cfg!(target_os = "linux"),
            "the embedded Postgres runs under root on Linux only; run Cairn as an ordinary user"
        );
        if User::from_name(SYSTEM_USER)?.is_none() {
            eprintln!(
                "Creating the system user {SYSTEM_USER}, because Postgres does not run as root"
            );
            // The outcome is judged below: another Cairn may have won the race to create it.
            let _ = Command::new("useradd")
                .env("PATH", "/usr/sbin:/sbin:/usr/bin:/bin")
                .args([
                    "--system",
                    "--user-group",
                    "--home-dir",
                    "/nonexistent",
                    "--shell",
                    "/bin/false",
                    SYSTEM_USER,
                ])
                .status();
        }
        let user = User::from_name(SYSTEM_USER)?.with_context(|| {
            format!(
                "cannot create the user {SYSTEM_USER}; create it, or run Cairn as an ordinary user"
            )
        })?;
        Ok(Self::System(user.uid, user.gid))
    }

    /// Hands a file or a whole folder to the account, as is needed after a copy by root.
    pub fn take(self, path: &Path) -> io::Result<()> {
        use std::os::unix::fs::{MetadataExt, lchown};

        let Self::System(uid, gid) = self else { return Ok(()) };
        let metadata = path.symlink_metadata()?;
        if metadata.uid() == uid.as_raw() {
            return Ok(());
        }
        if metadata.is_dir() {
            path.read_dir()?.try_for_each(|entry| self.take(&entry?.path()))?;
        }
        lchown(path, Some(uid.as_raw()), Some(gid.as_raw()))
    }

    /// The path by which a [`command`](Self::command) reaches the folder that it starts in. The
    /// system user may have no way in from `/`, as under root's home.
    pub fn path_to(self, folder: &Path) -> &Path {
        match self {
            Self::Own => folder,
            Self::System(..) => Path::new("/proc/self/cwd"),
        }
    }

    /// A command that runs as the account, in `folder`, and does not outlive the calling thread.
    #[allow(unsafe_code)]
    pub fn command(self, program: &Path, folder: &Path) -> io::Result<Command> {
        let folder = CString::new(folder.as_os_str().as_bytes())?;
        let prepare = move || {
            unistd::chdir(folder.as_c_str())?;
            #[cfg(target_os = "linux")]
            {
                if let Self::System(uid, gid) = self {
                    unistd::setgroups(&[])?;
                    unistd::setgid(gid)?;
                    unistd::setuid(uid)?;
                }
                nix::sys::prctl::set_pdeathsig(nix::sys::signal::Signal::SIGINT)?;
            }
            Ok(())
        };
        let mut command = Command::new(program);
        // Its own process group keeps Ctrl-C from reaching it before requests have drained.
        command
            .env_clear()
            .env("LC_ALL", "C")
            .env("TZ", "UTC")
            .stdin(Stdio::null())
            .process_group(0);
        // SAFETY: the closure only makes system calls that are safe after a fork, and allocates nothing.
        unsafe { command.pre_exec(prepare) };
        Ok(command)
    }
}
