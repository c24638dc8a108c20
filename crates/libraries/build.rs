//! Makes each library's table of statuses, which its header includes, into a call of the macro `statuses!`.

use std::{env, fs, io};

fn main() -> io::Result<()> {
    let out = env::var("OUT_DIR").expect("cargo sets OUT_DIR");
    ["cublas", "cufft", "curand"].into_iter().try_for_each(|library| {
        let table = format!("../toolchain/device/cuda/tables/{library}_statuses.def");
        println!("cargo::rerun-if-changed={table}");
        fs::write(
            format!("{out}/{library}.rs"),
            format!("crate::entry::statuses! {{\n{}}}\n", fs::read_to_string(table)?),
        )
    })
}
