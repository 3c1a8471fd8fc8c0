//! Passes on what Cargo prints to standard error, but for one line.

use anstream::{AutoStream, ColorChoice};
use std::{
    io::{self, BufRead, BufReader, Read, Write},
    mem,
};

/// The arguments that make Cargo print to a pipe what it would print to our standard error.
pub fn terminal_arguments(shows_progress: bool) -> Vec<String> {
    let mut settings = Vec::new();
    if AutoStream::choice(&io::stderr()) != ColorChoice::Never {
        settings.push("term.color='always'".to_owned());
    }
    if let Some(size) =
        rustix::termios::tcgetwinsize(io::stderr()).ok().filter(|size| shows_progress && size.ws_col > 0)
    {
        settings.extend(["term.progress.when='always'".to_owned(), format!("term.progress.width={}", size.ws_col)]);
    }
    settings.into_iter().flat_map(|setting| ["--config".to_owned(), setting]).collect()
}

/// Drops the lines that contain `unwanted`. A progress bar ends in a carriage return, and is shown at once.
pub fn all_but(unwanted: &str, from: impl Read, mut to: impl Write) -> io::Result<()> {
    let (mut from, mut line) = (BufReader::new(from), Vec::new());
    loop {
        let available = from.fill_buf()?;
        let end = available.iter().position(|byte| b"\r\n".contains(byte));
        let count = end.map_or(available.len(), |end| end + 1);
        line.extend_from_slice(&available[..count]);
        from.consume(count);
        if end.is_some() || count == 0 {
            let line = mem::take(&mut line);
            if !String::from_utf8_lossy(&line).contains(unwanted) {
                to.write_all(&line)?;
            }
        }
        if count == 0 {
            return Ok(());
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_the_unwanted_line_is_dropped() {
        let mut shown = Vec::new();
        super::all_but("runner", &b"one\nbar\rthe runner\nlast"[..], &mut shown).unwrap();
        assert_eq!(shown, b"one\nbar\rlast");
    }
}
