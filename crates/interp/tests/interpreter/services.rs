//! `printf`, `assert` and the heap.

use std::ffi::CStr;

use warploom_interp::services::{Heap, Output, Printed, ServiceError, Services};
use warploom_ir::Service;

fn address(text: &'static CStr) -> u64 {
    text.as_ptr() as u64
}

fn call(services: Services, service: Service, args: [u64; 5]) -> Result<u64, ServiceError> {
    // SAFETY: these tests pass only pointers that are valid or null.
    unsafe { services.call(service, args, [1, 0, 0], [2, 3, 4]) }
}

/// Packs arguments as a compiler does, and returns the text and the result.
fn printf(service: Service, format: &'static CStr, arguments: &[&[u8]]) -> (String, i32) {
    let mut packed = Vec::new();
    for argument in arguments {
        packed.resize(packed.len().next_multiple_of(argument.len()), 0xee);
        packed.extend(*argument);
    }
    let (output, list) = (Output::new(1 << 20), if packed.is_empty() { 0 } else { packed.as_ptr() as u64 });
    let result = call(Services { output: &output, heap: None }, service, [address(format), list, 0, 0, 0]).unwrap();
    (String::from_utf8(output.take().text).unwrap(), result as i32)
}

macro_rules! printf {
    ($service:ident, $format:literal $(, $argument:expr)*) => {
        printf(Service::$service, $format, &[$(&$argument.to_le_bytes()),*])
    };
}

#[test]
fn cuda_formats_as_c_does_and_counts_arguments() {
    assert_eq!(printf!(Printf, c"100%%\n"), ("100%\n".into(), 0));
    let numbers = printf!(Printf, c"%c|%+.2f|%05d|%hu|%llx|%zu", 120i32, 2.75f64, -3i32, -3i32, 1u64 << 40, 7u64);
    assert_eq!(numbers, ("x|+2.75|-0003|65533|10000000000|7".into(), 6));
    assert_eq!(printf!(Printf, c"%-6.3s|%s|%p", address(c"global"), 0u64, 16u64).0, "glo   |(null)|0x10");
    assert_eq!(printf!(Printf, c"%*d|%*.*f|", -3i32, 1i32, 6i32, 1i32, 0.25f64).0, "1  |   0.2|");
    assert_eq!(printf!(Printf, c"%100d", 1i32).0.len(), 100);
}

#[test]
fn a_bad_format_does_no_harm() {
    assert_eq!(printf!(Printf, c"a%nb%d %y %v2d %", 8u64, 5i32).0, "ab5 %y %v2d %");
    assert_eq!(printf!(Printf, c"%s %d").0, "(null) 0");
    assert_eq!(printf!(Printf, c"%99999999999999999999d", 1i32).0.len(), 1 << 16);
    assert_eq!(printf!(OpenClPrintf, c"%v5hd"), ("%v5hd".into(), -1));
    let output = Output::new(10);
    assert_eq!(call(Services { output: &output, heap: None }, Service::Printf, [0; 5]), Ok(u32::MAX.into()));
}

#[test]
fn opencl_prints_vectors() {
    let floats = u64::from(1.5f32.to_bits()) | u64::from((-2f32).to_bits()) << 32;
    let printed = printf!(
        OpenClPrintf,
        c"%v3hhd %.1v2hlf %v2hg %#v2lx",
        0x00ff_0201u32,
        floats,
        0x4000_3c00u32,
        (10u128 << 64 | 11)
    );
    assert_eq!(printed, ("1,2,-1 1.5,-2.0 1,2 0xb,0xa".into(), 0));
}

#[test]
fn full_output_drops_its_oldest_messages() {
    let output = Output::new(7);
    ["one", "two", "six"].into_iter().for_each(|message| output.push(message.into()));
    assert_eq!(output.take(), Printed { text: b"twosix".into(), lost: 1 });
    assert_eq!(output.take(), Printed::default());
}

#[test]
fn an_assertion_has_cudas_wording() {
    let args = [address(c"i < n"), address(c"a.cu"), 7, address(c"void f(int)"), 1];
    let error = call(Services { output: &Output::new(0), heap: None }, Service::AssertFail, args).unwrap_err();
    assert_eq!(error.to_string(), "a.cu:7: void f(int): block: [1,0,0], thread: [2,3,4] Assertion `i < n` failed.");
}

#[test]
fn the_heap_runs_out_and_merges_what_is_freed() {
    let heap = Heap::new(0x1000..0x1100);
    let mut addresses: Vec<_> = std::iter::from_fn(|| heap.allocate(20)).collect();
    assert_eq!(addresses, (0x1000..0x1100).step_by(32).collect::<Vec<_>>());
    assert_eq!(heap.allocate(u64::MAX), None);
    addresses.sort_by_key(|address| address % 96);
    assert!(addresses.into_iter().all(|address| heap.free(address)));
    assert_eq!(heap.allocate(0x100), Some(0x1000));
}

#[test]
fn only_null_and_live_allocations_may_be_freed() {
    let services = Services { output: &Output::new(0), heap: Some(&Heap::new(0x1000..0x1100)) };
    let free = |address| call(services, Service::Free, [address, 0, 0, 0, 0]);
    let address = call(services, Service::Malloc, [8, 0, 0, 0, 0]).unwrap();
    assert_eq!([free(0), free(address), free(address)], [Ok(0), Ok(0), Err(ServiceError::InvalidFree(address))]);
}
