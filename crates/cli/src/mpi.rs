//! What a command needs that may start an MPI job.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::process::Command;

use warploom_runtime::rank::FORWARDED_PREFIX;

const LAUNCHERS: [&str; 3] = ["mpirun", "mpiexec", "srun"];
/// By default Open MPI binds each of one or two ranks to one core, which suits programs with one thread. These are the
/// setting's names in versions 4 and 5. `--bind-to` overrides them.
const BINDING_POLICIES: [&str; 2] = ["OMPI_MCA_hwloc_base_binding_policy", "PRTE_MCA_hwloc_default_binding_policy"];

/// Whether the command line names a launcher, and so may reach other machines.
pub fn is_launched_by(command: &Command) -> bool {
    let mut words = [command.get_program()].into_iter().chain(command.get_args()).map(OsStr::to_string_lossy);
    words.any(|word| word.split([' ', '/', '.']).any(|part| LAUNCHERS.contains(&part)))
}

/// Comes when all other variables are set. Lets Warploom's reach every rank, and the ranks reach all cores.
pub fn prepare(command: &mut Command) {
    let mut variables: BTreeMap<OsString, OsString> = std::env::vars_os().collect();
    variables.extend(command.get_envs().filter_map(|(name, value)| Some((name.into(), value?.into()))));
    for name in BINDING_POLICIES.into_iter().filter(|name| !variables.contains_key(OsStr::new(name))) {
        command.env(name, "none");
    }
    for (name, value) in &variables {
        if let Some(name) = name.to_str().filter(|name| name.starts_with("WARPLOOM_")) {
            command.env(format!("{FORWARDED_PREFIX}{name}"), value);
        }
    }
}
