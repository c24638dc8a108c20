//! NVRTC, which compiles CUDA source to PTX while a program runs.

use std::ffi::{CStr, CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use parking_lot::Mutex;
use warploom_runtime::Settings;
use warploom_runtime::settings::DeviceChoice;
use warploom_toolchain::Tuning;
use warploom_toolchain::program::runtime_source::{RuntimeOptions, RuntimeSource};

use crate::entry::Out;
use crate::handles::{Handle, Handles};

pub const VERSION: [i32; 2] = [12, 0];
const ARCHITECTURES: [i32; 14] = [50, 52, 53, 60, 61, 62, 70, 72, 75, 80, 86, 87, 89, 90];

/// By code.
const RESULT_NAMES: [&CStr; 12] = [
    c"NVRTC_SUCCESS",
    c"NVRTC_ERROR_OUT_OF_MEMORY",
    c"NVRTC_ERROR_PROGRAM_CREATION_FAILURE",
    c"NVRTC_ERROR_INVALID_INPUT",
    c"NVRTC_ERROR_INVALID_PROGRAM",
    c"NVRTC_ERROR_INVALID_OPTION",
    c"NVRTC_ERROR_COMPILATION",
    c"NVRTC_ERROR_BUILTIN_OPERATION_FAILURE",
    c"NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION",
    c"NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION",
    c"NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID",
    c"NVRTC_ERROR_INTERNAL_ERROR",
];

#[derive(Clone, Copy)]
enum Failure {
    InvalidInput = 3,
    InvalidProgram,
    InvalidOption,
    Compilation,
    ExpressionAfterCompilation = 8,
    NameBeforeCompilation,
    UnknownExpression,
    Internal,
}

type Result<T = ()> = std::result::Result<T, Failure>;

static PROGRAMS: Handles<Mutex<Program>> = Handles::new();

struct Program {
    source: RuntimeSource,
    log: CString,
    /// Empty until a compilation has succeeded.
    ptx: CString,
    /// One for each of the source's expressions.
    lowered_names: Vec<CString>,
}

/// Exports functions whose bodies give a [`Result`]. The program keeps the documented rules for each.
macro_rules! exports {
    ($(fn $name:ident $parameters:tt $body:block)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name $parameters -> i32 {
            let outcome: Result = catch_unwind(AssertUnwindSafe(|| $body)).unwrap_or(Err(Failure::Internal));
            outcome.map_or_else(|failure| failure as i32, |()| 0)
        }
    )*};
}
pub(super) use exports;

fn with_program<T>(program: Handle, action: impl FnOnce(&mut Program) -> Result<T>) -> Result<T> {
    action(&mut PROGRAMS.get(program).or(Err(Failure::InvalidProgram))?.lock())
}

fn give<T>(place: Out<T>, value: T) -> Result {
    place.set(value).or(Err(Failure::InvalidInput))
}

fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "")).unwrap_or_default()
}

/// # Safety
/// `text` is null or a C string.
unsafe fn string(text: *const c_char) -> Result<String> {
    // SAFETY: the caller guarantees the string.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_string_lossy().into()).ok_or(Failure::InvalidInput)
}

/// # Safety
/// `texts` is null, or leads to `count` pointers that are each null or a C string.
unsafe fn strings(texts: *const *const c_char, count: i32) -> Result<Vec<String>> {
    let count = usize::try_from(count).ok().filter(|&count| count == 0 || !texts.is_null());
    // SAFETY: the caller guarantees the strings.
    (0..count.ok_or(Failure::InvalidInput)?).map(|index| unsafe { string(*texts.add(index)) }).collect()
}

/// # Safety
/// `to` is null, or has room for the text and its NUL.
unsafe fn copy_out(text: &CStr, to: *mut c_char) -> Result {
    // SAFETY: the caller guarantees the room.
    let copy = || unsafe { to.copy_from_nonoverlapping(text.as_ptr(), text.count_bytes() + 1) };
    (!to.is_null()).then(copy).ok_or(Failure::InvalidInput)
}

impl Program {
    fn compile(&mut self, options: &[String]) -> Result {
        self.ptx = CString::default();
        let options = RuntimeOptions::parse(options).map_err(|error| self.fail(&error, Failure::InvalidOption))?;
        // NVRTC works without a device, so the choice of one stands in for it.
        let is_for_gpu = Settings::from_environment().is_ok_and(|settings| settings.device != DeviceChoice::Cpu);
        let options = options.tuned(if is_for_gpu { Tuning::Gpu } else { Tuning::Cpu });
        let compiled = self.source.compile(&options).map_err(|error| self.fail(&error, Failure::Compilation))?;
        (self.ptx, self.log) = (c_string(&compiled.ptx), c_string(&compiled.log));
        self.lowered_names = compiled.lowered_names.iter().map(|name| c_string(name)).collect();
        Ok(())
    }

