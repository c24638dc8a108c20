//! The three steps, as the driver calls them.

use super::*;

fn options(text: &str) -> Options {
    Options::parse(text, Stage::Build).unwrap()
}

fn executable(built: Result<Built, BuildError>) -> Executable {
    match built.unwrap_or_else(|log| panic!("{log}")).binary {
        Binary::Executable(executable) => executable,
        other => panic!("not an executable: {other:?}"),
    }
}

fn object(source: &str, headers: &[Header]) -> Binary {
    compile(source.as_bytes(), headers, &Options::default()).unwrap_or_else(|log| panic!("{log}")).binary
}

fn failure(source: &str) -> String {
    build(source.as_bytes(), &Options::default()).unwrap_err().to_string()
}

#[test]
fn both_routes_describe_kernels_alike() {
    let source = "typedef struct { int a; } pair; typedef image2d_array_t layers;
        kernel void none(void) {}
        kernel __attribute__((reqd_work_group_size(8, 4, 1), vec_type_hint(uint4)))
        void all(global const unsigned int *restrict größe, local volatile float4 *tile, constant int *table,
                 pair value, write_only image3d_t volume, layers stack, sampler_t sampler) {}";
    let kernels = executable(build(source.as_bytes(), &Options::default())).kernels;
    assert_eq!(kernels, executable(link(&[&object(source, &[])], &Options::default())).kernels);

    let [none, all] = &kernels[..] else { panic!("{kernels:?}") };
    assert_eq!((&*none.name, none.arguments.len(), &*none.attributes), ("none", 0, ""));
    assert_eq!(all.required_work_group_size, Some([8, 4, 1]));
    assert_eq!(all.attributes, "reqd_work_group_size(8,4,1) vec_type_hint(uint4)");
    let described: Vec<_> = all.arguments.iter().map(|it| (&*it.name, &*it.type_name, it.kind)).collect();
    let expected = [
        ("größe", "uint*", ArgumentKind::GlobalPointer),
        ("tile", "float4*", ArgumentKind::LocalPointer),
        ("table", "int*", ArgumentKind::ConstantPointer),
        ("value", "pair", ArgumentKind::Value),
        ("volume", "image3d_t", ArgumentKind::Image(ImageKind::Image3d, ImageAccess::WriteOnly)),
        ("stack", "layers", ArgumentKind::Image(ImageKind::Image2dArray, ImageAccess::ReadOnly)),
        ("sampler", "sampler_t", ArgumentKind::Sampler),
    ];
    assert_eq!(described, expected);
    let qualifiers = all.arguments.iter().map(|it| [it.is_const, it.is_restrict, it.is_volatile]);
    assert_eq!(Vec::from_iter(qualifiers.take(2)), [[true, true, false], [false, false, true]]);
}

#[test]
fn kernels_that_can_tell_their_groups_are_known() {
    let source = r#"size_t id(void) { return get_global_id(0); }
        size_t place(void) { return get_local_id(0); }
        kernel void blind(global float *p) { p[id()] = sqrt((float)get_global_size(0)); printf("@x("); }
        kernel void through_a_call(global int *p) { p[id()] = place(); }
        kernel void through_memory(local int *p) { *p = 1; }
        kernel void through_a_barrier(void) { barrier(CLK_GLOBAL_MEM_FENCE); }"#;
    for built in [build(source.as_bytes(), &Options::default()), link(&[&object(source, &[])], &Options::default())] {
        let observers: Vec<_> = executable(built).kernels.iter().map(|kernel| kernel.observes_groups).collect();
        assert_eq!(observers, [false, true, true, true]);
    }
}

#[test]
fn every_extension_has_its_macro_and_may_be_enabled() {
    let checks = EXTENSIONS.iter().chain(FEATURES).map(|name| format!("#ifndef {name}\n#error {name}\n#endif\n"));
    let pragmas = EXTENSIONS.iter().map(|name| format!("#pragma OPENCL EXTENSION {name} : enable\n"));
    executable(build(String::from_iter(checks.chain(pragmas)).as_bytes(), &options("-cl-std=CL3.0 -Werror")));
    let old = b"kernel void k(global int *p) { *p = bit_reverse(*p) + dot_4x8packed_ss_int(p[1], p[2]); }";
    executable(build(old, &options("-Werror")));
}

