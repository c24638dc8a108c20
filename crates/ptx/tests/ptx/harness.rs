//! Runs kernels and single instructions.

use warploom_interp::services::{Output, Services};
use warploom_interp::{FaultKind, Interpreter, Launch, Program};
use warploom_ir::{Module, verify};

pub const HEADER: &str = ".version 8.0\n.target sm_80\n.address_size 64\n";

pub fn parse(items: &str) -> Module {
    let module = warploom_ptx::parse(&format!("{HEADER}{items}")).unwrap_or_else(|error| panic!("{error}\n{items}"));
    verify(&module).unwrap_or_else(|error| panic!("{error}\n{module}"));
    module
}

/// Runs the kernel `test`, whose one parameter is the address of `memory`.
pub fn launch(module: &Module, memory: &mut [Row], blocks: u32, threads: u32) -> Result<(), FaultKind> {
    let kernel = module.kernel("test").expect("a kernel named `test`");
    assert_eq!(module.refusal(kernel), None);
    let mut storage: Vec<Vec<u128>> = module.variables.values().map(|it| vec![0; it.bytes as usize / 16 + 1]).collect();
    let addresses: Vec<u64> = storage.iter_mut().map(|it| it.as_mut_ptr() as u64).collect();
    for (variable, storage) in module.variables.values().zip(&mut storage) {
        let mut bytes = variable.initial.clone();
        for relocation in &variable.relocations {
            let target = addresses[relocation.target.as_u32() as usize].wrapping_add_signed(relocation.addend);
            bytes[relocation.offset as usize..][..8].copy_from_slice(&target.to_le_bytes());
        }
        bytes.iter().enumerate().for_each(|(at, &byte)| storage[at / 16] |= u128::from(byte) << (at % 16 * 8));
    }
    let launch = Launch {
        params: &(memory.as_mut_ptr() as u64).to_le_bytes(),
        variables: &addresses,
        constants: 0..0,
        grid: [blocks, 1, 1],
        block: [threads, 1, 1],
        dynamic_shared_bytes: 64,
        environment: [10, 11, 12, 13, 14, 15, 16, 17],
        stack_bytes: 1 << 14,
        services: Services { output: &Output::new(0), heap: None },
    };
    // SAFETY: the tests' kernels touch only their own rows and the module's variables.
    let outcome =
        unsafe { Interpreter::default().run(&Program::new(module, kernel), &launch, &mut (0..blocks.into())) };
    outcome.map_err(|fault| fault.kind)
}

/// One thread's inputs, and then its result.
#[derive(Clone, Copy)]
#[repr(align(32))]
pub struct Row(pub [u64; 4]);

/// A kernel around some instructions. These find their inputs in `A`, `B`, `C` (64 bits), `a`, `b`, `c` (32 bits) and
/// `ha`, `hb`, `hc` (16 bits), and the address of those in `row`. They leave a result in `D`, `d`, `hd` or `p`.
pub fn kernel_around(code: &str) -> String {
    format!(
        ".entry test(.param .u64 rows) {{
            .reg .b64 A, B, C, D, T, row;
            .reg .b32 a, b, c, d, t;
            .reg .b16 ha, hb, hc, hd;
            .reg .pred p, q;
            mov.u32 a, %ctaid.x; mov.u32 b, %ntid.x; mov.u32 c, %tid.x; mad.lo.u32 t, a, b, c;
            ld.param.u64 row, [rows]; mad.wide.u32 row, t, 32, row;
            ld.global.v2.b64 {{A, B}}, [row]; ld.global.b64 C, [row+16];
            cvt.u32.u64 a, A; cvt.u32.u64 b, B; cvt.u32.u64 c, C; cvt.u16.u64 ha, A; cvt.u16.u64 hb, B; cvt.u16.u64 hc, C;
            mov.b64 D, 0; mov.b32 d, 0; mov.b16 hd, 0; mov.pred p, 0;
            {{ {code} }}
            cvt.u64.u32 T, d; or.b64 D, D, T; cvt.u64.u16 T, hd; or.b64 D, D, T; @p or.b64 D, D, 1;
            st.global.b64 [row+24], D;
            ret;
        }}"
    )
}

/// Gives each thread one set of inputs. Their number is at most 64, or a multiple of that.
pub fn try_evaluate(items: &str, code: &str, inputs: &[[u64; 3]]) -> Result<Vec<u64>, FaultKind> {
    let mut rows: Vec<Row> = inputs.iter().map(|&[a, b, c]| Row([a, b, c, 0])).collect();
    let (module, threads) = (parse(&format!("{items}\n{}", kernel_around(code))), inputs.len().min(64) as u32);
    launch(&module, &mut rows, inputs.len() as u32 / threads, threads)?;
    Ok(rows.iter().map(|row| row.0[3]).collect())
}

