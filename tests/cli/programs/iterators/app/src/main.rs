#[inline(never)]
fn by_closure(cells: &[f32]) -> f32 {
    let mut level = 0.0;
    dep::Positions(0, cells.len()).visit(|at| level = level * 0.5 + cells[at]);
    level
}

#[inline(never)]
fn by_next(cells: &[f32]) -> f32 {
    let mut level = 1.0;
    // The test of this loop lies in the dependency.
    for at in dep::Positions(0, cells.len()) {
        level = level * 0.25 + cells[at];
    }
    level
}

fn main() {
    let cells = std::hint::black_box(vec![1.0; 1 << 16]);
    println!("{}", by_closure(&cells) + by_next(&cells));
}