#[test]
fn global_variables_are_measured() {
    let source = b"global short list[5] = {1}; global long *global pointer; constant int table[9] = {1, 2};
        kernel void k(global int *p) { static global int calls; p[calls++] = table[*p]; }";
    assert_eq!(executable(build(source, &options("-cl-std=CL3.0"))).global_variable_bytes(), 10 + 8 + 4);
    assert_eq!(executable(build(b"global short3 triple;", &options("-cl-std=CL3.0"))).global_variable_bytes(), 8);
}

#[test]
fn the_log_has_the_users_line() {
    let log = failure("\u{feff}kernel void k(global int *p) {\r\n\r\n  *p = unknown;\r\n}");
    assert!(log.starts_with("program.cl:3:8: error: use of undeclared identifier 'unknown'"), "{log}");
}

#[test]
fn undefined_functions_and_variables_are_named() {
    let source = "int helper(int);\nextern constant int table[4];\nkernel void k(global int *p) {
        p[0] = table[p[2]];\n p[1] = helper(1); }";
    let expected = "program.cl:5: error: 'helper' is used but never defined\n\
                    program.cl:4: error: 'table' is used but never defined\n";
    assert_eq!(failure(source), expected);
}

#[test]
fn a_warning_appears_once_although_a_pasted_name_needs_a_second_try() {
    let source = b"#warning careful\n#define CALL(a, b) a##b\nkernel void k(global int *p) { *p = CALL(c, lz)(*p); }";
    let built = build(source, &Options::default()).unwrap();
    assert_eq!(built.log.matches("warning: careful").count(), 1, "{}", built.log);
    assert!(executable(Ok(built)).ptx.contains("clz.b32"));
    assert!(build(source, &options("-Werror")).is_err());
    assert_eq!(build(source, &options("-w")).unwrap().log, "");
}

#[test]
fn cudas_limits_do_not_fold_comparisons() {
    let source = b"kernel void k(global int *p) { *p = get_group_id(1) > 70000 && get_num_groups(2) > 70000; }";
    let ptx = executable(build(source, &Options::default())).ptx;
    assert!(ptx.contains("%ctaid.y") && ptx.contains("%nctaid.z") && !ptx.contains("%envreg"), "{ptx}");
}

#[test]
fn an_edited_header_counts() {
    let folder = tempfile::Builder::new().prefix("my kernéls").tempdir().unwrap();
    let options = options(&format!("-I \"{}\"", folder.path().display()));
    for answer in ["123456", "654321"] {
        std::fs::write(folder.path().join("answer.h"), format!("#define ANSWER {answer}")).unwrap();
        let built = build(b"#include <answer.h>\nkernel void k(global int *p) { *p = ANSWER; }", &options);
        assert!(executable(built).ptx.contains(answer));
    }
}

#[test]
fn objects_and_libraries_link() {
    let shared = b"inline int twice(int x) { return 2 * x; }\nint factor(void);";
    let headers = [Header { name: "lib/shared.h", source: shared }, Header { name: "lib/shared.h", source: b"hidden" }];
    let user = object("#include \"lib/shared.h\"\nkernel void k(global int *p) { *p = twice(factor()); }", &headers);
    let provider = object("#include <lib/shared.h>\nint factor(void) { return twice(abs(-1111)); }", &headers);
    let library = link(&[&provider], &Options::parse("-create-library", Stage::Link).unwrap()).unwrap().binary;
    assert!(executable(link(&[&user, &library], &Options::default())).ptx.contains("4444"));

    let error = |inputs: &[&Binary]| link(inputs, &Options::default()).unwrap_err().to_string();
    assert!(error(&[&user]).contains("'factor' is used but never defined"));
    assert!(error(&[&user, &library, &provider]).contains("'factor'"));
}

#[test]
fn headers_stay_inside_their_folder_and_keep_their_names() {
    let error = |name| {
        let headers = [Header { name, source: b"\n#error wrong" }];
        compile(b"#include \"a.h\"", &headers, &Options::default()).unwrap_err().to_string()
    };
    assert!(error("a.h").contains("\na.h:2:2: error: wrong"), "{}", error("a.h"));
    assert!(error("../a.h").contains("'../a.h' is not a relative path"));
}
