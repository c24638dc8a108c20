//! Puts each fault into the user's terms, with a likely remedy.

use warploom_interp::{Site, WarpAccess, coordinates};
use warploom_ir::{Location, Op, Space, WARP_SIZE};
use warploom_report::{Finding, Kind, Label};

use super::kernel::Prepared;
use super::order::{Started, Work};
use super::race::{Memory, Spread, Use};
use super::shadow::footprint::Footprint;
use super::shadow::object::{Array, Home};
use super::tally::Thread;
use crate::{StreamRole, Trespass};

/// An address below this is a null pointer with an index or a field's offset.
const NEAR_NULL: u64 = 64 << 20;

/// One thread's access.
#[derive(Clone, Copy)]
pub struct Attempt {
    site: Site,
    thread: Thread,
    space: Space,
    address: u64,
    bytes: u64,
}

impl Attempt {
    pub fn new(access: &WarpAccess, thread: Thread, lane: u32) -> Attempt {
        let WarpAccess { step, space, bytes, .. } = *access;
        let address = access.addresses[lane as usize];
        // An offset that has wrapped is a negative one.
        let address =
            if matches!(space, Space::Shared | Space::Local) { i64::from(address as i32) as u64 } else { address };
        Attempt { site: step.site, thread, space, address, bytes: bytes.into() }
    }
}

/// The access that another races with.
#[derive(Clone, Copy)]
pub struct Rival {
    pub site: Site,
    pub thread: Thread,
    pub spread: Spread,
    /// A barrier lies between the two, so it has the wrong flags.
    pub passed_barrier: bool,
}

/// Speaks of one launch, in CUDA's words or OpenCL's.
#[derive(Clone, Copy)]
pub struct Voice<'a> {
    pub kernel: &'a Prepared,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub is_opencl: bool,
}

fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Such as "the shared array `tile`".
fn named(array: &Array, is_opencl: bool) -> String {
    let noun = match array.home {
        Home::Device | Home::Managed if is_opencl => "buffer",
        Home::Device => "device allocation",
        Home::Managed => "managed allocation",
        Home::Pinned => "pinned allocation",
        Home::Host if array.name.is_none() => "piece of host memory",
        Home::Host | Home::Variable => "variable",
        Home::Heap => "heap allocation",
        Home::Buffer => "buffer",
        Home::SubBuffer => "sub-buffer",
        Home::Shared if is_opencl => "local variable",
        Home::Shared => "shared variable",
        Home::DynamicShared => "dynamic shared array",
        Home::LocalArgument => "local argument",
        Home::Private => "private array",
    };
    array.name.as_ref().map_or_else(|| format!("a {noun}"), |name| format!("the {noun} `{name}`"))
}

/// Such as "element 7", where the array divides into accesses of this size.
fn element(array: &Array, address: u64, bytes: u64) -> (String, String) {
    let offset = address.wrapping_sub(array.range.start) as i64;
    if bytes > 1 && offset % bytes as i64 == 0 && array.bytes().is_multiple_of(bytes) {
        (format!("element {}", offset / bytes as i64), counted(array.bytes() / bytes, "element"))
    } else if bytes > 1 {
        (format!("bytes {offset} to {}", offset.wrapping_add(bytes as i64 - 1)), counted(array.bytes(), "byte"))
    } else {
        (format!("byte {offset}"), counted(array.bytes(), "byte"))
    }
}

fn allocation(array: &Array) -> Option<u64> {
    matches!(array.home, Home::Device | Home::Managed | Home::Pinned | Home::Buffer).then_some(array.range.start)
}

fn verb(usage: Use) -> &'static str {
    match usage {
        Use::Read => "reads",
        Use::Atomic => "atomically updates",
        Use::Write => "writes",
    }
}

fn position(index: u64, size: [u32; 3]) -> String {
    match (coordinates(index, size), size) {
        ([x, ..], [_, 1, 1]) => x.to_string(),
        ([x, y, _], [_, _, 1]) => format!("({x}, {y})"),
        ([x, y, z], _) => format!("({x}, {y}, {z})"),
    }
}

