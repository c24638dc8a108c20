//! How a row of a table becomes exported functions, one for each type.

use warploom_cuda::library::Handle;
use warploom_numerics::Kind;
use warploom_runtime::Address;

use super::BLAS;
use super::arguments::{Call, Scalar};
use super::session::Session;
use crate::entry::Result;
use crate::job::Job;

/// A parameter's type follows from its name.
pub mod parameter {
    macro_rules! types {
        ($($type:ty: $($name:ident)*;)*) => { $($(pub type $name = $type;)*)* };
    }

    types! {
        i32: m n k kl ku nrhs incx incy lda ldb ldc batchCount;
        i64: strideA strideB strideC;
        u32: trans transa transb uplo diag side algo;
        u32: Atype Btype Ctype xType yType alphaType resultType computeType executionType;
        super::Address: A B C AP x y pivots info result;
        super::Scalar: alpha beta a b c s param;
    }
}

/// An argument, for NVIDIA's function of the same name.
#[derive(Clone, Copy)]
pub enum Word {
    Plain(u64),
    Scalar(Address),
}

macro_rules! words {
    ($($type:ty = |$value:ident| $word:expr;)*) => {$(
        impl From<$type> for Word {
            fn from($value: $type) -> Self {
                $word
            }
        }
    )*};
}

words! {
    i32 = |value| Self::Plain(value as u64);
    i64 = |value| Self::Plain(value as u64);
    u32 = |value| Self::Plain(value.into());
    Address = |value| Self::Plain(value);
    Scalar = |value| Self::Scalar(value.address());
}

/// A row has the prefixes and the stem of its functions, their parameters after the handle, and how to make the job.
macro_rules! routines {
    (@row all $($rest:tt)*) => { routines!(@row ["S" "D" "C" "Z"] $($rest)*); };
    (@row real $($rest:tt)*) => { routines!(@row ["S" "D"] $($rest)*); };
    (@row complex $($rest:tt)*) => { routines!(@row ["C" "Z"] $($rest)*); };
    (@row [$($prefix:literal)*] $stem:literal $call:ident $parameters:tt $job:expr) => {
        const _: () = {
            routines!(@shared $call $parameters $job);
            $(routines!(@export $prefix $stem $parameters);)*
        };
    };
    (@shared $call:ident ($($name:ident),*) $job:expr) => {
        use $crate::blas::routine::{Routine, parameter};
        #[inline(never)]
        #[allow(clippy::too_many_arguments)]
        fn shared(routine: Routine, $($name: parameter::$name),*) -> i32 {
            routine.enter(&[$($name.into()),*], &|$call| $job)
        }
    };
    (@export $prefix:literal $stem:literal ($($name:ident),*)) => {
        const _: () = {
            #[unsafe(export_name = concat!("cublas", $prefix, $stem))]
            unsafe extern "C" fn exported(handle: warploom_cuda::library::Handle, $($name: parameter::$name),*) -> i32 {
                shared(Routine { handle, symbol: concat!("cublas", $prefix, $stem), prefix: $prefix }, $($name),*)
            }
        };
    };
    (|$call:ident| $($prefixes:tt $stem:literal $parameters:tt => $job:expr;)*) => {
        $(routines!(@row $prefixes $stem $call $parameters $job);)*
    };
}

pub(super) use routines;

pub struct Routine {
    pub handle: Handle,
    pub symbol: &'static str,
    pub prefix: &'static str,
}

impl Routine {
    pub fn enter(&self, words: &[Word], job: &dyn Fn(Call) -> Result<Job>) -> i32 {
        BLAS.enter(self.symbol, &mut || self.submit(words.into(), job))
    }

    fn submit(&self, words: Vec<Word>, job: &dyn Fn(Call) -> Result<Job>) -> Result {
        let (session, symbol) = (Session::get(self.handle)?, self.symbol);
        let settings = *session.settings.lock();
        let job = job(Call { kind: self.kind(), has_device_scalars: settings.pointer_mode == 1 })?;
        let vendor = move |job: &Job, stream: usize| {
            let word = |&word: &Word| match word {
                Word::Plain(word) => word,
                Word::Scalar(address) => job.copy_of(address),
            };
            // SAFETY: these are the program's own arguments, which the job has checked.
            session.with_vendor(|handle| unsafe {
                handle.call("cublasSetStream_v2", &[stream as u64])?;
                handle.call("cublasSetPointerMode_v2", &[settings.pointer_mode.into()])?;
                handle.call("cublasSetMathMode", &[settings.math_mode.into()])?;
                if settings.workspace[0] != 0 {
                    handle.call("cublasSetWorkspace_v2", &settings.workspace)?;
                }
                handle.call(symbol, &words.iter().map(word).collect::<Vec<_>>())
            })
        };
        job.submit(symbol, settings.stream, Some(Box::new(vendor)))
    }

    /// Of its arrays, unless an argument says.
    fn kind(&self) -> Kind {
        match self.prefix {
            "H" => Kind::F16,
            "D" | "Id" => Kind::F64,
            "C" | "Cs" | "Sc" | "Ic" => Kind::C32,
            "Z" | "Zd" | "Dz" | "Iz" => Kind::C64,
            _ => Kind::F32,
        }
    }
}
