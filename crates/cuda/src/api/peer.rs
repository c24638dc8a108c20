//! Kernels of one device using the memory of another.

use super::prelude::*;

const PERFORMANCE_RANK: u32 = 1;
const ACCESS_SUPPORTED: u32 = 2;
const NATIVE_ATOMICS_SUPPORTED: u32 = 3;
const ARRAY_ACCESS_SUPPORTED: u32 = 4;

pub fn can_access(context: &Context, peer: &Context) -> bool {
    context.ordinal != peer.ordinal && context.device.can_access(&*peer.device)
}

/// Gives whether anything has changed.
fn set_access(context: &Context, peer: &Context, is_allowed: bool) -> Result<bool> {
    let enabled = &mut context.state.lock().enabled_peers;
    if enabled.contains(&peer.ordinal) == is_allowed {
        return Ok(false);
    }
    context.device.set_peer_access(&*peer.device, is_allowed)?;
    Ok(if is_allowed { enabled.insert(peer.ordinal) } else { enabled.remove(&peer.ordinal) })
}

/// A reset ends the access from a device and to it.
pub fn forget_peers(context: &Context) -> Result {
    for peer in Context::all()? {
        set_access(context, peer, false).and(set_access(peer, context, false))?;
    }
    Ok(())
}

#[apply(entry)]
pub fn cudaDeviceCanAccessPeer(can: Out<i32>, device: i32, peer: i32) -> Result {
    can.set(can_access(Context::numbered(device)?, Context::numbered(peer)?).into())
}

#[apply(entry)]
pub fn cudaDeviceGetP2PAttribute(value: Out<i32>, attribute: u32, device: i32, peer: i32) -> Result {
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
    let (context, peer) = (Context::current()?, Context::numbered(peer)?);
    require(flags == 0)?;
    if !can_access(context, peer) {
        return Err(cudaErrorPeerAccessUnsupported);
    }
    if set_access(context, peer, true)? {
        return Ok(());
    }
    // There is no other way to ask, so programs enable it wherever they need it.
    warploom_runtime::calls::answer_no();
    Err(cudaErrorPeerAccessAlreadyEnabled)
}

#[apply(entry)]
pub fn cudaDeviceDisablePeerAccess(peer: i32) -> Result {
    let peer = Context::numbered(peer)?;
    set_access(Context::current()?, peer, false)?.then_some(()).ok_or(cudaErrorPeerAccessNotEnabled)
}
