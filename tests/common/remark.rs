//! Reads the plugin's remarks from YAML optimization records.

use std::path::Path;
use std::{fmt, fs};

use serde::Deserialize;
use serde_norway::{Deserializer, Value as Yaml};

/// A line of source code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// Without its folders, which each host spells in its own way.
    pub file: String,
    pub line: usize,
}

impl Location {
    pub fn new(path: impl AsRef<Path>, line: usize) -> Self {
        Self { file: super::file_name(path.as_ref()).to_owned(), line }
    }

    /// The first line of a file that holds `text`.
    pub fn of_text(path: &Path, text: &str) -> Self {
        let index = fs::read_to_string(path).unwrap().lines().position(|line| line.contains(text));
        Self::new(path, 1 + index.unwrap_or_else(|| panic!("{} does not hold `{text}`", path.display())))
    }

    fn from_yaml(yaml: &Yaml) -> Option<Self> {
        Some(Self::new(yaml["File"].as_str()?, yaml["Line"].as_u64()?.try_into().ok()?))
    }
}

/// One entry of a record's `Args`.
#[derive(Clone, Debug)]
pub struct Argument {
    pub key: String,
    pub value: String,
    pub location: Option<Location>,
}

#[derive(Clone, Debug)]
pub struct Remark {
    /// `Interchanged`, or the cause of a refusal.
    pub name: String,
    /// The mangled name.
    pub function: String,
    pub location: Option<Location>,
    pub arguments: Vec<Argument>,
}

impl Remark {
    pub fn interchanged(&self) -> bool {
        self.name == "Interchanged"
    }

    /// The text that a compiler prints.
    pub fn message(&self) -> String {
        self.all("String").map(|argument| argument.value.as_str()).collect()
    }

    /// The arguments with this key.
    pub fn all(&self, key: &str) -> impl Iterator<Item = &Argument> {
        self.arguments.iter().filter(move |argument| argument.key == key)
    }

    /// The value of the first argument with this key.
    pub fn value(&self, key: &str) -> Option<&str> {
        self.all(key).next().map(|argument| argument.value.as_str())
    }

    /// Whether a comma-separated argument, such as `Checks` or `Also`, lists `item`.
    pub fn lists(&self, key: &str, item: &str) -> bool {
        self.value(key).is_some_and(|list| list.split(',').any(|listed| listed.trim() == item))
    }

    fn from_yaml(record: &Yaml) -> Self {
        let argument = |yaml: &Yaml| {
            let (key, value) =
                yaml.as_mapping().and_then(|entries| entries.iter().next()).expect("an argument is a mapping");
            Argument { key: text(key), value: text(value), location: Location::from_yaml(&yaml["DebugLoc"]) }
        };
        Self {
            name: text(&record["Name"]),
            function: text(&record["Function"]),
            location: Location::from_yaml(&record["DebugLoc"]),
            arguments: record["Args"].as_sequence().into_iter().flatten().map(argument).collect(),
        }
    }
}

impl fmt::Display for Remark {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if let Some(Location { file, line }) = &self.location {
            write!(out, "{file}:{line}: ")?;
        }
        write!(out, "{} ({})", self.name, self.message())
    }
}

/// LLVM quotes every string that could be taken for a number or a truth value.
fn text(yaml: &Yaml) -> String {
    yaml.as_str().unwrap_or_else(|| panic!("expected a string in a record, found {yaml:?}")).to_owned()
}

/// The plugin's remarks in all files of a folder whose names end in `.yaml`.
pub fn read_remarks(folder: &Path) -> Vec<Remark> {
    let mut files: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    files.retain(|file| file.extension().is_some_and(|extension| extension == "yaml"));
    files.sort();
    let records = files.iter().flat_map(|file| {
        let text = fs::read_to_string(file).unwrap();
        let documents = Deserializer::from_str(&text).map(Yaml::deserialize).collect::<Result<Vec<_>, _>>();
        documents.unwrap_or_else(|error| panic!("{} is not YAML: {error}", file.display()))
    });
    let ours = records.filter(|record| record["Pass"].as_str() == Some("loop-interchange"));
    ours.map(|record| Remark::from_yaml(&record)).collect()
}
