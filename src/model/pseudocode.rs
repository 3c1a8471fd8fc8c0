//! Prints a nest, a schedule and a program as a few lines each.

use super::{
    Action, Array, Block, Condition, Guard, Mode, Nest, Node, Place, Poly, Predicate, Program, Schedule, Statement,
    Step, Symbol, Symbols, Test, Tree, ValueId, Var,
};
use itertools::Itertools;

/// Names a value from outside the nest, and the operation of one inside it.
pub type Names<'n> = &'n dyn Fn(ValueId) -> String;

struct Printer<'p> {
    nest: &'p Nest,
    name: Names<'p>,
    text: String,
}

/// The nest as it was read, its schedule, the guard, and the loops of the copy.
pub fn stages(nest: &Nest, schedule: &Schedule, program: &Program, name: Names) -> String {
    let mut printer = Printer { nest, name, text: String::new() };
    printer.line(0, "nest");
    printer.groups();
    printer.line(0, "schedule");
    for (scalar, store) in &schedule.homes {
        printer.line(1, format!("s{} lives where v{} stores", scalar.0, store.0));
    }
    printer.trees(&schedule.nodes, 1);
    printer.line(0, "guard");
    printer.guard(&program.guard);
    printer.line(0, "copy");
    printer.nodes(&program.nodes, 1);
    printer.text
}