impl Voice<'_> {
    fn choose<T>(self, cuda: T, opencl: T) -> T {
        if self.is_opencl { opencl } else { cuda }
    }

    fn who(self, Thread { block, rank }: Thread) -> String {
        let (thread, group) = self.choose(("thread", "block"), ("work-item", "group"));
        format!("{thread} {} of {group} {}", position(rank.into(), self.block), position(block, self.grid))
    }

    fn usage(self, site: Site) -> Use {
        match self.kernel.op(site) {
            Some(Op::Load(_)) => Use::Read,
            Some(Op::Store(_)) => Use::Write,
            _ => Use::Atomic,
        }
    }

    fn label(self, site: Site, text: String) -> Label {
        Label { place: self.kernel.place(self.kernel.program.location(site)), text }
    }

    fn finding(self, kind: Kind, message: String, at: Label, help: &str) -> Finding {
        let (kernel, help) = (Some(self.kernel.name.to_string()), Some(help.to_owned()));
        Finding { kind, kernel, message, at, other: None, allocation: None, notes: Vec::new(), help, count: 1 }
    }

    /// `what` is the object of the access, as in "the kernel reads ...".
    fn of_access(self, kind: Kind, attempt: Attempt, what: String, array: Option<&Array>, help: &str) -> Finding {
        let verb = verb(self.usage(attempt.site));
        let text = format!("{} {verb} {} here", self.who(attempt.thread), counted(attempt.bytes, "byte"));
        let finding = self.finding(kind, format!("the kernel {verb} {what}"), self.label(attempt.site, text), help);
        Finding { allocation: array.and_then(allocation), ..finding }
    }

    pub fn out_of_bounds(self, attempt: Attempt, array: Option<&Array>) -> Finding {
        let Attempt { address, bytes, space, .. } = attempt;
        let Some(array) = array else {
            let (what, help) = match space {
                Space::Shared | Space::Local => {
                    (format!("{} memory that it does not have", space.name()), "check where the pointer comes from")
                }
                _ if address < NEAR_NULL => (
                    "through a null pointer".into(),
                    "check that the pointer is set, and that its allocation succeeded",
                ),
                _ => (
                    format!("the address {address:#x}, which belongs to no allocation"),
                    "check that the pointer is set, and that the index cannot overflow",
                ),
            };
            return self.of_access(Kind::OutOfBounds, attempt, what, None, help);
        };
        let (element, size) = element(array, address, bytes);
        let help = match array.home {
            _ if (address.wrapping_sub(array.range.start) as i64) < 0 => {
                "the index is negative: test it before the access"
            }
            Home::DynamicShared => "the third value in `<<<...>>>` is the size of this array, in bytes",
            Home::LocalArgument => "`clSetKernelArg` takes the size of this argument, in bytes",
            Home::Shared | Home::Private | Home::Variable => {
                "compare the index with the array's length, or make the array longer"
            }
            _ => {
                "compare the index with the length first, as in `if (i < n)`, and check that the size was given \
                 in bytes"
            }
        };
        let what = format!("{element} of {}, which has {size}", named(array, self.is_opencl));
        self.of_access(Kind::OutOfBounds, attempt, what, Some(array), help)
    }

    pub fn misaligned(self, attempt: Attempt, array: &Array) -> Finding {
        let (bytes, offset) = (attempt.bytes, attempt.address - array.range.start);
        let what =
            format!("{bytes} bytes at byte {offset} of {}, off a {bytes}-byte boundary", named(array, self.is_opencl));
        let help = format!(
            "pad the data so that each such value starts at a multiple of {bytes} bytes, or use a narrower type"
        );
        self.of_access(Kind::Misaligned, attempt, what, Some(array), &help)
    }

    pub fn freed(self, attempt: Attempt, array: &Array) -> Finding {
        let what =
            format!("{} of {} that has been freed", named(array, self.is_opencl), counted(array.bytes(), "byte"));
        self.of_access(
            Kind::UseAfterFree,
            attempt,
            what,
            Some(array),
            "free the memory after the last launch that uses it",
        )
    }

    pub fn host_pointer(self, attempt: Attempt) -> Finding {
        let help = self.choose(
            "pass a copy from `cudaMalloc`, or allocate with `cudaMallocManaged`; this also goes for pointers \
             inside structures",
            "put the data in a buffer, or allocate it with `clSVMAlloc`",
        );
        self.of_access(Kind::HostPointer, attempt, "ordinary host memory, which a GPU cannot reach".into(), None, help)
    }

    pub fn wrong_device(self, attempt: Attempt, Trespass { device, owner, allocation }: Trespass) -> Finding {
        let what = format!("memory of device {owner}, but runs on device {device} without peer access to it");
        let help = format!(
            "choose the device with `cudaSetDevice` before the launch, copy the data with `cudaMemcpyPeer`, or call \
             `cudaDeviceEnablePeerAccess({owner}, 0)` on device {device}"
        );
        Finding {
            allocation: Some(allocation.address),
            ..self.of_access(Kind::HostPointer, attempt, what, None, &help)
        }
    }

    pub fn read_only(self, attempt: Attempt, array: &Array) -> Finding {
        let what = format!("{}, which was created with `CL_MEM_READ_ONLY`", named(array, self.is_opencl));
        self.of_access(Kind::ReadOnlyWrite, attempt, what, Some(array), "create the buffer with `CL_MEM_READ_WRITE`")
    }

    pub fn race(self, attempt: Attempt, rival: Rival, array: &Array, memory: Memory) -> Finding {
        let (own, other) = (attempt.thread, rival.thread);
        let reach = match own == other {
            true => rival.spread,
            false if own.block != other.block => Spread::Grid,
            false if own.rank / WARP_SIZE != other.rank / WARP_SIZE => Spread::Block,
            false => Spread::Warp,
        };
        let among = match reach {
            Spread::Grid => self.choose("threads of different blocks", "work-items of different groups"),
            Spread::Block => self.choose("threads of one block", "work-items of one group"),
            _ => self.choose("lanes of one warp", "work-items of one group"),
        };
        let (element, _) = element(array, attempt.address, attempt.bytes);
        let message = format!("{among} race for {element} of {}", named(array, self.is_opencl));
        let stranger =
            if own == other { self.choose("another thread", "another work-item").into() } else { self.who(other) };
        let mut labels = [(attempt.site, self.who(own)), (rival.site, stranger)]
            .map(|(site, who)| self.label(site, format!("{who} {} it here", verb(self.usage(site)))));
        let locations = [attempt.site, rival.site].map(|site| self.kernel.program.location(site));
        if locations[0] < locations[1] {
            labels.reverse();
        }
        let help = match (reach, memory) {
            (_, Memory::Global) if locations[0] == locations[1] => {
                "update the value with an atomic, or give each thread an element of its own"
            }
            (Spread::Grid, _) => self.choose(
                "a barrier orders only one block: write to a second array, split the kernel in two, or call \
                 `__threadfence()` before the atomic that announces the data",
                "a barrier orders only one group: write to a second buffer, or split the kernel in two",
            ),
            (_, Memory::Global) if rival.passed_barrier => "the barrier between them needs `CLK_GLOBAL_MEM_FENCE`",
            (_, Memory::Shared) if rival.passed_barrier => "the barrier between them needs `CLK_LOCAL_MEM_FENCE`",
            _ if self.is_opencl => "put a `barrier` between the two accesses, or use an atomic",
            (Spread::Block, _) => "put `__syncthreads()` between the two accesses, or use an atomic",
            _ => {
                "lanes need not run in lock-step: put `__syncthreads()` or `__syncwarp()` between the two \
                  accesses, or use an atomic"
            }
        };
        let [at, other] = labels;
        Finding { other: Some(other), allocation: allocation(array), ..self.finding(Kind::Race, message, at, help) }
    }

    /// `copy` is a store that has brought undefined bytes into the array, with the array that they came from.
    pub fn undefined(
        self,
        site: Site,
        thread: Thread,
        load: Site,
        array: &Array,
        copy: Option<(Site, Array)>,
    ) -> Finding {
        let message =
            format!("the kernel computes with bytes of {} that nothing has written", named(array, self.is_opencl));
        let at = self.label(site, format!("{} uses such a value here", self.who(thread)));
        let other = Some(self.label(load, "the value is read here".into())).filter(|load| load.place != at.place);
        let help = match array.home {
            Home::Shared | Home::DynamicShared | Home::LocalArgument => {
                "this memory starts undefined in each block: write every element that is read, also past the \
                 end of the data"
            }
            _ => "new memory is not zero: fill it, or check the target and the size in bytes of the copy that should",
        };
        let note = copy.filter(|(_, source)| source != array).map(|(store, source)| {
            let line = self.kernel.program.location(store).line;
            format!("line {line} copies such bytes into it from {}", named(&source, self.is_opencl))
        });
        let notes = Vec::from_iter(note);
        Finding { other, notes, allocation: allocation(array), ..self.finding(Kind::Uninitialized, message, at, help) }
    }

    pub fn divergent_barrier(self, site: Site, thread: Thread, other: Option<(Site, Thread)>) -> Finding {
        let waits = |site, thread| self.label(site, format!("{} waits here", self.who(thread)));
        let message = match other {
            Some(_) => self.choose(
                "threads of one block wait at different barriers",
                "work-items of one group wait at different barriers",
            ),
            None => self.choose(
                "a barrier waits for threads that never come",
                "some work-items end while others of their group wait at a barrier",
            ),
        };
        let help = "all must reach the same barrier: put the condition around the work before and after it, not \
                    around the barrier";
        let finding = self.finding(Kind::BarrierDivergence, message.into(), waits(site, thread), help);
        Finding { other: other.map(|(site, thread)| waits(site, thread)), ..finding }
    }

    pub fn endless_wait(self, site: Site, thread: Thread) -> Finding {
        let at = self.label(site, format!("{} waits here", self.who(thread)));
        let message = "deadlock: the kernel waits for a change that no thread is left to make".into();
        self.finding(
            Kind::BarrierDivergence,
            message,
            at,
            "check that the lock is released, or the flag set, on every path",
        )
    }
}

