//! Runs a case in both engines.

mod compiled;
mod memory;

use std::panic::{self, AssertUnwindSafe};

use warploom_interp::services::{Output, Services};
use warploom_interp::{Fault, Interpreter, Launch, Program};

use crate::{Buffer, Case};
use memory::Memory;

#[derive(Debug, PartialEq, Eq)]
pub enum Verdict {
    Same,
    /// The vectoriser leaves the kernel to the interpreter, for this reason.
    Refused(String),
}

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("the kernel is not valid: {0}")]
    Invalid(String),
    #[error("the interpreter reports a fault: {0}")]
    Faulted(#[from] Fault),
    #[error("the vectoriser panicked: {0}")]
    Panicked(String),
    #[error("the vectoriser's code does not build: {0}")]
    Rejected(String),
    #[error("the compiled kernel died of signal {signal}")]
    Crashed { signal: i32 },
    #[error("the compiled kernel does not end")]
    Hung,
    #[error("the compiled kernel trapped")]
    Trapped,
    #[error(
        "buffer {buffer} differs in the 8 bytes at {offset}: interpreted {interpreted:02x?}, compiled {compiled:02x?}"
    )]
    Differs { buffer: usize, offset: usize, interpreted: Vec<u8>, compiled: Vec<u8> },
    #[error("the test itself cannot run: {0}")]
    System(#[from] std::io::Error),
}

/// The buffers after the interpreter has run one launch of the kernel, which must keep its global accesses within them.
pub fn interpret(case: &Case, launch: usize) -> Result<Vec<Buffer>, Failure> {
    warploom_ir::verify(&case.module).map_err(|error| Failure::Invalid(error.to_string()))?;
    let (memory, output) = (Memory::new(case, launch)?, Output::new(0));
    let launch = Launch {
        params: &memory.params,
        variables: &memory.variables,
        constants: 0..0,
        grid: case.grid,
        block: case.block,
        dynamic_shared_bytes: case.dynamic_shared_bytes,
        environment: Default::default(),
        stack_bytes: 4096,
        services: Services { output: &output, heap: None },
    };
    let program = Program::new(&case.module, &case.module.kernels[0]);
    let mut blocks = 0..u64::from(case.grid.iter().product::<u32>());
    // SAFETY: the kernel keeps within its buffers, and one that strays meets a guard page and ends the test.
    unsafe { Interpreter::default().run(&program, &launch, &mut blocks) }?;
    Ok(memory.contents())
}

pub fn compare(case: &Case) -> Result<Verdict, Failure> {
    let expected: Vec<_> = (0..case.scalars.len()).map(|launch| interpret(case, launch)).collect::<Result<_, _>>()?;
    let vectorise = || warploom_simd::compile(&case.module, &case.module.kernels[0], &case.options);
    let compiled = match panic::catch_unwind(AssertUnwindSafe(vectorise)) {
        Ok(Ok(compiled)) => compiled,
        Ok(Err(unsupported)) => return Ok(Verdict::Refused(unsupported.reason)),
        Err(payload) => {
            let message = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref().copied());
            return Err(Failure::Panicked(message.unwrap_or_default().into()));
        }
    };
    let loaded =
        compiled::load(&compiled, case.options.target).map_err(|error| Failure::Rejected(error.to_string()))?;
    for (launch, expected) in expected.iter().enumerate() {
        let memory = Memory::new(case, launch)?;
        compiled::run(case, &loaded, &memory)?;
        first_difference(expected, &memory.contents()).map_or(Ok(()), Err)?;
    }
    Ok(Verdict::Same)
}

fn first_difference(interpreted: &[Buffer], compiled: &[Buffer]) -> Option<Failure> {
    interpreted.iter().zip(compiled).enumerate().find_map(|(buffer, (a, b))| {
        a.pieces.iter().zip(&b.pieces).find_map(|((start, a), (_, b))| {
            let (index, (a, b)) = a.chunks(8).zip(b.chunks(8)).enumerate().find(|(_, (a, b))| a != b)?;
            Some(Failure::Differs { buffer, offset: start + 8 * index, interpreted: a.into(), compiled: b.into() })
        })
    })
}