impl Printer<'_> {
    fn line(&mut self, depth: usize, text: impl AsRef<str>) {
        self.text += &format!("{}{}\n", "  ".repeat(depth), text.as_ref());
    }

    fn value(&self, id: ValueId) -> String {
        let is_outside = (id.0 as usize) < self.nest.types.len() && self.nest.statement(id).is_none();
        if is_outside { (self.name)(id) } else { format!("v{}", id.0) }
    }

    fn poly(&self, poly: &Poly) -> String {
        self.nest.symbols.show(poly, &|id| self.value(id))
    }

    fn predicate(&self, predicate: &Predicate) -> String {
        let tests = predicate.tests.iter().map(|test| format!("{} >= 0", self.poly(test)));
        let flags =
            predicate.flags.iter().map(|flag| format!("{}{}", if flag.1 { "" } else { "!" }, self.value(flag.0)));
        tests.chain(flags).join(" && ")
    }

    fn place(&self, place: &Place) -> String {
        match place {
            Place::Memory(access) => {
                format!("{}[{}]", self.poly(&access.address.base.into()), self.poly(&access.address.offset))
            }
            Place::Scalar(id) => format!("s{}", id.0),
            Place::Slot(id, index) => format!("s{}[{}]", id.0, self.poly(index)),
        }
    }

    fn statement(&mut self, statement: &Statement, known: &Predicate, depth: usize) {
        let list = |values: &[ValueId]| {
            values.iter().map(|&value| self.value(value)).filter(|name| !name.starts_with("@llvm.")).join(", ")
        };
        let right = match &statement.action {
            Action::Compute(operands, _) => format!("{}({})", (self.name)(statement.source), list(operands)),
            Action::Copy(value) | Action::Store(_, value) => self.value(*value),
            Action::Index(poly) => self.poly(poly),
            Action::Pointer(address) => self.poly(&address.sum()),
            Action::Choose { when, yes, no } => {
                format!("{} ? {} : {}", self.predicate(when), self.value(*yes), self.value(*no))
            }
            Action::OneOf(value, cases) => format!("{} in ({})", self.value(*value), list(cases)),
            Action::Combine(operator, a, b) => format!("{operator:?}({})", list(&[*a, *b])),
            Action::Load(place) => self.place(place),
            Action::Exit(flag) => format!("hand back if {}{}", if flag.1 { "" } else { "not " }, self.value(flag.0)),
        };
        let left = if let Action::Store(place, _) = &statement.action {
            format!("v{}: {}", statement.value.0, self.place(place))
        } else {
            format!("v{}", statement.value.0)
        };
        let open = statement.predicate.beyond(known);
        let condition = if open.is_always() { String::new() } else { format!(" if {}", self.predicate(&open)) };
        self.line(depth, format!("{left} = {right}{condition}"));
    }

    fn groups(&mut self) {
        let (nest, mut open) = (self.nest, &[][..]);
        for group in &nest.groups {
            let kept = open.iter().zip(&group.loops).take_while(|(a, b)| a == b).count();
            for (depth, &id) in group.loops.iter().enumerate().skip(kept) {
                self.line(
                    depth + 1,
                    format!(
                        "for {} in {} ..= {}",
                        id.name(),
                        self.poly(&nest.at(id).first),
                        self.poly(&nest.at(id).last)
                    ),
                );
            }
            let known = group
                .loops
                .last()
                .map(|&id| Predicate { tests: nest.at(id).predicate.tests.clone(), flags: Vec::new() });
            group.statements.iter().for_each(|statement| {
                self.statement(statement, &known.clone().unwrap_or_default(), group.loops.len() + 1)
            });
            open = &group.loops;
        }
    }

    fn trees(&mut self, trees: &[Tree], depth: usize) {
        let values = |values: &[ValueId]| values.iter().map(|value| format!("v{}", value.0)).join(" ");
        let listed = |word: &str, all: &[ValueId]| {
            if all.is_empty() { String::new() } else { format!(", {word} {}", values(all)) }
        };
        for tree in trees {
            match tree {
                Tree::Leaf(leaf) => {
                    let at = leaf
                        .at
                        .iter()
                        .map(|(&var, function)| format!("{} = {}", var.name(), self.poly(function)))
                        .join(", ");
                    self.line(
                        depth,
                        format!("{} at ({at}){}", values(&leaf.statements), listed("buffers", &leaf.exports)),
                    );
                }
                Tree::Loop(band) => {
                    let verb = match band.mode {
                        Mode::Serial | Mode::Scalar => "for",
                        Mode::Unrolled => "unroll",
                        Mode::Vector => "vector",
                    };
                    let step = if band.step > 1 { format!(" step {}", band.step) } else { String::new() };
                    let verdict = if band.independent { ", independent" } else { "" };
                    self.line(
                        depth,
                        format!("{verb} {}{step}{verdict}{}", band.var.name(), listed("holds", &band.held)),
                    );
                    self.trees(&band.body, depth + 1);
                }
                Tree::Buffer(buffer, body) => {
                    let array = match buffer.array {
                        Array::Scalar(scalar) => format!("s{}", scalar.0),
                        Array::Value(value) => format!("v{}", value.0),
                    };
                    let panel = buffer.panel.map(|width| format!(" in panels of {width}")).unwrap_or_default();
                    self.line(
                        depth,
                        format!(
                            "buffer {array}{}{panel}",
                            buffer.axes.iter().map(|&axis| format!("[{}]", axis.name())).join("")
                        ),
                    );
                    self.trees(body, depth + 1);
                }
                Tree::Choice(choice) => {
                    let when = match &choice.when {
                        Condition::Tests(tests) | Condition::Blocks(tests) => {
                            self.predicate(&Predicate { tests: tests.clone(), flags: Vec::new() })
                        }
                        Condition::Mostly(flags, _) => {
                            format!("mostly {}", self.predicate(&Predicate { tests: Vec::new(), flags: flags.clone() }))
                        }
                    };
                    self.line(depth, format!("if {when}"));
                    self.trees(&choice.yes, depth + 1);
                    self.line(depth, "else");
                    self.trees(&choice.no, depth + 1);
                }
            }
        }
    }

    fn guard(&mut self, guard: &Guard) {
        for step in &guard.steps {
            let Step::Checks(checks) = step else {
                self.line(
                    1,
                    match step {
                        Step::Operands(_) => "operands are in range",
                        Step::Statistics(..) => "a table is walked",
                        Step::Clearances(_) => "later stores are clear of the loads",
                        Step::Denormals => "denormals are kept",
                        _ => "rows are apart",
                    },
                );
                continue;
            };
            for check in checks {
                let test = match &check.test {
                    Test::NotNegative(poly) => format!("{} >= 0", self.poly(poly)),
                    Test::Apart(apart) => {
                        format!("{} are apart", apart.bases.map(|base| self.poly(&base.into())).join(" and "))
                    }
                };
                let scan = check.scan.as_ref().map(|scan| {
                    format!(" for {} in {} ..= {}", scan.counter.name(), self.poly(&scan.first), self.poly(&scan.last))
                });
                self.line(1, format!("{test}{} ({:?})", scan.unwrap_or_default(), check.reason));
            }
        }
    }

    fn nodes(&mut self, nodes: &[Node], depth: usize) {
        for node in nodes {
            let (head, yes, no) = match node {
                Node::Block(Block { lanes, statements, .. }) => {
                    if let Some(lanes) = lanes {
                        self.line(
                            depth,
                            format!(
                                "lanes {} < {} of {}",
                                self.poly(&lanes.counter.into()),
                                self.poly(&lanes.count),
                                lanes.width
                            ),
                        );
                    }
                    statements.iter().for_each(|statement| {
                        self.statement(statement, &Predicate::default(), depth + usize::from(lanes.is_some()))
                    });
                    continue;
                }
                Node::Loop(inner) => {
                    let step = if inner.step > 1 { format!(" step {}", inner.step) } else { String::new() };
                    (
                        format!(
                            "for {} in {} ..= {}{step}",
                            inner.var.name(),
                            self.poly(&inner.first),
                            self.poly(&inner.last)
                        ),
                        &inner.body,
                        &[][..],
                    )
                }
                Node::If { setup, when, yes, no } => {
                    setup.iter().for_each(|statement| self.statement(statement, &Predicate::default(), depth));
                    (format!("if {}", self.predicate(when)), yes, &no[..])
                }
                Node::Census { when, quorum, yes, no, .. } => {
                    let share = match quorum {
                        super::Quorum::Half { .. } => "if mostly".to_owned(),
                        super::Quorum::Runs([first, last]) => {
                            format!("for each run {} ..= {} of", first.name(), last.name())
                        }
                    };
                    (format!("{share} {}", self.predicate(when)), yes, &no[..])
                }
            };
            self.line(depth, head);
            self.nodes(yes, depth + 1);
            if !no.is_empty() {
                self.line(depth, "else");
                self.nodes(no, depth + 1);
            }
        }
    }
}

