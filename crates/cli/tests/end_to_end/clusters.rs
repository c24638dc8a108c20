//! Several CPU devices, and MPI jobs.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::harness::{Run, Sandbox, assert_contains, repository};

const MPIRUN: &str = "mpirun.openmpi --allow-run-as-root --oversubscribe --mca mpi_yield_when_idle 1";

fn built(source: &str, flags: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.warploom(&format!("cc {flags}")).arg(repository(source)).succeeds();
    sandbox
}

fn report(sandbox: &Sandbox, name: &str) -> Value {
    serde_json::from_slice(&fs::read(sandbox.path(name)).unwrap()).unwrap()
}

#[test]
fn devices_have_their_own_memory_and_need_peer_access() {
    let sandbox = built("crates/cli/tests/end_to_end/clusters_devices.cu", "");
    let start = |command: &str| sandbox.warploom(&format!("{command} --cpu-devices 3 --memory 64M ./a.out"));
    start("run").succeeds();
    assert_eq!(start("check").outcome().stderr, "warploom check: no findings; 1 kernel checked\n");

    let outcome = start("run").arg("trespass").outcome();
    let errors = "cudaErrorInvalidResourceHandle\ncudaErrorIllegalAddress\n";
    assert_eq!((outcome.status, &*outcome.stdout), (Some(0), errors), "{outcome}");
    assert_contains(&outcome.stderr, "from CPU device 1 to the memory of CPU device 2");

    let outcome = start("check").arg("trespass").outcome();
    assert_contains(&outcome.stderr, "error[host-pointer]: the kernel reads memory of device 2, but runs on device 1");
    assert_contains(&outcome.stderr, "its stream is of device 0, but device 2 is current");
    assert_contains(&outcome.stderr, "2 findings;");
}

#[test]
fn the_halo_exchange_gives_the_same_bits_however_it_is_cut() {
    let sandbox = built("examples/mpi/halo.cu", "-ccbin mpicxx.openmpi");
    let whole = sandbox.warploom(&format!("run {MPIRUN} -np 1 ./a.out")).succeeds();
    for cut in [format!("{MPIRUN} -np 4"), "--cpu-devices 4".into()] {
        assert_eq!(sandbox.warploom(&format!("run {cut} ./a.out")).succeeds(), whole.replace("slabs: 1", "slabs: 4"));
    }
}

#[test]
fn mpi_takes_device_pointers_and_one_report_names_the_ranks() {
    let sandbox = built("crates/cli/tests/end_to_end/clusters_ranks.cu", "-ccbin mpicxx.openmpi");
    for transport in ["", "--mca btl self,tcp --mca btl_tcp_if_include lo"] {
        let line = format!("check --json check.json --sarif check.sarif {MPIRUN} {transport} -np 4 ./a.out");
        let (outcome, report) = (sandbox.warploom(&line).outcome(), report(&sandbox, "check.json"));
        assert_contains(&outcome.stderr, "= note: in ranks 1, 3\n");
        assert_contains(&outcome.stderr, "1 finding; 1 kernel checked in ranks 0-3\n");
        assert_eq!((&report["program_exit"], &report["findings"][0]["ranks"]), (&json!(0), &json!([1, 3])));
    }
    assert_eq!(report(&sandbox, "check.sarif")["runs"][0]["results"][0]["properties"]["ranks"], json!([1, 3]));

    let outcome = sandbox.warploom(&format!("profile --json profile.json {MPIRUN} -np 2 ./a.out")).outcome();
    assert_contains(&outcome.stderr, "1 kernel in ranks 0-1 counted");
    let report = report(&sandbox, "profile.json");
    assert_eq!((&report["kernels"][0]["ranks"], &report["ranks"][1]["launches"]), (&json!([0, 1]), &json!(1)));
}

/// A command line that runs `warploom devices` as a rank of a job with so many on this machine.
fn as_rank(sandbox: &Sandbox, prefix: &str, ranks: usize) -> Command {
    let place = format!("PMI_RANK=0 PMI_SIZE={ranks} MPI_LOCALNRANKS={ranks}");
    let mut command = sandbox.warploom(&format!("{prefix} {place}"));
    command.args([crate::harness::WARPLOOM, "devices"]).env("WARPLOOM_DEVICE", "cpu");
    command
}

#[test]
fn ranks_share_the_cores() {
    let cores = std::thread::available_parallelism().unwrap().get();
    for (ranks, threads) in [(1, cores), (2, (cores / 2).max(1)), (2 * cores, 1)] {
        assert_contains(&as_rank(&Sandbox::new(), "run env", ranks).succeeds(), &format!(" {threads} thread"));
    }
}

#[test]
fn a_rank_needs_only_what_open_mpi_forwards_and_an_absent_one_is_named() {
    let outcome = as_rank(&Sandbox::new(), "check --memory 2G env -u WARPLOOM_CHANNEL -u WARPLOOM_MEMORY", 3).outcome();
    assert_contains(&outcome.stdout, " 2.0 GiB");
    assert_contains(&outcome.stderr, "the report leaves out ranks 1-2");
}
