"""Writes a nest in C, Rust or Fortran, as a function that the driver can call with the three sizes and the arrays."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import ClassVar

from search.nest import SIZES, Array, Assign, If, Let, Loop, Nest, Range, Statement

ELEMENT = re.compile(r"(\w+)\[([^]]*)\]")
NUMBER = re.compile(r"\d+\.\d+")


def grouped(text: str) -> str:
    return f"({text})" if " " in text else text


def flat_index(array: Array, subscripts: list[str]) -> str:
    index = subscripts[0]
    for extent, subscript in zip(array.extents[1:], subscripts[1:], strict=True):
        index = f"{grouped(index)} * {grouped(extent)} + {subscript}"
    return index


class Writer(ABC):
    suffix: ClassVar[str]
    prelude: ClassVar[str] = ""
    types: ClassVar[dict[str, str]]
    end_of_loop = end_of_if = "}"
    end_of_statement = ";"

    def __init__(self, nest: Nest) -> None:
        self.nest = nest
        self.arrays = {array.name: array for array in nest.arrays}
        # The driver passes `p` also where the source states it.
        self.sizes = ["m", "n", "unused" if nest.constant else "p"]

    @abstractmethod
    def function(self) -> str: ...

    @abstractmethod
    def loop(self, each: Range) -> str: ...

    @abstractmethod
    def test(self, condition: str) -> str: ...

    @abstractmethod
    def declare(self, name: str, type: str) -> str: ...

    @abstractmethod
    def convert(self, value: str, type: str) -> str: ...

    def entry(self) -> str:
        """What the driver calls, if that is not the function itself."""
        return ""

    def fraction(self, digits: str) -> str:
        return digits

    def square_root(self) -> str:
        return "sqrt"

    def element(self, array: Array, subscripts: list[str]) -> str:
        indices = subscripts if array.behind_pointers else [flat_index(array, subscripts)]
        return array.name + "".join(f"[{index}]" for index in indices)

    def expression(self, text: str) -> str:
        def number(match: re.Match[str]) -> str:
            return str(round(float(match[0]))) if self.nest.type == "i32" else self.fraction(match[0])

        def read(match: re.Match[str]) -> str:
            array = self.arrays[match[1]]
            value = self.element(array, match[2].split(","))
            return value if array.is_mask or array.type == self.nest.type else self.convert(value, self.nest.type)

        return ELEMENT.sub(read, NUMBER.sub(number, text)).replace("sqrt", self.square_root())

    def assignment(self, statement: Assign) -> str:
        target, value = statement.target, self.expression(statement.value)
        if match := ELEMENT.fullmatch(target):
            array = self.arrays[match[1]]
            target = self.element(array, match[2].split(","))
            if array.type != self.nest.type:
                value = self.convert(f"({value})", array.type)
        return f"{target} = {value}"

    def lines(self, body: list[Statement], indent: str = "    ") -> Iterator[str]:
        for statement in body:
            match statement:
                case Assign():
                    yield indent + self.assignment(statement) + self.end_of_statement
                case Let(name, value, type):
                    declared = self.declare(name, type or self.nest.type)
                    yield f"{indent}{declared} = {self.expression(value)}{self.end_of_statement}"
                case If(condition, inside):
                    yield indent + self.test(self.expression(condition))
                    yield from self.lines(inside, indent + "    ")
                    yield indent + self.end_of_if
                case Loop(each, inside):
                    yield indent + self.loop(each)
                    yield from self.lines(inside, indent + "    ")
                    yield indent + self.end_of_loop


class C(Writer):
    suffix = ".c"
    prelude = """#include <math.h>
#include <stddef.h>
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
"""
    types: ClassVar = {
        "f80": "long double",
        "f64": "double",
        "f32": "float",
        "i32": "int",
        "i16": "short",
        "u8": "unsigned char",
    }

    def function(self) -> str:
        nest = self.nest
        parameters = [f"{nest.index} {size}" for size in self.sizes]
        for array in nest.arrays:
            stars = "**" if array.behind_pointers else "*restrict " if nest.restrict else "*"
            parameters.append(f"{'' if array.written else 'const '}{self.types[array.type]} {stars}{array.name}")
        constant = [f"    const {nest.index} p = {nest.constant};"] if nest.constant else []
        return "\n".join([f"void {nest.symbol}({', '.join(parameters)}) {{", *constant, *self.lines(nest.body), "}\n"])

    def loop(self, each: Range) -> str:
        step = f"{each.counter}++" if each.step == 1 else f"{each.counter} += {each.step}"
        return f"for ({self.nest.index} {each.counter} = {each.start}; {each.counter} < {each.end}; {step}) {{"

    def test(self, condition: str) -> str:
        return f"if ({condition}) {{"

    def declare(self, name: str, type: str) -> str:
        return f"{self.types[type]} {name}"

    def convert(self, value: str, type: str) -> str:
        return f"({self.types[type]}){value}"

    def fraction(self, digits: str) -> str:
        return digits + "f" * (self.nest.type == "f32")

    def square_root(self) -> str:
        return "sqrtf" if self.nest.type == "f32" else "sqrt"


class Rust(Writer):
    suffix = ".rs"
    prelude = """use std::ops::{Deref, DerefMut};
