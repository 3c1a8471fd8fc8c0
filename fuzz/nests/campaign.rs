//! Runs many nests, in batches.
//!
//! A seed, a language, a target and a number determine a nest, its inputs and its compiler settings, whatever else is run.

use super::dice::Dice;
use super::model::{Family, Language, Nest, Target};
use super::report::Report;
use super::run::{Bench, Build, Compiler, Driver, Settings, Variant, Verdict};
use super::shrink::{Failure, shrink};
use super::{generate, input, print};
use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;
use std::time::{Duration, Instant};
use std::{fs, ops::Range, path::PathBuf, thread};

/// Each language's share of a thousand nests on each target, and how many nests share a compiler run. A nest in source
/// code costs about ten in IR, so the two kinds get about the same time.
const MIX: [(Language, Target, u64, u64); 9] = [
    (Language::Ir, Target::Host, 880, 250),
    (Language::Ir, Target::I686, 20, 250),
    (Language::C, Target::Host, 42, 50),
    (Language::C, Target::I686, 2, 50),
    (Language::C, Target::Aarch64, 5, 50),
    (Language::C, Target::Armv7, 5, 50),
    (Language::Cpp, Target::Host, 10, 50),
    (Language::Fortran, Target::Host, 8, 50),
    (Language::Rust, Target::Host, 28, 50),
];
/// How often the totals so far are printed.
const PROGRESS: Duration = Duration::from_secs(30);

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
    /// Run one family of nests instead of a mix.
    #[arg(long)]
    pub family: Option<Family>,
    /// Start no batch after this many seconds.
    #[arg(long)]
    pub seconds: Option<u64>,
    /// Run one target instead of a mix. All have C, i686 also has IR, and the host has every language.
    #[arg(long)]
    pub target: Option<Target>,
    /// Build every batch in this way. By default they take turns.
    #[arg(long)]
    pub variant: Option<Variant>,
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
    /// How many seconds shrinking one failure may take.
    #[arg(long, default_value_t = 120)]
    pub shrink_seconds: u64,
    /// Write each failure into this folder, as a source file with its command on top.
    #[arg(long)]
    pub save: Option<PathBuf>,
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
    target: Target,
    /// Batches are cut at the same numbers in every campaign, and this counts them.
    number: u64,
    nests: Range<u64>,
}

impl Campaign {
    pub fn run(&self) -> Result<Report> {
        let batches = self.batches();
        ensure!(!batches.is_empty(), "there are no such nests");
        let plugin = self.plugin.canonicalize().with_context(|| format!("no plugin at {}", self.plugin.display()))?;
        let targets: BTreeSet<Target> = batches.iter().map(|batch| batch.target).collect();
        let drivers: BTreeMap<Target, Driver> =
            targets.into_iter().map(|target| Ok((target, Driver::build(target)?))).collect::<Result<_>>()?;
        let batches = Mutex::new(batches.into_iter());
        let report = Mutex::new(Report::default());
        let (start, printed) = (Instant::now(), Mutex::new(Instant::now()));
        let next = || {
            let mut printed = printed.lock().unwrap();
            if printed.elapsed() > PROGRESS {
                eprintln!("{}", report.lock().unwrap().progress());
                *printed = Instant::now();
            }
            let in_time = self.seconds.is_none_or(|seconds| start.elapsed().as_secs() < seconds);
            batches.lock().unwrap().next().filter(|_| in_time && self.goes_on(&report))
        };
        let work = || {
            std::iter::from_fn(next).try_for_each(|batch| {
                let Batch { language, target, .. } = batch;
                let compiler = Compiler { language, target, plugin: plugin.clone(), settings: self.settings(&batch) };
                self.run_batch(&Bench { compiler, driver: &drivers[&target] }, &batch, &report)
            })
        };
        thread::scope(|scope| {
            let workers: Vec<_> = (0..self.jobs.max(1)).map(|_| scope.spawn(work)).collect();
            workers.into_iter().try_for_each(|worker| worker.join().expect("a worker panicked"))
        })?;
        Ok(report.into_inner()?)
    }

    fn settings(&self, batch: &Batch) -> Settings {
        let mut dice = Dice::new(&self.key(batch, Purpose::Settings, batch.number));
        let (turn, variants) = (self.seed.wrapping_add(batch.number), Variant::turns(batch.language, batch.target));
        let variant = self.variant.unwrap_or(variants[turn as usize % variants.len()]);
        Settings::new(&mut dice, batch.language, variant, turn)
    }

    fn wants(&self, language: Language, target: Target) -> bool {
        self.language.is_none_or(|only| only == language)
            && self.target.is_none_or(|only| only == target)
            && self.family.is_none_or(|only| only.exists_in(language))
            && self.variant.is_none_or(|only| Variant::turns(language, target).contains(&only))
    }

    fn goes_on(&self, report: &Mutex<Report>) -> bool {
        report.lock().unwrap().failures.len() < self.max_failures
    }

    /// The batches, with the languages spread evenly among them.
    fn batches(&self) -> Vec<Batch> {
        let mix: Vec<_> = MIX.into_iter().filter(|part| self.wants(part.0, part.1)).collect();
        let (mut nests_left, mut shares_left) = (self.nests, mix.iter().map(|part| part.2).sum::<u64>());
        let mut batches = Vec::new();
        for (language, target, share, size) in mix {
            let count = nests_left * share / shares_left;
            (nests_left, shares_left) = (nests_left - count, shares_left - share);
            let end = self.first + count;
            for number in self.first / size..end.div_ceil(size) {
                let nests = self.first.max(number * size)..end.min((number + 1) * size);
                if !nests.is_empty() {
                    batches.push((
                        (nests.start - self.first) * self.nests / count,
                        Batch { language, target, number, nests },
                    ));
                }
            }
        }
        batches.sort_by_key(|(progress, _)| *progress);
        batches.into_iter().map(|(_, batch)| batch).collect()
    }

