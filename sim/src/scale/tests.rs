use super::*;

/// The step from 2 nodes to 4, and the runs that it took.
fn step(work: &str, largest: u64, overhead: fn(f64, f64) -> f64) -> (Step, usize) {
    let (problem, mut runs) =
        (Problem { work: work.parse().unwrap(), size: 1000, largest, cost: 0.01 }, 0);
    let steps = problem.analyse(&[2, 4], |nodes, size| {
        assert!((1..=largest).contains(&size));
        runs += usize::from(nodes == 4);
        Ok::<_, ()>(overhead(nodes as f64, size as f64))
    });
    let [first, second] = steps.unwrap()[..] else { panic!("a step for each count") };
    assert_eq!(first.psi, Some(1.0));
    (second, runs)
}

/// 2 × 5,000 / 1,000² = 4 × 10,000 / 2,000², so ψ = 4 × 1,000² / (2 × 2,000²).
#[test]
fn a_case_worked_by_hand_gives_its_psi_whether_simulated_or_fitted() {
    for largest in [100_000, 1200] {
        let (step, runs) = step("n^2", largest, |nodes, size| 2000.0 * nodes + size);
        let Sample { size, overhead, speedup, efficiency, fitted, .. } = step.same_speed.unwrap();
        assert_eq!((size, overhead, step.psi), (2000, 10_000.0, Some(0.5)));
        assert_eq!((speedup, efficiency, fitted), (2.0, 0.5, largest < 2000));
        assert_eq!(step.same_size.speedup, 4.0 * (2500.0 / 11_500.0));
        assert!(runs <= 4, "{runs} runs");
    }
}

#[test]
fn no_size_keeps_the_speed_if_the_overhead_grows_as_the_work_does() {
    assert_eq!(step("n", 100_000, |_, size| size).0.psi, None);
    assert_eq!(step("n^2", 100_000, |_, size| 100.0 + size * size).0.psi, None);
}

/// The burden 2 nᵖ / n is kept on 4 nodes where n is 2^(1 / (1 - p)) times as large.
#[test]
fn a_fit_finds_a_power_that_is_no_multiple_of_a_half() {
    let psi = |overhead| step("n", 1000, overhead).0.psi.unwrap();
    assert!((psi(|_, size| size.powf(0.8)) - 2.0 / 32.0).abs() < 0.001);
    assert!((psi(|_, size| size.powf(2.0 / 3.0)) - 2.0 / 8.0).abs() < 0.001);
}

#[test]
fn a_cluster_that_gets_better_needs_less_work() {
    let (step, _) = step("n", 1000, |nodes, _| 1600.0 / (nodes * nodes));
    assert_eq!((step.same_speed.unwrap().size, step.psi), (500, Some(4.0)));
}

#[test]
fn an_overhead_that_jumps_gives_the_first_size_that_is_fast_enough() {
    let (step, runs) = step("n", 1 << 20, |_, size| if size < 1500.0 { 100.0 } else { 10.0 });
    assert!(
        (1500..=1502).contains(&step.same_speed.unwrap().size) && runs < 20,
        "{step:?}, {runs}"
    );
}
