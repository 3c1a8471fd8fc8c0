//! `print<interchange>`: each function's loop tree as the reader sees it.

use crate::llvm::{Block, Host, Loop};
use crate::model::{LoopId, Poly, ValueId, unique};
use crate::profitability::stride::Stride;
use crate::read::{self, Reading, survey};
use itertools::Itertools;
use rustc_hash::FxHashMap as HashMap;

struct Printer<'a> {
    host: &'a Host,
    numbers: HashMap<Block, usize>,
    lines: Vec<String>,
}

pub fn function(host: &Host) -> String {
    let numbers = host.function.blocks().zip(0..).collect();
    let mut printer = Printer { host, numbers, lines: vec![format!("function {}", host.function.as_value().label())] };
    host.top_loops().into_iter().for_each(|root| printer.tree(root, 1));
    if let Some(block) = survey::irreducible_block(host, |_| false) {
        printer.lines.push(format!("  irreducible cycle through {}", printer.blocks([block])));
    }
    printer.lines.into_iter().map(|line| line + "\n").collect()
}

impl Printer<'_> {
    fn blocks(&self, blocks: impl IntoIterator<Item = Block>) -> String {
        let name = |block: Block| {
            Some(block.name())
                .filter(|name| !name.is_empty())
                .map_or_else(|| format!("#{}", self.numbers[&block]), |name| format!("%{name}"))
        };
        let text = unique(blocks).into_iter().map(name).join(", ");
        if text.is_empty() { "none".to_owned() } else { text }
    }

    /// Prints a loop with what reading it gives, or where it cannot be read, goes on to the loops inside.
    fn tree(&mut self, root: Loop, depth: usize) {
        let reading = survey::check_limits(root).map(|()| read::nest(root, self.host, 0));
        match reading {
            Ok(reading) if !reading.nest.loops.is_empty() => self.read_tree(&reading, root, depth),
            _ => {
                self.structure(root, depth, None);
                if root.exits().is_empty() {
                    self.line(depth, "no exit".to_owned());
                }
                self.leaving(root, depth);
                root.children().into_iter().for_each(|child| self.tree(child, depth + 1));
            }
        }
    }

    fn line(&mut self, depth: usize, text: String) {
        self.lines.push(format!("{}{text}", "  ".repeat(depth + 1)));
    }

    fn structure(&mut self, own: Loop, depth: usize, counted: Option<(Block, Block)>) {
        self.line(depth - 1, format!("loop at depth {depth}"));
        self.line(
            depth,
            format!(
                "header {}, preheader {}, latch {}",
                self.blocks([own.header()]),
                self.blocks(own.preheader()),
                self.blocks(own.latch())
            ),
        );
        self.line(depth, format!("body {}", self.blocks(own.blocks())));
        let side = own.exits().into_iter().filter(|&edge| Some(edge) != counted).map(|(_, to)| to);
        self.line(
            depth,
            format!("counted exit {}, side exits {}", self.blocks(counted.map(|(_, to)| to)), self.blocks(side)),
        );
    }

    fn leaving(&mut self, own: Loop, depth: usize) {
        let used = own.exits().into_iter().flat_map(|(from, to)| to.phis().map(move |phi| phi.incoming_from(from)));
        let values = unique(used.filter(|&value| own.defines(value)));
        if !values.is_empty() {
            self.line(
                depth,
                format!("values that leave: {}", values.into_iter().map(|value| value.label()).join(", ")),
            );
        }
    }

    fn read_tree(&mut self, reading: &Reading, own: Loop, depth: usize) {
        let Reading { nest, origin, .. } = reading;
        let id = LoopId(origin.loops.iter().position(|&other| other == own).unwrap_or(0) as u8);
        let show = |poly: &Poly| nest.symbols.show(poly, &|value: ValueId| origin.value(value).label());
        self.structure(own, depth, Some(origin.counted_exits[id.index()]));
        let (model, known) = (nest.at(id), origin.counters.get(&id));
        self.line(
            depth,
            match known {
                Some(phis) => {
                    let forms = phis.iter().map(|(phi, form)| format!("; {} = {}", phi.label(), show(form))).join("");
                    let trips = show(&(&model.last - &model.first + 1));
                    format!(
                        "counter i{} from {} to {}, trip count {trips}{forms}",
                        id.number(),
                        show(&model.first),
                        show(&model.last)
                    )
                }
                None => "trip count unknown".to_owned(),
            },
        );
        for access in nest
            .groups
            .iter()
            .filter(|run| run.loops.last() == Some(&id))
            .flat_map(|run| &run.statements)
            .flat_map(|statement| statement.accesses())
        {
            let stride = |&id: &LoopId| match (
                Stride::of(&nest.symbols, access, id),
                access.address.offset.linear_in(nest.symbols.counter(id)),
            ) {
                (Stride::Row, _) => format!("i{}: a row", id.number()),
                (Stride::Unknown, _) | (_, None) => format!("i{}: unknown", id.number()),
                (_, Some((slope, _))) => format!("i{}: {}", id.number(), show(&slope)),
            };
            let (verb, strides) =
                (if access.write { "store" } else { "load" }, model.path.iter().map(stride).join(", "));
            self.line(
                depth,
                format!(
                    "{verb} {} bytes at {}[{}], strides {strides}",
                    access.bytes,
                    show(&access.address.base.into()),
                    show(&access.address.offset)
                ),
            );
        }
        self.leaving(own, depth);
        own.children().into_iter().for_each(|child| self.read_tree(reading, child, depth + 1));
    }
}
