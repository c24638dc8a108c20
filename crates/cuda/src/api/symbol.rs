//! `__device__`, `__constant__` and `__managed__` variables, which the host names by the address of their shadow.

use warploom_runtime::{Copy3d, Variable};

use super::graph::handles;
use super::node::nodes;
use super::prelude::*;
use crate::graphs::{Executable, Graph, Operation};
use crate::registry;
use crate::transfer::{Direction, Timing, copy, copy_operation};

fn variable(symbol: Address) -> Result<Variable> {
    registry::variable(symbol)?.variable(Context::current()?)
}

#[apply(entry)]
fn cudaGetSymbolAddress(pointer: Out<Address>, symbol: Address) -> Result {
    pointer.set(variable(symbol)?.address)
}

#[apply(entry)]
fn cudaGetSymbolSize(size: Out<u64>, symbol: Address) -> Result {
    size.set(variable(symbol)?.size)
}

/// Some bytes of a variable.
struct Part {
    symbol: Address,
    offset: u64,
    size: u64,
}

impl Part {
    fn address(&self) -> Result<Address> {
        let whole = variable(self.symbol)?;
        require(self.offset.checked_add(self.size).is_some_and(|end| end <= whole.size))?;
        Ok(whole.address + self.offset)
    }

    fn writing(&self, from: Address, direction: Direction) -> Result<Operation> {
        copy_operation(Copy3d::linear(self.address()?, from, self.size), allowed(direction, Direction::HOST_TO_DEVICE)?)
    }

    fn reading(&self, to: Address, direction: Direction) -> Result<Operation> {
        copy_operation(Copy3d::linear(to, self.address()?, self.size), allowed(direction, Direction::DEVICE_TO_HOST)?)
    }

    /// # Safety
    /// The memory at `from` is as large as the part.
    unsafe fn write(&self, from: Address, direction: Direction, timing: Timing) -> Result {
        let bytes = Copy3d::linear(self.address()?, from, self.size);
        // SAFETY: the caller guarantees the source.
        unsafe { copy(bytes, allowed(direction, Direction::HOST_TO_DEVICE)?, timing) }
    }

    /// # Safety
    /// The memory at `to` is as large as the part.
    unsafe fn read(&self, to: Address, direction: Direction, timing: Timing) -> Result {
        let bytes = Copy3d::linear(to, self.address()?, self.size);
        // SAFETY: the caller guarantees the destination.
        unsafe { copy(bytes, allowed(direction, Direction::DEVICE_TO_HOST)?, timing) }
    }
}

/// The variable's end of a copy cannot be the host.
fn allowed(direction: Direction, with_host: Direction) -> Result<Direction> {
    let is_allowed = [with_host, Direction::DEVICE_TO_DEVICE, Direction::INFERRED].contains(&direction);
    is_allowed.then_some(direction).ok_or(cudaErrorInvalidMemcpyDirection)
}

#[apply(streamed_entry)]
unsafe fn cudaMemcpyToSymbol(symbol: Address, from: Address, size: u64, offset: u64, direction: Direction) -> Result {
    // SAFETY: the program guarantees its memory.
    unsafe { Part { symbol, offset, size }.write(from, direction, Timing::Now) }
}

#[apply(streamed_entry)]
unsafe fn cudaMemcpyToSymbolAsync(
    symbol: Address,
    from: Address,
    size: u64,
    offset: u64,
    direction: Direction,
    stream: Handle,
) -> Result {
    // SAFETY: the program guarantees its memory.
    unsafe { Part { symbol, offset, size }.write(from, direction, Timing::In(stream)) }
}

#[apply(streamed_entry)]
unsafe fn cudaMemcpyFromSymbol(to: Address, symbol: Address, size: u64, offset: u64, direction: Direction) -> Result {
    // SAFETY: the program guarantees its memory.
    unsafe { Part { symbol, offset, size }.read(to, direction, Timing::Now) }
}

#[apply(streamed_entry)]
unsafe fn cudaMemcpyFromSymbolAsync(
    to: Address,
    symbol: Address,
    size: u64,
    offset: u64,
    direction: Direction,
    stream: Handle,
) -> Result {
    // SAFETY: the program guarantees its memory.
    unsafe { Part { symbol, offset, size }.read(to, direction, Timing::In(stream)) }
}

nodes! { entry:
    cudaGraphAddMemcpyNodeToSymbol, cudaGraphMemcpyNodeSetParamsToSymbol, cudaGraphExecMemcpyNodeSetParamsToSymbol
        (symbol: Address, from: Address, size: u64, offset: u64, direction: Direction)
        => Part { symbol, offset, size }.writing(from, direction);
    cudaGraphAddMemcpyNodeFromSymbol, cudaGraphMemcpyNodeSetParamsFromSymbol, cudaGraphExecMemcpyNodeSetParamsFromSymbol
        (to: Address, symbol: Address, size: u64, offset: u64, direction: Direction)
        => Part { symbol, offset, size }.reading(to, direction);
}
