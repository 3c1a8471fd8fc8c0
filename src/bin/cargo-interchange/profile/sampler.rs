//! Finds where a running program spends its processor time, by stopping its threads now and then.
//!
//! It uses `ptrace`, which a parent may use on its child where `perf_event_open` is mostly forbidden.

use itertools::Itertools;
use nix::{
    sys::{
        ptrace,
        wait::{Id, WaitPidFlag, waitid},
    },
    unistd::Pid,
};
use std::{
    fs,
    ops::Range,
    path::{Path, PathBuf},
    process::Child,
    thread,
    time::{Duration, Instant},
};

/// The time between samples grows with the run, from the first of these to the second.
const SHORTEST_INTERVAL: Duration = Duration::from_millis(1);
const LONGEST_INTERVAL: Duration = Duration::from_millis(50);
const INTERVALS: u32 = 100;

pub struct Sample {
    /// The place in the executable's file, unless the thread was in a shared library.
    pub offset: Option<u64>,
    /// The time that it stands for.
    pub time: Duration,
}

/// Returns when the child has ended, which the caller must still wait for. `None` if its threads cannot be stopped.
pub fn follow(child: &Child, executable: &Path) -> Option<Vec<Sample>> {
    let process = PathBuf::from(format!("/proc/{}", child.id()));
    let (executable, start) = (executable.canonicalize().ok()?, Instant::now());
    let (mut samples, mut code, mut failures) = (Vec::new(), Vec::new(), 0);
    loop {
        let time = (start.elapsed() / INTERVALS).clamp(SHORTEST_INTERVAL, LONGEST_INTERVAL);
        thread::sleep(time);
        let threads = threads(&process)?;
        if threads.iter().all(|(_, state)| matches!(state, 'Z' | 'X')) {
            // A thread may end just before it is stopped.
            return (!samples.is_empty() || failures < 3).then_some(samples);
        }
        if code.is_empty() {
            code = mappings(&process, &executable);
        }
        for (id, _) in threads.into_iter().filter(|(_, state)| *state == 'R') {
            let Some(address) = instruction(id) else {
                failures += 1;
                continue;
            };
            let mapping = code.iter().find(|(range, _)| range.contains(&address));
            samples.push(Sample { offset: mapping.map(|(range, offset)| address - range.start + offset), time });
        }
    }
}

/// Each thread with the letter of its state.
fn threads(process: &Path) -> Option<Vec<(Pid, char)>> {
    let thread = |entry: fs::DirEntry| {
        let status = fs::read(entry.path().join("stat")).ok()?;
        // The state follows the name, which is in brackets and may hold anything.
        let state = *status.rsplit(|&byte| byte == b')').next()?.get(1)?;
        Some((Pid::from_raw(entry.file_name().to_str()?.parse().ok()?), char::from(state)))
    };
    Some(fs::read_dir(process.join("task")).ok()?.flatten().filter_map(thread).collect())
}

/// The addresses of the executable's code, each range with its place in the file.
fn mappings(process: &Path, executable: &Path) -> Vec<(Range<u64>, u64)> {
    let (maps, name) = (fs::read(process.join("maps")).unwrap_or_default(), executable.to_string_lossy());
    let mapping = |line: &str| {
        let number = |text| u64::from_str_radix(text, 16).ok();
        let [start, end, rights, offset] = line.splitn(2, '-').flat_map(|part| part.split(' ')).next_array()?;
        rights.contains('x').then_some((number(start)?..number(end)?, number(offset)?))
    };
    String::from_utf8_lossy(&maps).lines().filter(|line| line.ends_with(&*name)).filter_map(mapping).collect()
}

/// The address of the instruction that a thread is at.
///
/// The tracer is a thread of its own that takes no event. When it ends, the kernel lets the program go on as if nothing
/// had happened, with any signal or exit status that came in between.
fn instruction(id: Pid) -> Option<u64> {
    let trace = move || {
        ptrace::seize(id, ptrace::Options::empty()).and_then(|()| ptrace::interrupt(id)).ok()?;
        _ = waitid(
            Id::Pid(id),
            WaitPidFlag::WEXITED | WaitPidFlag::WSTOPPED | WaitPidFlag::WNOWAIT | WaitPidFlag::__WALL,
        );
        program_counter(id)
    };
    thread::spawn(trace).join().ok()?
}

fn program_counter(id: Pid) -> Option<u64> {
    #[cfg(target_arch = "x86_64")]
    return Some(ptrace::getregs(id).ok()?.rip);
    #[cfg(target_arch = "aarch64")]
    return Some(ptrace::getregs(id).ok()?.pc);
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    return None;
}
