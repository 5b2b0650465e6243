//! One cause is told once, however many hooks it stops.

use crate::diagnosis::Diagnosis;
use crate::report::count;

/// Keeps the first finding about each missing program, and gives it the places of the others.
/// `findings` are sorted, so a fault is kept before a warning.
pub fn merged(findings: Vec<Diagnosis>) -> Vec<Diagnosis> {
    let mut kept: Vec<Diagnosis> = Vec::new();
    for finding in findings {
        let is_same = |it: &&mut Diagnosis| it.missing.is_some() && it.missing == finding.missing;
        match kept.iter_mut().find(is_same) {
            Some(first)
                if first.place == finding.place || first.also_at.contains(&finding.place) => {}
            Some(first) => first.also_at.push(finding.place),
            None => kept.push(finding),
        }
    }
    for finding in kept.iter_mut().filter(|it| !it.also_at.is_empty()) {
        finding.problem += &format!(" (also in {})", count(finding.also_at.len(), "other place"));
    }
    kept
}
