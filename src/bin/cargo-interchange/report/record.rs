//! Reads the plugin's remarks from LLVM's YAML optimisation records.

use super::{
    nest::{Verdict, WIDENED},
    timing::{Counts, NANOSECOND, Process},
};
use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};
use serde_norway::{Deserializer, Mapping, Value};
use std::{
    fs,
    path::{Path, PathBuf},
};

const PASS: &str = "loop-interchange";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all(deserialize = "PascalCase"))]
pub struct Location {
    pub file: PathBuf,
    pub line: usize,
    /// From 1, or 0 when it is not known.
    #[serde(default)]
    pub column: usize,
}

/// Something in the source that a remark points at.
#[derive(Debug, Serialize)]
pub struct Mark {
    pub what: String,
    pub location: Option<Location>,
}

/// What the plugin said about one copy of a nest. The fields are also the JSON format.
#[derive(Debug, Default, Serialize)]
pub struct Remark {
    pub name: String,
    pub message: String,
    pub function: String,
    pub location: Option<Location>,
    /// In source order; `what` is the number by which the orders name the loop.
    pub loops: Vec<Mark>,
    pub old_order: Vec<u32>,
    pub new_order: Vec<u32>,
    /// The access that walks memory badly.
    pub access: Option<Mark>,
    pub stride: Option<String>,
    pub checks: Vec<String>,
    pub also: Vec<String>,
    pub obstacles: Vec<Mark>,
    pub help: Option<String>,
    /// The sizes below which the original runs.
    pub sizes: Option<String>,
    pub moves: Vec<String>,
    /// How many times as fast the cost model expects the copy to be.
    pub gain: Option<f64>,
    /// In a profile: the name of the nest's switch, and what was measured.
    #[serde(skip)]
    pub id: Option<String>,
    #[serde(skip)]
    pub counts: Counts,
    #[serde(skip)]
    pub passed: bool,
    #[serde(skip)]
    pub strided: bool,
    /// Records of earlier releases state none.
    #[serde(skip)]
    pub stated: Option<Verdict>,
    /// In a profile: the remarks on the parts of a changed nest that stay, and have no timer of their own.
    #[serde(skip)]
    pub parts: Vec<Mark>,
}

impl Remark {
    pub fn locations_mut(&mut self) -> impl Iterator<Item = &mut Location> {
        let marks = self.loops.iter_mut().chain(&mut self.access).chain(&mut self.obstacles).chain(&mut self.parts);
        marks.filter_map(|mark| mark.location.as_mut()).chain(&mut self.location)
    }
}

pub fn make_relative(remarks: &mut [Remark], base: &Path) {
    for location in remarks.iter_mut().flat_map(Remark::locations_mut) {
        if let Ok(relative) = location.file.strip_prefix(base) {
            location.file = relative.to_owned();
        }
    }
}

