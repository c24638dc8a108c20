//! Past each stated limit, the answer is clear, and takes little memory.

use std::fs::File;
use std::process::Command;

use crate::harness::{HELLO, Run, Sandbox, WARPLOOM, assert_contains};

const LOADER: &str = r#"
    #include <cuda.h>
    int main(void) {
      CUcontext context; CUmodule module; CUfunction kernel; CUdeviceptr data;
      return cuInit(0) || cuCtxCreate(&context, 0, 0) || cuModuleLoad(&module, "k.ptx")
          || cuModuleGetFunction(&kernel, module, "k") || cuMemAlloc(&data, 64) || cuMemsetD8(data, 0, 64)
          || cuLaunchKernel(kernel, 1, 1, 1, 32, 1, 1, 0, 0, (void *[]){&data}, 0) || cuCtxSynchronize();
    }"#;

fn in_little_memory(sandbox: &Sandbox, line: &str) -> Command {
    let mut command = sandbox.command("sh");
    command.args(["-c", &format!("ulimit -v 3000000; exec \"$0\" {line}"), WARPLOOM]);
    command
}

/// A kernel of `count` openings, each with its number for `#`, and then their closings in the opposite order.
fn with_kernel(opening: &str, closing: &str, count: usize) -> Sandbox {
    let numbered = |text: &str, number: usize| text.replace('#', &number.to_string());
    let closings = (0..count).rev().map(|number| numbered(closing, number));
    let body: String = (0..count).map(|number| numbered(opening, number)).chain(closings).collect();
    let kernel = format!(
        ".version 8.0 .entry k(.param .u64 data) {{ .reg .u32 x, r<{count}>; .reg .u64 a; .reg .pred p;
         ld.param.u64 a, [data]; mov.u32 x, %tid.x; {body} st.global.u32 [a], x; }}"
    );
    Sandbox::with(&[("load.c", LOADER), ("k.ptx", &kernel)])
}

#[test]
fn a_kernel_past_the_vectorisers_limits_is_interpreted() {
    let (skip, store) = ("setp.lt.u32 p, x, #; @p bra L#; mad.lo.u32 x, x, 3, 1;", "st.global.u32 [a+4], x;");
    let repeat = "ld.global.u32 r#, [a+8]; setp.gt.u32 p, r#, x; @p bra L#;";
    for (opening, closing, count, cause) in [
        (skip, &*format!("L#: {store}"), 3000, "256 branches within each other"),
        (&format!("{skip} {store} L#:"), "", 20_000, "10000 branches in a row"),
        ("L#: mad.lo.u32 x, x, 3, 1;", repeat, 300, "32 loops within each other"),
        (store, "bar.sync 0; st.global.u32 [a+4], x;", 3000, "2048 barriers"),
    ] {
        let sandbox = with_kernel(opening, closing, count);
        let outcome = in_little_memory(&sandbox, "run load.c").env("WARPLOOM_ENGINE", "compiled").outcome();
        assert!(outcome.status == Some(0) && outcome.stderr.contains(&format!("more than {cause}")), "{outcome}");
    }
}

#[test]
fn too_many_registers_fail_the_launch() {
    let sandbox = with_kernel("ld.volatile.global.u32 r#, [a];", "xor.b32 x, x, r#;", 140_000);
    let outcome = in_little_memory(&sandbox, "run load.c").env("WARPLOOM_ENGINE", "interpreter").outcome();
    assert_contains(&outcome.stderr, "more than 131072 registers");
}

#[test]
fn huge_files_are_refused() {
    let sandbox = Sandbox::with(&[("a.cu", HELLO)]);
    File::create(sandbox.path("huge.cu")).and_then(|file| file.set_len(257 << 20)).unwrap();
    for (line, message) in [
        ("run huge.cu", "huge.cu: error: the source is larger than the limit of 256 MiB"),
        ("cc --options-file /dev/zero", "/dev/zero is larger than the limit of 16 MiB"),
        ("check --suppress /dev/zero a.cu", "/dev/zero is larger than the limit of 16 MiB"),
    ] {
        assert_contains(&in_little_memory(&sandbox, line).is_refused(), message);
    }
}

#[test]
fn deep_brackets_are_refused() {
    let sandbox = Sandbox::with(&[("a.cu", &format!("__global__ void k() {}", "{".repeat(100_000)))]);
    assert_contains(&in_little_memory(&sandbox, "run a.cu").is_refused(), "nesting level exceeded");
}

#[test]
fn a_flood_of_text_loses_its_start_and_says_so() {
    let source = r#"__global__ void k() { for (int i = 0; i < 2000; i++) printf("%60000d\n", i); }
                    int main() { k<<<1, 1>>>(); return cudaDeviceSynchronize(); }"#;
    let sandbox = Sandbox::with(&[("a.cu", source)]);
    let outcome = in_little_memory(&sandbox, "run a.cu").outcome();
    assert!(outcome.stdout.ends_with(" 1999\n") && outcome.stdout.len() <= 64 << 20);
    assert_contains(&outcome.stderr, "printf buffer overflowed");
}
