use std::collections::HashMap;
use std::fmt::Write;
use std::path::Path;

use super::*;
use crate::opencl::{Binary, Options, Stage, llvm_ir};

#[test]
fn only_calls_count_as_mentions() {
    let parts = Parts::mentioned_in("int length = min (a,convert_uchar4_sat(b)); float s=sin(my_max(step));");
    let expected =
        [Part::File("math.cl"), Part::File("min_max.cl"), Part::Typed("convert_integer.cl", "uchar"), Part::Math];
    assert_eq!(Vec::from_iter(parts.0), expected);
}

#[test]
fn every_built_in_that_clang_declares_is_defined() {
    let toolchain = Toolchain::get().unwrap();
    let mut symbols = BTreeSet::new();
    for version in ["-cl-std=CL1.2", "-cl-std=CL3.0"] {
        let source = calls_of_all_built_ins(toolchain, version);
        let options = Options::parse(&format!("{version} -w"), Stage::Compile).unwrap();
        let built = crate::opencl::compile(source.as_bytes(), &[], &options).unwrap_or_else(|log| panic!("{log}"));
        let Binary::Object(unit) = built.binary else { panic!("compiling gives an object") };
        symbols.extend(llvm_ir::declared_symbols(&unit.llvm_ir).filter(|s| s.starts_with("_Z")).map(str::to_owned));
    }
    assert!(symbols.len() > 10_000, "only {} built-ins were found", symbols.len());

    let mut defined = HashMap::new();
    let mut is_defined = |symbol: &str| {
        let [Some(part), _] = parts_of(llvm_ir::source_name(symbol)) else { return false };
        let symbols = defined.entry(part.bitcode(toolchain).unwrap()).or_insert_with_key(|file| symbols_in(file));
        symbols.contains(symbol)
    };
    let missing: Vec<_> = symbols.iter().filter(|symbol| !is_defined(symbol)).collect();
    assert!(missing.is_empty(), "not defined: {missing:?}");
}

/// A source with one function for each declaration in clang's full header, which calls the declared one.
fn calls_of_all_built_ins(toolchain: &Toolchain, version: &str) -> String {
    let clang = toolchain.clang.command().args(flags::NVPTX_TARGET).args(features::clang_arguments());
    let clang = clang.args([version, "-D__IMAGE_SUPPORT__", "-cl-no-stdinc", "-include", "opencl-c.h"]);
    let header = String::from_utf8(clang.args(["-E", "-P", "-x", "cl", "-"]).run().unwrap().stdout).unwrap();
    let attributes = ["overloadable", "const", "pure", "convergent"].map(|name| format!("__attribute__(({name}))"));
    let mut source = String::from("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n");
    for (number, declaration) in header.split(';').filter(|text| text.contains(&attributes[0])).enumerate() {
        let plain = attributes.iter().fold(declaration.to_owned(), |text, attribute| text.replace(attribute, ""));
        let (start, parameters) = plain.trim_end().strip_suffix(')').unwrap().rsplit_once('(').unwrap();
        let name = start.trim_end().rsplit(|c| !is_in_identifier(c)).next().unwrap();
        let types = parameters.split(',').map(parameter_type).filter(|ty| !["", "void"].contains(ty));
        let (parameters, arguments): (Vec<_>, Vec<_>) =
            types.enumerate().map(|(index, ty)| (format!("{ty} a{index}"), format!("a{index}"))).unzip();
        writeln!(source, "void f{number}({}) {{ {name}({}); }}", parameters.join(","), arguments.join(",")).unwrap();
    }
    source
}

/// The header names some parameters and not others.
fn parameter_type(parameter: &str) -> &str {
    let parameter = parameter.trim();
    let before_last_word = parameter.trim_end_matches(is_in_identifier).trim_end();
    let qualifiers = ["const", "unsigned", "read_only", "write_only", "read_write"];
    let is_type = before_last_word.split_whitespace().any(|word| !qualifiers.contains(&word.trim_start_matches('_')));
    if is_type { before_last_word } else { parameter }
}

fn symbols_in(bitcode: &Path) -> BTreeSet<String> {
    let clang = Toolchain::get().unwrap().clang.command().args(flags::NVPTX_TARGET).arg(bitcode);
    let text = clang.args(["-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", "-o", "-"]).run().unwrap().stdout;
    let definitions = str::from_utf8(&text).unwrap().lines().filter(|line| line.starts_with("define dso_local "));
    definitions.filter_map(llvm_ir::function_symbol).map(str::to_owned).collect()
}
