//! Which crate compiled each piece of an executable's code, going by the compilation units of its line tables.
//!
//! Symbols would not do: a generic function has the name of one crate, and is compiled in another.

use anyhow::Result;
use gimli::{Dwarf, EndianSlice, RunTimeEndian};
use object::{Object, ObjectSection, ObjectSegment};
use std::{fs, ops::Range, path::Path};

/// Ranges of the file, in order.
pub struct Crates(Vec<(Range<u64>, String)>);

impl Crates {
    pub fn read(executable: &Path) -> Result<Self> {
        let bytes = fs::read(executable)?;
        let file = object::File::parse(&*bytes)?;
        let endian = if file.is_little_endian() { RunTimeEndian::Little } else { RunTimeEndian::Big };
        let dwarf = Dwarf::load(|id| {
            let data = file.section_by_name(id.name()).map(|section| section.data()).transpose();
            data.map(|data| EndianSlice::new(data.unwrap_or_default(), endian))
        })?;
        let offset = |address: u64| {
            let segment = file.segments().find(|it| (it.address()..it.address() + it.size()).contains(&address))?;
            Some(address - segment.address() + segment.file_range().0)
        };
        let (mut pieces, mut headers) = (Vec::new(), dwarf.units());
        while let Some(header) = headers.next()? {
            let unit = dwarf.unit(header)?;
            let split = unit.dwo_name()?.map(|name| dwarf.attr_string(&unit, name)).transpose()?;
            let name = unit.name.or(split).map(|name| crate_name(&name.to_string_lossy())).unwrap_or_default();
            let mut ranges = dwarf.unit_ranges(&unit)?;
            while let Some(range) = ranges.next()? {
                // The linker gives the lowest addresses to the code that it has dropped.
                let start = offset(range.begin).filter(|_| range.begin > 1);
                pieces.extend(start.map(|start| (start..start + range.end.saturating_sub(range.begin), name.clone())));
            }
        }
        pieces.sort_by_key(|(range, _)| range.start);
        Ok(Self(pieces))
    }

    pub fn at(&self, offset: u64) -> Option<&str> {
        let (range, name) = self.0[..self.0.partition_point(|(range, _)| range.start <= offset)].last()?;
        range.contains(&offset).then_some(name)
    }
}

/// rustc names a unit `src/lib.rs/@/NAME.HASH-cgu.0`, and the file of a split one `deps/NAME-HASH.…`.
fn crate_name(unit: &str) -> String {
    unit.rsplit('/').next().and_then(|last| last.split(['.', '-']).next()).unwrap_or_default().to_owned()
}
