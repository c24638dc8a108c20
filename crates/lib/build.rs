fn main() {
    let options = [
        // The names of CUDA's libraries are links to this file; one soname makes them one library with one state.
        "-soname,libwarploom.so",
        // Worker threads and signal handlers outlive a `dlclose`.
        "-z,nodelete",
        // Otherwise the library's own `cl*` names may bind to the OpenCL loader's.
        "-Bsymbolic",
    ];
    options.iter().for_each(|option| println!("cargo::rustc-cdylib-link-arg=-Wl,{option}"));
    println!("cargo::rerun-if-changed=build.rs");
}
