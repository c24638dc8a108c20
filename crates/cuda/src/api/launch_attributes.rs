//! The attributes of launches and of streams. Most are hints about caches and scheduling, which have no effect.

use warploom_runtime::calls::Cause;

use super::cooperative::cudaLaunchCooperativeKernel;
use super::event::cudaEventRecord;
use super::launch::{Dim3, cudaLaunchKernel, report_refusal};
use super::node::given;
use super::prelude::*;
use crate::registry;
use crate::streams::AttributeValue;

const ACCESS_POLICY_WINDOW: u32 = 1;
const COOPERATIVE: u32 = 2;
const SYNCHRONIZATION_POLICY: u32 = 3;
const CLUSTER_DIMENSION: u32 = 4;
const PROGRAMMATIC_EVENT: u32 = 7;
const PRIORITY: u32 = 8;
const SYNC_DOMAIN_MAP: u32 = 9;
const SYNC_DOMAIN: u32 = 10;
const LAUNCH_COMPLETION_EVENT: u32 = 12;
const DEVICE_UPDATABLE: u32 = 13;
const LAST_ATTRIBUTE: u32 = 14;
const OF_STREAMS: [u32; 5] = [ACCESS_POLICY_WINDOW, SYNCHRONIZATION_POLICY, PRIORITY, SYNC_DOMAIN_MAP, SYNC_DOMAIN];
const AUTOMATIC_SYNCHRONIZATION: u32 = 1;

/// A `cudaLaunchAttribute`.
#[repr(C)]
pub struct Attribute {
    id: u32,
    padding: u32,
    value: AttributeValue,
}

impl Attribute {
    fn unsupported_feature(&self) -> Option<&'static str> {
        match self.id {
            CLUSTER_DIMENSION if self.value[..3].iter().any(|&side| side > 1) => Some("clusters of blocks"),
            DEVICE_UPDATABLE if self.value[0] != 0 => Some("graph nodes that kernels update"),
            _ => None,
        }
    }

    /// It may end while the kernel runs. Ending after it is as good.
    fn event(&self) -> Option<Handle> {
        let handle = Handle(self.value[0] as usize | (self.value[1] as usize) << 32);
        matches!(self.id, PROGRAMMATIC_EVENT | LAUNCH_COMPLETION_EVENT).then_some(handle)
    }
}

/// A `cudaLaunchConfig_t`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Configuration {
    grid: Dim3,
    block: Dim3,
    pub shared_bytes: u64,
    stream: Handle,
    attributes: *const Attribute,
    count: u32,
}

#[apply(streamed_entry)]
pub unsafe fn cudaLaunchKernelExC(
    configuration: Option<&Configuration>,
    stub: Address,
    arguments: *const *const u8,
) -> Result {
    let &Configuration { grid, block, shared_bytes, stream, attributes, count } = given(configuration)?;
    // SAFETY: the program gives `count` attributes.
    let attributes = unsafe { super::graph::handles(attributes, count as usize) }?;
    require(attributes.iter().all(|attribute| attribute.id <= LAST_ATTRIBUTE))?;
    if let Some(feature) = attributes.iter().find_map(Attribute::unsupported_feature) {
        report_refusal(&registry::kernel(stub)?.name, Cause::new(format!("Warploom does not support {feature}")));
        return Err(cudaErrorNotSupported);
    }
    let is_cooperative = attributes.iter().any(|attribute| attribute.id == COOPERATIVE && attribute.value[0] != 0);
    let launch = if is_cooperative { cudaLaunchCooperativeKernel } else { cudaLaunchKernel };
    // SAFETY: the program gives a pointer to each argument.
    unsafe { launch(stub, grid, block, arguments, shared_bytes, stream) }?;
    attributes.iter().filter_map(Attribute::event).try_for_each(|event| cudaEventRecord(event, stream))
}

#[apply(streamed_entry)]
pub fn cudaStreamSetAttribute(stream: Handle, attribute: u32, value: Option<&AttributeValue>) -> Result {
    let stream = CudaStream::find(stream)?;
    require(OF_STREAMS.contains(&attribute))?;
    stream.context.state.lock().stream_attributes.entry(stream.id).or_default().insert(attribute, *given(value)?);
    Ok(())
}

fn attribute_of(stream: &CudaStream, attribute: u32) -> AttributeValue {
    let mut initial = AttributeValue::default();
    initial[0] = match attribute {
        PRIORITY => stream.priority as u32,
        SYNCHRONIZATION_POLICY => AUTOMATIC_SYNCHRONIZATION,
        _ => 0,
    };
    let state = stream.context.state.lock();
    *state.stream_attributes.get(&stream.id).and_then(|set| set.get(&attribute)).unwrap_or(&initial)
}

#[apply(streamed_entry)]
pub fn cudaStreamGetAttribute(stream: Handle, attribute: u32, value: Out<AttributeValue>) -> Result {
    require(OF_STREAMS.contains(&attribute))?;
    value.set(attribute_of(&CudaStream::find(stream)?, attribute))
}

#[apply(streamed_entry)]
pub fn cudaStreamCopyAttributes(to: Handle, from: Handle) -> Result {
    let from = CudaStream::find(from)?;
    OF_STREAMS.into_iter().try_for_each(|id| cudaStreamSetAttribute(to, id, Some(&attribute_of(&from, id))))
}

/// No line of the cache persists.
#[apply(entry)]
pub fn cudaCtxResetPersistingL2Cache() -> Result {
    Context::current().map(drop)
}
