//! Programs as SPIR-V: modules that clang makes of OpenCL C, and some that are assembled from text.

use std::fmt::Write;
use std::path::PathBuf;
use std::process::Command;

use crate::harness::{Run, Sandbox, assert_contains, repository};

fn test_file(name: &str) -> PathBuf {
    repository("crates/cli/tests").join(name)
}

fn compile(sandbox: &Sandbox, source: &str, level: &str, module: &str) {
    let mut clang = sandbox.command(std::env::var_os("WARPLOOM_CLANG").unwrap_or("clang-22".into()));
    clang.args(["--target=spirv64", "-cl-std=CL3.0", "-fno-discard-value-names", "-w", "-c", level, "-o", module]);
    clang
        .args(["-mllvm", "-spirv-ext=+SPV_KHR_subgroup_rotate,+SPV_KHR_bit_instructions,+SPV_KHR_integer_dot_product"]);
    clang.arg("-include").arg(repository("crates/toolchain/device/opencl/extensions.h"));
    clang.arg(test_file(source)).succeeds();
}

fn assemble(sandbox: &Sandbox, text: PathBuf) {
    sandbox.command("spirv-as").arg(text).args(["-o", "checks.spv"]).succeeds();
}

fn host(sandbox: &Sandbox, command: &str, program: &str) -> Command {
    let mut command = sandbox.warploom(command);
    command.arg(test_file(program)).arg("-lOpenCL");
    command
}

/// Runs the kernels of `tests/opencl_c/NAME.cl`, which check themselves.
fn passes(name: &str, level: &str, program: &str) {
    let sandbox = Sandbox::new();
    compile(&sandbox, &format!("opencl_c/{name}.cl"), level, "checks.spv");
    assert_eq!(host(&sandbox, "run", program).succeeds(), "");
}

macro_rules! self_checking_kernels {
    ($($name:ident $level:literal)*) => {$(
        #[test]
        fn $name() {
            passes(stringify!($name), $level, "opencl_c/run_checks.c");
        }
    )*};
}
self_checking_kernels!(atomics "-O0" conversions "-O2" groups "-O0" integers "-O2" reals "-O2" work_items "-O0");

#[test]
fn images() {
    passes("images", "-O2", "opencl_c/images.c");
}

#[test]
fn the_api_builds_specialises_describes_and_links() {
    let sandbox = Sandbox::new();
    for name in ["features", "provider", "user"] {
        compile(&sandbox, &format!("spirv/{name}.cl"), "-O2", &format!("{name}.spv"));
    }
    assert_eq!(host(&sandbox, "run", "spirv/programs.c").succeeds(), "-3 1.5 1.5,2,3 10000000000 text\n");
}

#[test]
fn a_module_by_hand_runs_and_the_tools_name_its_lines() {
    let sandbox = Sandbox::new();
    assemble(&sandbox, test_file("spirv/by_hand.spvasm"));
    assert_eq!(host(&sandbox, "run", "opencl_c/run_checks.c").succeeds(), "");
    let findings = host(&sandbox, "check", "opencl_c/run_checks.c").outcome().stderr;
    assert_contains(&findings, "race");
    assert_contains(&findings, "by hand.cl:12");
    assert_eq!(host(&sandbox, "profile --json counts.json", "opencl_c/run_checks.c").outcome().status, Some(0));
    assert_contains(&std::fs::read_to_string(sandbox.path("counts.json")).unwrap(), "by hand.cl");
}

