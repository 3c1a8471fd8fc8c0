//! Decides whether linear equations and inequalities have an integer solution.
//!
//! A row `[c, a, b]` stands for `c + a*x + b*y`, which is `= 0` among the equations and `>= 0` among the
//! inequalities. The method is Pugh's Omega test. Equations are solved over the integers and
//! substituted. Then variables are projected away one by one; where a projection is not exact, a
//! narrower "dark" shadow proves a solution, and the few planes between the two shadows are searched.
//!
//! Arithmetic is checked and work is counted. When either runs out, the answer is [`Answer::Unknown`].

#[cfg(test)]
mod tests;

use num_integer::Integer;
use std::collections::BTreeMap;

pub type Row = Vec<i128>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Empty,
    Feasible,
    Unknown,
}

#[derive(Clone, Debug, Default)]
pub struct System {
    pub equations: Vec<Row>,
    pub inequalities: Vec<Row>,
}

impl System {
    /// Rows may differ in length. Each row that a step handles takes one unit from `budget`.
    pub fn solve(mut self, budget: &mut usize) -> Answer {
        let width = self.rows().map(|row| row.len()).max().unwrap_or(0).max(1);
        self.rows().for_each(|row| row.resize(width, 0));
        match self.decide(budget) {
            Some(true) => Answer::Feasible,
            Some(false) => Answer::Empty,
            None => Answer::Unknown,
        }
    }

    fn rows(&mut self) -> impl Iterator<Item = &mut Row> {
        self.equations.iter_mut().chain(&mut self.inequalities)
    }

    fn decide(mut self, budget: &mut usize) -> Option<bool> {
        loop {
            spend(budget, 1 + self.equations.len() + self.inequalities.len())?;
            if let Some(equation) = self.equations.pop() {
                if !self.substitute(equation)? {
                    return Some(false);
                }
            } else if !self.tighten()? {
                return Some(false);
            } else if self.equations.is_empty() {
                let Some((variable, exact)) = self.easiest_variable() else { return Some(true) };
                if !exact {
                    return self.search_shadows(variable, budget);
                }
                self = self.shadow(variable, false, budget)?;
            }
        }
    }

    /// Removes one variable by an equation. Returns false if the equation has no integer solution.
    fn substitute(&mut self, mut equation: Row) -> Option<bool> {
        let divisor = content(&equation);
        if divisor == 0 || equation[0] % divisor != 0 {
            return Some(divisor == 0 && equation[0] == 0);
        }
        equation.iter_mut().for_each(|entry| *entry /= divisor);
        loop {
            let pivot = (1..equation.len()).filter(|&at| equation[at] != 0).min_by_key(|&at| equation[at].abs())?;
            let lead = equation[pivot];
            if lead.abs() == 1 {
                for row in self.rows() {
                    *row = combine(1, row, -row[pivot] * lead, &equation)?;
                }
                return Some(true);
            }
            // A change of variables that does one round of Euclid's algorithm on the coefficients.
            let mut quotients: Row = equation.iter().map(|entry| entry / lead).collect();
            (quotients[0], quotients[pivot]) = (0, 0);
            for row in self.rows().chain([&mut equation]) {
                *row = combine(1, row, -row[pivot], &quotients)?;
            }
        }
    }

    /// Rounds the inequalities, keeps the strongest of parallel ones, and turns opposite ones that touch into an
    /// equation. Returns false on a contradiction.
    fn tighten(&mut self) -> Option<bool> {
        let mut strongest = BTreeMap::<Row, i128>::new();
        for row in self.inequalities.drain(..) {
            match content(&row) {
                0 if row[0] < 0 => return Some(false),
                0 => {}
                divisor => {
                    let constant = row[0].div_euclid(divisor);
                    let kept =
                        strongest.entry(row[1..].iter().map(|entry| entry / divisor).collect()).or_insert(constant);
                    *kept = constant.min(*kept);
                }
            }
        }
        for (direction, &constant) in &strongest {
            let row = std::iter::once(constant).chain(direction.iter().copied()).collect();
            match strongest.get(&direction.iter().map(|entry| -entry).collect::<Row>()) {
                Some(&other) if constant.checked_add(other)? < 0 => return Some(false),
                Some(&other) if constant == -other => self.equations.push(row),
                _ => self.inequalities.push(row),
            }
        }
        Some(true)
    }

