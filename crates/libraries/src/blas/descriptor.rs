//! cuBLASLt's descriptors: of an operation, of a matrix, and of preferences. Each is a set of numbered attributes.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use warploom_cuda::library::{Handle, Handles, Out};

use super::BLAS;
use crate::entry::{Reason, Result, entries, give_with, unsupported};
use crate::vendor::{Object, Vendor};

/// Stands for a data type that follows from that of the result.
pub const SAME_TYPE: u64 = u32::MAX as u64;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Attribute {
    number: u32,
    bytes: usize,
    default: u64,
}

pub struct Class {
    /// With which the names of its functions begin.
    stem: &'static str,
    attributes: &'static [Attribute],
    all: Handles<Mutex<Descriptor>>,
}

macro_rules! classes {
    ($($class:ident = $stem:literal { $($name:ident = $number:literal: $type:ty $(= $default:expr)?,)* })*) => {$(
        $(pub const $name: Attribute =
            Attribute { number: $number, bytes: size_of::<$type>(), default: ($($default,)? 0,).0 };)*
        pub static $class: Class = Class { stem: $stem, attributes: &[$($name),*], all: Handles::new() };
    )*};
}

classes! {
    OPERATION = "cublasLtMatmulDesc" {
        COMPUTE_TYPE = 0: u32, SCALE_TYPE = 1: u32, POINTER_MODE = 2: u32, TRANSA = 3: u32, TRANSB = 4: u32,
        TRANSC = 5: u32, EPILOGUE = 7: u32 = 1, BIAS_POINTER = 8: u64, BIAS_BATCH_STRIDE = 10: i64,
        AUX_POINTER = 11: u64, AUX_LD = 12: i64, AUX_BATCH_STRIDE = 13: i64, SM_COUNT_TARGET = 15: u32,
        AUX_DATA_TYPE = 22: u32 = SAME_TYPE, FAST_ACCUM = 25: u8, BIAS_DATA_TYPE = 26: u32 = SAME_TYPE,
    }
    MATRIX = "cublasLtMatrixLayout" {
        TYPE = 0: u32, ORDER = 1: u32, ROWS = 2: u64, COLS = 3: u64, LD = 4: i64, BATCH_COUNT = 5: u32 = 1,
        STRIDED_BATCH_OFFSET = 6: i64,
    }
    PREFERENCE = "cublasLtMatmulPreference" {
        SEARCH_MODE = 0: u32, MAX_WORKSPACE_BYTES = 1: u64, REDUCTION_SCHEME_MASK = 3: u32 = 7,
        MIN_ALIGNMENT_A = 5: u32 = 256, MIN_ALIGNMENT_B = 6: u32 = 256, MIN_ALIGNMENT_C = 7: u32 = 256,
        MIN_ALIGNMENT_D = 8: u32 = 256, MAX_WAVES_COUNT = 9: f32, IMPL_MASK = 12: u64 = u64::MAX,
    }
}

#[derive(Clone)]
pub struct Descriptor {
    class: &'static Class,
    /// What the function that made it was given.
    arguments: Vec<u64>,
    values: BTreeMap<Attribute, u64>,
}

impl Descriptor {
    pub fn get(&self, attribute: Attribute) -> u64 {
        self.values.get(&attribute).copied().unwrap_or(attribute.default)
    }

    /// Its twin in NVIDIA's library.
    pub fn for_vendor(&self, vendor: &'static Vendor) -> Result<Object> {
        let stem = self.class.stem;
        // SAFETY: the arguments and the sizes are those that the functions document.
        unsafe {
            let twin = vendor.create(&format!("{stem}Create"), &self.arguments, format!("{stem}Destroy"))?;
            for (Attribute { number, bytes, .. }, value) in &self.values {
                let arguments = [(*number).into(), std::ptr::from_ref(value) as u64, *bytes as u64];
                twin.call(&format!("{stem}SetAttribute"), &arguments)?;
            }
            Ok(twin)
        }
    }
}

impl Class {
    fn find(&self, handle: Handle) -> Result<Arc<Mutex<Descriptor>>> {
        self.all
            .get(handle)
            .map_err(|_| Reason::BadValue.because(format!("a {}_t was destroyed or never created", self.stem)))
    }

