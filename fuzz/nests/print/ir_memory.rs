//! Prints loads, stores and copies as LLVM IR.

use super::ir::Writer;
use super::ir_values::{constant, name};
use crate::nests::model::{Access, Expr, Manner, Op, Ty};

impl Writer<'_> {
    pub fn load(&mut self, manner: Option<Manner>, from: &Access) -> String {
        let (ty, address, align) = (name(from.ty), self.address(from), self.alignment(from));
        let instruction = match manner {
            None => format!("load {ty}, ptr {address}, align {align}"),
            Some(Manner::Volatile) => format!("load volatile {ty}, ptr {address}, align {align}"),
            Some(Manner::Atomic) => format!("load atomic {ty}, ptr {address} monotonic, align {align}"),
            Some(Manner::AtomicUpdate) => format!("atomicrmw add ptr {address}, {ty} 0 monotonic"),
            Some(Manner::Call) => {
                let word = self.define(format!("call i64 @get(ptr {address}, i32 {})", from.ty.bytes()));
                return self.cast(word, Ty::Unsigned(64), from.ty);
            }
        };
        self.define(instruction)
    }

    pub fn store(&mut self, manner: Option<Manner>, to: &Access, value: &Expr) {
        if manner == Some(Manner::Call) {
            return self.put(to, value, " nounwind willreturn memory(argmem: write)");
        }
        let value = format!("{} {}", name(to.ty), self.expr(value));
        let (address, align) = (self.address(to), self.alignment(to));
        self.emit(match manner {
            Some(Manner::Volatile) => format!("store volatile {value}, ptr {address}, align {align}"),
            Some(Manner::Atomic) => format!("store atomic {value}, ptr {address} monotonic, align {align}"),
            Some(Manner::AtomicUpdate) => format!("atomicrmw add ptr {address}, {value} monotonic"),
            _ => format!("store {value}, ptr {address}, align {align}"),
        });
    }

    /// Calls a function for the address of an element, and defines that function if it is new.
    pub fn accessor(&mut self, access: &Access, base: &str, length: &str) -> String {
        let (array, size) = (&self.nest.arrays[access.array], self.nest.target.size_ty());
        let (index, size) = (self.expr(&access.index.clone().cast(size)), name(size));
        let function = format!("ptr @element{}.{}", self.nest.number, access.array);
        if !self.appendix.contains(&format!("{function}(")) {
            self.appendix += &format!(
                "define internal {function}(ptr %base, {size} %index, {size} %length) {{\n  \
                 %fits = icmp ult {size} %index, %length\n  br i1 {}, label %inside, label %outside\n\
                 outside:\n  call void @stop({size} %index, {size} %length)\n  unreachable\n\
                 inside:\n  %element = getelementptr inbounds {}, ptr %base, {size} %index\n  ret ptr %element\n}}\n",
                if array.checked { "%fits" } else { "true" },
                name(array.ty),
            );
        }
        let length = if array.checked { length } else { "0" };
        self.define(format!("call {function}(ptr {base}, {size} {index}, {size} {length})"))
    }

    pub fn local_array(&mut self, id: usize) {
        let (ty, size) = (self.nest.arrays[id].ty, name(self.nest.target.size_ty()));
        self.emit(format!("%a{id} = alloca {}, {size} %len{id}", name(ty)));
        let bytes = self.define(format!("mul {size} %len{id}, {}", ty.bytes()));
        self.emit(format!("call void @llvm.memset.p0.{size}(ptr %a{id}, i8 0, {size} {bytes}, i1 false)"));
    }

    pub fn set_row(&mut self, to: &Access, array: usize) {
        let size = self.nest.target.size_ty();
        let row = self.expr(&to.row.clone().expect("a table has rows").cast(size));
        let entry = self.define(format!("getelementptr inbounds ptr, ptr %a{}, {} {row}", to.array, name(size)));
        self.emit(format!("store ptr %a{array}, ptr {entry}"));
    }

    /// Stores an integer through the driver.
    pub fn put(&mut self, to: &Access, value: &Expr, attributes: &str) {
        let (value, address) = (self.expr(&value.clone().cast(Ty::Unsigned(64))), self.address(to));
        self.emit(format!("call void @put(ptr {address}, i64 {value}, i32 {}){attributes}", to.ty.bytes()));
    }

    fn alignment(&self, access: &Access) -> i64 {
        access.ty.bytes().min(self.nest.arrays[access.array].ty.bytes())
    }

    /// What inlining leaves of a function with two `restrict` parameters.
    pub fn restricted(&mut self, to: &Access, from: &Access) {
        let (ty, from, address) = (name(to.ty), self.address(from), self.address(to));
        let scope = self.fresh("scope");
        let scopes = format!("!{{!{{!\"{}.{scope}\", !0}}}}", self.nest.number);
        self.emit(format!("call void @llvm.experimental.noalias.scope.decl(metadata {scopes})"));
        let old = self.define(format!("load {ty}, ptr {from}, align 1, !noalias {scopes}"));
        let new = self.define(format!(
            "{} {ty} {old}, {}",
            if to.ty.is_float() { "fadd" } else { "add" },
            constant(to.ty, 4)
        ));
        self.emit(format!("store {ty} {new}, ptr {address}, align 1, !alias.scope {scopes}"));
    }

    pub fn bulk(&mut self, intrinsic: &str, to: &Access, from: Option<&Access>, count: &Expr) {
        let size = self.nest.target.size_ty();
        let bytes = self.expr(&count.clone().cast(size).op_const(Op::Mul, to.ty.bytes()));
        let source = from.map_or("i8 0".into(), |from| format!("ptr {}", self.address(from)));
        let (to, size) = (self.address(to), name(size));
        self.emit(format!("call void @llvm.{intrinsic}.{size}(ptr {to}, {source}, {size} {bytes}, i1 false)"));
    }
}