impl Symbols {
    /// The polynomial as people write it, with `name` for values of the program.
    pub fn show(&self, poly: &Poly, name: &dyn Fn(ValueId) -> String) -> String {
        let show_var = |var: &Var| match &*self.get(*var) {
            Symbol::Counter(id) => id.name(),
            Symbol::Parameter { value, .. } | Symbol::Data { value, .. } | Symbol::Unknown(value, _) => name(*value),
            Symbol::Loaded { address, test: Some(_), .. } => format!("test({})", self.show(&address.sum(), name)),
            Symbol::Loaded { address, .. } => format!("load({})", self.show(&address.sum(), name)),
            Symbol::Statistic(entry, what) => {
                format!("{}({})", format!("{what:?}").to_lowercase(), self.show(&(*entry).into(), name))
            }
            Symbol::Min(a, b) => format!("min({}, {})", self.show(a, name), self.show(b, name)),
            Symbol::Max(a, b) => format!("max({}, {})", self.show(a, name), self.show(b, name)),
            Symbol::Div(a, b) => format!("div({}, {})", self.show(a, name), self.show(b, name)),
        };
        let mut text = String::new();
        for (monomial, factor) in poly.terms().iter().rev() {
            text += [["", "-"], [" + ", " - "]][usize::from(!text.is_empty())][usize::from(*factor < 0)];
            let number = (factor.abs() != 1 || monomial.vars().is_empty()).then(|| factor.abs().to_string());
            text += &number.into_iter().chain(monomial.vars().iter().map(show_var)).collect::<Vec<_>>().join("*");
        }
        if text.is_empty() { if poly.is_lost() { "?" } else { "0" }.to_owned() } else { text }
    }
}
