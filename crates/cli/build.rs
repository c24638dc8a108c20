//! Builds the shared library, so that the command can embed it and be the whole product.
//!
//! Cargo has no stable way to depend on another crate's `cdylib`, so this runs a second Cargo.

use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// Names a library to embed as it is, which spares developers and packagers the second build.
const PREBUILT: &str = "WARPLOOM_PREBUILT_LIBRARY";

fn main() {
    println!("cargo::rerun-if-env-changed={PREBUILT}");
    let library = env::var_os(PREBUILT).map_or_else(build_library, |path| watched(path.into()));
    let bytes = fs::read(&library).unwrap_or_else(|cause| panic!("cannot read {}: {cause}", library.display()));
    let mut hasher = DefaultHasher::new();
    hasher.write(&bytes);
    println!("cargo::rustc-env=LIBRARY_HASH={:016x}", hasher.finish());
    fs::write(output_folder().join("library"), bytes).expect("OUT_DIR is writable");
}

fn build_library() -> PathBuf {
    let this_crate = PathBuf::from(variable("CARGO_MANIFEST_DIR"));
    let workspace = this_crate.join("../..");
    watch_sources(&workspace, &this_crate);
    let (target, profile, folder) = (variable("TARGET"), variable("PROFILE"), output_folder().join("target"));
    let mut cargo = Command::new(variable("CARGO"));
    cargo.args(["build", "--locked", "--package", "warploom-lib", "--target", &target, "--target-dir"]).arg(&folder);
    cargo.args((profile == "release").then_some("--release")).current_dir(&workspace);
    // Clippy need not read the crates twice, and a shared build folder would be locked by the outer Cargo.
    cargo.env_remove("RUSTC_WORKSPACE_WRAPPER").env("CARGO_BUILD_BUILD_DIR", &folder);
    assert!(cargo.status().expect("Cargo starts").success(), "the build of warploom-lib failed");
    folder.join(target).join(profile).join("libwarploom.so")
}

fn watch_sources(workspace: &Path, this_crate: &Path) {
    watched(workspace.join("Cargo.toml"));
    watched(workspace.join("Cargo.lock"));
    for entry in fs::read_dir(workspace.join("crates")).expect("the workspace has its crates").flatten() {
        if !this_crate.ends_with(entry.file_name()) {
            watched(entry.path());
        }
    }
}

fn watched(path: PathBuf) -> PathBuf {
    println!("cargo::rerun-if-changed={}", path.display());
    path
}

fn output_folder() -> PathBuf {
    variable("OUT_DIR").into()
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_else(|_| panic!("Cargo sets {name}"))
}
