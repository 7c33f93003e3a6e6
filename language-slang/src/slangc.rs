//! Finding and running the Slang compiler.

use rhi_abi::sdk::{Error, Result};
use std::{
    env::{self, consts::EXE_SUFFIX},
    fs::{self, File},
    path::{self, Path, PathBuf},
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};

const FOLDER_VARIABLE: &str = "RHI_SLANG_DIR";
/// A large shader takes a few seconds. One whose macros or templates never end would take all the memory.
const PATIENCE: Duration = Duration::from_secs(60);

fn find() -> Result<PathBuf> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty());
    let (folders, searched) = match variable(FOLDER_VARIABLE) {
        Some(folder) => (vec![PathBuf::from(&folder)], format!("{folder:?}, which {FOLDER_VARIABLE} names")),
        None => {
            let beside = env::current_exe().ok().map(|program| program.with_file_name(""));
            let sdk = variable("VULKAN_SDK").map(|sdk| Path::new(&sdk).join("bin"));
            let path = variable("PATH").unwrap_or_default();
            let folders = beside.into_iter().chain(env::split_paths(&path)).chain(sdk);
            // A relative entry of `PATH` would run a program from the working directory.
            (folders.filter(|folder| folder.is_absolute()).collect(), "the program's folder, PATH or VULKAN_SDK".into())
        }
    };
    let found = folders.iter().map(|folder| folder.join(format!("slangc{EXE_SUFFIX}"))).find(|file| file.is_file());
    found.and_then(|file| path::absolute(file).ok()).ok_or_else(|| {
        Error::unsupported(format_args!(
            "HLSL and Slang need the Slang compiler, and there is no slangc in {searched}. Install the Vulkan SDK or a \
             release of Slang, or run `pip install --no-deps slangtorch`; then put its `bin` folder on PATH or in \
             {FOLDER_VARIABLE}"
        ))
    })
}

/// Runs it in `folder`. Gives what it printed as its result, or else its messages.
pub(crate) fn run(folder: &Path, arguments: &[&str]) -> Result<Result<String, String>> {
    let (program, [output, messages]) = (find()?, ["output", "messages"].map(|name| folder.join(name)));
    let failure = |error| Error::failed(format_args!("cannot run {}: {error}", program.display()));
    let mut command = Command::new(&program);
    command.args(arguments).current_dir(folder).stdin(Stdio::null());
    command.stdout(File::create(&output).map_err(failure)?).stderr(File::create(&messages).map_err(failure)?);
    // Otherwise a game without a console would flash one.
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(&mut command, 0x0800_0000);
    let (mut child, start) = (command.spawn().map_err(failure)?, Instant::now());
    let status = loop {
        if let Some(status) = child.try_wait().map_err(failure)? {
            break status;
        }
        if start.elapsed() > PATIENCE {
            child.kill().and_then(|()| child.wait()).map_err(failure)?;
            return Err(Error::failed(format_args!("the Slang compiler had not finished after {PATIENCE:?}")));
        }
        thread::sleep(Duration::from_millis(2));
    };
    let read = |file| fs::read(file).map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).map_err(failure);
    Ok(match read(&messages)? {
        _ if status.success() => Ok(read(&output)?),
        messages if messages.is_empty() => Err(format!("the Slang compiler ended with {status}")),
        messages => Err(messages),
    })
}
