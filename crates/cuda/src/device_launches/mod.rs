//! Kernels that launch kernels, on any device.
//!
//! A parent only queues its launches. The thread that has submitted it waits for its end, and then runs the children
//! in the same stream, depth first, so that all have ended before the stream's next command.

mod queue;

use std::any::Any;
use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use warploom_runtime::{Address, Command, Copy3d, Error, Kernel, KernelInfo, Launch, Module, Result, Stream};
use warploom_runtime::{display_name, report};
use warploom_toolchain::link::launches::{QUEUE_VARIABLE, kernels_by_handle};

pub use self::queue::Queue;
use self::queue::{Contents, Record};
use crate::api::report_refusal;
use crate::streams::CudaStream;

/// `cudaLimitDevRuntimePendingLaunchCount`
const PENDING_LIMIT: u32 = 4;

/// A loaded module whose kernels may launch each other.
pub struct Family {
    module: Arc<dyn Module>,
    names: HashMap<u64, String>,
    queue_variable: Address,
    /// What that variable holds.
    bound_queue: AtomicU64,
}

/// A kernel of a family, as the program holds it.
struct Parent {
    kernel: Arc<dyn Kernel>,
    family: Arc<Family>,
}

/// Submits a launch, and all that it launches in turn.
///
/// # Safety
/// As for [`Stream::submit`].
pub unsafe fn submit(stream: &CudaStream, launch: Launch) -> Result<()> {
    let parent = (&*launch.kernel as &dyn Any).downcast_ref::<Parent>();
    // SAFETY: the caller guarantees the memory.
    unsafe {
        match parent.map(|parent| (parent.kernel.clone(), parent.family.clone())) {
            None => stream.queue.submit(Command::Launch(launch).into()),
            Some((kernel, family)) => family.run(stream, Launch { kernel, ..launch }),
        }
    }
}

impl Family {
    /// `None` for an ordinary module.
    pub fn of(module: &Arc<dyn Module>, ptx: &str) -> Option<Arc<Self>> {
        let queue_variable = module.variable(QUEUE_VARIABLE).ok()?.address;
        let (module, names) = (module.clone(), kernels_by_handle(ptx));
        Some(Arc::new(Self { module, names, queue_variable, bound_queue: AtomicU64::new(0) }))
    }

    pub fn adopt(self: &Arc<Self>, kernel: Arc<dyn Kernel>) -> Arc<dyn Kernel> {
        Arc::new(Parent { kernel, family: self.clone() })
    }

    /// Fails only if the first launch is refused. A fault is for later calls to report.
    ///
    /// # Safety
    /// As for [`Stream::submit`].
    unsafe fn run(&self, CudaStream { context, queue: stream, .. }: &CudaStream, first: Launch) -> Result<()> {
        // Earlier commands may wait for another thread, which may need the queue.
        stream.synchronize()?;
        let (place, limit) = {
            let state = context.state.lock();
            (state.launch_queue.clone(), state.limits.get(&PENDING_LIMIT).copied().unwrap_or(0))
        };
        let place = &mut *place.lock();
        let queue = Queue::provide(place, context, limit)?;
        self.bind(queue, &**stream)?;

        let mut running = first.kernel.clone();
        // SAFETY: the caller guarantees the memory.
        unsafe { stream.submit(Command::Launch(first).into()) }?;
        let mut waiting = Vec::new();
        while stream.synchronize().is_ok() {
            // SAFETY: only the holder of the lock starts kernels that use the queue, and the last one has ended.
            waiting.extend(self.children(running.info(), &unsafe { queue.take() }).rev());
            // SAFETY: the program answers for what its kernels launch.
            let Some(next) = (unsafe { start_next(&mut waiting, &**stream) }) else { break };
            running = next;
        }
        Ok(())
    }

    fn bind(&self, queue: &Queue, stream: &dyn Stream) -> Result<()> {
        if self.bound_queue.swap(queue.address, Ordering::Relaxed) == queue.address {
            return Ok(());
        }
        let copy = Copy3d::linear(self.queue_variable, queue.address, size_of::<Address>() as u64);
        // SAFETY: the module and the queue outlive the launch that follows.
        unsafe { stream.submit(Command::Copy(copy).into()) }
    }

    /// In the order to run them: tail launches come last.
    fn children(&self, parent: &KernelInfo, contents: &Contents) -> impl DoubleEndedIterator<Item = Launch> {
        let refuse = |why: &str| report(format_args!("a launch from `{}` failed: {why}", display_name(&parent.name)));
        if contents.has_overflowed {
            refuse("too many are pending; raise cudaLimitDevRuntimePendingLaunchCount");
        }
        let (tail, others): (Vec<_>, Vec<_>) = contents.records.iter().partition(|record| record.is_tail());
        let launch = move |record| self.child(record, contents).map_err(|error| refuse(&error.to_string())).ok();
        others.into_iter().chain(tail).filter_map(launch)
    }

    fn child(&self, record: &Record, contents: &Contents) -> Result<Launch> {
        let invalid = |text: &str| Error::InvalidValue(text.into());
        let name =
            self.names.get(&record.kernel).ok_or_else(|| invalid("it is no kernel of the linked device code"))?;
        let kernel = self.module.kernel(name)?;
        let parameters = contents.parameters(record, kernel.info().parameter_bytes());
        let parameters = parameters.ok_or_else(|| invalid("its arguments are not from cudaGetParameterBuffer"))?.into();
        let &Record { grid, block, shared_bytes: dynamic_shared_bytes, .. } = record;
        Ok(Launch { parameters, kernel, grid, block, dynamic_shared_bytes, environment: [0; 8], bindings: Vec::new() })
    }
}

/// Submits the last launch that the device accepts, and gives its kernel.
///
/// # Safety
/// As for [`Stream::submit`].
unsafe fn start_next(waiting: &mut Vec<Launch>, stream: &dyn Stream) -> Option<Arc<dyn Kernel>> {
    std::iter::from_fn(|| waiting.pop()).find_map(|launch| {
        let kernel = launch.kernel.clone();
        // SAFETY: the caller guarantees the memory.
        let submitted = unsafe { stream.submit(Command::Launch(launch).into()) };
        submitted.inspect_err(|refusal| report_refusal(&kernel.info().name, refusal.into())).ok().map(|()| kernel)
    })
}

impl Kernel for Parent {
    fn info(&self) -> &KernelInfo {
        self.kernel.info()
    }

    fn dynamic_shared_limit(&self) -> u32 {
        self.kernel.dynamic_shared_limit()
    }

    fn set_dynamic_shared_limit(&self, bytes: u32) -> Result<()> {
        self.kernel.set_dynamic_shared_limit(bytes)
    }
}
