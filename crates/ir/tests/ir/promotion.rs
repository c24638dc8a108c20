use std::fmt::Write;

use warploom_ir::{Function, Terminator, Type, passes, verify_function};

use crate::{first, parse};

#[test]
fn accesses_of_mixed_widths_give_what_memory_would() {
    let mut rng = fastrand::Rng::with_seed(3);
    for _ in 0..300 {
        let (mut body, mut memory) = (String::new(), [0u8; 24]);
        let (mut types, mut loaded, mut expected) = (Vec::new(), Vec::new(), Vec::new());
        for step in 1..16 {
            let (ty, address, value) = (Type::ALL[rng.usize(1..5)], 2 * step, 2 * step + 1);
            let (name, bytes) = (ty.name(), ty.bytes() as usize);
            let offset = rng.usize(..=memory.len() - bytes);
            writeln!(body, "v{address}: i32 = add v0, {offset}_i32").unwrap();
            if rng.bool() {
                let bits = rng.u64(..) & ty.mask();
                memory[offset..][..bytes].copy_from_slice(&bits.to_le_bytes()[..bytes]);
                writeln!(body, "store.local v{address}, {bits:#x}_{name}\njump block{step}\nblock{step}:").unwrap();
            } else {
                writeln!(body, "v{value}: {name} = load.local v{address}").unwrap();
                types.push(name);
                loaded.push(format!("v{value}"));
                expected
                    .push(Some(memory[offset..][..bytes].iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte))));
            }
        }
        let (types, loaded) = (types.join(", "), loaded.join(", "));
        let start = "slot0 = bytes 24 align 8\nblock0:\nv0: i32 = address.slot0";
        let module = parse(&format!("fn0 = function \"f\" -> ({types}) {{\n{start}\n{body}return {loaded}\n}}"));

        let mut func = module.functions[first()].clone();
        passes::promote(&mut func);
        verify_function(&module, &func).unwrap();
        passes::simplify(&mut func);
        let Terminator::Return(values) = &func.blocks[Function::ENTRY].terminator else { panic!("{func}") };
        assert_eq!(values.iter().map(|&value| func.as_constant(value)).collect::<Vec<_>>(), expected, "{module}");
    }
}