    /// As it is now.
    pub fn get(&self, handle: Handle) -> Result<Descriptor> {
        Ok(self.find(handle)?.lock().clone())
    }

    fn create(&'static self, handle: Out<Handle>, values: &[(Attribute, u64)]) -> Result {
        let arguments = values.iter().map(|(_, value)| *value).collect();
        let descriptor = Descriptor { class: self, arguments, values: values.iter().copied().collect() };
        give_with(handle, || Ok(self.all.insert(descriptor.into())))
    }

    /// Like `free`, it takes a null pointer.
    fn destroy(&self, handle: Handle) -> Result {
        if handle == Handle::NULL { Ok(()) } else { self.find(handle).map(|_| drop(self.all.remove(handle))) }
    }

    fn attribute(&self, number: u32) -> Result<Attribute> {
        let found = self.attributes.iter().copied().find(|attribute| attribute.number == number);
        found.ok_or_else(|| unsupported(format_args!("attribute {number} of a {}_t", self.stem)))
    }

    fn set(&self, handle: Handle, number: u32, value: Buffer, bytes: usize) -> Result {
        let (attribute, mut bits) = (self.attribute(number)?, [0; 8]);
        // SAFETY: the program gives as many bytes as it says.
        unsafe { bits.as_mut_ptr().copy_from(value.holding(attribute, bytes)?, bytes) };
        self.find(handle)?.lock().values.insert(attribute, u64::from_le_bytes(bits));
        Ok(())
    }

    /// With no bytes, the program asks only for the size.
    fn read(&self, handle: Handle, number: u32, value: Buffer, bytes: usize, written: Out<usize>) -> Result {
        let attribute = self.attribute(number)?;
        let bits = self.find(handle)?.lock().get(attribute).to_le_bytes();
        if bytes > 0 {
            // SAFETY: the program gives as many bytes as it says.
            unsafe { value.holding(attribute, bytes)?.copy_from(bits.as_ptr(), bytes) };
        }
        written.offer(attribute.bytes);
        Ok(())
    }
}

/// The program's variable for an attribute. Only C can make one.
#[repr(transparent)]
struct Buffer(*mut u8);

impl Buffer {
    fn holding(self, Attribute { number, bytes: needed, .. }: Attribute, bytes: usize) -> Result<*mut u8> {
        let fits = bytes == needed && !self.0.is_null();
        Reason::BadValue
            .unless(fits, || format!("attribute {number} needs a buffer of {needed} bytes"))
            .map(|()| self.0)
    }
}

macro_rules! accessors {
    ($($class:ident: $destroy:ident $set:ident $get:ident;)*) => {$(
        entries! {
            BLAS;
            fn $destroy(handle: Handle) => $class.destroy(handle);
            fn $set(handle: Handle, number: u32, value: Buffer, bytes: usize) => $class.set(handle, number, value, bytes);
            fn $get(handle: Handle, number: u32, value: Buffer, bytes: usize, written: Out<usize>)
                => $class.read(handle, number, value, bytes, written);
        }
    )*};
}

accessors! {
    OPERATION: cublasLtMatmulDescDestroy cublasLtMatmulDescSetAttribute cublasLtMatmulDescGetAttribute;
    MATRIX: cublasLtMatrixLayoutDestroy cublasLtMatrixLayoutSetAttribute cublasLtMatrixLayoutGetAttribute;
    PREFERENCE: cublasLtMatmulPreferenceDestroy cublasLtMatmulPreferenceSetAttribute cublasLtMatmulPreferenceGetAttribute;
}

entries! {
    BLAS;
    fn cublasLtMatmulDescCreate(handle: Out<Handle>, compute: u32, scale: u32)
        => OPERATION.create(handle, &[(COMPUTE_TYPE, compute.into()), (SCALE_TYPE, scale.into())]);
    fn cublasLtMatrixLayoutCreate(handle: Out<Handle>, data_type: u32, rows: u64, columns: u64, ld: u64)
        => MATRIX.create(handle, &[(TYPE, data_type.into()), (ROWS, rows), (COLS, columns), (LD, ld)]);
    fn cublasLtMatmulPreferenceCreate(handle: Out<Handle>) => PREFERENCE.create(handle, &[]);
}