/// Instructions with their results. An operand is `TYPE:VALUE`.
const ARITHMETIC: &[(&str, &str)] = &[
    ("IAdd char:100 char:100", "char:-56"),
    ("ISub short:3 short:5", "short:-2"),
    ("IMul long:4294967296 long:-3", "long:-12884901888"),
    ("SNegate int:5", "int:-5"),
    ("UDiv char:-2 char:2", "char:127"),
    ("SDiv char:-7 char:2", "char:-3"),
    ("UMod short:-1 short:10", "short:5"),
    ("SRem int:-7 int:3", "int:-1"),
    ("SMod int:-7 int:3", "int:2"),
    ("SMod int:7 int:-3", "int:-2"),
    ("SMod int:6 int:-3", "int:0"),
    ("ShiftLeftLogical long:1 char:40", "long:1099511627776"),
    ("ShiftRightLogical char:-128 int:3", "char:16"),
    ("ShiftRightArithmetic char:-128 long:3", "char:-16"),
    ("BitwiseXor int:12 int:10", "int:6"),
    ("Not short:0", "short:-1"),
    ("UConvert char:-1", "int:255"),
    ("SConvert char:-1", "long:-1"),
    ("ULessThan int:-1 int:1", "bool:False"),
    ("SLessThan int:-1 int:1", "bool:True"),
    ("LogicalNot bool:True", "bool:False"),
    ("Select bool:False int:1 int:2", "int:2"),
    ("FAdd half:2048 half:1", "half:2048"),
    ("FDiv float:1 float:3", "float:0x1.555556p-2"),
    ("FNegate double:1.5", "double:-1.5"),
    ("FRem float:-5.5 float:2", "float:-1.5"),
    ("FMod float:-5.5 float:2", "float:0.5"),
    ("FConvert half:0.25", "double:0.25"),
    ("ConvertFToS double:-2.75", "short:-2"),
    ("ConvertUToF char:-1", "float:255"),
    ("ConvertSToF long:0x1000001000000001", "float:0x1.000002p60"),
    ("Bitcast float:1", "int:0x3f800000"),
];

/// A kernel that computes each case as an instruction and as a constant, and reports the number of one that fails.
fn arithmetic_module() -> Result<String, std::fmt::Error> {
    let (mut constants, mut body, mut failed) = (String::new(), String::new(), "%none".to_owned());
    let mut count = 0;
    let mut constant = |text: &mut String, operand: &str| {
        let (ty, value) = operand.split_once(':').unwrap();
        count += 1;
        let definition = if ty == "bool" { format!("{value} %bool") } else { format!(" %{ty} {value}") };
        *text += &format!("%c{count} = OpConstant{definition}\n");
        format!("%c{count}")
    };
    for (case, (instruction, result)) in (1..).zip(ARITHMETIC) {
        let ((op, operands), (ty, _)) = (instruction.split_once(' ').unwrap(), result.split_once(':').unwrap());
        let operands = Vec::from_iter(operands.split(' ').map(|operand| constant(&mut constants, operand))).join(" ");
        let (wanted, number) = (constant(&mut constants, result), constant(&mut constants, &format!("int:{case}")));
        let equal = if matches!(ty, "half" | "float" | "double") { "FOrdEqual" } else { "IEqual" };
        writeln!(constants, "%folded{case} = OpSpecConstantOp %{ty} {op} {operands}")?;
        writeln!(body, "%computed{case} = Op{op} %{ty} {operands}")?;
        for value in [format!("%folded{case}"), format!("%computed{case}")] {
            writeln!(body, "{value}_holds = Op{equal} %bool {value} {wanted}")?;
            writeln!(body, "{value}_failed = OpSelect %int {value}_holds {failed} {number}")?;
            failed = value + "_failed";
        }
    }
    Ok(format!(
        "OpMemoryModel Physical64 OpenCL  OpEntryPoint Kernel %main \"cases\"  OpExecutionMode %main LocalSize 1 1 1
        %void = OpTypeVoid  %bool = OpTypeBool  %half = OpTypeFloat 16  %float = OpTypeFloat 32  %double = OpTypeFloat 64
        %char = OpTypeInt 8 1  %short = OpTypeInt 16 1  %int = OpTypeInt 32 1  %long = OpTypeInt 64 1
        %pointer = OpTypePointer CrossWorkgroup %int  %kernel = OpTypeFunction %void %pointer %pointer
        %none = OpConstant %int 0  %one = OpConstant %int 1  {constants}
        %main = OpFunction %void None %kernel  %report = OpFunctionParameter %pointer  %_ = OpFunctionParameter %pointer
        %start = OpLabel  {body}  OpStore %report %one  %line = OpPtrAccessChain %pointer %report %one
        OpStore %line {failed}  OpReturn  OpFunctionEnd"
    ))
}

#[test]
fn instructions_and_constants_compute_the_same() {
    let sandbox = Sandbox::with(&[("cases.spvasm", &arithmetic_module().unwrap())]);
    assemble(&sandbox, sandbox.path("cases.spvasm"));
    assert_eq!(host(&sandbox, "run", "opencl_c/run_checks.c").succeeds(), "");
}
