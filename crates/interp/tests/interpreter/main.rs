//! Kernels in the IR's text form, with the results that a GPU gives.

mod faults;
mod scheduling;
mod services;

use warploom_interp::services::{Output, Services};
use warploom_interp::{Fault, Interpreter, Launch, Program, Supervisor};
use warploom_ir::Module;

/// The words of global memory that a kernel may use.
const CELLS: usize = 256;

/// The kernel's body finds the thread's rank in `v0`, the address of the cells in `v1`, and that of the cell with the
/// thread's rank in `v2`. It has 1024 bytes of shared memory. Its own values start at `v10`, and further
/// functions may follow it.
fn program(body: &str) -> Program {
    let text = format!(
        r#"file "test.cu"
        var0 = shared "cells" bytes 1024 align 4
        kernel fn0 param 0 8 pointer
        fn0 = function "kernel" -> () {{
            slot0 = bytes 16 align 4
        block0:
            v0: i32 = thread_rank
            v1: i64 = load.param 0_i32
            v3: i64 = zext v0
            v4: i64 = shl v3, 2_i64
            v2: i64 = add v1, v4
            v5: i32 = address.var0
            store.shared v5, 0_i32
            {body}
        }}"#
    );
    let module: Module = text.parse().unwrap();
    warploom_ir::verify(&module).unwrap();
    Program::new(&module, &module.kernels[0])
}

fn supervised(body: &str, threads: u32, supervisor: &mut dyn Supervisor) -> Result<Vec<u32>, Fault> {
    let (mut cells, output) = (vec![0u32; CELLS], Output::new(0));
    let launch = Launch {
        params: &(cells.as_mut_ptr() as u64).to_le_bytes(),
        variables: &[0],
        constants: 0..0,
        grid: [u32::MAX, 1, 1],
        block: [threads, 1, 1],
        dynamic_shared_bytes: 0,
        environment: Default::default(),
        stack_bytes: 4096,
        services: Services { output: &output, heap: None },
    };
    // SAFETY: the kernels of these tests touch no global memory but the cells.
    unsafe { Interpreter::default().run(&program(body), &launch, supervisor) }.map(|()| cells)
}

fn run(body: &str, blocks: u64, threads: u32) -> Result<Vec<u32>, Fault> {
    supervised(body, threads, &mut (0..blocks))
}

/// Runs one block, and checks each thread's cell.
fn check(body: &str, threads: u32, expected: impl Fn(u32) -> u32) {
    assert_eq!(run(body, 1, threads).unwrap()[..threads as usize], (0..threads).map(expected).collect::<Vec<_>>());
}