#[derive(Debug, Default)]
pub struct Records {
    pub remarks: Vec<Remark>,
    /// Only a profile has these.
    pub processes: Vec<Process>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Record {
    name: String,
    debug_loc: Option<Location>,
    function: String,
    #[serde(default)]
    args: Vec<Mapping>,
}

pub fn read(path: &Path) -> Result<Records> {
    let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    parse(&String::from_utf8_lossy(&bytes))
        .with_context(|| format!("{} is not a valid file of YAML optimisation records", path.display()))
}

fn parse(text: &str) -> Result<Records> {
    let mut records = Records::default();
    for (index, document) in Deserializer::from_str(text.trim_start_matches('\u{feff}')).enumerate() {
        let context = || format!("record {} is malformed", index + 1);
        let tagged = match Value::deserialize(document)? {
            Value::Null => continue,
            Value::Tagged(tagged) if tagged.value.get("Pass").is_some() => tagged,
            _ => bail!("record {} does not start with a tag such as `--- !Passed` and a `Pass`", index + 1),
        };
        if tagged.value["Pass"] == PASS && (tagged.tag == "Passed" || tagged.tag == "Missed") {
            let record = Record::deserialize(&tagged.value).with_context(context)?;
            let remark = remark(record, tagged.tag == "Passed").with_context(context)?;
            // A single loop is of interest only with its time.
            records.remarks.extend((remark.name != WIDENED || remark.id.is_some()).then_some(remark));
        } else if tagged.value["Pass"] == PASS && tagged.value["Name"] == "Process" {
            let record = Record::deserialize(&tagged.value).with_context(context)?;
            records.processes.push(process(&record).with_context(context)?);
        }
    }
    Ok(records)
}

fn process(record: &Record) -> Result<Process> {
    let number =
        |key| record.args.iter().find_map(|args| args.get(key)?.as_u64()).with_context(|| format!("no `{key}`"));
    let time = |key| number(key).map(|nanoseconds| nanoseconds as f64 * NANOSECOND);
    Ok(Process { id: number("Id")?, start: time("Start")?, end: time("End")?, cpu: time("Cpu")? })
}

fn remark(record: Record, passed: bool) -> Result<Remark> {
    // Line 0 is LLVM's way to say that code has no line.
    let known = |location: Option<Location>| location.filter(|location| location.line > 0);
    let mut remark = Remark {
        name: record.name,
        function: crate::symbols::source_name(&record.function),
        location: known(record.debug_loc),
        passed,
        ..Remark::default()
    };
    for mut argument in record.args {
        let location = known(argument.remove("DebugLoc").map(Location::deserialize).transpose()?);
        let Some((key, value)) = argument.into_iter().next() else { continue };
        let what = match value {
            Value::String(text) => text,
            Value::Number(number) => number.to_string(),
            _ => continue,
        };
        match key.as_str().unwrap_or_default() {
            "String" => remark.message += &what,
            "Loop" => remark.loops.push(Mark { what, location }),
            "OldOrder" => remark.old_order = order(&what)?,
            "NewOrder" => remark.new_order = order(&what)?,
            "Access" => remark.access = Some(Mark { what, location }),
            "Stride" => remark.stride = Some(what),
            "Checks" => remark.checks = items(&what).filter(|check| *check != "nothing").map(String::from).collect(),
            "Also" => remark.also = items(&what).map(String::from).collect(),
            "Obstacle" => remark.obstacles.push(Mark { what, location }),
            "Help" => remark.help = Some(what),
            "Walk" => remark.strided = what == "strided",
            "Verdict" => remark.stated = Verdict::deserialize(Value::String(what)).ok(),
            "Part" => remark.parts.push(Mark { what, location }),
            "Sizes" => remark.sizes = Some(what),
            "Moves" => remark.moves = items(&what).map(String::from).collect(),
            "Gain" => remark.gain = what.parse().ok().filter(|gain: &f64| gain.is_finite()),
            "Id" => remark.id = Some(what),
            // Clocks of different processors may disagree a little.
            "Nanoseconds" => remark.counts.seconds = what.parse::<i64>()?.max(0) as f64 * NANOSECOND,
            key @ ("Copy" | "Original" | "Failed") => count(&mut remark.counts, key, &what)?,
            _ => {}
        }
    }
    Ok(remark)
}

/// `text` is a number of calls, and for `Failed` the check behind it.
fn count(counts: &mut Counts, key: &str, text: &str) -> Result<()> {
    let (calls, check) = text.split_once(' ').unwrap_or((text, ""));
    let calls: u64 = calls.parse().with_context(|| format!("`{text}` is not a number of calls"))?;
    counts.calls += calls;
    match key {
        "Copy" => counts.copy_calls += calls,
        "Failed" if calls > 0 => _ = counts.failed_checks.insert(check.to_owned(), calls),
        _ => {}
    }
    Ok(())
}

fn items(list: &str) -> impl Iterator<Item = &str> {
    list.split(',').map(str::trim).filter(|item| !item.is_empty())
}

fn order(list: &str) -> Result<Vec<u32>> {
    items(list).map(|number| number.parse().with_context(|| format!("`{list}` is not an order of loops"))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const RECORDS: &str = "\
--- !Passed
Pass: inline
Name: Inlined
...
--- !Passed
Pass: loop-interchange
Name: Interchanged
DebugLoc: { File: 'a b.c', Line: 2, Column: 3 }
Function: _ZN1a1f17h0123456789abcdefE
Args:
  - String: 'interchanged: '
  - String: swapped
  - Loop: '1'
    DebugLoc: { File: 'a b.c', Line: 0, Column: 0 }
  - NewOrder: '2, 1'
  - Checks: nothing
  - Later: ignored
...
";

    #[test]
    fn only_our_records_are_read_whatever_the_line_ends() {
        for text in [RECORDS.to_owned(), RECORDS.replace('\n', "\r\n")] {
            let [remark] = &parse(&text).unwrap().remarks[..] else { panic!("not one remark") };
            assert_eq!((&*remark.message, &*remark.function), ("interchanged: swapped", "a::f"));
            assert_eq!(remark.location, Some(Location { file: "a b.c".into(), line: 2, column: 3 }));
            assert_eq!((&remark.new_order[..], &remark.loops[0].location), (&[2, 1][..], &None));
            assert!(remark.passed && remark.checks.is_empty());
        }
    }

    #[test]
    fn an_empty_file_has_no_remarks() {
        assert!(parse("").unwrap().remarks.is_empty());
    }

    #[test]
    fn errors_say_where() {
        let error = |text: &str| format!("{:#}", parse(text).unwrap_err());
        assert!(error(&RECORDS.replace("Column: 3 }", "Column: 3")).contains("line 9"));
        assert!(
            error(&RECORDS.replace("Name: Interchanged\n", "")).contains("record 2 is malformed: missing field `Name`")
        );
        assert!(error("key: value").contains("record 1"));
    }
}
