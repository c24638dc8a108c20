//! The built-in library, `device/opencl`. It comes in parts, since every function in a linked file costs build time
//! even if nothing calls it. A part is compiled when a program first needs it.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::features;
use crate::device::in_parallel;
use crate::{Key, Result, Toolchain, flags};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Part {
    File(&'static str),
    /// A file that is compiled once for each value of its macro `TYPE`.
    Typed(&'static str, &'static str),
    /// These serve the parts above, so they are linked after them.
    WorkGroupMemory,
    GpuMath,
    Math,
}

/// Each file, what it calls, and the names that it defines. A `*` stands for any ending; the first match counts.
const FILES: &[(&str, Option<Part>, &str)] = &[
    (
        "work_item.cl",
        None,
        "get_global_* get_local_* get_group_id get_num_* get_enqueued_* get_work_dim get_sub_group_id
         get_sub_group_local_id get_sub_group_size get_max_sub_group_size barrier work_group_barrier sub_group_barrier
         mem_fence read_mem_fence write_mem_fence atomic_work_item_fence get_fence to_global to_local to_private",
    ),
    ("min_max.cl", None, "min max clamp"),
    (
        "integer.cl",
        None,
        "abs abs_diff add_sat sub_sat hadd rhadd clz ctz popcount rotate mul_hi mad_hi mad_sat upsample mul24 mad24",
    ),
    ("bit_field.cl", None, "bitfield_insert bitfield_extract_* bit_reverse"),
    (
        "arithmetic.cl",
        None,
        "fabs floor ceil trunc rint sqrt copysign fmin fmax fma mad nan degrees radians sign step mix smoothstep
         native_*",
    ),
    (
        "math.cl",
        Some(Part::Math),
        "exp exp2 exp10 expm1 log log2 log10 log1p logb ilogb pow powr pown rootn rsqrt cbrt hypot sin cos tan sinpi
         cospi tanpi asin acos atan atan2 asinpi acospi atanpi atan2pi sinh cosh tanh asinh acosh atanh erf erfc tgamma
         lgamma round fmod remainder fdim maxmag minmag ldexp nextafter half_*",
    ),
    ("math_pairs.cl", Some(Part::Math), "frexp lgamma_r remquo modf fract sincos"),
    (
        "geometric.cl",
        None,
        "dot dot_acc_sat* dot_4x8packed_* cross length distance normalize fast_length fast_distance fast_normalize",
    ),
    (
        "relational.cl",
        None,
        "isequal isnotequal isgreater* isless* isordered isunordered isnan isinf isfinite isnormal signbit any all
         select bitselect",
    ),
    ("half_memory.cl", None, "vload_half* vloada_half* vstore_half* vstorea_half*"),
    ("vector_memory.cl", None, "vload* vstore*"),
    ("shuffle.cl", None, "shuffle shuffle2"),
    ("async_copy.cl", None, "async_work_group_* wait_group_events prefetch"),
    (
        "atomic_c11.cl",
        None,
        "atomic_init atomic_load* atomic_store* atomic_exchange* atomic_compare_* atomic_fetch_* atomic_flag_*",
    ),
    ("atomic.cl", None, "atomic_* atom_*"),
    (
        "sub_group_arithmetic.cl",
        None,
        "sub_group_non_uniform_reduce_* sub_group_non_uniform_scan_* sub_group_clustered_* sub_group_rotate",
    ),
    ("sub_group.cl", None, "sub_group_* get_sub_group_*"),
    ("work_group.cl", Some(Part::WorkGroupMemory), "work_group_*"),
    ("image.cl", None, "read_image* write_image* get_image_* translate_sampler_initializer"),
];

/// The files that define `convert_TYPE*`.
const CONVERSIONS: &[(&str, &[&str])] = &[
    ("convert_integer.cl", &["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong"]),
    ("convert_real.cl", &["half", "float", "double"]),
];

/// The parts that a set of functions needs, in the order of linking.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Parts(BTreeSet<Part>);

impl Parts {
    /// Names that are not those of built-in functions are passed over.
    pub(super) fn defining<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        let distinct: BTreeSet<_> = names.into_iter().map(|name| name.trim_start_matches('_')).collect();
        Self(distinct.into_iter().flat_map(parts_of).flatten().collect())
    }

    /// Those that most programs need.
    pub(super) fn common() -> Self {
        Self::defining(["get_global_id", "min", "abs", "sqrt", "exp", "dot", "select", "vload4", "atomic_add"])
    }

    /// A guess from the text alone. It misses a function whose name a macro puts together.
    pub(super) fn mentioned_in(text: &str) -> Self {
        let before_parentheses = text.split('(').map(str::trim_end);
        Self::defining(before_parentheses.filter_map(|text| text.rsplit(|c| !is_in_identifier(c)).next()))
    }

    pub(super) fn for_gpu(&self) -> Self {
        Self(self.0.iter().copied().chain(self.0.contains(&Part::Math).then_some(Part::GpuMath)).collect())
    }

    /// The bitcode files, built where they do not exist yet.
    pub(super) fn bitcode(&self, toolchain: &Toolchain) -> Result<Vec<PathBuf>> {
        in_parallel(&Vec::from_iter(&self.0), |part| part.bitcode(toolchain)).into_iter().collect()
    }
}

