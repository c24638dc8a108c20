//! Finishes and checks the PTX that clang writes.

use std::borrow::Cow;

use super::builtins::is_in_identifier;
use super::llvm_ir::source_name;

/// The registers that `device/opencl/position.h` reads in place of others.
const STAND_INS: [(&str, &str); 4] = [
    ("%envreg28;", "%ctaid.y;"),
    ("%envreg29;", "%ctaid.z;"),
    ("%envreg30;", "%nctaid.y;"),
    ("%envreg31;", "%nctaid.z;"),
];

pub(super) fn finish(ptx: String) -> String {
    let ptx = STAND_INS.iter().fold(ptx, |ptx, (stand_in, register)| ptx.replace(stand_in, register));
    ptx.split_inclusive('\n').map(|line| with_fourth_component(line).map_or(Cow::from(line), Cow::from)).collect()
}

/// LLVM gives a variable such as `local int3 v` the room of three components, but reads and writes four.
fn with_fourth_component(line: &str) -> Option<String> {
    let (start, rest) = line.split_once('[').filter(|_| line.trim_start().starts_with('.'))?;
    let align: usize = start.split_once(" .align ")?.1.split_once(" .b8 ")?.0.parse().ok()?;
    let (size, end) = rest.split_once(']')?;
    let is_variable = start.split_whitespace().any(|word| matches!(word, ".global" | ".const" | ".shared"));
    (is_variable && align >= 4 && size.parse() == Ok(align / 4 * 3)).then(|| format!("{start}[{align}]{end}"))
}

/// The size that a line such as `.visible .global .align 4 .b8 NAME[8] = {1, 2};` defines.
pub(super) fn global_variable_bytes(line: &str) -> Option<usize> {
    let mut words = line.trim_start_matches(".visible ").strip_prefix(".global .align ")?.split(' ').skip(1);
    let bits: usize = words.next()?.get(2..)?.parse().ok()?;
    let count = words.next()?.split(['[', ']']).nth(1).map_or(Ok(1), str::parse).ok()?;
    Some(bits / 8 * count)
}

/// A line of the build log for each function or variable that is used but not defined. clang accepts those.
pub(super) fn undefined_symbol_errors(ptx: &str) -> String {
    let error = |symbol| {
        let place = first_use(ptx, symbol).map(|place| place + ": ").unwrap_or_default();
        format!("{place}error: '{}' is used but never defined\n", source_name(symbol))
    };
    ptx.lines().filter_map(external_symbol).filter(|&symbol| symbol != "printf").map(error).collect()
}

/// The name in `.extern .func (.param .b32 result) NAME`, or in `.extern .global .align 4 .b8 NAME[8];`.
fn external_symbol(line: &str) -> Option<&str> {
    let last_word = line.strip_prefix(".extern ")?.split_ascii_whitespace().next_back()?;
    last_word.split(['[', '(', ';']).next()
}

/// `FILE:LINE` of the first instruction that names `symbol`.
fn first_use(ptx: &str, symbol: &str) -> Option<String> {
    let mut location = None;
    for line in ptx.lines().map(str::trim_start) {
        if let Some(numbers) = line.strip_prefix(".loc") {
            let mut numbers = numbers.split_ascii_whitespace();
            location = numbers.next().zip(numbers.next()).filter(|&(_, line)| line != "0").or(location);
        } else if !line.starts_with('.') && line.split(|c| !is_in_identifier(c)).any(|word| word == symbol) {
            let (file, line) = location?;
            return Some(format!("{}:{line}", file_name(ptx, file)?));
        }
    }
    None
}

fn file_name<'a>(ptx: &'a str, number: &str) -> Option<&'a str> {
    let mut entries = ptx.lines().filter_map(|line| line.trim_start().strip_prefix(".file")?.split_once('"'));
    let (_, quoted) = entries.find(|(listed, _)| listed.trim() == number)?;
    Some(quoted.strip_suffix('"')?.trim_start_matches("./"))
}