use std::slice::{from_raw_parts, from_raw_parts_mut};
fn min<T: PartialOrd>(a: T, b: T) -> T { if a < b { a } else { b } }
fn max<T: PartialOrd>(a: T, b: T) -> T { if a > b { a } else { b } }
/// Is indexed as a `Vec` is, and has a layout that the driver can fill.
#[repr(C)]
pub struct Row<T>(*mut T, usize);
impl<T> Deref for Row<T> {
    type Target = [T];
    fn deref(&self) -> &[T] { unsafe { from_raw_parts(self.0, self.1) } }
}
impl<T> DerefMut for Row<T> {
    fn deref_mut(&mut self) -> &mut [T] { unsafe { from_raw_parts_mut(self.0, self.1) } }
}
"""

    @staticmethod
    def item(array: Array) -> str:
        return f"Row<{array.type}>" if array.behind_pointers else array.type

    def function(self) -> str:
        nest = self.nest
        parameters = [f"{size}: usize" for size in self.sizes]
        parameters += [f"{array.name}: &{'mut ' * array.written}[{self.item(array)}]" for array in nest.arrays]
        head = f"#[inline(never)]\n#[no_mangle]\npub fn {nest.symbol}_body({', '.join(parameters)}) {{"
        constant = [f"    let p: usize = {nest.constant};"] if nest.constant else []
        return "\n".join([head, *constant, *self.lines(nest.body), "}\n"])

    def entry(self) -> str:
        parameters, arguments = [f"{size}: usize" for size in SIZES], list[str](SIZES)
        for array in self.nest.arrays:
            length = " * ".join(map(grouped, array.extents[:1] if array.behind_pointers else array.extents))
            parameters.append(f"{array.name}: *mut {self.item(array)}")
            arguments.append(f"from_raw_parts{'_mut' * array.written}({array.name}, {length})")
        return (
            f'#[no_mangle]\npub unsafe extern "C" fn {self.nest.symbol}({", ".join(parameters)}) {{\n'
            f"    {self.nest.symbol}_body({', '.join(arguments)})\n}}\n"
        )

    def loop(self, each: Range) -> str:
        values = f"{each.start}..{each.end}"
        return f"for {each.counter} in {values if each.step == 1 else f'({values}).step_by({each.step})'} {{"

    def test(self, condition: str) -> str:
        return f"if {condition} {{"

    def declare(self, name: str, type: str) -> str:
        return f"let mut {name}: {type}"

    def convert(self, value: str, type: str) -> str:
        return f"({value} as {type})"

    def square_root(self) -> str:
        return f"{self.nest.type}::sqrt"


class Fortran(Writer):
    suffix = ".f90"
    types: ClassVar = {"f64": "real(8)", "f32": "real(4)", "i32": "integer(4)", "i16": "integer(2)", "u8": "integer(1)"}
    end_of_loop, end_of_if, end_of_statement = "end do", "end if", ""

    def __init__(self, nest: Nest) -> None:
        super().__init__(nest)
        self.locals: dict[str, str] = {}

    def function(self) -> str:
        nest = self.nest
        body = list(self.lines(nest.body))
        lines = [f"subroutine {nest.symbol}({', '.join([*self.sizes, *self.arrays])}) bind(c)"]
        lines += [f"    integer, value :: {', '.join(self.sizes)}"]
        lines += [f"    integer, parameter :: p = {nest.constant}"] if nest.constant else []
        for array in nest.arrays:
            bounds = ", ".join(f"0:{extent} - 1" for extent in reversed(array.extents))
            lines.append(f"    {self.types[array.type]} :: {array.name}({bounds})")
        lines += [f"    {type} :: {name}" for name, type in self.locals.items()]
        return "\n".join([*lines, *body, "end subroutine\n"])

    def loop(self, each: Range) -> str:
        self.locals[each.counter] = "integer"
        return f"do {each.counter} = {each.start}, {each.end} - 1" + f", {each.step}" * (each.step > 1)

    def test(self, condition: str) -> str:
        return f"if ({condition}) then"

    def declare(self, name: str, type: str) -> str:
        self.locals[name] = self.types[type]
        return name

    def convert(self, value: str, type: str) -> str:
        return self.types[type].replace("integer", "int").replace("(", f"({value}, ")

    def fraction(self, digits: str) -> str:
        return digits + "d0" * (self.nest.type == "f64")

    def element(self, array: Array, subscripts: list[str]) -> str:
        return f"{array.name}({', '.join(reversed(subscripts))})"


WRITERS: dict[str, type[Writer]] = {"c": C, "rust": Rust, "fortran": Fortran}


def source(nest: Nest) -> str:
    return WRITERS[nest.language](nest).function()


def file(nests: list[Nest]) -> str:
    """One source file for nests of one language."""
    writer = WRITERS[nests[0].language]
    return "\n".join([writer.prelude, *(source(nest) + writer(nest).entry() for nest in nests)])
