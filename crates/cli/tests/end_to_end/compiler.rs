//! `warploom cc`, as Makefiles use it.

use std::fs;

use crate::harness::{HELLO, Run, Sandbox, WARPLOOM, assert_contains};

const PROJECT: &[(&str, &str)] = &[
    ("include/twice.h", "#ifdef __cplusplus\nextern \"C\"\n#endif\nint twice(int);\n"),
    (
        "src/twice.cu",
        "#include <twice.h>
         static __global__ void kernel(int *value) { *value *= FACTOR; }
         int twice(int value) {
           int *device;
           cudaMalloc(&device, sizeof value);
           cudaMemcpy(device, &value, sizeof value, cudaMemcpyHostToDevice);
           kernel<<<1, 1>>>(device);
           cudaMemcpy(&value, device, sizeof value, cudaMemcpyDeviceToHost);
           return value;
         }",
    ),
    (
        "main.c",
        "#include <cuda_runtime.h>
         #include <stdio.h>
         #include <twice.h>
         int main(void) { printf(\"%d\\n\", twice(make_int2(21, 0).x)); return cudaGetLastError(); }",
    ),
];

#[test]
fn objects_and_libraries_link_into_programs_that_need_no_variable() {
    let sandbox = Sandbox::with(PROJECT);
    for line in [
        "cc -c src/twice.cu main.c -Iinclude -DFACTOR=2 -O2 -g -arch=sm_20 -Xcompiler -fPIC",
        "cc main.o twice.o -lcudart",
        "cc -dlink twice.o -o link.o",
        "cc -lib twice.o link.o -o libstatic.a",
        "cc main.o -L. -lstatic -o static",
        "cc -shared twice.o -o libshared.so",
        "cc main.o libshared.so -o shared",
    ] {
        sandbox.warploom(line).succeeds();
    }
    for program in ["a.out", "static", "shared"] {
        assert_eq!(sandbox.command(sandbox.path(program)).env_clear().succeeds(), "42\n");
    }
    assert_eq!(sandbox.warploom("run main.o twice.o").succeeds(), "42\n");
}

#[test]
fn a_program_finds_its_runtime_through_run_after_that_has_moved() {
    let sandbox = Sandbox::with(&[("a.c", "#include <cuda_runtime.h>\nint main(void) { return cudaGetLastError(); }")]);
    sandbox.warploom("cc a.c").env("XDG_DATA_HOME", sandbox.path("data")).succeeds();
    fs::remove_dir_all(sandbox.path("data")).unwrap();
    assert_eq!(sandbox.command(sandbox.path("a.out")).outcome().status, Some(127));
    sandbox.warploom("run ./a.out").succeeds();
}

#[test]
fn rules_for_make_list_the_headers() {
    let sandbox = Sandbox::with(PROJECT);
    let rule = sandbox.warploom("cc -MM src/twice.cu -Iinclude -DFACTOR=2").succeeds();
    assert!(rule.starts_with("twice.o: src/twice.cu"), "{rule}");
    assert_contains(&rule, "include/twice.h");
    sandbox.warploom("cc -c -MD -MT target main.c -Iinclude").succeeds();
    let rule = fs::read_to_string(sandbox.path("main.d")).unwrap();
    assert!(rule.starts_with("target: main.c"), "{rule}");
    assert_contains(&rule, "/stdio.h");
}

#[test]
fn float_flags_reach_the_ptx_and_a_float4_moves_whole() {
    let source = "__global__ void k(float *f, float4 *v) { f[0] = f[1] * f[2] + sinf(f[3]); v[0] = v[1]; }";
    let sandbox = Sandbox::with(&[("a.cu", source)]);
    let ptx = |flags: &str| sandbox.warploom(&format!("cc -ptx a.cu -o - {flags}")).succeeds();
    let (plain, fast) = (ptx(""), ptx("--use_fast_math -fmad=false"));
    assert!(
        plain.contains("ld.global.v4") && plain.contains("st.global.v4") && !plain.contains("sin.approx"),
        "{plain}"
    );
    assert!(fast.contains("sin.approx") && fast.contains(".ftz") && !fast.contains("fma."), "{fast}");
}

#[test]
fn after_env_the_compiler_is_nvcc_and_the_driver_is_named() {
    let sandbox = Sandbox::with(&[("a.cu", HELLO)]);
    let script = r#"eval "$("$0" env)" && nvcc a.cu && ./a.out && test -f "$OCL_ICD_FILENAMES" && nvcc --version"#;
    let mut shell = sandbox.command("sh");
    let stdout = shell.args(["-c", script, WARPLOOM]).succeeds();
    assert!(stdout.starts_with("kernel says 42\nWarploom ") && stdout.ends_with("release 12.0, V12.0.0\n"), "{stdout}");
}

#[test]
fn cuda_files_see_the_libraries_of_the_host_compiler() {
    let source = "#include <only_here.h>\nint main() { return ANSWER; }";
    let sandbox = Sandbox::with(&[("a.cu", source), ("root/usr/local/include/only_here.h", "#define ANSWER 7")]);
    std::os::unix::fs::symlink("/usr/include", sandbox.path("root/usr/include")).unwrap();
    let compiler = sandbox.script("compiler", r#"[ "$1" = -print-sysroot ] && exec echo "$PWD/root"; exec g++ "$@""#);
    assert_eq!(sandbox.warploom("run a.cu -ccbin").arg(compiler).outcome().status, Some(7));
}
