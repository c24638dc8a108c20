//! cuFFT: its plans, and their execution.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicI32, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use warploom_cuda::library::{CudaStream, Handle, Out};
use warploom_numerics::fourier;
use warploom_numerics::{Kind, Layout};
use warploom_runtime::Address;

use crate::entry::{Library, Reason, Result, bad_handle, entries, give, give_with, version_part};
use crate::job::{Job, Operand, Source};
use crate::vendor::{self, Object};
use shape::{List, Shape};

mod shape;

include!(concat!(env!("OUT_DIR"), "/cufft.rs"));

static FFT: Library = Library {
    statuses: STATUSES,
    status_for: |reason| match reason {
        Reason::BadHandle => CUFFT_INVALID_PLAN,
        Reason::BadValue | Reason::Misaligned => CUFFT_INVALID_VALUE,
        Reason::BadSize => CUFFT_INVALID_SIZE,
        Reason::BadType => CUFFT_INVALID_TYPE,
        Reason::Unsupported => CUFFT_NOT_SUPPORTED,
        Reason::NoDevice => CUFFT_SETUP_FAILED,
        Reason::NoMemory => CUFFT_ALLOC_FAILED,
        Reason::NotRun | Reason::CopyFailed => CUFFT_EXEC_FAILED,
        Reason::Panic | Reason::Vendor(_) => CUFFT_INTERNAL_ERROR,
    },
};

const VERSION: [i32; 3] = [11, 0, 0];
const FORWARD: i32 = -1;
const INVERSE: i32 = 1;

/// A `cufftHandle` is an `int`.
static PLANS: Mutex<BTreeMap<i32, Plan>> = Mutex::new(BTreeMap::new());

#[derive(Clone)]
struct Plan {
    stream: Handle,
    made: Option<Arc<Made>>,
}

struct Made {
    shape: Shape,
    on_host: OnceLock<fourier::Plan>,
    vendor: Option<Mutex<Object>>,
}

impl Made {
    fn new(shape: Shape) -> Result<Arc<Self>> {
        let stream = CudaStream::find(Handle::NULL)?;
        let fits = shape.bytes() <= stream.context.device.info().memory_bytes;
        Reason::NoMemory.unless(fits, || "the transform is larger than the device's memory".into())?;
        let mut vendor = None;
        // Only a GPU lends its stream.
        _ = stream.queue.lend(&mut |_| vendor = vendor_plan(&shape).map(Mutex::new));
        let made = Self { shape, on_host: OnceLock::new(), vendor };
        if made.vendor.is_none() {
            made.on_host();
        }
        Ok(Arc::new(made))
    }

    fn on_host(&self) -> &fourier::Plan {
        self.on_host.get_or_init(|| fourier::Plan::new(self.shape.kinds, &self.shape.lengths))
    }

    fn job(self: Arc<Self>, addresses: [Address; 2], is_inverse: bool) -> Job {
        let axes = self.shape.axes(addresses[0] == addresses[1]);
        let operand = |side: usize, name| {
            let layout = Layout::vector(self.shape.kinds[side], self.shape.span(&axes, side), 1);
            Operand::new(name, Source::Device(addresses[side], 0), layout)
        };
        Job::new([operand(0, "idata"), operand(1, "odata").written()], move |views, workers| {
            // SAFETY: the views span all that the axes lead to.
            unsafe { self.on_host().run(views.map(|view| view.address()), &axes, is_inverse, workers) }
        })
    }
}

fn vendor_plan(shape: &Shape) -> Option<Object> {
    let address = |numbers: &Vec<usize>| numbers.as_ptr() as u64;
    let [input, output] = shape.storage.each_ref().map(|storage| match storage {
        Some(storage) => [address(&storage.embedding), storage.stride as u64, storage.distance as u64],
        None => [0, 1, 0],
    });
    let mut work_bytes = 0u64;
    let (rank, code, batch) = (shape.lengths.len() as u64, shape.code().into(), shape.batch as u64);
    let arguments = [&[rank, address(&shape.lengths)], &input[..], &output, &[code, batch, &raw mut work_bytes as u64]];
    // SAFETY: the arguments are those that the functions document.
    unsafe {
        let plan = vendor::FFT.as_ref()?.create("cufftCreate", &[], "cufftDestroy".into()).ok()?;
        plan.call("cufftMakePlanMany64", &arguments.concat()).ok().and(Some(plan))
    }
}

