//! Runs kernel code so that a hardware fault ends only that code. It costs nothing until one happens.
//!
//! The code runs on a guarded stack of its own. The signal handler, on yet another stack, makes the thread return to
//! where it switched stacks. Signals that are not a kernel's go on to the handler that the program had installed.

use std::cell::{Cell, UnsafeCell};
use std::io;
use std::mem::{MaybeUninit, zeroed};
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr::{self, null_mut};
use std::sync::OnceLock;

use libc::{c_int, c_void, siginfo_t};
use warploom_runtime::{Address, pass_signal_on};

use crate::mapping::Guarded;
use crate::{arch, machine};

/// Ignored by default and hardly ever used, so a late one does no harm.
const INTERRUPT: c_int = libc::SIGURG;
pub const SIGNALS: [c_int; 5] = [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE, INTERRUPT];

const STACK_BYTES: u64 = 64 << 20;
const STACK_BYTES_UNDER_LIMIT: u64 = 8 << 20;
/// Wider than any frame, so that none steps over it.
const STACK_GUARD_BYTES: u64 = 64 << 20;
/// The program's own handlers may come to run on it too.
const SIGNAL_STACK_BYTES: u64 = 256 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trap {
    /// The processor does not tell an address that lies outside of the address space.
    Access(Option<Address>),
    StackOverflow,
    IllegalInstruction,
    /// By [`interrupt`].
    Interrupted,
}

struct Handlers {
    /// Holds each thread's [`Attempt`]. Unlike `thread_local!`, it never allocates inside a signal handler.
    key: libc::pthread_key_t,
    previous: [libc::sigaction; SIGNALS.len()],
}

static HANDLERS: OnceLock<Handlers> = OnceLock::new();

/// What the handler needs to know of a call in progress.
struct Attempt<'a> {
    way_back: UnsafeCell<usize>,
    stack: &'a Guarded,
    interruptible: Range<Address>,
    trap: Cell<Option<Trap>>,
}

/// One thread's stacks. It stays on the thread that made it.
pub struct Runner {
    stack: Guarded,
    /// Absent if the thread had one already.
    signal_stack: Option<Guarded>,
    key: libc::pthread_key_t,
}

impl Runner {
    pub fn new() -> io::Result<Self> {
        let stack_bytes = if machine::address_space_limit().is_some() { STACK_BYTES_UNDER_LIMIT } else { STACK_BYTES };
        let stack = Guarded::new(stack_bytes, STACK_GUARD_BYTES)?;
        let runner = Self { stack, signal_stack: provide_signal_stack()?, key: install_handlers().key };
        // SAFETY: `sigemptyset` initialises the set.
        unsafe {
            let mut ours = MaybeUninit::uninit();
            libc::sigemptyset(ours.as_mut_ptr());
            SIGNALS.into_iter().for_each(|signal| _ = libc::sigaddset(ours.as_mut_ptr(), signal));
            libc::pthread_sigmask(libc::SIG_UNBLOCK, ours.as_ptr(), null_mut());
        }
        Ok(runner)
    }

    /// Calls `body`. An [`interrupt`] ends it only while it runs the code at `interruptible`.
    ///
    /// # Safety
    /// Wherever `body` can fault or be interrupted, its frames may be abandoned: they hold no lock, and nothing
    /// that has to be dropped.
    pub unsafe fn run<R>(&mut self, interruptible: Range<Address>, body: impl FnOnce() -> R) -> Result<R, Trap> {
        unsafe extern "C" fn enter(call: *mut ()) {
            // SAFETY: `run` passes a pointer to its closure.
            unsafe { (*call.cast::<&mut dyn FnMut()>())() }
        }
        let (mut body, mut outcome) = (Some(body), None);
        let mut call: &mut dyn FnMut() = &mut || outcome = body.take().map(|body| catch_unwind(AssertUnwindSafe(body)));
        let attempt = Attempt { way_back: 0.into(), stack: &self.stack, interruptible, trap: Cell::new(None) };
        // SAFETY: `&mut self` shows that the stack is free, and the key forgets the attempt before it ends.
        unsafe {
            libc::pthread_setspecific(self.key, ptr::from_ref(&attempt).cast());
            arch::call_on_stack(ptr::from_mut(&mut call).cast(), enter, self.stack.end(), attempt.way_back.get());
            libc::pthread_setspecific(self.key, ptr::null());
        }
        match outcome {
            Some(returned) => Ok(returned.unwrap_or_else(|panic| resume_unwind(panic))),
            None => Err(attempt.trap.get().expect("only the handler cuts a call short")),
        }
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        if self.signal_stack.as_ref().is_some_and(|ours| current_signal_stack().ss_sp == ours.start().cast()) {
            let none = libc::stack_t { ss_sp: null_mut(), ss_flags: libc::SS_DISABLE, ss_size: 0 };
            // SAFETY: no handler is running on the stack.
            unsafe { libc::sigaltstack(&none, null_mut()) };
        }
    }
}

/// Ends the thread's call if it is in its interruptible code at this moment, and otherwise does nothing.
///
/// # Safety
/// The thread is alive, and has a [`Runner`].
pub unsafe fn interrupt(thread: libc::pthread_t) {
    // SAFETY: by the caller's promise.
    unsafe { libc::pthread_sigqueue(thread, INTERRUPT, libc::sigval { sival_ptr: our_mark() }) };
}

fn our_mark() -> *mut c_void {
    ptr::from_ref(&HANDLERS).cast_mut().cast()
}

