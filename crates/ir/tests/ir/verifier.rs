use warploom_ir::{Module, verify};

fn complaint(text: &str) -> String {
    verify(&text.parse::<Module>().unwrap()).expect_err(text).to_string()
}

#[test]
fn each_broken_rule_of_a_function_is_named() {
    for (body, message) in [
        ("v1: i32 = add v0, 1_i64", "block0: `add` cannot take [I32, I64] and give [I32]"),
        ("v1: i16 = fadd 0_i16, 0_i16", "block0: `fadd` cannot take [I16, I16] and give [I16]"),
        ("v1: i32 = load.global v0", "block0: `load.global` cannot take [I32] and give [I32]"),
        ("store.param v0, v0", "block0: `store.param` cannot take [I32, I32] and give []"),
        ("v1: i32 = address.slot0", "block0: `address.slot0` cannot take [] and give [I32]"),
        ("call.fn0 0_i8", "block0: `call.fn0` cannot take [I8] and give []"),
        ("return v0", "block0: the function returns []"),
        ("jump block0(v0)", "block0 leads to the entry"),
        ("jump block1(v0)", "block0: block1 takes [], not [I32]"),
        ("branch v0, block1, block1", "block0: v0 is no condition"),
        (
            "branch 1_i1, block1, block2\nblock1:\nv1: i32 = thread_rank\njump block2\nblock2:\nstore.shared v0, v1",
            "block2: the definition of v2 does not dominate its use",
        ),
    ] {
        let text = format!("fn0 = function \"f\" -> () {{\nblock0(v0: i32):\n{body}\n}}");
        assert_eq!(complaint(&text), format!("in `f`: {message}"));
    }
}

#[test]
fn each_broken_rule_of_a_module_is_named() {
    for (text, message) in [
        ("kernel fn0", "in `fn0`: the function does not exist"),
        ("kernel fn0\nfn0 = function \"k\" -> (i8) {\n}", "in `k`: a kernel has parameters or results"),
        ("var0 = global \"v\" bytes 1 align 1 initial 0000", "in `v`: the initial value is too long"),
        ("var0 = const \"v\" bytes 8 align 1 relocation 1 var0 0", "in `v`: a relocation lies outside the variable"),
    ] {
        assert_eq!(complaint(text), message);
    }
}
