//! LLVM IR to machine code.

use crate::{Result, Toolchain};

/// Code that Warploom loads itself needs no unwinding, and must not depend on where it is mapped.
const OBJECT: &[&str] = &["-x", "ir", "-c", "-O2", "-fPIC", "-fverify-intermediate-code", "-Wno-override-module"];

impl Toolchain {
    /// Compiles LLVM IR text to a relocatable object for this machine, at `-O2` unless `options` say otherwise.
    /// Each function names its own `target-cpu` and `target-features`. Nothing is cached or written to disk.
    pub fn native_object(&self, llvm_ir: &str, options: &[&str]) -> Result<Vec<u8>> {
        let clang = self.clang.command().args(OBJECT).args(options).args(["-o", "-", "-"]);
        Ok(clang.stdin(llvm_ir.as_bytes()).run()?.stdout)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn valid_ir_gives_an_object_and_invalid_ir_an_error() {
        let toolchain = Toolchain::get().unwrap();
        assert!(toolchain.native_object("define i32 @f() { ret i32 1 }", &[]).unwrap().starts_with(b"\x7fELF"));
        let use_before_definition = "define i32 @f() { %a = add i32 %b, 1\n %b = add i32 1, 1\n ret i32 %a }";
        assert!(toolchain.native_object(use_before_definition, &[]).unwrap_err().to_string().contains("dominate"));
    }
}
