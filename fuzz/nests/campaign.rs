//! Runs many nests, in batches.
//!
//! A seed, a language and a number determine a nest, its inputs and its compiler settings, whatever else is run.

use super::dice::Dice;
use super::model::{Language, Nest, Target};
use super::report::Report;
use super::run::{Bench, Build, Compiler, Driver, Settings, Verdict};
use super::shrink::{Failure, shrink};
use super::{generate, input, print};
use anyhow::{Context, Result, ensure};
use std::sync::Mutex;
use std::{ops::Range, path::PathBuf, slice, thread, time::Instant};

/// Each language's percentage of a campaign, which follows from its cost, and how many nests share a compiler run.
const MIX: [(Language, u64, u64); 3] = [(Language::Ir, 96, 250), (Language::C, 3, 40), (Language::Rust, 1, 25)];

/// Compares random loop nests built with and without the plugin.
#[derive(clap::Parser)]
pub struct Campaign {
    /// How many nests to run.
    #[arg(long, default_value_t = 1000)]
    pub nests: u64,
    #[arg(long, default_value_t = 1)]
    pub seed: u64,
    /// The number of the first nest of each language.
    #[arg(long, default_value_t = 0)]
    pub first: u64,
    /// Run one language instead of a mix.
    #[arg(long)]
    pub language: Option<Language>,
    /// i686 leaves out Rust.
    #[arg(long, default_value = "host")]
    pub target: Target,
    #[arg(long, default_value = "target/release/libloop_interchange.so")]
    pub plugin: PathBuf,
    /// How many batches to run at once.
    #[arg(long, default_value_t = 1)]
    pub jobs: usize,
    /// Stop after this many failures.
    #[arg(long, default_value_t = 3)]
    pub max_failures: usize,
    /// Print failures as they are, without shrinking them.
    #[arg(long)]
    pub no_shrink: bool,
    /// Print each nest with its remarks and how many of its runs were reordered.
    #[arg(long)]
    pub show: bool,
}

/// What a set of dice is for.
#[derive(Clone, Copy)]
enum Purpose {
    Nest,
    Inputs,
    Settings,
}

struct Batch {
    language: Language,
    /// Batches are cut at the same numbers in every campaign, and this counts them.
    number: u64,
    nests: Range<u64>,
}

impl Campaign {
    pub fn run(&self) -> Result<Report> {
        ensure!(
            self.target == Target::Host || self.language != Some(Language::Rust),
            "Rust nests run only on the host"
        );
        let plugin = self.plugin.canonicalize().with_context(|| format!("no plugin at {}", self.plugin.display()))?;
        let driver = Driver::build(self.target)?;
        let batches = Mutex::new(self.batches().into_iter());
        let report = Mutex::new(Report::default());
        let next = || batches.lock().unwrap().next().filter(|_| self.goes_on(&report));
        let work = || {
            std::iter::from_fn(next).try_for_each(|batch| {
                let settings =
                    Settings::new(&mut Dice::new(&self.key(&batch, Purpose::Settings, batch.number)), batch.language);
                let compiler =
                    Compiler { language: batch.language, target: self.target, plugin: plugin.clone(), settings };
                self.run_batch(&Bench { compiler, driver: &driver }, &batch, &report)
            })
        };
        thread::scope(|scope| {
            let workers: Vec<_> = (0..self.jobs.max(1)).map(|_| scope.spawn(work)).collect();
            workers.into_iter().try_for_each(|worker| worker.join().expect("a worker panicked"))
        })?;
        Ok(report.into_inner()?)
    }

    fn goes_on(&self, report: &Mutex<Report>) -> bool {
        report.lock().unwrap().failures.len() < self.max_failures
    }

    /// The batches, with the languages spread evenly among them.
    fn batches(&self) -> Vec<Batch> {
        let wanted = |language| {
            self.language.map_or(self.target == Target::Host || language != Language::Rust, |only| only == language)
        };
        let mix: Vec<_> = MIX.into_iter().filter(|part| wanted(part.0)).collect();
        let (mut nests_left, mut shares_left) = (self.nests, mix.iter().map(|part| part.1).sum::<u64>());
        let mut batches = Vec::new();
        for (language, share, size) in mix {
            let count = nests_left * share / shares_left;
            (nests_left, shares_left) = (nests_left - count, shares_left - share);
            let end = self.first + count;
            for number in self.first / size..end.div_ceil(size) {
                let nests = self.first.max(number * size)..end.min((number + 1) * size);
                if !nests.is_empty() {
                    batches.push(((nests.start - self.first) * self.nests / count, Batch { language, number, nests }));
                }
            }
        }
        batches.sort_by_key(|(progress, _)| *progress);
        batches.into_iter().map(|(_, batch)| batch).collect()
    }

