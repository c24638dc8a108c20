//! A process's place in an MPI job, as its launcher tells it in the environment. Warploom itself never calls MPI.

use std::ffi::OsString;
use std::sync::LazyLock;

/// For Open MPI, MPICH and Slurm, the variables that hold the fields of a [`Rank`]. Slurm comes last, since it may have
/// started one of the others.
const LAUNCHERS: [[&str; 3]; 3] = [
    ["OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_SIZE"],
    ["PMI_RANK", "PMI_SIZE", "MPI_LOCALNRANKS"],
    ["SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_STEP_TASKS_PER_NODE"],
];

/// Open MPI gives ranks on other machines only the variables whose names start so.
pub const FORWARDED_PREFIX: &str = "OMPI_";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rank {
    pub number: u32,
    pub in_job: u32,
    /// Counts this one too.
    pub on_machine: u32,
    /// Holds the number. The launcher's own environment lacks it.
    pub variable: &'static str,
}

impl Rank {
    pub fn of_this_process() -> Option<Self> {
        static RANK: LazyLock<Option<Rank>> = LazyLock::new(|| Rank::from_variables(|name| std::env::var(name).ok()));
        *RANK
    }

    fn from_variables(lookup: impl Fn(&str) -> Option<String>) -> Option<Self> {
        // Slurm writes counts as in `4(x2),3`, the largest first.
        let read = |name| lookup(name)?.split(['(', ',']).next()?.parse::<u32>().ok();
        LAUNCHERS.into_iter().find_map(|names| {
            let [number, in_job, on_machine] = names.map(read);
            let rank = Self { number: number?, in_job: in_job?, on_machine: on_machine?, variable: names[0] };
            (rank.number < rank.in_job && rank.on_machine > 0).then_some(rank)
        })
    }
}

/// One of Warploom's variables. A rank may have got it only under the [`FORWARDED_PREFIX`].
pub fn variable(name: &str) -> Option<OsString> {
    let forwarded = || Rank::of_this_process().and_then(|_| std::env::var_os(format!("{FORWARDED_PREFIX}{name}")));
    std::env::var_os(name).or_else(forwarded)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn place(environment: &str) -> Option<[u32; 3]> {
        let lookup =
            |name: &str| environment.split(' ').find_map(|it| Some(it.strip_prefix(name)?.strip_prefix('=')?.into()));
        Rank::from_variables(lookup).map(|rank| [rank.number, rank.in_job, rank.on_machine])
    }

    #[test]
    fn the_innermost_launcher_counts() {
        let slurm = "SLURM_PROCID=5 SLURM_STEP_NUM_TASKS=11 SLURM_STEP_TASKS_PER_NODE=4(x2),3";
        assert_eq!(place(slurm), Some([5, 11, 4]));
        assert_eq!(place(&format!("{slurm} PMI_RANK=1 PMI_SIZE=6 MPI_LOCALNRANKS=2")), Some([1, 6, 2]));
    }

    #[test]
    fn a_batch_script_and_nonsense_are_no_rank() {
        assert_eq!(place("SLURM_PROCID=0 SLURM_NTASKS=8"), None);
        assert_eq!(place("PMI_RANK=0 PMI_SIZE=2 MPI_LOCALNRANKS=0"), None);
        assert_eq!(place("PMI_RANK=2 PMI_SIZE=2 MPI_LOCALNRANKS=1"), None);
    }
}
