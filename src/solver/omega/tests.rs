use super::*;

fn solve(equations: &[&[i128]], inequalities: &[&[i128]]) -> Answer {
    let rows = |rows: &[&[i128]]| rows.iter().map(|row| row.to_vec()).collect();
    System { equations: rows(equations), inequalities: rows(inequalities) }.solve(&mut 100_000)
}

#[test]
fn an_even_number_is_not_odd() {
    assert_eq!(solve(&[&[-1, 2, -4]], &[]), Answer::Empty);
}

#[test]
fn a_thin_region_can_miss_every_integer() {
    // 1 <= 5x - 5y <= 4 has real solutions only.
    assert_eq!(solve(&[], &[&[-1, 5, -5], &[4, -5, 5]]), Answer::Empty);
}

#[test]
fn no_budget_means_unknown() {
    assert_eq!(System { equations: vec![], inequalities: vec![vec![0, 1]] }.solve(&mut 0), Answer::Unknown);
}

#[test]
fn overflow_means_unknown() {
    let big = (1 << 100) + 1;
    assert_eq!(solve(&[], &[&[0, big, 3 - big], &[7, 5 - big, big], &[-1, -big, -7], &[1, 9, -big]]), Answer::Unknown);
}

#[test]
fn agrees_with_brute_force() {
    const SIDE: i128 = 4;
    let mut random = fastrand::Rng::with_seed(1);
    let mut feasible = 0;
    for _ in 0..6000 {
        let variables = random.usize(1..=3);
        let steep = [2, 5, 12][random.usize(..3)];
        let (equations, inequalities) = (random.usize(..2), random.usize(1..5));
        let mut rows = |count| {
            (0..count).map(|_| (0..=variables).map(|_| random.i128(-steep..=steep)).collect()).collect::<Vec<Row>>()
        };
        let mut system = System { equations: rows(equations), inequalities: rows(inequalities) };
        for (variable, sign) in (1..=variables).flat_map(|variable| [(variable, 1), (variable, -1)]) {
            let mut wall = vec![0; variables + 1];
            (wall[0], wall[variable]) = (SIDE, sign);
            system.inequalities.push(wall);
        }
        let value = |row: &Row, point: i128| {
            row[0]
                + (1..=variables)
                    .map(|at| row[at] * (point / (2 * SIDE + 1).pow(at as u32 - 1) % (2 * SIDE + 1) - SIDE))
                    .sum::<i128>()
        };
        let solves = |point| {
            system.equations.iter().all(|row| value(row, point) == 0)
                && system.inequalities.iter().all(|row| value(row, point) >= 0)
        };
        let expected = (0..(2 * SIDE + 1).pow(variables as u32)).any(solves);
        feasible += usize::from(expected);
        assert_eq!(
            system.clone().solve(&mut 1_000_000),
            if expected { Answer::Feasible } else { Answer::Empty },
            "{system:?}"
        );
    }
    assert!((1500..4500).contains(&feasible), "{feasible} feasible systems make a lopsided test");
}
