//! Some of the ranks of an MPI job.

use std::collections::BTreeSet;
use std::fmt;

use serde::Serialize;

/// Further runs of numbers would fill the screen.
const MOST_RUNS_SHOWN: usize = 12;

/// Empty for a program that is no MPI job.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Ranks(BTreeSet<u32>);

impl Ranks {
    pub fn add(&mut self, rank: Option<u32>) {
        self.0.extend(rank);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn lowest(&self) -> Option<u32> {
        self.0.first().copied()
    }

    /// Those of a job of this size that are not among these.
    pub fn others(&self, in_job: u32) -> Self {
        Self((0..in_job).filter(|rank| !self.0.contains(rank)).collect())
    }

    /// Nothing at all, if there are none.
    pub fn between(&self, before: &str, after: &str) -> String {
        if self.is_empty() { String::new() } else { format!("{before}{self}{after}") }
    }
}

/// Such as "rank 2" and "ranks 0-3, 7".
impl fmt::Display for Ranks {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let all = Vec::from_iter(self.0.iter().copied());
        let mut runs = all.chunk_by(|a, b| a + 1 == *b);
        let words = runs.by_ref().take(MOST_RUNS_SHOWN).map(|run| match run {
            [first, .., last] => format!("{first}-{last}"),
            _ => run[0].to_string(),
        });
        write!(formatter, "rank{} {}", if all.len() == 1 { "" } else { "s" }, words.collect::<Vec<_>>().join(", "))?;
        match runs.flatten().count() {
            0 => Ok(()),
            more => write!(formatter, " and {more} more"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_are_joined_and_a_long_list_is_cut() {
        let some = Ranks([0, 1, 2, 5, 7, 8].into());
        assert_eq!([some.to_string(), some.others(4).to_string()], ["ranks 0-2, 5, 7-8", "rank 3"]);
        assert!(Ranks((0..100).step_by(2).collect()).to_string().ends_with("20, 22 and 38 more"));
    }
}
