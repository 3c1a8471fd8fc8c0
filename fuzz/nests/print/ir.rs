//! Prints a nest as LLVM IR in SSA form: its blocks, branches and phis.
//!
//! Nothing is hoisted, shared or put in LCSSA form, so the plugin meets shapes that a pipeline would have tidied.

use super::ir_values::{constant, name};
use crate::nests::model::{Cmp, Expr, MAX_ARRAYS, Nest, Op, Role, Stmt, Ty, Var};
use std::collections::{HashMap, HashSet};

pub fn kernel(nest: &Nest) -> String {
    let number = nest.number;
    let mut writer = Writer {
        nest,
        lines: Vec::new(),
        appendix: String::new(),
        here: Edge { block: "entry".into(), values: Vec::new() },
        names: 0,
    };
    writer.lines.push("entry:".into());
    writer.emit("%local = alloca i64".into());
    for id in (0..nest.arrays.len()).filter(|&id| nest.arrays[id].checked || nest.arrays[id].local) {
        writer.parameter(&format!("%len{id}"), id, nest.target.size_ty());
        if nest.arrays[id].local {
            writer.local_array(id);
        }
    }
    for &(var, role) in &nest.vars {
        let value = match role {
            _ if role.is_parameter() => writer.parameter(&format!("%{}", nest.name(var)), MAX_ARRAYS + var.id, var.ty),
            Role::Cursor => "null".into(),
            _ => constant(var.ty, 0),
        };
        writer.here.values.push(value);
    }
    writer.block(&nest.body, &mut Vec::new());
    for (slot, var) in nest.results.iter().enumerate() {
        let to = writer.define(format!("getelementptr i64, ptr %out, i32 {slot}"));
        writer.emit(format!("store {} {}, ptr {to}", name(var.ty), writer.here.values[var.id]));
    }
    writer.emit("ret i32 0".into());
    let noalias = if nest.style.exclusive { "noalias " } else { "" };
    let arrays: String = (0..nest.arrays.len())
        .map(|id| format!(", ptr {noalias}%{}{id}", if nest.arrays[id].local { "unused" } else { "a" }))
        .collect();
    let attributes = if nest.style.compact { " optsize" } else { "" };
    let body = without_dead_lines(&writer.lines);
    format!("define i32 @nest{number}(ptr %values, ptr %out{arrays}){attributes} {{\n{body}}}\n{}", writer.appendix)
}

/// Leaves out definitions that nothing needs. A dead phi would make a scalar look carried when it is not.
fn without_dead_lines(lines: &[String]) -> String {
    let definitions =
        lines.iter().enumerate().filter_map(|(at, line)| Some((line.strip_prefix("  %")?.split_once(' ')?.0, at)));
    let definitions: HashMap<&str, usize> = definitions.collect();
    let mut pending: Vec<usize> = (0..lines.len()).filter(|&at| !lines[at].starts_with("  %")).collect();
    let mut live: HashSet<usize> = pending.iter().copied().collect();
    while let Some(at) = pending.pop() {
        let uses = lines[at].split('%').skip(1).filter_map(|rest| definitions.get(rest.split([' ', ',', ')']).next()?));
        pending.extend(uses.filter(|&&definition| live.insert(definition)));
    }
    (0..lines.len()).filter(|at| live.contains(at)).flat_map(|at| [&lines[at], "\n"]).collect()
}

/// A block, and the value of each variable at its end.
#[derive(Clone)]
pub struct Edge {
    block: String,
    pub values: Vec<String>,
}

pub struct Writer<'a> {
    pub nest: &'a Nest,
    pub lines: Vec<String>,
    /// What follows the function: its accessors, and the nodes of its loops' pragmas.
    pub appendix: String,
    pub here: Edge,
    pub names: usize,
}

