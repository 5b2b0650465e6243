//! Estimates from few runs, each with how far off it may be.

use serde::Serialize;

/// The normal quantile for a 95% interval.
const Z: f64 = 1.96;

/// A share of runs, with its 95% Wilson interval, which holds up at 0 of 5 and at 5 of 5.
#[derive(Clone, Copy, Serialize)]
pub struct Rate {
    pub count: usize,
    pub runs: usize,
    pub rate: f64,
    pub low: f64,
    pub high: f64,
}

/// One rate less another, with Newcombe's 95% interval.
#[derive(Clone, Copy, Serialize)]
pub struct Difference {
    pub difference: f64,
    pub low: f64,
    pub high: f64,
}

#[derive(Clone, Copy, Serialize)]
pub struct Mean {
    pub mean: f64,
    /// `None` for a single run.
    pub standard_error: Option<f64>,
}

impl Rate {
    /// `None` for no runs.
    pub fn of(outcomes: impl IntoIterator<Item = bool>) -> Option<Self> {
        let tally = |(count, runs), hit| (count + usize::from(hit), runs + 1);
        let (count, runs) = outcomes.into_iter().fold((0, 0), tally);
        let (hits, n) = (count as f64, runs as f64);
        let centre = (hits + Z * Z / 2.0) / (n + Z * Z);
        let reach = Z * (hits * (n - hits) / n + Z * Z / 4.0).sqrt() / (n + Z * Z);
        (runs > 0).then(|| Self {
            count,
            runs,
            rate: hits / n,
            low: (centre - reach).max(0.0),
            high: (centre + reach).min(1.0),
        })
    }

    pub fn less(self, other: Self) -> Difference {
        let difference = self.rate - other.rate;
        Difference {
            difference,
            low: difference - (self.rate - self.low).hypot(other.high - other.rate),
            high: difference + (self.high - self.rate).hypot(other.rate - other.low),
        }
    }
}

impl Mean {
    /// `None` for no runs.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Option<Self> {
        let values: Vec<_> = values.into_iter().collect();
        let n = values.len() as f64;
        let mean = values.iter().sum::<f64>() / n;
        let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
        let standard_error = (values.len() > 1).then(|| (squares / (n - 1.0) / n).sqrt());
        (!values.is_empty()).then_some(Self {
            mean,
            standard_error,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rate(count: usize, runs: usize) -> Rate {
        Rate::of((0..runs).map(|run| run < count)).unwrap()
    }

    #[test]
    fn intervals_have_their_known_values() {
        let shown = |low: f64, high: f64| format!("{low:.3} {high:.3}");
        for (rate, interval) in [(rate(0, 10), "0.000 0.278"), (rate(5, 10), "0.237 0.763")] {
            assert_eq!(shown(rate.low, rate.high), interval);
        }
        let gain = rate(56, 70).less(rate(48, 80));
        assert_eq!(shown(gain.low, gain.high), "0.052 0.334");
    }

    #[test]
    fn too_few_runs_give_no_estimate() {
        assert!(Rate::of([]).is_none() && Mean::of([]).is_none());
        assert_eq!(Mean::of([2.0]).unwrap().standard_error, None);
        assert_eq!(Mean::of([2.0, 4.0]).unwrap().standard_error, Some(1.0));
    }
}
