//! Malformed text, and what cannot run.

use warploom_ir::{passes, verify, verify_function};

use crate::harness::*;
use crate::modules::SAMPLE;

fn error(text: &str) -> String {
    warploom_ptx::parse(text).expect_err(text).to_string()
}

#[test]
fn a_malformed_statement_is_named_with_its_place() {
    for (statement, message) in [
        ("add.u32 r, r, s;", "column 1: `s` is not declared"),
        ("  bra nowhere;", "column 3: `nowhere` is not declared"),
        ("add.u32 r, r;", "column 1: `add.u32` takes 3 operands, not 2"),
        ("add.u64 r, r, r;", "column 1: `add.u64` needs 64 bits where the register holds 32 bits"),
        ("@r ret;", "column 4: `ret` needs a predicate where the register holds 32 bits"),
        ("ld.u32 r, r;", "column 1: expected an address in brackets"),
        ("ld.v2.u32 {r}, [r];", "column 1: expected 2 elements, found 1"),
        ("mov.u32 r, 1 ret;", "column 14: expected `;`, found `ret`"),
        ("mov.u32 r, é;", "column 12: expected an operand, found `é`"),
        ("mov.u32 r, 1 / 0;", "column 14: `/` does not apply to these operands"),
        ("mov.u32 r, 99999999999999999999;", "column 12: the number is out of range"),
        ("x: x: ret;", "column 4: `x` is defined twice"),
        (".reg .u33 s;", "column 6: expected a type, found `.u33`"),
        (".local .align 3 .u8 s;", "column 15: an alignment must be a power of two up to 16777216"),
        (".const .u8 s[1] = {1, 2};", "column 12: the initialiser of `s` is too long"),
        (&"{".repeat(100_000), "column 129: nesting is deeper than the limit of 128"),
        (&format!("mov.u32 r, {}", "(".repeat(100_000)), "column 140: nesting is deeper than the limit of 128"),
    ] {
        assert_eq!(error(&format!("{HEADER}.entry k {{ .reg .u32 r;\n{statement}\n}}")), format!("line 5, {message}"));
    }
}

#[test]
fn other_text_is_no_module() {
    assert_eq!(error(""), "line 1, column 1: expected `.version`, found the end of the text");
    assert_eq!(error("\u{7f}ELF"), "line 1, column 1: expected `.version`, found `\\u{7f}`");
    let huge = warploom_ptx::parse(&" ".repeat(257 << 20)).unwrap_err();
    assert_eq!(huge.message, "the text is longer than the limit of 256 MiB");
    assert_eq!(error(".version 8.0\n.address_size 32"), "line 2, column 15: expected `64`, found `32`");
    assert_eq!(error(".version 8.0 .func f {} .func f {}"), "line 1, column 31: `f` is defined twice");
}

#[test]
fn what_cannot_run_refuses_only_the_kernels_that_reach_it() {
    for (statement, what) in [
        ("tex.1d.v4.s32.s32 {r, r, r, r}|p, [texture, {r}];", "the instruction `tex.1d.v4.s32.s32`"),
        ("add.fancy.u32 r, r, r;", "the instruction `add.fancy.u32`"),
        ("mov.u32 r, %pm0;", "the special register `%pm0`"),
        ("call missing;", "the function `missing`, which the module does not define"),
        ("ld.u32 r, [outside];", "the variable `outside`, which the module does not define"),
        ("ld.b16 r, [half];", "the 16-bit float that `half` starts with"),
        ("mov.u64 R, texture;", "the type `.texref` of `texture`"),
        ("mov.u64 R, spared;", "a launch of the kernel `spared` from the device"),
    ] {
        let module = parse(&format!(
            ".extern .func missing; .extern .global .u32 outside; .global .texref texture; .const .b16 half = 1.5;
             .func inner {{ .reg .u32 r; .reg .u64 R; .reg .pred p; .loc 3 12 0 {statement} }}
             .entry refused {{ call inner; }} .entry spared {{ ret; }} .file 3 \"a.cu\""
        ));
        let refusal = module.refusal(module.kernel("refused").unwrap()).unwrap();
        assert_eq!(refusal.what, what);
        assert_eq!(module.show_location(refusal.location).unwrap().to_string(), "a.cu:12");
        assert_eq!(module.refusal(module.kernel("spared").unwrap()), None);
    }
    let module = parse(".entry k {\nwmma.load; }");
    assert_eq!(module.refusal(&module.kernels[0]).unwrap().what, "the instruction `wmma.load` (line 5 of the PTX)");
}

/// The instructions in the other tests' strings, so that the mutations reach every family.
fn statements() -> Vec<&'static str> {
    let sources = [
        include_str!("bits.rs"),
        include_str!("floats.rs"),
        include_str!("integers.rs"),
        include_str!("modules.rs"),
        include_str!("video.rs"),
        include_str!("warps.rs"),
    ];
    let strings = sources.into_iter().flat_map(|source| source.split('"').skip(1).step_by(2));
    strings.filter(|text| text.ends_with(';') && text.contains('.')).collect()
}

#[test]
fn mutated_text_gives_an_error_or_a_valid_module() {
    let is_word = |c: char| c.is_alphanumeric() || "_%$".contains(c);
    let words = |text: &'static str| text.split(move |c| !is_word(c)).filter(|word| !word.is_empty());
    let statements = statements();
    let extra = [
        "",
        "_",
        "{",
        "}",
        "[",
        "]",
        "(",
        ")",
        "|",
        "!",
        "-",
        ",",
        ";",
        ".",
        "0",
        "pred",
        "u8",
        "18446744073709551615",
    ];
    let pool: Vec<_> = statements.iter().copied().flat_map(words).collect();
    let (mut rng, mut accepted) = (fastrand::Rng::with_seed(7), 0);
    for round in 0..20_000 {
        let original = if round % 4 == 0 { SAMPLE } else { statements[rng.usize(..statements.len())] };
        let mut pieces: Vec<&str> = original
            .as_bytes()
            .chunk_by(|&a, &b| is_word(a.into()) && is_word(b.into()))
            .flat_map(str::from_utf8)
            .collect();
        for _ in 0..rng.usize(1..3) {
            let at = std::iter::repeat_with(|| rng.usize(..pieces.len()))
                .take(4)
                .find(|&at| pieces[at].starts_with(is_word));
            let choices =
                [extra[rng.usize(..extra.len())], pieces[rng.usize(..pieces.len())], pool[rng.usize(..pool.len())]];
            pieces[at.unwrap_or(0)] = choices[rng.usize(..4).min(2)];
        }
        let mutated = pieces.concat();
        let text = match round % 4 {
            0 => format!("{HEADER}{mutated}"),
            _ => format!("{HEADER}{SAMPLE}{}", kernel_around(&mutated)),
        };
        let parsed = std::panic::catch_unwind(|| warploom_ptx::parse(&text)).unwrap_or_else(|_| panic!("{mutated}"));
        let Ok(module) = parsed else { continue };
        verify(&module).unwrap_or_else(|error| panic!("{error}\n{mutated}"));
        for kernel in &module.kernels {
            verify_function(&module, &passes::inline(&module, kernel.function)).unwrap();
        }
        accepted += 1;
    }
    assert!(accepted > 2_000, "only {accepted} mutations reach the end");
}
