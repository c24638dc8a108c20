//! Makes the tables that the C headers include readable from Rust: `NAME.def` becomes a call of the macro `NAME!`.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

const TABLES: &str = "../toolchain/device/cuda/tables";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed={TABLES}");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    for name in ["errors", "driver_errors", "attributes", "properties"] {
        let rows = fs::read_to_string(Path::new(TABLES).join(name).with_extension("def"))?;
        fs::write(out.join(name).with_extension("rs"), format!("{name}! {{\n{rows}}}\n"))?;
    }
    Ok(())
}
