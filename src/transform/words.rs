//! Loads and stores the parts of a word at once.

use super::Emitter;
use crate::llvm::{Opcode::*, Value};
use crate::model::{Access, Action, Place, Statement, WORD_BYTES, words};
use itertools::Itertools;

/// The statements of a word, lowest address first.
pub struct Word {
    parts: Vec<*const Statement>,
    whole: Place,
    /// What has been loaded, or put together so far.
    value: Option<Value>,
    missing: usize,
}

impl Emitter<'_> {
    /// Those of a block in a loop that LLVM is to vectorize.
    pub(super) fn words(&self, statements: &[Statement]) -> Vec<Word> {
        let Some(counter) = self.scope.in_lanes.filter(|_| self.builder.function.is_little_endian()) else {
            return Vec::new();
        };
        let are_apart = |a, b| {
            [(a, b), (b, a)].iter().any(|pair| self.program.apart.contains(pair) || self.nest.distinct.contains(pair))
        };
        let is_plain = |&at: &usize| {
            let (one, source) = (&statements[at], self.origin.value(statements[at].source));
            one.predicate.is_always()
                && self.origin.value(one.like).ty().int_bits() == Some(8 * one.accesses()[0].bytes)
                && self.builder.function.metadata(source, "nontemporal").is_none()
        };
        let all = words(self.nest, &statements.iter().collect_vec(), counter, &are_apart);
        let word = |parts: Vec<usize>| Word {
            whole: Place::Memory(Access { bytes: WORD_BYTES, ..statements[parts[0]].accesses()[0].clone() }),
            value: None,
            missing: parts.len(),
            parts: parts.into_iter().map(|at| std::ptr::from_ref(&statements[at])).collect(),
        };
        all.into_iter().filter(|parts| parts.iter().all(is_plain)).map(word).collect()
    }

    /// Emits a statement if it is part of a word.
    pub(super) fn part_of_word(&mut self, statement: &Statement) -> Option<()> {
        let find =
            |(at, word): (usize, &Word)| Some((at, word.parts.iter().position(|&it| std::ptr::eq(it, statement))?));
        let (at, part) = self.words.iter().enumerate().find_map(find)?;
        let (builder, mut word) = (self.builder, self.words.swap_remove(at));
        let ty = builder.function.int_type(8 * WORD_BYTES);
        let shift = ty.int(8 * i64::from(statement.accesses()[0].bytes) * part as i64);
        // The type tag of one part does not cover the others.
        let drops_tags = std::mem::replace(&mut self.hints.drops_tags, true);
        word.missing -= 1;
        if let Action::Store(_, value) = statement.action {
            let bits = builder.binary(Shl, builder.cast(ZExt, builder.freeze(self.value(value)), ty), shift);
            let so_far = *word.value.insert(word.value.map_or(bits, |it| builder.binary(Or, it, bits)));
            (word.missing == 0).then(|| self.store(&word.whole, so_far));
        } else {
            let whole = *word.value.get_or_insert_with(|| self.load(&word.whole, ty));
            let value = builder.cast(Trunc, builder.binary(LShr, whole, shift), self.origin.value(statement.like).ty());
            self.scope.values.insert(statement.value, value);
        }
        self.hints.drops_tags = drops_tags;
        self.words.push(word);
        Some(())
    }
}
