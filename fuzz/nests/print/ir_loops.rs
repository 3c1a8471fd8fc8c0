//! Prints loops as LLVM IR: their headers, the edges into and out of them, and their pragmas.

use super::ir::{Edge, Writer};
use crate::nests::model::{Expr, Loop, Op, Pragma, Spelling, Stmt, Ty, Var, Wiring};

/// How many numbers each kernel of a file may use for its metadata nodes.
const NODES: usize = 100_000;
/// The numbers of nodes have 32 bits, so kernels whose own numbers are this far apart may not share a file.
const KERNELS: u64 = 40_000;

impl Writer<'_> {
    pub fn counted_loop(&mut self, inner: &Loop) {
        let rotated = match inner.wiring {
            Wiring::Plain | Wiring::Jump => inner.spelling != Spelling::While,
            Wiring::Endless | Wiring::SideEntry(_) | Wiring::AsmGoto => false,
            Wiring::ComputedGoto | Wiring::TwoEntries | Wiring::TwoBackEdges => true,
        };
        let [header, body, exit] = ["header", "body", "exit"].map(|stem| self.fresh(stem));
        let (test, step) = (inner.test(), Stmt::Assign(inner.counter, inner.next()));
        self.here.values[inner.counter.id] = self.expr(&inner.first());
        let mut entries = self.enter(inner, rotated, [&header, &body, &exit]);
        let entry = entries[0].clone();
        let mut edges = if rotated || inner.wiring == Wiring::AsmGoto { vec![entry.clone()] } else { Vec::new() };
        if inner.wiring == Wiring::Jump {
            entries = vec![self.jump_by_address(&header)];
        }

        self.open(&header);
        let changes = |var: &Var| *var == inner.counter || inner.body.iter().any(|stmt| stmt.assigns(*var));
        let mut phis = Vec::new();
        for var in self.nest.vars.iter().map(|(var, _)| *var).filter(changes) {
            self.here.values[var.id] = self.fresh(&format!("%{}.", self.nest.name(var)));
            phis.push((self.lines.len(), var));
            self.emit(format!("{} = ", self.here.values[var.id]));
        }
        if !rotated && inner.wiring != Wiring::Endless {
            let tested = self.branch(&test, &body, &exit);
            edges.push(tested.clone());
            let side = matches!(inner.wiring, Wiring::SideEntry(_)).then_some(entry);
            self.join(&body, &Vec::from_iter(side.into_iter().chain([tested])));
        }

        let mut breaks = Vec::new();
        let stepping = [step];
        let parts = if inner.steps_first() { [&stepping[..], &inner.body] } else { [&inner.body, &stepping[..]] };
        if parts.iter().all(|part| self.block(part, &mut breaks)) {
            let latches = match inner.wiring {
                Wiring::TwoBackEdges => self.branch_twice(&test, &header, &exit),
                _ if rotated => vec![self.branch(&test, &header, &exit)],
                _ => vec![self.jump(&header)],
            };
            if let Some(pragma) = inner.pragma {
                self.attach(pragma);
            }
            edges.extend(rotated.then(|| latches[0].clone()));
            entries.extend(latches);
        }
        for (line, var) in phis {
            let phi = self.phi(var, &entries);
            self.lines[line] += &phi;
        }
        for (line, edge) in breaks {
            self.lines[line] += &exit;
            edges.push(edge);
        }
        self.join(&exit, &edges);
    }

    /// Ends the block in front of a loop. Returns its edges to the header.
    fn enter(&mut self, inner: &Loop, rotated: bool, [header, body, exit]: [&str; 3]) -> Vec<Edge> {
        match &inner.wiring {
            Wiring::Jump => {
                let before = format!("before.{header}");
                let edge = if rotated { self.branch(&inner.test(), &before, exit) } else { self.jump(&before) };
                self.open(&before);
                return vec![edge];
            }
            Wiring::TwoEntries => return self.branch_twice(&inner.test(), header, exit),
            Wiring::SideEntry(condition) => {
                drop(self.branch(&inner.test().op(Op::And, condition.clone()), body, header))
            }
            Wiring::AsmGoto => self.emit(format!("callbr void asm \"\", \"!i\"() to label %{header} [label %{exit}]")),
            Wiring::ComputedGoto => {
                let [taken, skipped] =
                    [header, exit].map(|to| format!("ptr blockaddress(@nest{}, %{to})", self.nest.number));
                let test = self.expr(&inner.test());
                let target = self.define(format!("select i1 {test}, {taken}, {skipped}"));
                self.emit(format!("indirectbr ptr {target}, [label %{header}, label %{exit}]"));
            }
            _ if rotated => drop(self.branch(&inner.test(), header, exit)),
            _ => drop(self.jump(header)),
        }
        vec![self.here.clone()]
    }

    fn jump_by_address(&mut self, to: &str) -> Edge {
        self.emit(format!("indirectbr ptr blockaddress(@nest{}, %{to}), [label %{to}]", self.nest.number));
        self.here.clone()
    }

    /// A branch with two edges to `then`, which it returns. The second is never taken.
    fn branch_twice(&mut self, condition: &Expr, then: &str, otherwise: &str) -> Vec<Edge> {
        let case = self.expr(&condition.clone().cast(Ty::Unsigned(8)));
        self.emit(format!("switch i8 {case}, label %{otherwise} [ i8 1, label %{then} i8 2, label %{then} ]"));
        vec![self.here.clone(); 2]
    }

    /// Puts a pragma on the branch just written.
    fn attach(&mut self, pragma: Pragma) {
        let property = match pragma {
            Pragma::Unroll(count) => format!("unroll.count\", i32 {count}"),
            Pragma::NoUnroll => "unroll.disable\"".into(),
            Pragma::Vectorize(lanes) => format!("vectorize.width\", i32 {lanes}"),
            Pragma::NoVectors => "vectorize.width\", i32 1".into(),
            Pragma::Interleave(count) => format!("interleave.count\", i32 {count}"),
            Pragma::MustProgress => "mustprogress\"".into(),
            Pragma::OnlyForced => "disable_nonforced\"".into(),
            Pragma::Parallel(..) => unreachable!("only C has OpenMP"),
        };
        self.names += 1;
        let node = (self.nest.number % KERNELS) as usize * NODES + self.names;
        self.appendix += &format!("!{node} = distinct !{{!{node}, !{{!\"llvm.loop.{property}}}}}\n");
        let branch = self.lines.len() - 1;
        self.lines[branch] += &format!(", !llvm.loop !{node}");
    }
}
