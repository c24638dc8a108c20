//! The manual's tables of supported calls list what the headers declare and the library exports.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use crate::harness::{Run, Sandbox, repository};

const PAGE: &str = "docs/compatibility.md";
const MARK: &str = "<!-- The rest is generated. -->\n";
const REFRESH: &str = "REFRESH_DOCS";
/// A smaller family of functions has no row of its own.
const SMALLEST_FAMILY: usize = 4;

/// The title, the prefix and the headers of each API.
const APIS: [(&str, &str, &[&str]); 7] = [
    ("Runtime API", "cuda", &["cuda_runtime_api.h", "cuda_profiler_api.h", "cuda_gl_interop.h"]),
    ("Driver API", "cu", &["cuda.h"]),
    ("NVRTC", "nvrtc", &["nvrtc.h"]),
    ("cuBLAS", "cublas", &["cublas_v2.h"]),
    ("cuBLASLt", "cublasLt", &["cublasLt.h"]),
    ("cuFFT", "cufft", &["cufft.h"]),
    ("cuRAND", "curand", &["curand.h"]),
];

fn words(text: &str) -> BTreeSet<&str> {
    text.split(|sign: char| !sign.is_alphanumeric() && sign != '_').collect()
}

/// The names of an API's functions, without its prefix or their version.
fn names<'a>(functions: &[&'a str], prefix: &str) -> BTreeSet<&'a str> {
    let is_of = |function: &str, prefix: &str| {
        function.strip_prefix(prefix).is_some_and(|rest| rest.starts_with(char::is_uppercase))
    };
    let owner = |function| APIS.iter().map(|api| api.1).filter(|prefix| is_of(function, prefix)).max();
    let own = functions.iter().filter(|function| owner(function) == Some(prefix));
    own.map(|function| function[prefix.len()..].trim_end_matches("_v2").trim_end_matches("_v3")).collect()
}

fn table(names: &BTreeSet<&str>) -> String {
    let mut families = BTreeMap::<_, Vec<_>>::new();
    for name in names {
        let length = name[1..].find(|sign: char| !sign.is_lowercase()).map_or(name.len(), |at| at + 1);
        families.entry(&name[..length]).or_default().push(format!("`{name}`"));
    }
    let (mut rows, small): (Vec<_>, Vec<_>) = families.into_iter().partition(|(_, all)| all.len() >= SMALLEST_FAMILY);
    rows.push((if rows.is_empty() { "All" } else { "Others" }, small.into_iter().flat_map(|(_, all)| all).collect()));
    let rows = rows.iter().map(|(family, all)| format!("| {family} | {} |\n", all.join(", ")));
    rows.fold("| Family | Functions |\n| --- | --- |\n".to_owned(), |table, row| table + &row)
}

#[test]
fn the_tables_of_supported_calls_are_current() {
    let includes: String = APIS.iter().flat_map(|api| api.2).map(|header| format!("#include <{header}>\n")).collect();
    let sandbox = Sandbox::with(&[("all.cpp", &includes)]);
    let declared = sandbox.warploom("cc -E all.cpp").succeeds();
    let script = r#"nm -D --defined-only "$CUDA_HOME/lib64/libcudart.so""#;
    let exported = sandbox.warploom("run /bin/sh -c").arg(script).succeeds();
    let functions: Vec<_> = words(&declared).intersection(&words(&exported)).copied().collect();

    let page = fs::read_to_string(repository(PAGE)).unwrap();
    let mut current = page.split_inclusive(MARK).next().unwrap().to_owned();
    for (title, prefix, _) in APIS {
        let names = names(&functions, prefix);
        assert!(!names.is_empty(), "{title} has no functions");
        current +=
            &format!("\n### {title}\n\n{} functions, with the prefix `{prefix}`.\n\n{}", names.len(), table(&names));
    }
    if std::env::var_os(REFRESH).is_some() {
        return fs::write(repository(PAGE), current).unwrap();
    }
    assert!(page == current, "{PAGE} is stale: run `{REFRESH}=1 cargo test -p warploom-cli compatibility`");
}