/// At least one of the two commands is a launch.
pub fn command_race(
    own: (&Started, Location, Use),
    rival: &Footprint,
    array: &Array,
    address: u64,
    bytes: u64,
) -> Finding {
    let is_opencl = own.0.stream.role == StreamRole::Queue;
    let mut sides = [own, (&*rival.command, rival.location, rival.usage)].map(|(command, location, usage)| {
        let (kernel, place, who) = match command.work.get() {
            Some(Work::Launch(kernel)) => {
                (Some(kernel.name.to_string()), kernel.place(location), format!("kernel `{}`", kernel.name))
            }
            Some(Work::Fill) => (None, None, "a fill".into()),
            Some(Work::Compute(call)) => (None, None, format!("`{call}`")),
            _ => (None, None, "a copy".into()),
        };
        let text = format!("{who} {} it{}", verb(usage), if place.is_some() { " here" } else { "" });
        (Label { place, text }, kernel)
    });
    // The report is the same whichever command has run first.
    sides.sort_by(|a, b| b.cmp(a));
    let [(at, kernel), (other, _)] = sides;
    let (streams, help) = match (is_opencl, own.0.stream == rival.command.stream) {
        (true, true) => ("an out-of-order queue", "put the first command's event in the second one's wait list"),
        (true, _) => ("two queues", "put the first command's event in the second one's wait list, or use one queue"),
        _ => ("two streams", "order the two with `cudaEventRecord` and `cudaStreamWaitEvent`, or use one stream"),
    };
    let message =
        format!("commands in {streams} race for {} of {}", element(array, address, bytes).0, named(array, is_opencl));
    let (other, help, allocation) = (Some(other), Some(help.into()), allocation(array));
    Finding { kind: Kind::Race, kernel, message, at, other, allocation, notes: Vec::new(), help, count: 1 }
}