fn insert(made: Option<Arc<Made>>) -> i32 {
    static NEXT: AtomicI32 = AtomicI32::new(1);
    let handle = NEXT.fetch_add(1, Ordering::Relaxed);
    PLANS.lock().insert(handle, Plan { stream: Handle::NULL, made });
    handle
}

fn with_plan<T>(handle: i32, access: impl FnOnce(&mut Plan) -> T) -> Result<T> {
    PLANS.lock().get_mut(&handle).map(access).ok_or_else(|| bad_handle("plan"))
}

/// No plan needs a work area of the program's.
fn no_work_area(_: Shape, bytes: Out<usize>) -> Result {
    bytes.offer(0);
    Ok(())
}

fn make(handle: i32, shape: Shape, work_bytes: Out<usize>) -> Result {
    let made = Made::new(shape)?;
    with_plan(handle, |plan| plan.made = Some(made)).map(|()| work_bytes.offer(0))
}

/// `kinds` are those that the function takes, unless it takes all.
fn execute(name: &'static str, handle: i32, kinds: Option<[Kind; 2]>, data: [Address; 2], direction: i32) -> Result {
    let Plan { stream, made } = with_plan(handle, |plan| plan.clone())?;
    let made = made.ok_or_else(|| Reason::BadHandle.because("the plan was created, but not made"))?;
    let is_suited = kinds.is_none_or(|kinds| kinds == made.shape.kinds);
    Reason::BadType.unless(is_suited, || "the plan is for another type of transform".into())?;
    let has_direction = matches!(direction, FORWARD | INVERSE) || made.shape.kinds[0] != made.shape.kinds[1];
    Reason::BadValue.unless(has_direction, || format!("the direction is {direction}"))?;
    let job = made.clone().job(data, direction == INVERSE);
    let vendor = move |_: &Job, stream: usize| {
        let plan = made.vendor.as_ref()?.lock();
        let arguments = [data[0], data[1], direction as u64];
        // SAFETY: these are the program's own arguments, which the job has checked.
        Some(unsafe {
            plan.call("cufftSetStream", &[stream as u64]).and_then(|()| plan.call("cufftXtExec", &arguments))
        })
    };
    job.submit(name, stream, Some(Box::new(vendor)))
}

/// The functions that take one description of a shape.
macro_rules! planners {
    ($(($($parameter:ident: $type:ty),*) => $shape:expr, $make:ident $size:ident $($plan:ident $estimate:ident)?;)*) => {$(
        entries! {
            FFT;
            fn $make(plan: i32, $($parameter: $type,)* bytes: Out<usize>) => make(plan, $shape?, bytes);
            fn $size(_plan: i32, $($parameter: $type,)* bytes: Out<usize>) => no_work_area($shape?, bytes);
        }
        planners!(@at_once $($plan $estimate)? ($($parameter: $type),*) $shape);
    )*};
    (@at_once ($($parameters:tt)*) $shape:expr) => {};
    (@at_once $plan:ident $estimate:ident ($($parameter:ident: $type:ty),*) $shape:expr) => {
        entries! {
            FFT;
            fn $plan(plan: Out<i32>, $($parameter: $type),*) => give_with(plan, || Ok(insert(Some(Made::new($shape?)?))));
            fn $estimate($($parameter: $type,)* bytes: Out<usize>) => no_work_area($shape?, bytes);
        }
    };
}

