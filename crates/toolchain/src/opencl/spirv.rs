//! Programs that come as SPIR-V. A module is translated into a compiled object, and linked like any other.

use warploom_spirv::Environment;
pub use warploom_spirv::{Module, Specialisation, VERSIONS};

use super::{Binary, BuildError, Built, Options, SUB_GROUP_SIZE, Unit, builtins, link};

const ENVIRONMENT: Environment = Environment { is_built_in: builtins::is_built_in, sub_group_size: SUB_GROUP_SIZE };

/// Gives a [`Binary::Object`].
pub fn compile(module: &Module, constants: &Specialisation) -> Result<Built, BuildError> {
    let llvm_ir = module.to_llvm_ir(constants, ENVIRONMENT);
    let llvm_ir = llvm_ir.map_err(|error| BuildError::Program(format!("error: in the SPIR-V module, {error}\n")))?;
    Ok(Built { binary: Binary::Object(Unit { llvm_ir }), log: String::new() })
}

/// Gives a [`Binary::Executable`].
pub fn build(module: &Module, constants: &Specialisation, options: &Options) -> Result<Built, BuildError> {
    link(&[&compile(module, constants)?.binary], options).map_err(|error| match error {
        BuildError::Program(log) if log.contains("%v") => {
            BuildError::Program(format!("error: the SPIR-V module is not valid; below, its id 7 would be %v7\n{log}"))
        }
        other => other,
    })
}
