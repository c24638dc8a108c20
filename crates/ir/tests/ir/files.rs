//! Each file in a pass's folder holds a module and, below a marker, what the pass makes of its first function.
//! With `UPDATE_EXPECTED=1` the tests write that part.

use std::fs;
use std::path::Path;

use warploom_ir::{Function, Module, passes, verify_function};

use crate::{first, parse};

const MARKER: &str = "\n; expected\n";

fn check_folder(name: &str, pass: impl Fn(&Module) -> Function) {
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/ir").join(name)).unwrap() {
        let path = entry.unwrap().path();
        let text = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
        let (input, expected) = text.split_once(MARKER).unwrap_or((&text, ""));
        let module = parse(input);
        let func = pass(&module);
        verify_function(&module, &func).unwrap_or_else(|error| panic!("{}: {error}\n{func}", path.display()));
        let found = format!("{func:#}");
        if std::env::var_os("UPDATE_EXPECTED").is_some() {
            fs::write(&path, format!("{input}{MARKER}{found}")).unwrap();
        } else {
            assert!(found == expected, "{} gives\n{found}", path.display());
        }
    }
}

#[test]
fn inline() {
    check_folder("inline", |module| passes::inline(module, first()));
}

fn after(module: &Module, passes: &[fn(&mut Function)]) -> Function {
    let mut func = module.functions[first()].clone();
    passes.iter().for_each(|pass| pass(&mut func));
    func
}

#[test]
fn promote() {
    check_folder("promote", |module| after(module, &[passes::promote]));
}

#[test]
fn simplify() {
    check_folder("simplify", |module| after(module, &[passes::simplify]));
}

#[test]
fn spaces() {
    check_folder("spaces", |module| after(module, &[passes::infer_spaces, passes::simplify]));
}

#[test]
fn loop_form() {
    check_folder("loop_form", |module| after(module, &[passes::canonicalise_loops, passes::close_loops]));
}

#[test]
fn unroll() {
    let unroll = |func: &mut Function| assert!(passes::unroll_short_loops(func));
    check_folder("unroll", move |module| after(module, &[passes::canonicalise_loops, unroll, passes::simplify]));
}

#[test]
fn merge_accesses() {
    check_folder("merge_accesses", |module| {
        after(module, &[|func| passes::merge_accesses(func, |_, _| true), passes::simplify])
    });
}

#[test]
fn inlining_stops_at_its_limits() {
    for (calls, depth) in [(2, 40), (1, 1000)] {
        let function = |index: usize| {
            let body = if index < depth { format!("call.fn{}\n", index + 1).repeat(calls) } else { String::new() };
            format!("fn{index} = function \"f\" -> () {{\n{body}barrier\nreturn\n}}\n")
        };
        let module = parse(&(0..=depth).map(function).collect::<String>());
        let func = passes::inline(&module, first());
        verify_function(&module, &func).unwrap();
        assert!(func.to_string().contains("call.") && func.insts.len() < 250_000);
    }
}
