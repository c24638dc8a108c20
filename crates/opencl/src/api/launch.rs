//! Commands that run kernels.

use std::ffi::c_void;
use std::sync::Arc;

use opencl_sys::*;
use warploom_report::channel::Channel;
use warploom_runtime::calls::{self, Cause};
use warploom_runtime::{self as runtime, Copy3d, Launch};
use warploom_toolchain::opencl::SOURCE_NAME;

use super::arguments::{In, Out, objects};
use super::transfer::range;
use crate::error::{Result, require};
use crate::objects::kernel::{BadArgument, Function, Kernel, Packed};
use crate::objects::memory::Memory;
use crate::objects::queue::{Command, Queue};
use crate::objects::range::{Bounds, Part, choose_local};
use crate::objects::replicas::Access;

/// The most groups in each dimension that the built-in functions can count.
const MAX_GROUPS: [usize; 3] = [i32::MAX as usize, u32::MAX as usize, u32::MAX as usize];

/// A launch being checked. Each refusal also tells the user its cause, since many programs ignore the code.
struct Checker<'a> {
    kernel: &'a Kernel,
    function: &'a Function,
    dimensions: usize,
}

impl<'a> Checker<'a> {
    fn new(queue: &Queue, kernel: &'a Kernel, dimensions: cl_uint) -> Result<Self> {
        let refuse = |code, cause: &str| refuse(kernel, code, cause);
        queue
            .context
            .require_same(&kernel.program.context)
            .map_err(|code| refuse(code, "its queue is of another context"))?;
        let function = kernel.function(Some(&queue.device));
        let function =
            function.ok_or_else(|| refuse(CL_INVALID_PROGRAM_EXECUTABLE, "it is not built for the queue's device"))?;
        let checker = Self { kernel, function, dimensions: dimensions as usize };
        checker.require((1..=3).contains(&dimensions), CL_INVALID_WORK_DIMENSION, || {
            format!("it has {dimensions} dimensions")
        })?;
        Ok(checker)
    }

    fn require(&self, rule: bool, code: cl_int, cause: impl FnOnce() -> String) -> Result {
        require(rule, code).map_err(|code| refuse(self.kernel, code, &cause()))
    }

    /// One of the program's arrays, with `unused` in the further dimensions.
    fn read(&self, array: In<usize>, unused: usize) -> Option<[usize; 3]> {
        let given = array.slice(self.dimensions)?;
        Some(std::array::from_fn(|axis| given.get(axis).copied().unwrap_or(unused)))
    }

