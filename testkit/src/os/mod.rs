//! What a server needs from the operating system: a program, a process, a folder and a port.

mod folder;
mod port;
mod process;
pub(crate) mod program;
mod watchdog;

pub(crate) use folder::Folder;
pub(crate) use port::Port;
pub(crate) use process::Process;
