//! The work of one call, and its way into a stream or a graph.

mod operand;
mod staging;

use std::sync::Arc;

pub use operand::{Operand, Source};
use warploom_cuda::library::{self as cuda, Context, CudaStream, Destination, Handle, Operation};
use warploom_numerics::{View, Workers};
use warploom_runtime::{Address, Area, Command, Computation, Fault, FaultKind, Spread};

use crate::entry::{Reason, Refusal, Result};

type Arithmetic = dyn Fn(&[View], Workers) + Send + Sync;
/// Gives a job to NVIDIA's library, with the driver's handle of a stream. `None` says that it is not available.
pub type VendorCall = dyn Fn(&Job, usize) -> Option<Result> + Send + Sync;
/// For each operand, the address of each item of the batch.
type Addresses = Vec<Vec<Address>>;

pub struct Job {
    operands: Vec<Operand>,
    /// Of the batch.
    count: usize,
    arithmetic: Box<Arithmetic>,
}

impl Job {
    pub fn new<const N: usize>(
        operands: [Operand; N],
        arithmetic: impl Fn([View; N], Workers) + Send + Sync + 'static,
    ) -> Self {
        let of_slice = move |views: &[View], workers: Workers| arithmetic(std::array::from_fn(|i| views[i]), workers);
        Self { operands: operands.into(), count: 1, arithmetic: Box::new(of_slice) }
    }

    pub fn repeated(self, count: usize) -> Self {
        Self { count, ..self }
    }

    /// Where the number that the program had at `address` is kept. Any other address stays as it is.
    pub fn copy_of(&self, address: Address) -> Address {
        let kept = self.operands.iter().find_map(|operand| match &operand.source {
            Source::Copied(original @ 1.., bits) if *original == address => Some(bits.as_ptr() as Address),
            _ => None,
        });
        kept.unwrap_or(address)
    }

    /// Runs at once on this thread. All its operands are on the host.
    pub fn run_here(&self) -> Result {
        let context = Context::selected()?;
        self.check(context)?;
        let addresses = self.addresses(context, &|_| Err(Reason::Panic.into()))?;
        // SAFETY: whoever names memory of the host guarantees it.
        unsafe { self.compute(&addresses, Workers::ALONE) };
        Ok(())
    }

    pub fn submit(self, name: &'static str, stream: Handle, vendor: Option<Box<VendorCall>>) -> Result {
        let destination = Destination::of(stream)?;
        let (context, is_awaited) = (destination.stream().context, self.uses_host_memory());
        self.check(context)?;
        if self.count == 0 || self.operands.iter().all(|operand| !operand.is_written || operand.is_empty()) {
            return Ok(());
        }
        let call = Arc::new(Call { name: name.trim_end_matches("_v2"), job: self, context, vendor });
        if let Destination::Stream(stream) = &destination {
            call.issue(stream)?;
            return if is_awaited { stream.queue.synchronize().map_err(refusal) } else { Ok(()) };
        }
        Reason::NotRun.unless(!is_awaited, || "a graph cannot hold a call that gives its result to the host".into())?;
        let replay = move |stream: &CudaStream| {
            call.job.check(context).and_then(|()| call.issue(stream)).map_err(Refusal::into_cuda_error)
        };
        // SAFETY: each replay checks the memory anew.
        Ok(unsafe { destination.perform(&Operation::Library(Arc::new(replay))) }?)
    }

    fn uses_host_memory(&self) -> bool {
        self.operands.iter().any(|operand| matches!(operand.source, Source::Host(_)))
    }

    fn check(&self, context: &Context) -> Result {
        self.operands.iter().try_for_each(|operand| operand.check(self.count, context))
    }

    /// `read_list` fetches an array of pointers, which are checked here.
    fn addresses(&self, context: &Context, read_list: &dyn Fn(Address) -> Result<Vec<Address>>) -> Result<Addresses> {
        let of_operand = |operand: &Operand| {
            Ok(match &operand.source {
                _ if operand.is_empty() => vec![0; self.count],
                &Source::Device(first, stride) => {
                    let step = stride.wrapping_mul(operand.element_bytes() as i64);
                    (0..self.count as i64).map(|index| first.wrapping_add_signed(index * step)).collect()
                }
                &Source::Listed(list) => {
                    let items = read_list(list)?;
                    items.iter().try_for_each(|&item| operand.check_items(item, 0, context))?;
                    items
                }
                &Source::Host(address) => vec![address; self.count],
                Source::Copied(_, bits) => vec![bits.as_ptr() as Address; self.count],
                Source::Unused => vec![0; self.count],
            })
        };
        self.operands.iter().map(of_operand).collect()
    }

    /// # Safety
    /// The addresses are of valid memory that the host can use.
    unsafe fn compute(&self, addresses: &Addresses, workers: Workers) {
        let elements = self.operands.iter().map(|operand| operand.layout.size().iter().product::<usize>()).sum();
        workers.for_batch(self.count, elements, &|index, workers| {
            // SAFETY: the caller guarantees the memory, and the arithmetic leaves unused operands alone.
            let view =
                |(operand, items): (&Operand, &Vec<_>)| unsafe { View::new(items[index] as usize, operand.layout) };
            (self.arithmetic)(&self.operands.iter().zip(addresses).map(view).collect::<Vec<_>>(), workers);
        });
    }
}

fn refusal(error: warploom_runtime::Error) -> Refusal {
    cuda::Status::from(error).into()
}

impl Refusal {
    fn into_cuda_error(self) -> cuda::Status {
        self.cause.map_or(cuda::cudaErrorLaunchFailure, |cause| cuda::invalid(|| cause))
    }
}

struct Call {
    name: &'static str,
    job: Job,
    context: &'static Context,
    vendor: Option<Box<VendorCall>>,
}

impl Call {
    fn issue(self: &Arc<Self>, stream: &CudaStream) -> Result {
        if stream.context.device.info().shares_host_memory {
            // SAFETY: the operands lie in allocations, whose freeing waits for streams, or the call waits for the job.
            return unsafe { stream.queue.submit(Command::Compute(self.clone()).into()) }.map_err(refusal);
        }
        let mut outcome = None;
        if let Some(vendor) = &self.vendor {
            // If the device has failed, staging says so.
            _ = stream.queue.lend(&mut |handle| outcome = vendor(&self.job, handle));
        }
        outcome.unwrap_or_else(|| staging::run(&self.job, stream))
    }

    fn addresses(&self) -> Result<Addresses> {
        // SAFETY: the job's check has found the whole list in an allocation, which the host shares.
        let read_list = |list| Ok(unsafe { std::slice::from_raw_parts(list as *const Address, self.job.count) }.into());
        self.job.addresses(self.context, &read_list)
    }
}

impl Computation for Call {
    fn name(&self) -> &'static str {
        self.name
    }

    unsafe fn areas(&self) -> Vec<Area> {
        let mut addresses = self.addresses().unwrap_or_default();
        addresses.iter_mut().for_each(Vec::dedup);
        let operands = self.job.operands.iter().zip(addresses);
        operands.flat_map(|(operand, items)| items.into_iter().map(|address| operand.area(address))).collect()
    }

    unsafe fn run(&self, threads: u32, spread: &Spread) -> warploom_runtime::Result<()> {
        let addresses = self.addresses().map_err(|refusal| {
            let cause = format!("in its batch, {}", refusal.cause.unwrap_or_default().text);
            Fault { kind: FaultKind::IllegalAddress, kernel: self.name.into(), cause }
        })?;
        // SAFETY: all addresses have been checked.
        unsafe { self.job.compute(&addresses, Workers { threads, spread }) };
        Ok(())
    }
}
