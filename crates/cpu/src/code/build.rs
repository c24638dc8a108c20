//! From IR through the vectoriser and clang to loaded code, and through the disk cache on the way.

use std::sync::{Once, mpsc};

use warploom_runtime::{Kernel, report};
use warploom_simd::{Compiled, KernelInfo, Options, Unsupported, abi};
use warploom_toolchain::{Key, Toolchain, build_identity};

use super::loader::Loaded;
use super::{Code, Dump, Outcome};
use crate::kernel::{CpuKernel, located};
use crate::{machine, thread};

const VECTORISER_STACK_BYTES: usize = 256 << 20;
const VECTORISER_STACK_BYTES_UNDER_LIMIT: usize = 64 << 20;

/// A cache entry is this as one line of JSON, and then the object file. A refusal is kept too.
type Header = Result<KernelInfo, String>;

pub fn from_cache(kernel: &CpuKernel, options: Options) -> Option<Outcome> {
    let toolchain = Toolchain::get().ok()?;
    let entry = toolchain.cache.get(key(toolchain, kernel, options))?;
    let (header, object) = entry.split_at(entry.iter().position(|&byte| byte == b'\n')? + 1);
    load(serde_json::from_slice(header).ok()?, object).ok()
}

/// Takes cached code unless there is a `dump` to fill.
/// Any failure leaves the kernel to the interpreter. The user hears of those that are not the kernel's own.
pub fn compile(kernel: &CpuKernel, options: Options, dump: Option<&Dump>) -> Outcome {
    static NO_CLANG: Once = Once::new();
    let toolchain = Toolchain::get().map_err(|error| {
        NO_CLANG.call_once(|| report(format_args!("kernels run in the interpreter, which is slow: {error}")));
        "there is no usable clang"
    })?;
    // The ranks of a job all come here at once.
    let find = || dump.is_none().then(|| from_cache(kernel, options))?;
    let _claim = match toolchain.cache.find_or_claim(key(toolchain, kernel, options), find) {
        Ok(outcome) => return outcome,
        Err(claim) => claim,
    };
    build(toolchain, kernel, options, dump).unwrap_or_else(|error| {
        let cause = error.lines().next().unwrap_or_default();
        report(format_args!("cannot compile kernel `{}`, so it runs in the interpreter: {cause}", kernel.name));
        Err("compiling it failed".into())
    })
}

fn build(toolchain: &Toolchain, kernel: &CpuKernel, options: Options, dump: Option<&Dump>) -> Result<Outcome, String> {
    let shape = options.block.map_or("any".into(), |[x, y, z]| format!("{x}x{y}x{z}"));
    let keep =
        |extension, contents: &[u8]| dump.inspect(|dump| dump.write(kernel, &format!("{shape}.{extension}"), contents));
    let (header, object): (Header, _) = match vectorise(kernel, options)? {
        Ok(Compiled { llvm_ir, clang_flags, info }) => {
            keep("ll", llvm_ir.as_bytes());
            let object = toolchain.native_object(&llvm_ir, clang_flags).map_err(|error| error.to_string())?;
            keep("o", &object);
            (Ok(info), object)
        }
        Err(Unsupported { reason, location }) => (Err(located(&kernel.image.ir, &reason, location)), Vec::new()),
    };
    let line = serde_json::to_vec(&header).map_err(|error| error.to_string())?;
    toolchain.cache.put(key(toolchain, kernel, options), &[&line, &b"\n"[..], &object].concat());
    load(header, &object)
}

/// Runs on a thread of its own, since the caller's may have a small stack, and a panic should cost only speed.
fn vectorise(kernel: &CpuKernel, options: Options) -> Result<Result<Compiled, Unsupported>, String> {
    let (image, definition) = (kernel.image.clone(), kernel.definition.clone());
    let (sender, receiver) = mpsc::channel();
    let stack = machine::address_space_limit().map_or(VECTORISER_STACK_BYTES, |_| VECTORISER_STACK_BYTES_UNDER_LIMIT);
    thread::spawn("compile", stack, move || _ = sender.send(warploom_simd::compile(&image.ir, &definition, &options)))
        .map_err(|error| format!("cannot start a thread: {error}"))?;
    receiver.recv().map_err(|_| "the vectoriser failed".into())
}

fn load(header: Header, object: &[u8]) -> Result<Outcome, String> {
    Ok(match header {
        Ok(info) => {
            Ok(Code { loaded: Loaded::new(object, abi::ENTRY_SYMBOL).map_err(|error| error.to_string())?, info })
        }
        Err(reason) => Err(reason),
    })
}

fn key(toolchain: &Toolchain, kernel: &CpuKernel, options: Options) -> Key {
    let tools = Key::new("kernel").with(build_identity()).with(toolchain.clang.identity());
    tools.with(kernel.image.ptx_key()).with(&kernel.info().name).with(format!("{options:?}"))
}
