//! What each named input of the test programs must lead to.

/// Which copy of a changed nest the guard must choose.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Expected {
    Reordered,
    Original,
    /// The original, which panics or throws.
    Stop,
    /// Both are right, or the nest does not run at all.
    Either,
}

pub fn expected(input: &str) -> Expected {
    match input {
        "large" | "longer-rows" | "section" | "shuffled-100" | "shuffled-50000" => Expected::Reordered,
        "ties" | "nans" | "empty-rows" => Expected::Reordered,
        "by-columns" | "empty-window" => Expected::Either,
        "tiny" | "best-order" | "overlap" | "small-pitch" | "zero-pitch" | "negative-pitch" => Expected::Original,
        "repeated-row" | "overlapping-rows" | "shared-row" => Expected::Original,
        "one-long-row" | "table-in-output" | "negative-entry" | "huge-entry" => Expected::Original,
        "short-table" | "endless-row" => Expected::Stop,
        "short-input" | "short-output" | "ragged-input" | "ragged-output" | "huge-pitch" => Expected::Stop,
        "one" | "no-rows" | "no-columns" | "same-operand" | "packed-triangle" => Expected::Either,
        "short-last-row" | "one-more" | "one-row" | "half-a-row" | "two-rows" => Expected::Either,
        _ => panic!("nothing says what to expect of the input `{input}`"),
    }
}
