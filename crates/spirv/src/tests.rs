//! Modules that are refused, and why. Those that run are tested from end to end.

use spirv::{MAGIC_NUMBER, Op};

use super::*;

type Line = (Op, Vec<u32>);

const ENVIRONMENT: Environment = Environment { is_built_in: |_| false, sub_group_size: 32 };
const VOID: u32 = 1;
const INT: u32 = 2;
const FLOAT: u32 = 3;
const TWO: u32 = 4;
const HALF_OF_ONE: u32 = 5;

fn line(op: Op, operands: &[u32]) -> Line {
    (op, operands.to_vec())
}

/// The given lines follow the types and constants above.
fn words(lines: &[Line]) -> Vec<u32> {
    let common = [
        line(Op::MemoryModel, &[2, 2]),
        line(Op::TypeVoid, &[VOID]),
        line(Op::TypeInt, &[INT, 32, 0]),
        line(Op::TypeFloat, &[FLOAT, 32]),
        line(Op::Constant, &[INT, TWO, 2]),
        line(Op::Constant, &[FLOAT, HALF_OF_ONE, 0.5f32.to_bits()]),
    ];
    let encode = |(op, operands): &Line| [&[(operands.len() as u32 + 1) << 16 | *op as u32], &operands[..]].concat();
    [MAGIC_NUMBER, 0x10000, 0, 1 << 20, 0].into_iter().chain(common.iter().chain(lines).flat_map(encode)).collect()
}

fn translate(words: &[u32], to_bytes: fn(u32) -> [u8; 4]) -> Result<String, Error> {
    let bytes = Vec::from_iter(words.iter().copied().flat_map(to_bytes));
    Module::new(&bytes)?.to_llvm_ir(&Specialisation::new(), ENVIRONMENT)
}

fn refusal(words: &[u32]) -> String {
    translate(words, u32::to_le_bytes).unwrap_err().to_string()
}

fn function(body: &[Line]) -> Vec<u32> {
    let head = [line(Op::TypeFunction, &[6, VOID]), line(Op::Function, &[VOID, 7, 0, 6]), line(Op::Label, &[8])];
    words(&[&head, body, &[line(Op::FunctionEnd, &[])]].concat())
}

#[test]
fn either_order_of_bytes_is_read() {
    let module = function(&[line(Op::IAdd, &[INT, 9, TWO, TWO]), line(Op::Return, &[])]);
    let text = translate(&module, u32::to_le_bytes).unwrap();
    assert!(text.contains("add i32 2, 2"), "{text}");
    assert_eq!(translate(&module, u32::to_be_bytes), Ok(text));
}

#[test]
fn a_fault_in_a_function_is_named_with_its_place() {
    let faults = [
        (line(Op::IAdd, &[INT, 9, TWO, 77]), "(OpIAdd): id 77 is used before it is defined"),
        (line(Op::IAdd, &[INT, 9, TWO]), "(OpIAdd): an operand is missing"),
        (line(Op::IAdd, &[INT, TWO, TWO, TWO]), "(OpIAdd): id 4 is defined twice"),
        (line(Op::IAdd, &[INT, 9, TWO, HALF_OF_ONE]), "(OpIAdd): a value has the type float, where i32 is needed"),
        (line(Op::Load, &[INT, 9, TWO]), "(OpLoad): i32 is not a pointer"),
        (line(Op::ReadPipe, &[]), "(OpReadPipe): this instruction is not supported"),
    ];
    for (fault, message) in faults {
        assert_eq!(refusal(&function(&[fault, line(Op::Return, &[])])), format!("at offset 0x8c {message}"));
    }
    let lost = refusal(&function(&[line(Op::Branch, &[9])]));
    assert_eq!(lost, "at offset 0x8c (OpBranch): id 9 is not a block that a branch can lead to");
    assert_eq!(refusal(&function(&[])), "at offset 0x8c (OpFunctionEnd): the block 8 has no end");
}

#[test]
fn a_module_for_another_environment_says_so() {
    let changed = |index: usize, word| {
        let mut module = words(&[]);
        module[index] = word;
        refusal(&module)
    };
    assert_eq!(changed(1, 0x20000), "SPIR-V 2.0 is not supported");
    assert!(changed(6, 1).ends_with("compile for spirv64 or spir64"));
    assert!(changed(7, 1).ends_with("the memory model is GLSL450, so the module is not for OpenCL"));
}

/// Each type is an array of two of the one before, or a struct of one.
#[test]
fn small_modules_cannot_describe_huge_things() {
    let inner = |id: u32, first| if id == 100 { first } else { id - 1 };
    let doubled = |count: u32| (100..100 + count).map(move |id| line(Op::TypeArray, &[id, inner(id, INT), TWO]));
    assert!(refusal(&words(&Vec::from_iter(doubled(40)))).ends_with("the type has over 4294967296 parts"));

    let pair = |id| [if id == 100 { TWO } else { id + 99 }; 2];
    let constants = (100..130).map(|id| line(Op::ConstantComposite, &[&[id, id + 100], &pair(id)[..]].concat()));
    assert!(refusal(&words(&Vec::from_iter(doubled(30).chain(constants)))).ends_with("has over 16777216 parts"));

    let nested = (100..400).map(|id| line(Op::TypeStruct, &[id, inner(id, INT)]));
    assert!(refusal(&words(&Vec::from_iter(nested))).ends_with("types are nested more than 255 deep"));
}
