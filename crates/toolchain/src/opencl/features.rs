//! What the OpenCL C compiler supports. The driver reports these lists, and the compiler enables exactly these.

/// The extensions that change the kernel language. All are at version 1.0.0.
pub const EXTENSIONS: &[&str] = &[
    "cl_khr_3d_image_writes",
    "cl_khr_async_work_group_copy_fence",
    "cl_khr_byte_addressable_store",
    "cl_khr_depth_images",
    "cl_khr_extended_async_copies",
    "cl_khr_extended_bit_ops",
    "cl_khr_fp16",
    "cl_khr_fp64",
    "cl_khr_global_int32_base_atomics",
    "cl_khr_global_int32_extended_atomics",
    "cl_khr_int64_base_atomics",
    "cl_khr_int64_extended_atomics",
    "cl_khr_integer_dot_product",
    "cl_khr_local_int32_base_atomics",
    "cl_khr_local_int32_extended_atomics",
    "cl_khr_subgroup_ballot",
    "cl_khr_subgroup_clustered_reduce",
    "cl_khr_subgroup_extended_types",
    "cl_khr_subgroup_non_uniform_arithmetic",
    "cl_khr_subgroup_non_uniform_vote",
    "cl_khr_subgroup_rotate",
    "cl_khr_subgroup_shuffle",
    "cl_khr_subgroup_shuffle_relative",
    "cl_khr_subgroups",
];

/// The optional features of OpenCL C 3.0. All are at version 3.0.0.
pub const FEATURES: &[&str] = &[
    "__opencl_c_3d_image_writes",
    "__opencl_c_atomic_order_acq_rel",
    "__opencl_c_atomic_order_seq_cst",
    "__opencl_c_atomic_scope_all_devices",
    "__opencl_c_atomic_scope_device",
    "__opencl_c_fp64",
    "__opencl_c_generic_address_space",
    "__opencl_c_images",
    "__opencl_c_int64",
    "__opencl_c_integer_dot_product_input_4x8bit",
    "__opencl_c_integer_dot_product_input_4x8bit_packed",
    "__opencl_c_program_scope_global_variables",
    "__opencl_c_read_write_images",
    "__opencl_c_subgroups",
    "__opencl_c_work_group_collective_functions",
];

/// The language versions that are supported in full, as (major, minor).
pub const LANGUAGE_VERSIONS: &[(u32, u32)] = &[(1, 0), (1, 1), (1, 2), (3, 0)];

/// Work-items in a sub-group. The last sub-group of a work-group may have fewer.
pub const SUB_GROUP_SIZE: u32 = 32;

/// The most work-items that the built-in functions allow in a work-group; 64 is the most in z.
pub const MAX_WORK_GROUP_SIZE: u32 = 1024;

/// Makes clang declare the types, functions and macros of the two lists.
pub(super) fn clang_arguments() -> [String; 2] {
    let enabled: Vec<_> = EXTENSIONS.iter().chain(FEATURES).map(|name| format!("+{name}")).collect();
    ["-Xclang".to_owned(), format!("-cl-ext={}", enabled.join(","))]
}
