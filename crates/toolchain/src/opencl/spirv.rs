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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Toolchain;

    const SOURCE: &str = r#"
        typedef struct { char tag; float4 value; } item;
        constant int table[3] = {1, 2, 3};
        global int count, *global counter = &count;
        kernel void k(global item *items, item given, local int *tile, image2d_t in, write_only image2d_t out) {
            const sampler_t sampler = CLK_FILTER_NEAREST;
            float whole, sum = 0;
            for (int i = 0; i < given.tag; i++) sum += fract(items[i].value[i], &whole) + table[i];
            switch (get_local_id(0)) { case 1: *items = given; break; case 5: atomic_add(counter, 2); }
            *tile = work_group_reduce_add(convert_int_sat_rte(sum));
            barrier(CLK_LOCAL_MEM_FENCE);
            write_imagei(out, (int2)(1, 2), read_imagei(in, sampler, vload2(1, tile)).wzyx);
            printf("%f", whole);
        }"#;

    fn damaged(module: &[u8], random: &mut fastrand::Rng) -> Vec<u8> {
        let mut words = Vec::from_iter(module.as_chunks().0.iter().copied().map(u32::from_le_bytes));
        let at = random.usize(5..words.len());
        match random.u8(..6) {
            0 => words[at] ^= 1 << random.u32(..32),
            1 => words[at] = random.u32(..words[3]),
            2 => words[at] = words[random.usize(..words.len())],
            3 => words[at] = words[at] & 0xffff_0000 | random.u32(..405),
            4 => words.truncate(at),
            _ => words[at] = [0, 1, u32::MAX][random.usize(..3)],
        }
        words.into_iter().flat_map(u32::to_le_bytes).collect()
    }

    /// Some changes leave a valid module. A sample of those that the reader takes goes on to clang.
    #[test]
    fn a_damaged_module_builds_or_gets_a_log() {
        let clang = Toolchain::get().unwrap().clang.command();
        let clang = clang.args(["--target=spirv64", "-cl-std=CL3.0", "-O1", "-c", "-x", "cl", "-", "-o", "-"]);
        let whole = clang.stdin(SOURCE.as_bytes()).run().unwrap().stdout;
        let (constants, options) = (Specialisation::new(), Options::default());
        build(&Module::new(&whole).unwrap(), &constants, &options).unwrap();

        let (mut random, mut refused) = (fastrand::Rng::with_seed(1), 0);
        for round in 0..5000 {
            let module = Module::new(&damaged(&whole, &mut random)).unwrap();
            _ = module.constant_sizes();
            let result =
                if round % 250 == 0 { build(&module, &constants, &options) } else { compile(&module, &constants) };
            if let Err(error) = result {
                let log = error.to_string();
                let has_place =
                    ["at offset 0x", "%v", "no OpMemoryModel", "never defined"].iter().any(|it| log.contains(it));
                assert!(has_place, "round {round}: {log}");
                refused += 1;
            }
        }
        assert!(refused > 2500, "only {refused} were refused");
    }
}
