//! Kernels that are simple enough to list all their accesses. The line of a statement is its index plus one.

use std::fmt::Write;

#[derive(Clone, Debug)]
pub struct Kernel {
    pub blocks: u32,
    pub threads: u32,
    pub arrays: Vec<Array>,
    pub statements: Vec<Statement>,
}

#[derive(Clone, Copy, Debug)]
pub struct Array {
    pub is_shared: bool,
    pub bytes: u32,
    /// By the host, before the launch.
    pub is_filled: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Statement {
    Access(Action, Target),
    Barrier,
    /// Each aligned group of so many lanes meets.
    SyncLanes(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// Adds the value to a sum that the thread stores at its end.
    Read,
    /// Writes a value that no other thread of the block, and no neighbouring block, writes there.
    Write,
    Atomic,
}

/// Threads below `guard` access the element `((thread ^ flip) + shift) % period + block * stride`.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub array: usize,
    /// Of an element, in bytes.
    pub width: u32,
    pub guard: u32,
    pub flip: u32,
    pub shift: u32,
    pub period: u32,
    pub stride: u32,
}

impl Target {
    pub fn offset(&self, block: u32, thread: u32) -> u32 {
        (((thread ^ self.flip) + self.shift) % self.period + block * self.stride) * self.width
    }
}

impl Kernel {
    pub fn global_arrays(&self) -> impl Iterator<Item = &Array> {
        self.arrays.iter().filter(|array| !array.is_shared)
    }

    /// The last parameter has room for each thread's sum.
    pub fn output_bytes(&self) -> u32 {
        self.blocks * self.threads * 8
    }

    pub fn to_ptx(&self) -> String {
        let (mut params, mut body) = (String::new(), String::new());
        for (index, Array { is_shared, bytes, .. }) in self.arrays.iter().enumerate() {
            if *is_shared {
                _ = writeln!(body, ".shared .align 8 .b8 a{index}[{bytes}]; cvta.shared.u64 %base{index}, a{index};");
            } else {
                _ = write!(params, ".param .u64 a{index}, ");
                _ = writeln!(body, "ld.param.u64 %base{index}, [a{index}];");
            }
        }
        for (statement, line) in self.statements.iter().zip(1..) {
            _ = writeln!(body, ".loc 1 {line} 0\n{}", statement.to_ptx());
        }
        let (threads, arrays) = (self.threads, self.arrays.len());
        format!(
            ".version 8.0\n.target sm_80\n.address_size 64\n.file 1 \"planted.cu\"
            .visible .entry planted({params}.param .u64 output) {{
                .reg .pred %p; .reg .b32 %t, %b, %i, %id; .reg .b64 %base<{arrays}>, %at, %value, %own, %sum;
                mov.u32 %t, %tid.x; mov.u32 %b, %ctaid.x; mad.lo.u32 %id, %b, {threads}, %t;
                mul.wide.u32 %sum, %id, 0x01010101; mad.lo.u64 %own, %sum, 0x100000001, 1;
                {body}
                ld.param.u64 %at, [output]; mad.wide.u32 %at, %id, 8, %at; st.u64 [%at], %sum;
                ret;
            }}"
        )
    }
}

impl Statement {
    fn to_ptx(self) -> String {
        let (action, Target { array, width, guard, flip, shift, period, stride }) = match self {
            Statement::Access(action, target) => (action, target),
            Statement::Barrier => return "bar.sync 0;".into(),
            Statement::SyncLanes(lanes) => {
                let (first, mask) = (32 - lanes, u32::MAX >> (32 - lanes));
                return format!("and.b32 %i, %t, {first}; shl.b32 %i, {mask}, %i; bar.warp.sync %i;");
            }
        };
        let bits = width * 8;
        let access = match action {
            Action::Read => format!("mov.u64 %value, 0; @%p ld.u{bits} %value, [%at]; add.u64 %sum, %sum, %value;"),
            Action::Write => format!("@%p st.u{bits} [%at], %own;"),
            Action::Atomic => "@%p red.add.u32 [%at], 1;".into(),
        };
        format!(
            "xor.b32 %i, %t, {flip}; add.u32 %i, %i, {shift}; rem.u32 %i, %i, {period}; mad.lo.u32 %i, %b, {stride}, %i;
            mad.wide.u32 %at, %i, {width}, %base{array}; setp.lt.u32 %p, %t, {guard}; {access}"
        )
    }
}