    fn key(&self, batch: &Batch, purpose: Purpose, number: u64) -> [u64; 4] {
        [self.seed, batch.language as u64, purpose as u64, number]
    }

    fn run_batch(&self, bench: &Bench, batch: &Batch, report: &Mutex<Report>) -> Result<()> {
        let mut numbers: Vec<u64> = batch.nests.clone().collect();
        while !numbers.is_empty() && self.goes_on(report) {
            let start = Instant::now();
            let dice = |purpose, number| Dice::new(&self.key(batch, purpose, number));
            let nests: Vec<Nest> = numbers
                .iter()
                .map(|&number| generate::nest(dice(Purpose::Nest, number), batch.language, self.target))
                .collect();
            let mut inputs: Vec<_> = nests
                .iter()
                .zip(&numbers)
                .map(|(nest, &number)| input::inputs(nest, &mut dice(Purpose::Inputs, number)))
                .collect();
            let verdicts = bench.judge(&nests, &inputs, &[Build::Default, Build::Forced])?;
            let seconds = start.elapsed().as_secs_f64() / nests.len() as f64;
            // A nest that breaks the compiler takes its batch with it, so the others run again.
            let broken = verdicts.iter().position(|verdict| verdict.faults.iter().any(|fault| fault.input.is_none()));
            for (at, verdict) in verdicts.iter().enumerate().filter(|(at, _)| broken.is_none_or(|broken| broken == *at))
            {
                report.lock().unwrap().add(batch.language, verdict, seconds);
                if self.show {
                    show(&nests[at], numbers[at], verdict);
                }
                let Some(fault) = verdict.faults.first().cloned().filter(|_| self.goes_on(report)) else { continue };
                if bench.llvm_is_at_fault(&nests[at], &inputs[at], &verdict.faults)? {
                    report.lock().unwrap().broken_by_llvm.push(self.replay_flags(batch, numbers[at]));
                } else {
                    let failure = Failure { nest: nests[at].clone(), inputs: std::mem::take(&mut inputs[at]), fault };
                    let description = self.describe(bench, batch, numbers[at], failure)?;
                    eprintln!("{description}");
                    report.lock().unwrap().failures.push(description);
                }
            }
            let Some(broken) = broken else { break };
            numbers.remove(broken);
        }
        Ok(())
    }

    fn replay_flags(&self, batch: &Batch, number: u64) -> String {
        let target = if self.target == Target::I686 { " --target i686" } else { "" };
        format!("--seed {} --language {} --first {number} --nests 1{target}", self.seed, batch.language.name())
    }

    fn describe(&self, bench: &Bench, batch: &Batch, number: u64, failure: Failure) -> Result<String> {
        let key = self.key(batch, Purpose::Inputs, number);
        let Failure { nest, inputs, fault } = if self.no_shrink { failure } else { shrink(bench, failure, &key)? };
        let language = batch.language.name();
        let mut text = format!(
            "FAILURE in {language} nest {number} of seed {}, {} build: {}\n",
            self.seed,
            fault.build.name(),
            fault.what
        );
        if bench.fails_without_plugin(&nest, &inputs, slice::from_ref(&fault))? {
            text += "It also fails without the plugin, so the compiler or the generator is at fault.\n";
        }
        if let Some(input) = fault.input {
            text += &format!("input: {}", inputs[input].describe(&nest));
        }
        text += &format!(
            "build, after the language's prelude from fuzz/support: {}\n\
             replay: cargo run --release --example fuzz -- {}\n\n{}",
            bench.compiler.script(fault.build),
            self.replay_flags(batch, number),
            print::kernel(&nest, 0),
        );
        Ok(text)
    }
}

fn show(nest: &Nest, number: u64, verdict: &Verdict) {
    let mut text = format!(
        "=== {} nest {number}: {} of {} runs reordered\n",
        nest.language.name(),
        verdict.reordered[1],
        verdict.runs
    );
    for remark in &verdict.remarks {
        text += &format!("{}: {}\n", remark.name, remark.message);
    }
    println!("{text}{}", print::kernel(nest, 0));
}