planners! {
    (nx: i32, code: u32, batch: i32) => Shape::basic(&[nx], code, batch),
        cufftMakePlan1d cufftGetSize1d cufftPlan1d cufftEstimate1d;
    (nx: i32, ny: i32, code: u32) => Shape::basic(&[nx, ny], code, 1),
        cufftMakePlan2d cufftGetSize2d cufftPlan2d cufftEstimate2d;
    (nx: i32, ny: i32, nz: i32, code: u32) => Shape::basic(&[nx, ny, nz], code, 1),
        cufftMakePlan3d cufftGetSize3d cufftPlan3d cufftEstimate3d;
    (rank: i32, n: List<i32>, a: List<i32>, astride: i32, adist: i32, b: List<i32>, bstride: i32, bdist: i32, code: u32, batch: i32)
        => Shape::many(rank, n, [(a, astride, adist), (b, bstride, bdist)], shape::kinds_of(code), batch),
        cufftMakePlanMany cufftGetSizeMany cufftPlanMany cufftEstimateMany;
    (rank: i32, n: List<i64>, a: List<i64>, astride: i64, adist: i64, b: List<i64>, bstride: i64, bdist: i64, code: u32, batch: i64)
        => Shape::many(rank, n, [(a, astride, adist), (b, bstride, bdist)], shape::kinds_of(code), batch),
        cufftMakePlanMany64 cufftGetSizeMany64;
}

macro_rules! typed_planners {
    ($($name:ident => $then:expr;)*) => {$(entries! {
        FFT;
        fn $name(
            plan: i32, rank: i32, n: List<i64>, a: List<i64>, astride: i64, adist: i64, atype: u32, b: List<i64>,
            bstride: i64, bdist: i64, btype: u32, batch: i64, bytes: Out<usize>, _execution_type: u32
        ) => {
            let storage = [(a, astride, adist), (b, bstride, bdist)];
            $then(plan, Shape::many(rank, n, storage, shape::kinds_of_types([atype, btype]), batch)?, bytes)
        };
    })*};
}

typed_planners! {
    cufftXtMakePlanMany => make;
    cufftXtGetSizeMany => |_, shape, bytes| no_work_area(shape, bytes);
}

macro_rules! executors {
    ($($name:ident: $from:ident -> $to:ident $(, $direction:ident)?;)*) => {$(entries! {
        FFT;
        fn $name(plan: i32, input: Address, output: Address $(, $direction: i32)?) => {
            let direction = ($($direction,)? if Kind::$to.is_complex() { FORWARD } else { INVERSE },).0;
            execute(stringify!($name), plan, Some([Kind::$from, Kind::$to]), [input, output], direction)
        };
    })*};
}

executors! {
    cufftExecC2C: C32 -> C32, direction;
    cufftExecR2C: F32 -> C32;
    cufftExecC2R: C32 -> F32;
    cufftExecZ2Z: C64 -> C64, direction;
    cufftExecD2Z: F64 -> C64;
    cufftExecZ2D: C64 -> F64;
}

entries! {
    FFT;
    fn cufftXtExec(plan: i32, input: Address, output: Address, direction: i32)
        => execute("cufftXtExec", plan, None, [input, output], direction);
    fn cufftCreate(plan: Out<i32>) => give_with(plan, || Ok(insert(None)));
    fn cufftDestroy(plan: i32) => PLANS.lock().remove(&plan).map(drop).ok_or_else(|| bad_handle("plan"));
    fn cufftSetStream(plan: i32, stream: Handle) => with_plan(plan, |plan| plan.stream = stream);
    fn cufftGetSize(plan: i32, bytes: Out<usize>) => with_plan(plan, |_| ()).and_then(|()| give(bytes, 0));
    fn cufftSetWorkArea(plan: i32, _area: Address) => with_plan(plan, |_| ());
    fn cufftSetAutoAllocation(plan: i32, _allocates: i32) => with_plan(plan, |_| ());
    fn cufftGetVersion(version: Out<i32>) => give(version, VERSION[0] * 1000 + VERSION[1] * 100 + VERSION[2]);
    fn cufftGetProperty(property: u32, value: Out<i32>) => give(value, version_part(VERSION, property)?);
}
