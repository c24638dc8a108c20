//! What is particular to x86-64.

use std::arch::x86_64::{__cpuid, _mm_loadu_si128, _mm_sfence, _mm_stream_si128};
use std::arch::{asm, naked_asm};

use libc::{REG_RIP, REG_RSP, ucontext_t};

/// Round to nearest, denormals kept, all exceptions masked.
static DEFAULT_FLOAT_MODE: u32 = 0x1f80;

pub const CACHE_LINE_BYTES: usize = 64;

pub fn processor_name() -> String {
    let words = [0x8000_0002, 0x8000_0003, 0x8000_0004].map(__cpuid).map(|r| [r.eax, r.ebx, r.ecx, r.edx]);
    let bytes: Vec<u8> = words.as_flattened().iter().flat_map(|word| word.to_le_bytes()).collect();
    String::from_utf8_lossy(&bytes).trim_matches(['\0', ' ']).to_owned()
}

pub fn reset_float_mode() {
    // SAFETY: this is the mode that Rust code assumes.
    unsafe { asm!("ldmxcsr [{}]", in(reg) &DEFAULT_FLOAT_MODE, options(nostack, readonly)) };
}

/// Calls `body(argument)` on the stack that ends at `stack_end`, in the default floating-point mode. Meanwhile
/// `*way_back` is non-zero, and is what [`abandon`] needs.
///
/// # Safety
/// The stack is 16-byte aligned and not in use, and `way_back` is valid for writing.
#[unsafe(naked)]
pub unsafe extern "C" fn call_on_stack(
    argument: *mut (),
    body: unsafe extern "C" fn(*mut ()),
    stack_end: *mut u8,
    way_back: *mut usize,
) {
    naked_asm!(
        "push rbp", "push rbx", "push r12", "push r13", "push r14", "push r15", "push rcx", "push rax",
        "stmxcsr [rsp]",
        "ldmxcsr [rip + {mode}]",
        "mov [rcx], rsp",
        "mov rbx, rsp",
        "mov rsp, rdx",
        "call rsi",
        "mov rsp, rbx",
        "jmp {leave}",
        mode = sym DEFAULT_FLOAT_MODE,
        leave = sym leave,
    )
}

/// The second half of [`call_on_stack`].
#[unsafe(naked)]
unsafe extern "C" fn leave() {
    naked_asm!(
        "ldmxcsr [rsp]",
        "pop rax",
        "pop rcx",
        "mov qword ptr [rcx], 0",
        "pop r15",
        "pop r14",
        "pop r13",
        "pop r12",
        "pop rbx",
        "pop rbp",
        "ret",
    )
}

/// Makes the interrupted thread return from [`call_on_stack`] as soon as the signal handler ends.
pub fn abandon(context: &mut ucontext_t, way_back: usize) {
    context.uc_mcontext.gregs[REG_RSP as usize] = way_back as i64;
    context.uc_mcontext.gregs[REG_RIP as usize] = leave as *const () as i64;
}

pub fn program_counter(context: &ucontext_t) -> u64 {
    context.uc_mcontext.gregs[REG_RIP as usize] as u64
}

pub fn stack_pointer(context: &ucontext_t) -> u64 {
    context.uc_mcontext.gregs[REG_RSP as usize] as u64
}

/// How a relocation's value is made.
pub enum Relocation {
    Absolute64,
    Relative32,
    /// Relative to a [`stub`] for the symbol, if the symbol is not the object's own.
    Call32,
    /// Relative to a word that holds the symbol's address.
    Table32,
}

pub fn relocation(kind: u32) -> Option<Relocation> {
    use object::elf::*;
    match kind {
        R_X86_64_64 => Some(Relocation::Absolute64),
        R_X86_64_PC32 => Some(Relocation::Relative32),
        R_X86_64_PLT32 => Some(Relocation::Call32),
        R_X86_64_GOTPCREL | R_X86_64_GOTPCRELX | R_X86_64_REX_GOTPCRELX => Some(Relocation::Table32),
        _ => None,
    }
}

pub const STUB_BYTES: usize = 16;
/// Where a stub holds its target's address.
pub const STUB_WORD_OFFSET: usize = 8;

/// Code that jumps to any address.
pub fn stub(target: u64) -> [u8; STUB_BYTES] {
    const JUMP_THROUGH_NEXT_WORD: [u8; 8] = [0xff, 0x25, 2, 0, 0, 0, 0xcc, 0xcc];
    (u128::from(target) << 64 | u128::from(u64::from_le_bytes(JUMP_THROUGH_NEXT_WORD))).to_le_bytes()
}

/// Writes whole cache lines without reading them first or keeping them in the caches. Line `i` comes from
/// `from + i * from_step`.
///
/// # Safety
/// `to` is aligned to a line, and all the lines are valid for writing or reading.
pub unsafe fn stream_lines(to: *mut u8, from: *const u8, from_step: usize, lines: usize) {
    if lines == 0 {
        return;
    }
    for line in 0..lines {
        for part in (0..CACHE_LINE_BYTES).step_by(16) {
            // SAFETY: by the caller's promise.
            unsafe {
                let value = _mm_loadu_si128(from.add(line * from_step + part).cast());
                _mm_stream_si128(to.add(line * CACHE_LINE_BYTES + part).cast(), value);
            }
        }
    }
    // SAFETY: every x86-64 processor has the instruction.
    unsafe { _mm_sfence() };
}
