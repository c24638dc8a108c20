//! `cudaDataType`, which the libraries share.

use warploom_numerics::Kind;

use crate::entry::{Result, unsupported};

pub fn kind_of(data_type: u32) -> Result<Kind> {
    Ok(match data_type {
        0 => Kind::F32,
        1 => Kind::F64,
        2 => Kind::F16,
        3 => Kind::I8,
        4 => Kind::C32,
        5 => Kind::C64,
        10 => Kind::I32,
        14 => Kind::Bf16,
        other => return Err(unsupported(format_args!("the cudaDataType {other}"))),
    })
}