    fn fail(&mut self, error: &warploom_toolchain::Error, failure: Failure) -> Failure {
        self.log = c_string(&format!("{error}\n"));
        failure
    }

    fn lowered_name(&self, expression: &str) -> Result<&CStr> {
        if self.ptx.is_empty() {
            return Err(Failure::NameBeforeCompilation);
        }
        let index = self.source.expressions.iter().position(|known| known == expression);
        Ok(&self.lowered_names[index.ok_or(Failure::UnknownExpression)?])
    }
}

#[unsafe(no_mangle)]
extern "C" fn nvrtcGetErrorString(result: u32) -> *const c_char {
    RESULT_NAMES.get(result as usize).unwrap_or(&c"NVRTC_ERROR unknown").as_ptr()
}

exports! {
    fn nvrtcVersion(major: Out<i32>, minor: Out<i32>) {
        give(major, VERSION[0]).and(give(minor, VERSION[1]))
    }

    fn nvrtcGetNumSupportedArchs(count: Out<i32>) {
        give(count, ARCHITECTURES.len() as i32)
    }

    fn nvrtcGetSupportedArchs(architectures: Out<[i32; ARCHITECTURES.len()]>) {
        give(architectures, ARCHITECTURES)
    }

    fn nvrtcCreateProgram(
        program: Out<Handle>,
        text: *const c_char,
        name: *const c_char,
        header_count: i32,
        headers: *const *const c_char,
        header_names: *const *const c_char,
    ) {
        if program.is_null() {
            return Err(Failure::InvalidProgram);
        }
        // SAFETY: the program gives C strings.
        let source = unsafe {
            let header_names = strings(header_names, header_count)?;
            RuntimeSource {
                text: string(text)?,
                name: string(name).ok().filter(|name| !name.is_empty()).unwrap_or("default_program".into()),
                headers: header_names.into_iter().zip(strings(headers, header_count)?).collect(),
                expressions: Vec::new(),
            }
        };
        let made = Program { source, log: CString::default(), ptx: CString::default(), lowered_names: Vec::new() };
        give(program, PROGRAMS.insert(Mutex::new(made)))
    }

    fn nvrtcDestroyProgram(program: Option<&mut Handle>) {
        let handle = program.map_or(Handle::NULL, |place| std::mem::replace(place, Handle::NULL));
        PROGRAMS.remove(handle).map(drop).or(Err(Failure::InvalidProgram))
    }

    fn nvrtcAddNameExpression(program: Handle, expression: *const c_char) {
        with_program(program, |program| {
            if !program.ptx.is_empty() {
                return Err(Failure::ExpressionAfterCompilation);
            }
            // SAFETY: the program gives a C string.
            program.source.expressions.push(unsafe { string(expression) }?);
            Ok(())
        })
    }

    fn nvrtcCompileProgram(program: Handle, count: i32, options: *const *const c_char) {
        // SAFETY: the program gives C strings.
        with_program(program, |program| program.compile(&unsafe { strings(options, count) }?))
    }

    fn nvrtcGetLoweredName(program: Handle, expression: *const c_char, name: Out<*const c_char>) {
        // SAFETY: the program gives a C string.
        with_program(program, |program| give(name, program.lowered_name(&unsafe { string(expression) }?)?.as_ptr()))
    }
}

/// Exports a function for the size of a text, with its NUL, and one that copies it.
macro_rules! results {
    ($($size:ident, $copy:ident: $field:ident;)*) => {$(exports! {
        fn $size(program: Handle, size: Out<usize>) {
            with_program(program, |program| give(size, program.$field.count_bytes() + 1))
        }

        fn $copy(program: Handle, to: *mut c_char) {
            // SAFETY: the program gives the room.
            with_program(program, |program| unsafe { copy_out(&program.$field, to) })
        }
    })*};
}

results! {
    nvrtcGetProgramLogSize, nvrtcGetProgramLog: log;
    nvrtcGetPTXSize, nvrtcGetPTX: ptx;
    // What the driver API loads as a cubin, or links, is PTX.
    nvrtcGetCUBINSize, nvrtcGetCUBIN: ptx;
    nvrtcGetLTOIRSize, nvrtcGetLTOIR: ptx;
    nvrtcGetNVVMSize, nvrtcGetNVVM: ptx;
}