fn current_signal_stack() -> libc::stack_t {
    let mut current = libc::stack_t { ss_sp: null_mut(), ss_flags: 0, ss_size: 0 };
    // SAFETY: this only reads the setting.
    unsafe { libc::sigaltstack(ptr::null(), &mut current) };
    current
}

fn provide_signal_stack() -> io::Result<Option<Guarded>> {
    if current_signal_stack().ss_flags & libc::SS_DISABLE == 0 {
        return Ok(None);
    }
    let memory = Guarded::new(SIGNAL_STACK_BYTES, machine::page_bytes())?;
    let stack = libc::stack_t { ss_sp: memory.start().cast(), ss_flags: 0, ss_size: memory.bytes() as usize };
    // SAFETY: the runner keeps the memory until it has taken the setting back.
    unsafe { libc::sigaltstack(&stack, null_mut()) };
    Ok(Some(memory))
}

fn install_handlers() -> &'static Handlers {
    static INSTALL: std::sync::Once = std::sync::Once::new();
    let exchange = |signal, new: *const libc::sigaction| {
        // SAFETY: zeros are a valid `sigaction`, and `new` is null or names `handle`.
        unsafe {
            let mut old = zeroed();
            libc::sigaction(signal, new, &mut old);
            old
        }
    };
    // The handler finds its predecessors from its first moment.
    let handlers = HANDLERS.get_or_init(|| {
        let mut key = 0;
        // SAFETY: `key` is valid for writing.
        unsafe { libc::pthread_key_create(&mut key, None) };
        Handlers { key, previous: SIGNALS.map(|signal| exchange(signal, ptr::null())) }
    });
    INSTALL.call_once(|| {
        for (signal, previous) in SIGNALS.into_iter().zip(handlers.previous) {
            let sa_flags =
                libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_RESTART | previous.sa_flags & libc::SA_NODEFER;
            exchange(signal, &libc::sigaction { sa_sigaction: handle as *const () as usize, sa_flags, ..previous });
        }
    });
    handlers
}

unsafe extern "C" fn handle(signal: c_int, info: *mut siginfo_t, context: *mut c_void) {
    let Some(handlers) = HANDLERS.get() else { return };
    // SAFETY: the system passes valid records, and the key holds null or an attempt that is in progress.
    unsafe {
        let attempt = libc::pthread_getspecific(handlers.key).cast::<Attempt>().as_ref();
        let attempt = attempt.filter(|attempt| *attempt.way_back.get() != 0);
        let is_our_interrupt = (*info).si_code == libc::SI_QUEUE && (*info).si_value().sival_ptr == our_mark();
        let is_fault = signal != INTERRUPT && (*info).si_code > 0;
        let registers = &mut *context.cast::<libc::ucontext_t>();
        let trap = match attempt {
            Some(attempt) if is_fault => Some(classify(&*info, attempt, registers)),
            Some(attempt) if is_our_interrupt => {
                attempt.interruptible.contains(&arch::program_counter(registers)).then_some(Trap::Interrupted)
            }
            _ => None,
        };
        if let Some(attempt) = attempt.filter(|_| trap.is_some()) {
            attempt.trap.set(trap);
            arch::abandon(registers, *attempt.way_back.get());
        } else if !is_our_interrupt && let Some(index) = SIGNALS.iter().position(|&ours| ours == signal) {
            pass_signal_on(&handlers.previous[index], signal, info, context);
        }
    }
}

fn classify(info: &siginfo_t, attempt: &Attempt, registers: &libc::ucontext_t) -> Trap {
    /// How far below the stack pointer a function may write.
    const RED_ZONE: u64 = 4096;
    let stack_is_full = arch::stack_pointer(registers) < attempt.stack.start() as Address + RED_ZONE;
    match info.si_signo {
        libc::SIGILL | libc::SIGFPE => Trap::IllegalInstruction,
        _ if stack_is_full => Trap::StackOverflow,
        _ if info.si_code == libc::SI_KERNEL => Trap::Access(None),
        // SAFETY: the record of any other fault has an address.
        _ => Trap::Access(Some(unsafe { info.si_addr() } as Address)),
    }
}

#[cfg(test)]
mod tests {
    use std::hint::black_box;

    use super::*;

    fn run<R>(runner: &mut Runner, body: impl FnOnce() -> R) -> Result<R, Trap> {
        // SAFETY: the bodies below own nothing.
        unsafe { runner.run(0..0, body) }
    }

    fn read(address: Address) -> u8 {
        // SAFETY: the runner catches the fault.
        unsafe { (address as *const u8).read_volatile() }
    }

    fn recurse(depth: u64) -> u64 {
        if black_box(depth) == u64::MAX { 0 } else { black_box([recurse(depth + 1); 100])[7] }
    }

    #[test]
    fn each_fault_is_told_apart_and_the_runner_goes_on() {
        let runner = &mut Runner::new().unwrap();
        for _ in 0..2 {
            assert_eq!(run(runner, || read(24)), Err(Trap::Access(Some(24))));
            assert_eq!(run(runner, || read(1 << 62)), Err(Trap::Access(None)));
            assert_eq!(run(runner, || recurse(0)), Err(Trap::StackOverflow));
            assert_eq!(run(runner, || 6 * 7), Ok(42));
        }
    }

    #[test]
    fn a_panic_crosses_the_switch_of_stacks() {
        let runner = &mut Runner::new().unwrap();
        assert!(catch_unwind(AssertUnwindSafe(|| run(runner, || resume_unwind(Box::new(()))))).is_err());
    }
}