    fn key(&self, batch: &Batch, purpose: Purpose, number: u64) -> [u64; 5] {
        [self.seed, batch.language as u64, batch.target as u64, purpose as u64, number]
    }

    fn run_batch(&self, bench: &Bench, batch: &Batch, report: &Mutex<Report>) -> Result<()> {
        let mut start = processor_seconds();
        let dice = |purpose, number| Dice::new(&self.key(batch, purpose, number));
        let nest =
            |number| generate::nest(dice(Purpose::Nest, number), number, batch.language, batch.target, self.family);
        let inputs = |nest: &Nest, changed| input::inputs(nest, changed, &mut dice(Purpose::Inputs, nest.number));
        let mut nests: Vec<Nest> = batch.nests.clone().map(nest).collect();
        while !nests.is_empty() && self.goes_on(report) {
            let verdicts = bench.judge(&nests, &inputs, &bench.compiler.settings.builds)?;
            // A nest that breaks the compiler takes its batch with it, so the others run again.
            let broken = verdicts.iter().position(Verdict::broke_compiler);
            let judged = broken.map_or(0..nests.len(), |at| at..at + 1);
            let seconds = (processor_seconds() - start) / (judged.len() * self.jobs.max(1)) as f64;
            for at in judged {
                report.lock().unwrap().add(&nests[at], &verdicts[at], seconds);
                self.conclude(bench, batch, &nests[at], &verdicts[at], report)?;
            }
            let Some(broken) = broken else { break };
            nests.remove(broken);
            start = processor_seconds();
        }
        Ok(())
    }

    fn conclude(
        &self,
        bench: &Bench,
        batch: &Batch,
        nest: &Nest,
        verdict: &Verdict,
        report: &Mutex<Report>,
    ) -> Result<()> {
        if self.show {
            show(nest, verdict);
        }
        let set_apart = |what: &str| {
            let what = what.lines().find(|line| line.contains("error")).or(what.lines().next()).unwrap_or_default();
            report.lock().unwrap().wrong_without_plugin.push(format!("{}: {what}", self.replay_flags(nest)));
        };
        match (&verdict.fault, &verdict.fault_of_llvm) {
            (Some(fault), _) if fault.build == Build::Plain => set_apart(&fault.what),
            (Some(fault), _) if self.goes_on(report) => {
                let description = self.describe(bench, batch, Failure { nest: nest.clone(), fault: fault.clone() })?;
                eprintln!("{description}");
                report.lock().unwrap().failures.push(description);
            }
            // Vector maths rounds in its own way, as the flag allows.
            (None, Some(what)) if bench.compiler.settings.variant != Variant::VectorMaths => set_apart(what),
            _ => {}
        }
        Ok(())
    }

    fn replay_flags(&self, nest: &Nest) -> String {
        let mut flags = format!("--seed {} --language {}", self.seed, nest.language.name());
        flags += &format!(" --target {} --first {} --nests 1", nest.target.name(), nest.number);
        flags.extend(self.family.map(|family| format!(" --family {}", family.name())));
        let variant = self.variant.and_then(|variant| variant.to_possible_value());
        flags.extend(variant.map(|variant| format!(" --variant {}", variant.get_name())));
        flags
    }

    fn describe(&self, bench: &Bench, batch: &Batch, failure: Failure) -> Result<String> {
        let (language, number, flags) = (batch.language, failure.nest.number, self.replay_flags(&failure.nest));
        let deadline = Instant::now() + Duration::from_secs(if self.no_shrink { 0 } else { self.shrink_seconds });
        let Failure { nest, fault } = shrink(bench, failure, &self.key(batch, Purpose::Inputs, number), deadline)?;
        let head = format!(
            "FAILURE in the {} build: {}\n{}build: {}\nreplay: cargo run --release --example fuzz -- {flags}\n",
            fault.build.name(),
            fault.what,
            fault.input.map_or(String::new(), |input| format!("input: {input}")),
            bench.compiler.script(fault.build),
        );
        if let Some(folder) = &self.save {
            let stem = format!("seed{}-{}-nest{number}", self.seed, batch.target.name());
            let name = bench.compiler.source_name().replace("nests", &stem);
            let comment: String = head.lines().flat_map(|line| [language.comment(), " ", line, "\n"]).collect();
            fs::create_dir_all(folder)?;
            fs::write(folder.join(name), comment + "\n" + &print::file(std::slice::from_ref(&nest)))?;
        }
        Ok(format!("{head}\nAfter the language's prelude from fuzz/support:\n{}", print::kernel(&nest)))
    }
}

/// The processor time of this process and of the compilers and drivers that it has waited for.
fn processor_seconds() -> f64 {
    const TICKS_PER_SECOND: f64 = 100.0;
    let status = fs::read_to_string("/proc/self/stat").unwrap_or_default();
    // After the command's name come eleven other fields, and then the four times.
    let times = status.rsplit(") ").next().unwrap_or_default().split(' ').skip(11).take(4);
    times.filter_map(|ticks| ticks.parse::<f64>().ok()).sum::<f64>() / TICKS_PER_SECOND
}

fn show(nest: &Nest, verdict: &Verdict) {
    let mut text = format!("=== {} nest {}, {}\n", nest.language.name(), nest.number, nest.family.name());
    for tally in &verdict.builds {
        text += &format!("{}: {} of {} runs reordered\n", tally.build.name(), tally.reordered, verdict.runs);
        for remark in &tally.remarks {
            text += &format!("    {}: {}\n", remark.name, remark.message);
        }
    }
    println!("{text}{}", print::kernel(nest));
}