    fn show<'b>(&self, sizes: &'b [usize; 3]) -> &'b [usize] {
        &sizes[..self.dimensions]
    }

    /// The offset and the global size. Without a size there are no work-items.
    fn index_space(&self, offset: In<usize>, global: In<usize>) -> Result<[[usize; 3]; 2]> {
        let global = self.read(global, 1).unwrap_or_default();
        let offset = self.read(offset, 0).unwrap_or_default();
        let fits = (0..3).all(|axis| offset[axis].checked_add(global[axis]).is_some());
        self.require(fits, CL_INVALID_GLOBAL_OFFSET, || format!("the offset {:?} overflows", self.show(&offset)))?;
        Ok([offset, global])
    }

    fn bounds(&self) -> Bounds {
        let device = &self.function.device;
        Bounds {
            items: self.function.max_work_group_size(),
            sides: device.max_work_item_sizes(),
            compute_units: device.info().compute_units as usize,
            is_gpu: device.info().kind == runtime::DeviceKind::Gpu,
        }
    }

    fn check_local(&self, global: [usize; 3], local: [usize; 3]) -> Result {
        let Bounds { items, sides, .. } = self.bounds();
        let require = |rule, code, fault: &dyn Fn() -> String| {
            self.require(rule, code, || format!("the local size {:?} {}", self.show(&local), fault()))
        };
        let required = self.kernel.required_local().unwrap_or(local);
        require(local == required, CL_INVALID_WORK_GROUP_SIZE, &|| format!("is not the required {required:?}"))?;
        let within_sides = (0..3).all(|axis| local[axis] <= sides[axis]);
        require(within_sides, CL_INVALID_WORK_ITEM_SIZE, &|| format!("exceeds the limit of {:?}", self.show(&sides)))?;
        let within_total = local.iter().product::<usize>() <= items;
        require(within_total, CL_INVALID_WORK_GROUP_SIZE, &|| format!("exceeds the limit of {items} work-items"))?;
        let divides = (0..3).all(|axis| local[axis] > 0 && global[axis].is_multiple_of(local[axis]));
        require(divides, CL_INVALID_WORK_GROUP_SIZE, &|| {
            format!("does not divide the global size {:?}", self.show(&global))
        })
    }

    fn pack(&self) -> Result<Packed> {
        let packed = self.kernel.pack(self.function).map_err(|bad| {
            let (index, code, fault) = match bad {
                BadArgument::Unset(index) => (index, CL_INVALID_KERNEL_ARGS, "is not set"),
                BadArgument::Released(index) => (index, CL_INVALID_KERNEL_ARGS, "has been released"),
                BadArgument::NoRoom(index, code) => (index, code, "could not be given memory on the device"),
            };
            let name = &self.kernel.signature.arguments[index].name;
            refuse(self.kernel, code, &format!("argument {index} (`{name}`) {fault}"))
        })?;
        let (needed, limit) = (packed.local_bytes, self.function.device.local_memory_bytes() as usize);
        let cause = || format!("it needs {needed} bytes of local memory, and the device has {limit}");
        self.require(needed <= limit, CL_OUT_OF_RESOURCES, cause).map(|()| packed)
    }

    /// The runtime's command for `part` of an index space that is `width` items wide.
    fn launch(&self, part: Part, width: usize, parameters: Vec<u8>, local_bytes: usize) -> Result<runtime::Command> {
        let Part { offset: [x, y, z], global, local } = part;
        let grid: [usize; 3] = std::array::from_fn(|axis| global[axis] / local[axis]);
        let countable = (0..3).all(|axis| grid[axis] <= MAX_GROUPS[axis]);
        self.require(countable, CL_INVALID_GLOBAL_WORK_SIZE, || {
            format!("{:?} work-groups are too many", self.show(&grid))
        })?;
        let environment = [self.dimensions, x, x >> 32, y, y >> 32, z, z >> 32, width - global[0]];
        Ok(runtime::Command::Launch(Launch {
            kernel: self.function.code.clone(),
            grid: grid.map(|groups| groups as u32),
            block: local.map(|items| items as u32),
            dynamic_shared_bytes: local_bytes as u32 - self.function.info().static_shared_bytes,
            parameters,
            environment: environment.map(|word| word as u32),
            bindings: self.kernel.bindings(self.function),
        }))
    }

    fn command(
        &self,
        kind: cl_command_type,
        [offset, global]: [[usize; 3]; 2],
        local: Option<[usize; 3]>,
    ) -> Result<Command> {
        let Packed { parameters, local_bytes, uses } = self.pack()?;
        if global.contains(&0) {
            return Ok(Command::empty(kind));
        }
        if let Some((channel, source)) = Channel::get().zip(self.kernel.program.source()) {
            channel.program(&self.kernel.signature.name, SOURCE_NAME, source);
        }
        let (first, last) = match local.or(self.kernel.required_local()) {
            Some(local) => self.check_local(global, local).map(|()| (None, Part { offset, global, local }))?,
            None => {
                let whole = Part::chosen(offset, global, self.bounds());
                let cut = whole.cut(self.bounds()).filter(|_| !self.kernel.signature.observes_groups);
                cut.map_or((None, whole), |[bulk, rest]| (Some(bulk), rest))
            }
        };
        let first = first.map(|part| self.launch(part, global[0], parameters.clone(), local_bytes)).transpose()?;
        Ok(Command::new(kind, self.launch(last, global[0], parameters, local_bytes)?).preceded_by(first).using(uses))
    }
}

fn refuse(kernel: &Kernel, code: cl_int, cause: &str) -> cl_int {
    let remedy = match code {
        CL_INVALID_KERNEL_ARGS => Some("give every argument a live value with `clSetKernelArg` before the launch"),
        CL_INVALID_WORK_GROUP_SIZE | CL_INVALID_WORK_ITEM_SIZE => {
            Some("choose a local size within the limits and round the global size up to a multiple, or pass NULL")
        }
        _ => None,
    };
    let (context, name) = (&kernel.program.context, &kernel.signature.name);
    let line = format!("kernel `{name}` was not launched: {cause}");
    if calls::refuse_launch(name, Cause { remedy, ..Cause::new(cause) }) {
        context.notify(line);
    } else {
        context.complain(line);
    }
    code
}

