//! Kernels of one device using the memory of another.

use super::prelude::*;

const PERFORMANCE_RANK: u32 = 1;
const ACCESS_SUPPORTED: u32 = 2;
const NATIVE_ATOMICS_SUPPORTED: u32 = 3;
const ARRAY_ACCESS_SUPPORTED: u32 = 4;

/// Devices that work in the host's memory reach each other's.
fn can_access(context: &Context, peer: &Context) -> bool {
    context.ordinal != peer.ordinal && [context, peer].iter().all(|side| side.device.info().shares_host_memory)
}

#[apply(entry)]
pub fn cudaDeviceCanAccessPeer(can: Out<i32>, device: i32, peer: i32) -> Result {
    can.set(can_access(Context::numbered(device)?, Context::numbered(peer)?).into())
}

#[apply(entry)]
fn cudaDeviceGetP2PAttribute(value: Out<i32>, attribute: u32, device: i32, peer: i32) -> Result {
    let can = can_access(Context::numbered(device)?, Context::numbered(peer)?);
    match attribute {
        _ if device == peer => Err(cudaErrorInvalidDevice),
        ACCESS_SUPPORTED | NATIVE_ATOMICS_SUPPORTED => value.set(can.into()),
        PERFORMANCE_RANK | ARRAY_ACCESS_SUPPORTED => value.set(0),
        _ => Err(cudaErrorInvalidValue),
    }
}

#[apply(entry)]
pub fn cudaDeviceEnablePeerAccess(peer: i32, flags: u32) -> Result {
    let context = Context::current()?;
    require(flags == 0)?;
    if !can_access(context, Context::numbered(peer)?) {
        return Err(cudaErrorPeerAccessUnsupported);
    }
    context.state.lock().enabled_peers.insert(peer).then_some(()).ok_or(cudaErrorPeerAccessAlreadyEnabled)
}

#[apply(entry)]
pub fn cudaDeviceDisablePeerAccess(peer: i32) -> Result {
    Context::numbered(peer)?;
    Context::current()?.state.lock().enabled_peers.remove(&peer).then_some(()).ok_or(cudaErrorPeerAccessNotEnabled)
}
