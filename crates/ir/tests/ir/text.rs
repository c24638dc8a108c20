use warploom_ir::*;

/// The text form does not depend on types, so the instructions here need not make sense.
fn random_function(rng: &mut fastrand::Rng) -> Function {
    let mut func = Function::new(std::iter::repeat_with(|| rng.char('\0'..'\u{180}')).take(6).collect::<String>());
    let ty = |rng: &mut fastrand::Rng| Type::ALL[rng.usize(..Type::ALL.len())];
    let slot = func.slots.push(SlotData { bytes: rng.u32(..), align: 4 });
    let blocks: Vec<_> = std::iter::repeat_with(|| func.add_block()).take(4).collect();
    let ops = [
        Op::Binary(BinaryOp::ALL[rng.usize(..BinaryOp::ALL.len())]),
        Op::Load(Access { space: Space::ALL[rng.usize(..Space::ALL.len())], volatile: rng.bool(), atomic: false }),
        Op::Special(Special::Environment(rng.u8(..8))),
        Op::SlotAddress(slot),
        Op::VariableAddress(VariableId::new(rng.usize(..9))),
        Op::Call(FuncId::new(rng.usize(..9))),
    ];
    for &block in [Function::ENTRY].iter().chain(&blocks) {
        let (param, constant) =
            (func.add_param(block, ty(rng)), func.constant(ty(rng), (rng.i64(..) >> rng.u32(..64)) as u64));
        let mut values = vec![param, constant];
        let mut builder = Builder::new(&mut func, block);
        for _ in 0..rng.usize(..5) {
            builder.location = Location { file: rng.u32(..3), line: rng.u32(..3) };
            let (op, results) = (ops[rng.usize(..ops.len())], vec![ty(rng); rng.usize(..3)]);
            values.extend(builder.inst(op, &values[rng.usize(..=values.len())..], &results));
        }
        let edges = [0, 1].map(|start| Edge { target: blocks[rng.usize(..4)], args: values[start * 2..].into() });
        builder.terminate(match rng.u8(..8) {
            0 => Terminator::Return(values.into()),
            1 => [Terminator::Exit, Terminator::Trap][rng.usize(..2)].clone(),
            2 => Terminator::Jump(edges[0].clone()),
            _ => Terminator::Branch(param, edges),
        });
    }
    func
}

#[test]
fn what_is_printed_reads_back_the_same() {
    let mut rng = fastrand::Rng::with_seed(5);
    for _ in 0..500 {
        let module = Module { functions: PrimaryMap::from_iter([random_function(&mut rng)]), ..Module::default() };
        let read: Module = module.to_string().parse().unwrap_or_else(|error| panic!("{error}\n{module}"));
        assert_eq!(format!("{read:#}"), format!("{module:#}"));
        assert_eq!(read.functions[crate::first()].name, module.functions[crate::first()].name);
    }
}

#[test]
fn errors_name_their_line() {
    for (body, message) in [
        ("v0: i32 = frob\n}", "line 2: expected an operation, found `frob`"),
        ("\nreturn v1\n}", "line 3: expected a constant or a value that is defined above, found `v1`"),
        ("trap 1_i32\n}", "line 2: expected the end of the line, found `1_i32`"),
        ("return", "line 1: the function has no end"),
    ] {
        assert_eq!(
            format!("fn0 = function \"f\" -> () {{\n{body}").parse::<Module>().unwrap_err().to_string(),
            message
        );
    }
}