pub fn evaluate(code: &str, inputs: &[[u64; 3]]) -> Vec<u64> {
    try_evaluate("", code, inputs).unwrap_or_else(|fault| panic!("{code}: {fault}"))
}

/// The result of one thread, whose inputs are 1, 2 and 3.
pub fn result_of(items: &str, code: &str) -> u64 {
    try_evaluate(items, code, &[[1, 2, 3]]).unwrap_or_else(|fault| panic!("{code}: {fault}"))[0]
}

pub fn examples(cases: &[(&str, u64)]) {
    for &(code, expected) in cases {
        let found = result_of("", code);
        assert_eq!(found, expected, "{code} gives {found:#x}, not {expected:#x}");
    }
}

/// A number that is often small, near a power of two, or a run of ones.
pub fn awkward(rng: &mut fastrand::Rng) -> u64 {
    match rng.u8(..6) {
        0 => rng.u64(..70),
        1 => rng.i64(-40..40) as u64,
        2 => (1u64 << [7, 8, 15, 16, 23, 31, 32, 63][rng.usize(..8)]).wrapping_add_signed(rng.i64(-1..=1)),
        3 => (u64::MAX >> rng.u32(..64)) << rng.u32(..64),
        _ => rng.u64(..),
    }
}

pub fn inputs(mut draw: impl FnMut(&mut fastrand::Rng) -> u64) -> Vec<[u64; 3]> {
    let mut rng = fastrand::Rng::with_seed(80);
    (0..2048).map(|_| std::array::from_fn(|_| draw(&mut rng))).collect()
}

pub fn check_on(code: &str, inputs: &[[u64; 3]], model: impl Fn(u64, u64, u64) -> u64) {
    for (&[a, b, c], found) in inputs.iter().zip(evaluate(code, inputs)) {
        let expected = model(a, b, c);
        assert!(found == expected, "{code} of {a:#x}, {b:#x}, {c:#x} gives {found:#x}, not {expected:#x}");
    }
}

/// Compares with the model, also where `b` and `c` are constants, for which many expansions differ.
pub fn check(code: &str, model: impl Fn(u64, u64, u64) -> u64) {
    let inputs = inputs(awkward);
    check_on(code, &inputs, &model);
    for chunk in inputs.chunks(8).take(24) {
        let [_, b, c] = chunk[0];
        let fixed = format!("mov.b64 B, {b}; mov.b64 C, {c}; mov.b32 b, {b}; mov.b32 c, {c}; {code}");
        check_on(&fixed, &chunk.iter().map(|&[a, ..]| [a, b, c]).collect::<Vec<_>>(), &model);
    }
}

pub fn check_words(code: &str, model: impl Fn(u32, u32, u32) -> u32) {
    check(code, |a, b, c| model(a as u32, b as u32, c as u32).into());
}

/// An integer type of PTX.
#[derive(Clone, Copy)]
pub struct Integer {
    pub signed: bool,
    pub bits: u32,
}

impl Integer {
    pub fn all(widths: &[u32]) -> impl Iterator<Item = Integer> {
        widths.iter().flat_map(|&bits| [false, true].map(|signed| Integer { signed, bits }))
    }

    pub fn value(self, bits: u64) -> i128 {
        let unused = 128 - self.bits;
        if self.signed { i128::from(bits) << unused >> unused } else { self.wrap(bits.into()).into() }
    }

    pub fn wrap(self, value: i128) -> u64 {
        value as u64 & (u64::MAX >> (64 - self.bits))
    }

    pub fn clamp(self, value: i128) -> i128 {
        let count = 1 << self.bits;
        if self.signed { value.clamp(-count / 2, count / 2 - 1) } else { value.clamp(0, count - 1) }
    }

    pub fn registers(self) -> [&'static str; 4] {
        registers(self.bits)
    }
}

/// The result's register and the three inputs, for a type of this width.
pub fn registers(bits: u32) -> [&'static str; 4] {
    match bits {
        64 => ["D", "A", "B", "C"],
        32 => ["d", "a", "b", "c"],
        _ => ["hd", "ha", "hb", "hc"],
    }
}

impl std::fmt::Display for Integer {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}{}", if self.signed { 's' } else { 'u' }, self.bits)
    }
}
