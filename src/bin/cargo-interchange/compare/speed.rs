//! The speed-up and its spread.

use super::runner::Run;
use crate::shell::seconds;
use serde::Serialize;

#[derive(Serialize)]
pub struct Speed {
    runs: usize,
    seconds_without_plugin: Spread,
    seconds_with_plugin: Spread,
    /// Over the pairs of runs that followed each other.
    speedup: Spread,
}

#[derive(Serialize, Clone, Copy, Debug, PartialEq)]
struct Spread {
    median: f64,
    min: f64,
    max: f64,
}

impl Spread {
    fn of(values: impl Iterator<Item = f64>) -> Self {
        let mut values: Vec<_> = values.collect();
        values.sort_by(f64::total_cmp);
        let last = values.len() - 1;
        Self { median: values[last / 2].midpoint(values[last.div_ceil(2)]), min: values[0], max: values[last] }
    }

    fn text(self, show: impl Fn(f64) -> String) -> String {
        format!("{} (from {} to {})", show(self.median), show(self.min), show(self.max))
    }
}

impl Speed {
    pub fn of(plain: &[Run], changed: &[Run]) -> Self {
        let time = |run: &Run| run.time.as_secs_f64();
        Self {
            runs: changed.len(),
            seconds_without_plugin: Spread::of(plain[..changed.len()].iter().map(time)),
            seconds_with_plugin: Spread::of(changed.iter().map(time)),
            speedup: Spread::of(plain.iter().zip(changed).map(|(plain, changed)| time(plain) / time(changed))),
        }
    }

    pub fn lines(&self) -> [(&'static str, String); 3] {
        let doubt = if self.speedup.min <= 1.0 && self.speedup.max >= 1.0 { "; that is within the noise" } else { "" };
        let speedup = self.speedup.text(|ratio| format!("{ratio:.2}x"));
        [
            ("Without", self.seconds_without_plugin.text(seconds)),
            ("With", self.seconds_with_plugin.text(seconds)),
            ("Speed-up", format!("{speedup}, the median of {} pairs of runs{doubt}", self.runs)),
        ]
    }
}

#[cfg(test)]
mod tests {
    use super::Spread;

    #[test]
    fn the_median_of_an_even_count_lies_between_two_values() {
        assert_eq!(Spread::of([4.0, 1.0, 9.0, 2.0].into_iter()), Spread { median: 3.0, min: 1.0, max: 9.0 });
        assert_eq!(Spread::of([4.0, 1.0, 9.0].into_iter()).median, 4.0);
    }
}