    /// The variable to project away next, and whether that projection is exact.
    fn easiest_variable(&self) -> Option<(usize, bool)> {
        let rank = |variable: usize| {
            let column = || self.inequalities.iter().map(move |row| row[variable]);
            let (below, above) =
                (column().filter(|&entry| entry > 0).count(), column().filter(|&entry| entry < 0).count());
            let exact = column().all(|entry| entry <= 1) || column().all(|entry| entry >= -1);
            let steepest = if exact { 0 } else { column().map(i128::abs).max()? };
            (below + above > 0).then_some((steepest, below * above, variable))
        };
        (1..self.inequalities.first()?.len())
            .filter_map(rank)
            .min()
            .map(|(steepest, _, variable)| (variable, steepest == 0))
    }

    /// The system without a variable. The real shadow holds every solution's image; the dark one only such images.
    fn shadow(&self, variable: usize, dark: bool, budget: &mut usize) -> Option<Self> {
        let side = |sign: i128| self.inequalities.iter().filter(move |row| row[variable].signum() == sign);
        spend(budget, side(1).count() * side(-1).count())?;
        let mut inequalities: Vec<Row> = side(0).cloned().collect();
        for (lower, upper) in side(1).flat_map(|lower| side(-1).map(move |upper| (lower, upper))) {
            let (a, b) = (lower[variable], -upper[variable]);
            let mut row = combine(b, lower, a, upper)?;
            if dark {
                row[0] = row[0].checked_sub((a - 1).checked_mul(b - 1)?)?;
            }
            inequalities.push(row);
        }
        Some(Self { equations: Vec::new(), inequalities })
    }

    fn search_shadows(&self, variable: usize, budget: &mut usize) -> Option<bool> {
        if !self.shadow(variable, false, budget)?.decide(budget)? {
            return Some(false);
        }
        if self.shadow(variable, true, budget)?.decide(budget)? {
            return Some(true);
        }
        // A solution outside the dark shadow lies close above one of the lower bounds.
        let steepest = self.inequalities.iter().map(|row| -row[variable]).max()?;
        for lower in self.inequalities.iter().filter(|row| row[variable] > 0) {
            let reach = (steepest.checked_mul(lower[variable])? - steepest - lower[variable]).div_euclid(steepest);
            for distance in 0..=reach {
                let mut plane = lower.clone();
                plane[0] = plane[0].checked_sub(distance)?;
                if (Self { equations: vec![plane], inequalities: self.inequalities.clone() }).decide(budget)? {
                    return Some(true);
                }
            }
        }
        Some(false)
    }
}

fn spend(budget: &mut usize, work: usize) -> Option<()> {
    let left = budget.checked_sub(work);
    *budget = left.unwrap_or(0);
    left.map(drop)
}

/// The greatest common divisor of a row's coefficients.
fn content(row: &Row) -> i128 {
    row[1..].iter().fold(0, |divisor, &entry| {
        if divisor == 1 || entry == 0 {
            divisor
        } else if divisor == 0 {
            entry.abs()
        } else {
            divisor.gcd(&entry)
        }
    })
}

/// `a*first + b*second`, with room to spare so that negating an entry cannot overflow.
fn combine(a: i128, first: &Row, b: i128, second: &Row) -> Option<Row> {
    let entry = |(x, y): (&i128, &i128)| {
        a.checked_mul(*x)?.checked_add(b.checked_mul(*y)?).filter(|sum| sum.unsigned_abs() < 1 << 120)
    };
    first.iter().zip(second).map(entry).collect()
}