impl Writer<'_> {
    pub fn emit(&mut self, instruction: String) {
        self.lines.push(format!("  {instruction}"));
    }

    pub fn define(&mut self, instruction: String) -> String {
        let value = self.fresh("%t");
        self.emit(format!("{value} = {instruction}"));
        value
    }

    pub fn fresh(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    pub fn open(&mut self, block: &str) {
        self.lines.push(format!("{block}:"));
        self.here.block = block.into();
    }

    fn parameter(&mut self, value: &str, slot: usize, ty: Ty) -> String {
        let from = self.define(format!("getelementptr i64, ptr %values, i32 {slot}"));
        self.emit(format!("{value} = load {}, ptr {from}", name(ty)));
        value.into()
    }

    pub fn jump(&mut self, to: &str) -> Edge {
        self.emit(format!("br label %{to}"));
        self.here.clone()
    }

    pub fn branch(&mut self, condition: &Expr, then: &str, otherwise: &str) -> Edge {
        let condition = self.expr(condition);
        self.emit(format!("br i1 {condition}, label %{then}, label %{otherwise}"));
        self.here.clone()
    }

    /// Branches as C does, with short circuits, or through a `switch`. Returns the edges to each of the two blocks.
    fn fork(&mut self, condition: &Expr, then: &str, otherwise: &str) -> [Vec<Edge>; 2] {
        let Expr::Binary(op @ (Op::And | Op::Or), _, parts) = condition else {
            let edge = self.branch(condition, then, otherwise);
            return [vec![edge.clone()], vec![edge]];
        };
        if let (Op::Or, [Expr::Compare(Cmp::Eq, a), Expr::Compare(Cmp::Eq, b)]) = (op, &**parts)
            && let ([value, Expr::Const(ty, first @ 0..)], [same, Expr::Const(_, second @ 0..)]) = (&**a, &**b)
            && value == same
            && first != second
            && !ty.is_float()
        {
            let (value, ty) = (self.expr(value), name(*ty));
            let cases = [first, second].map(|case| format!("{ty} {case}, label %{then}")).join(" ");
            self.emit(format!("switch {ty} {value}, label %{otherwise} [ {cases} ]"));
            return [vec![self.here.clone(); 2], vec![self.here.clone()]];
        }
        let (second, decided) = (self.fresh("second"), usize::from(*op == Op::And));
        let mut targets = [then, otherwise];
        targets[1 - decided] = &second;
        let mut early = self.fork(&parts[0], targets[0], targets[1]);
        self.open(&second);
        let mut edges = self.fork(&parts[1], then, otherwise);
        edges[decided].append(&mut early[decided]);
        edges
    }

    pub fn phi(&self, var: Var, edges: &[Edge]) -> String {
        let ty = if self.nest.vars[var.id].1 == Role::Cursor { "ptr".into() } else { name(var.ty) };
        let incoming: Vec<String> =
            edges.iter().map(|edge| format!("[ {}, %{} ]", edge.values[var.id], edge.block)).collect();
        format!("phi {ty} {}", incoming.join(", "))
    }

    pub fn join(&mut self, block: &str, edges: &[Edge]) {
        self.open(block);
        let Some(first) = edges.first() else { return };
        for &(var, _) in &self.nest.vars {
            let same = edges.iter().all(|edge| edge.values[var.id] == first.values[var.id]);
            self.here.values[var.id] =
                if same { first.values[var.id].clone() } else { self.define(self.phi(var, edges)) };
        }
    }

    /// Prints statements and tells whether control reaches their end. Edges that leave the loop go to `exits`,
    /// each with the line of its branch, which is written once the loop's exit has a name.
    pub fn block(&mut self, stmts: &[Stmt], exits: &mut Vec<(usize, Edge)>) -> bool {
        stmts.iter().all(|stmt| self.statement(stmt, exits))
    }

    fn statement(&mut self, stmt: &Stmt, exits: &mut Vec<(usize, Edge)>) -> bool {
        match stmt {
            Stmt::Assign(var, value) => self.here.values[var.id] = self.expr(value),
            Stmt::Point(cursor, to) => self.here.values[cursor.id] = self.address(to),
            Stmt::Store(to, value) => self.store(None, to, value),
            Stmt::OddStore(manner, to, value) => self.store(Some(*manner), to, value),
            Stmt::HiddenStore(to, value) => self.put(to, value, ""),
            Stmt::Assume(condition) => {
                let condition = self.expr(condition);
                self.emit(format!("call void @llvm.assume(i1 {condition})"));
            }
            Stmt::Push(_) | Stmt::Allocate(_) => unreachable!("IR has no such statement"),
            Stmt::Fence => self.emit("fence seq_cst".into()),
            Stmt::StopIf(condition) => {
                let condition = self.expr(&condition.clone().cast(Ty::Signed(32)));
                self.emit(format!("call void @stop_if(i32 {condition})"));
            }
            Stmt::Restricted(to, from) => self.restricted(to, from),
            Stmt::If(condition, then, otherwise) => self.conditional(condition, then, otherwise, exits),
            Stmt::Loop(inner) => self.counted_loop(inner),
            Stmt::Break => {
                exits.push((self.lines.len(), self.here.clone()));
                self.emit("br label %".into());
            }
            Stmt::Return => self.emit("ret i32 1".into()),
            Stmt::Stop(exit) => {
                let size = name(self.nest.target.size_ty());
                self.emit(format!("call void @stop({size} {exit}, {size} 0)"));
                self.emit("unreachable".into());
            }
            Stmt::SetRow(to, array) => self.set_row(to, *array),
            Stmt::Observe(value) => {
                let value = self.expr(value);
                self.emit(format!("call void @observe(i64 {value})"));
            }
            Stmt::Clear(to, count) => self.bulk("memset.p0", to, None, count),
            Stmt::Copy(to, from, count) => {
                self.bulk(
                    if self.nest.style.exclusive { "memcpy.p0.p0" } else { "memmove.p0.p0" },
                    to,
                    Some(from),
                    count,
                );
            }
        }
        !matches!(stmt, Stmt::Break | Stmt::Return | Stmt::Stop(_))
    }

    fn conditional(&mut self, condition: &Expr, then: &[Stmt], otherwise: &[Stmt], exits: &mut Vec<(usize, Edge)>) {
        let join = self.fresh("join");
        let arms = [(then, "then"), (otherwise, "else")]
            .map(|(arm, stem)| (arm, if arm.is_empty() { join.clone() } else { self.fresh(stem) }));
        let forks = self.fork(condition, &arms[0].1, &arms[1].1);
        let mut edges = Vec::new();
        for ((arm, block), entries) in arms.into_iter().zip(forks) {
            if arm.is_empty() {
                edges.extend(entries);
                continue;
            }
            self.join(&block, &entries);
            if self.block(arm, exits) {
                edges.push(self.jump(&join));
            }
        }
        self.join(&join, &edges);
    }
}