/// The declarations that every source gets beside clang's own.
pub(super) fn header(toolchain: &Toolchain) -> Result<PathBuf> {
    Ok(toolchain.store.device_folder("opencl")?.join("extensions.h"))
}

pub(super) fn is_in_identifier(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

pub(super) fn is_built_in(name: &str) -> bool {
    name == "printf" || parts_of(name.trim_start_matches('_'))[0].is_some()
}

/// For a built-in that reads the launch's shape: whether it depends on the division into work-groups.
pub(super) fn reveals_groups(name: &str) -> Option<bool> {
    let reads_shape = matches!(
        parts_of(name)[0],
        Some(Part::File(
            "work_item.cl" | "async_copy.cl" | "sub_group.cl" | "sub_group_arithmetic.cl" | "work_group.cl"
        ))
    );
    reads_shape.then_some(!matches!(name, "get_global_id" | "get_global_size" | "get_work_dim"))
}

fn parts_of(name: &str) -> [Option<Part>; 2] {
    if let Some(target) = name.strip_prefix("convert_") {
        let mut typed = CONVERSIONS.iter().flat_map(|&(file, types)| types.iter().map(move |&ty| (file, ty)));
        return [typed.find(|(_, ty)| target.starts_with(ty)).map(|(file, ty)| Part::Typed(file, ty)), None];
    }
    let fits = |pattern: &str| pattern.strip_suffix('*').map_or(name == pattern, |start| name.starts_with(start));
    let found = FILES.iter().find(|(_, _, names)| names.split_ascii_whitespace().any(fits));
    found.map_or([None, None], |&(file, needed, _)| [Some(Part::File(file)), needed])
}

impl Part {
    fn bitcode(self, toolchain: &Toolchain) -> Result<PathBuf> {
        let opencl = || ["-cl-std=CL3.0".to_owned()].into_iter().chain(features::clang_arguments());
        match self {
            Self::File(file) => compile(toolchain, file, opencl().collect()),
            Self::Typed(file, ty) => compile(toolchain, file, opencl().chain([format!("-DTYPE={ty}")]).collect()),
            Self::WorkGroupMemory => compile(toolchain, "work_group_memory.c", Vec::new()),
            Self::GpuMath => toolchain.gpu_math_library(),
            Self::Math => toolchain.math_library(),
        }
    }
}

fn compile(toolchain: &Toolchain, file: &str, arguments: Vec<String>) -> Result<PathBuf> {
    const OUTPUT: &str = "part.bc";
    // A program uses few of a part's functions, so they are optimised with the program, not here.
    const UNOPTIMISED: &[&str] = &["-O2", "-fno-jump-tables", "-Xclang", "-disable-llvm-passes", "-c", "-emit-llvm"];
    let (source, math) = (toolchain.store.device_folder("opencl")?.join(file), toolchain.store.device_folder("math")?);
    let key = Key::new("built-ins").with(toolchain.clang.identity()).with_all([&source, &math]);
    let key = key.with_all(flags::NVPTX_TARGET).with_all(UNOPTIMISED).with_all(&arguments);
    let folder = toolchain.store.item("opencl-bitcode", key, |folder| {
        let clang = toolchain.clang.command().args(flags::NVPTX_TARGET).args(UNOPTIMISED).args(&arguments);
        clang.arg("-I").arg(&math).arg(&source).arg("-o").arg(folder.join(OUTPUT)).run().map(drop)
    })?;
    Ok(folder.join(OUTPUT))
}

#[cfg(test)]
mod tests;
