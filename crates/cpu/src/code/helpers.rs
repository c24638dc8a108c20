//! The library functions that LLVM calls where the processor has no instruction.

use half::f16;
use warploom_runtime::Address;

/// Makes a C function of a closure's body.
macro_rules! function {
    (|$($argument:ident: $type:ty),*| -> $result:ty $body:block) => {{
        extern "C" fn helper($($argument: $type),*) -> $result $body
        helper as *const ()
    }};
}

pub fn address_of(name: &str) -> Option<Address> {
    let function = match name {
        "memcpy" | "memmove" => libc::memmove as *const (),
        "memset" => libc::memset as *const (),
        // Half precision travels in the low bits of a float register.
        "__extendhfsf2" => function!(|x: f32| -> f32 { f16::from_bits(x.to_bits() as u16).to_f32() }),
        "__truncsfhf2" => function!(|x: f32| -> f32 { f32::from_bits(f16::from_f32(x).to_bits().into()) }),
        _ => double_function(name).or_else(|| float_function(name.strip_suffix('f')?))?,
    };
    Some(function as Address)
}

macro_rules! maths {
    ($lookup:ident, $float:ty) => {
        fn $lookup(name: &str) -> Option<*const ()> {
            Some(match name {
                "fma" => function!(|a: $float, b: $float, c: $float| -> $float { a.mul_add(b, c) }),
                "floor" => function!(|x: $float| -> $float { x.floor() }),
                "ceil" => function!(|x: $float| -> $float { x.ceil() }),
                "trunc" => function!(|x: $float| -> $float { x.trunc() }),
                "rint" | "nearbyint" | "roundeven" => function!(|x: $float| -> $float { x.round_ties_even() }),
                "fmin" => function!(|a: $float, b: $float| -> $float { a.min(b) }),
                "fmax" => function!(|a: $float, b: $float| -> $float { a.max(b) }),
                _ => return None,
            })
        }
    };
}

maths!(float_function, f32);
maths!(double_function, f64);
