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
                self.drop_unbounded();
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
        divide(&mut equation, divisor);
        loop {
            let pivot = (1..equation.len()).filter(|&at| equation[at] != 0).min_by_key(|&at| equation[at].abs())?;
            let lead = equation[pivot];
            if lead.abs() == 1 {
                for row in self.rows().filter(|row| row[pivot] != 0) {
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
        let mut rows = Vec::with_capacity(self.inequalities.len());
        for mut row in self.inequalities.drain(..) {
            match content(&row) {
                0 if row[0] < 0 => return Some(false),
                0 => continue,
                divisor => divide(&mut row, divisor),
            }
            rows.push(row);
        }
        rows.sort_unstable_by(|a, b| a[1..].cmp(&b[1..]).then(a[0].cmp(&b[0])));
        rows.dedup_by(|weaker, kept| weaker[1..] == kept[1..]);
        for row in &rows {
            let opposite = rows.binary_search_by(|other| other[1..].iter().copied().cmp(row[1..].iter().map(|it| -it)));
            match opposite.map_or(Some(1), |at| row[0].checked_add(rows[at][0]))? {
                ..0 => return Some(false),
                0 => self.equations.push(row.clone()),
                _ => {}
            }
        }
        rows.retain(|row| !self.equations.contains(row));
        self.inequalities = rows;
        Some(true)
    }

    /// Drops the inequalities of each variable that is bounded on one side only, since it can always meet them.
    fn drop_unbounded(&mut self) {
        for variable in (1..self.inequalities.first().map_or(0, Vec::len)).rev() {
            let column = || self.inequalities.iter().map(|row| row[variable]);
            if column().all(|entry| entry <= 0) || column().all(|entry| entry >= 0) {
                self.inequalities.retain(|row| row[variable] == 0);
            }
        }
    }

    /// The variable to project away next, and whether that projection is exact.
    fn easiest_variable(&self) -> Option<(usize, bool)> {
        let rank = |variable: usize| {
            let (mut below, mut above, mut highest, mut lowest) = (0, 0, 0, 0);
            for entry in self.inequalities.iter().map(|row| row[variable]).filter(|&entry| entry != 0) {
                *if entry > 0 { &mut below } else { &mut above } += 1_usize;
                (highest, lowest) = (entry.max(highest), entry.min(lowest));
            }
            let steepest = if highest <= 1 || lowest >= -1 { 0 } else { highest.max(-lowest) };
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

/// Divides a row by the content of its coefficients, and rounds its constant down.
fn divide(row: &mut Row, divisor: i128) {
    if divisor > 1 {
        row.iter_mut().filter(|entry| **entry != 0).for_each(|entry| *entry = entry.div_euclid(divisor));
    }
}

/// `a*first + b*second`, with room to spare so that negating an entry cannot overflow.
fn combine(a: i128, first: &Row, b: i128, second: &Row) -> Option<Row> {
    let times =
        |factor: i128, entry: i128| if entry == 0 || factor == 1 { Some(entry) } else { factor.checked_mul(entry) };
    let mut row = Row::with_capacity(first.len());
    for (&x, &y) in first.iter().zip(second) {
        row.push(times(a, x)?.checked_add(times(b, y)?).filter(|sum| sum.unsigned_abs() < 1 << 120)?);
    }
    Some(row)
}