pub fn nd_range(
    queue: &Arc<Queue>,
    kernel: Arc<Kernel>,
    dimensions: cl_uint,
    offset: In<usize>,
    global: In<usize>,
    local: In<usize>,
) -> Result<Command> {
    let checker = Checker::new(queue, &kernel, dimensions)?;
    checker.command(CL_COMMAND_NDRANGE_KERNEL, checker.index_space(offset, global)?, checker.read(local, 1))
}

pub fn task(queue: &Arc<Queue>, kernel: Arc<Kernel>) -> Result<Command> {
    Checker::new(queue, &kernel, 1)?.command(CL_COMMAND_TASK, [[0; 3], [1; 3]], Some([1; 3]))
}

pub fn suggest_local_size(
    queue: Arc<Queue>,
    kernel: Arc<Kernel>,
    dimensions: cl_uint,
    offset: In<usize>,
    global: In<usize>,
    suggested: Out<usize>,
) -> Result {
    let checker = Checker::new(&queue, &kernel, dimensions)?;
    let [_, global] = checker.index_space(offset, global)?;
    require(!global.contains(&0), CL_INVALID_GLOBAL_WORK_SIZE)?;
    require(!suggested.is_null(), CL_INVALID_VALUE)?;
    let local = kernel.required_local().unwrap_or_else(|| choose_local(global, checker.bounds()));
    suggested.fill(checker.show(&local).iter().copied());
    Ok(())
}

/// Runs a host function on a copy of its arguments, in which buffers' addresses replace their handles.
pub fn native_kernel(
    queue: &Arc<Queue>,
    function: Option<unsafe extern "C" fn(*mut c_void)>,
    arguments: *mut c_void,
    size: usize,
    count: cl_uint,
    buffers: In<cl_mem>,
    places: In<*const c_void>,
) -> Result<Command> {
    let function = function.ok_or(CL_INVALID_VALUE)?;
    require(arguments.is_null() == (size == 0), CL_INVALID_VALUE)?;
    let buffers = objects::<Memory>(buffers.optional(count)?)?;
    // Words of 16 bytes give the copy the alignment of any C type.
    let mut copy = vec![0u128; size.div_ceil(size_of::<u128>())];
    // SAFETY: `copy` has at least `size` bytes, and any bytes are a valid `u128`.
    let bytes = unsafe { std::slice::from_raw_parts_mut(copy.as_mut_ptr().cast::<u8>(), size) };
    // SAFETY: the program gives `size` bytes of arguments.
    bytes.copy_from_slice(unsafe { In::new(arguments.cast::<u8>()) }.slice(size).unwrap_or_default());
    let (mut uses, mut fetches) = (Vec::new(), Vec::new());
    for (buffer, place) in buffers.into_iter().zip(places.optional(count)?) {
        let from_place = bytes.get_mut(place.addr().wrapping_sub(arguments.addr())..);
        let word = from_place.and_then(<[u8]>::first_chunk_mut).ok_or(CL_INVALID_VALUE)?;
        let area = range(queue, buffer, 0, 0)?.memory.whole();
        let extent = area.extent;
        let (from, to, used) = area.open_for_host(queue.space(), Access::Modify)?;
        *word = to.address.to_ne_bytes();
        uses.push(used);
        fetches.extend((to != from).then_some(Copy3d { to, from, extent }));
    }
    let (context, space) = (queue.context.clone(), queue.space().index);
    let call = move || {
        let arguments = if copy.is_empty() { std::ptr::null_mut() } else { copy.as_mut_ptr().cast() };
        // SAFETY: the command keeps the buffers alive.
        let transfer = |copy| unsafe { context.spaces[space].copy_now(copy) };
        let outcome = fetches.iter().copied().try_for_each(transfer).and_then(|()| {
            // SAFETY: the program gave this function for these arguments.
            unsafe { function(arguments) };
            fetches.iter().try_for_each(|&Copy3d { to, from, extent }| transfer(Copy3d { to: from, from: to, extent }))
        });
        if let Err(error) = outcome {
            context.complain(format_args!("a native kernel's buffers could not be copied: {error}"));
        }
    };
    Ok(Command::host(CL_COMMAND_NATIVE_KERNEL, call).using(uses))
}
