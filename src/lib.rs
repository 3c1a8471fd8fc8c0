//! An LLVM plugin that reorders loop nests so that they walk memory in order and keep the processor busy.
//!
//! ```text
//! IR ─extract─▶ Draft ─read─▶ Nest ─profitability─▶ Schedule ─legality─▶ Verified ─lower─▶ Program ─transform─▶ copy
//!                              └─────────────────────── Refusal ────────────────────┴─▶ remarks
//! ```
//!
//! `pass` drives the phases, and `docs/architecture.md` explains them.

// Unit tests link without LLVM, so they leave out the entry point and with it all that only it reaches.
#![cfg_attr(test, allow(dead_code))]

mod extract;
mod given;
mod legality;
mod llvm;
mod lower;
mod machine;
mod measuring;
mod memo;
mod model;
mod nests;
mod options;
mod panics;
mod pass;
mod pipeline;
mod planning;
mod print;
mod profile;
mod profitability;
mod read;
mod remarks;
mod requests;
mod retargeting;
mod schedule;
mod skip;
mod solver;
mod specialising;
mod symbols;
mod transform;
mod verdicts;
mod versions;
mod widening;
