//! Our standard input, which each run of a program gets from its start.
//!
//! It is read only as a run takes it, since it may never end, or never come.

use std::{
    io::{self, IsTerminal, Read, Write},
    process::{Child, ChildStdin},
    sync::{Arc, Condvar, Mutex},
    thread,
};

#[derive(Default)]
pub struct Input {
    state: Mutex<Spooled>,
    changed: Condvar,
}

#[derive(Default)]
struct Spooled {
    chunks: Vec<Arc<[u8]>>,
    wanted: usize,
    ended: bool,
}

impl Input {
    /// What a pipe holds on Linux.
    const CHUNK: usize = 64 * 1024;

    /// `None` for a terminal, which each run reads for itself.
    pub fn of_stdin() -> Option<Arc<Self>> {
        (!io::stdin().is_terminal()).then(Self::spool)
    }

    /// Feeds a child whose input is a pipe.
    pub fn give_to(self: &Arc<Self>, child: &mut Child) {
        if let Some(pipe) = child.stdin.take() {
            let input = self.clone();
            thread::spawn(move || input.feed(pipe));
        }
    }

    fn spool() -> Arc<Self> {
        let input = Arc::<Self>::default();
        let shared = input.clone();
        thread::spawn(move || {
            let mut buffer = vec![0; Self::CHUNK];
            loop {
                drop(shared.changed.wait_while(shared.state.lock().ok()?, |state| state.wanted <= state.chunks.len()));
                let count = io::stdin().read(&mut buffer).unwrap_or(0);
                let mut state = shared.state.lock().ok()?;
                state.chunks.extend((count > 0).then(|| buffer[..count].into()));
                state.ended = count == 0;
                shared.changed.notify_all();
                if state.ended {
                    return Some(());
                }
            }
        });
        input
    }

    /// Returns when the input ends or the program is gone.
    fn feed(&self, mut pipe: ChildStdin) -> Option<()> {
        (0..).try_for_each(|index| {
            let mut state = self.state.lock().ok()?;
            state.wanted = state.wanted.max(index + 1);
            self.changed.notify_all();
            let is_awaited = |state: &mut Spooled| !state.ended && state.chunks.len() <= index;
            let chunk = self.changed.wait_while(state, is_awaited).ok()?.chunks.get(index).cloned()?;
            pipe.write_all(&chunk).ok()
        })
    }
}
