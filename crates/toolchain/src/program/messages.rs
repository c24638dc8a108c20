//! Tidies what compilers say.

use super::cuda::relocatable::SYMBOL_PREFIX;

/// What to add when a log holds a certain text.
const ADVICE: &[(&[&str], &str)] = &[
    (
        &["'omp.h' file not found", "-Wsource-uses-openmp"],
        "OpenMP in a CUDA file needs clang's own library: sudo apt install libomp-22-dev",
    ),
    (
        &["CL/cl.h' file", "CL/cl.h: No such", "CL/opencl.h' file", "CL/opencl.h: No such", "cannot find -lOpenCL"],
        "OpenCL programs need the system's headers and loader: sudo apt install ocl-icd-opencl-dev",
    ),
    (&["kernel launch from __device__"], "to launch kernels from kernels, compile with -rdc=true"),
    (
        &["function for call to 'cudaDeviceSynchronize'", "__host__ function 'cudaDeviceSynchronize'"],
        "as in CUDA 12, a kernel cannot wait for its children: move the code after cudaDeviceSynchronize() into a \
         kernel of its own, and launch that with <<<grid, block, 0, cudaStreamTailLaunch>>>",
    ),
    (&["GL/gl.h' file", "GL/gl.h: No such"], "OpenGL's headers come from the system: sudo apt install libgl-dev"),
    (
        &["in namespace 'cuda::", "in namespace 'cuda'", "in namespace 'thrust'", "in namespace 'cub'"],
        "Thrust, CUB and libcu++ come from the system, whose versions may be older than this program needs",
    ),
    (
        &["no setter defined for property", "address of property expression"],
        "copy threadIdx and its kin to a uint3 before you change them or take their address",
    ),
    (&["undefined reference to `clGetPlatformIDs'"], "to link an OpenCL program, add -lOpenCL"),
    (&["undefined reference to `omp_", "undefined reference to `__kmpc_"], "to link OpenMP, add -Xcompiler -fopenmp"),
];

/// The libraries that come from the system: the folder of their headers, their name and Debian's package.
const PACKAGED: [(&str, &str, &str); 3] =
    [("thrust/", "Thrust", "libthrust-dev"), ("cub/", "CUB", "libcub-dev"), ("cuda/", "libcu++", "libcu++-dev")];

/// The parts of CUDA that Warploom lacks, by how the names of their headers begin.
const ABSENT: &[(&str, &[&str])] = &[
    ("4-bit and 6-bit floats", &["cuda_fp4.h", "cuda_fp6.h"]),
    ("sharing with graphics, but for cuda_gl_interop.h", &["cudaGL.h", "cudaEGL.h", "cuda_egl_interop.h"]),
    ("cuRAND's MTGP32", &["curand_mtgp32"]),
    ("cuFFT's FFTW interface", &["cufftw.h"]),
    ("cuSPARSE", &["cusparse"]),
    ("cuSOLVER", &["cusolver"]),
    ("cuDNN", &["cudnn"]),
    ("NPP", &["npp"]),
    ("nvJPEG", &["nvjpeg"]),
    ("libNVVM", &["nvvm.h"]),
    ("NCCL", &["nccl"]),
    ("NVML", &["nvml.h"]),
    ("CUPTI", &["cupti"]),
    ("cuTENSOR", &["cutensor"]),
];

const WITHOUT: &str = "build without the code that uses it, or with NVIDIA's toolkit on a GPU";

/// The libraries of which Warploom has a part. The names of their functions and types begin alike, in lower case.
const PARTIAL: [&str; 3] = ["cuBLAS", "cuFFT", "cuRAND"];

pub(super) fn with_advice(mut log: String) -> String {
    let mentions = |text: &&str| log.contains(text);
    let misses = |header: &&str| {
        let (clang, gcc) = (format!("'{header}"), format!(" {header}"));
        log.lines().any(|line| {
            (line.contains(&clang) && line.contains("file not found"))
                || (line.contains(&gcc) && line.contains("No such"))
        })
    };
    let remedies =
        ADVICE.iter().filter(|(signs, _)| signs.iter().any(mentions)).map(|(_, advice)| (*advice).to_owned());
    let packages = PACKAGED.iter().filter(|(folder, ..)| misses(folder));
    let remedies = remedies
        .chain(packages.map(|(_, name, package)| format!("{name} comes from the system: sudo apt install {package}")));
    let absences = ABSENT.iter().filter(|(_, headers)| headers.iter().any(misses));
    let absences = absences.map(|(part, _)| format!("Warploom does not provide {part}; {WITHOUT}"));
    let gaps = PARTIAL.iter().filter(|library| log.lines().any(|line| names_unknown(line, &library.to_lowercase())));
    let gaps = gaps.map(|library| format!("Warploom has only the common parts of {library}; see docs/libraries.md"));
    let notes: Vec<_> = remedies.chain(absences).chain(gaps).collect();
    log.extend(notes.iter().map(|note| format!("note: {note}\n")));
    name_device_symbols(&log)
}

/// Whether the line says that a name with this beginning is unknown, in the words of clang, gcc or the linker.
fn names_unknown(line: &str, prefix: &str) -> bool {
    let signs = ["undeclared", "unknown type", "not declared", "implicit declaration", "undefined reference"];
    let first_name = line.split(['\'', '‘', '`']).nth(1).unwrap_or_default();
    first_name.starts_with(prefix) && signs.iter().any(|sign| line.contains(sign))
}

pub(super) fn demangle(name: &str) -> String {
    // A C name such as `f` would be read as a type.
    let symbol = name.starts_with("_Z").then(|| cpp_demangle::Symbol::new(name).ok()).flatten();
    symbol.and_then(|symbol| symbol.demangle().ok()).unwrap_or_else(|| name.to_owned())
}

/// Rewords the symbols that stand for device functions and variables in the host's link.
fn name_device_symbols(log: &str) -> String {
    let mut parts = log.split(SYMBOL_PREFIX);
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |text, part| {
        let length = part.find(|sign: char| !sign.is_alphanumeric() && sign != '_').unwrap_or(part.len());
        format!("{text}__device__ {}{}", demangle(&part[..length]), &part[length..])
    })
}

/// Joins logs, with each diagnostic once. The host and device passes mostly find the same faults.
pub(super) fn merge<'a>(logs: impl IntoIterator<Item = &'a String>) -> String {
    let mut seen = std::collections::HashSet::new();
    let diagnostics = logs.into_iter().flat_map(|log| split(log));
    diagnostics.filter(|diagnostic| seen.insert(diagnostic.heading)).flat_map(|diagnostic| diagnostic.lines).collect()
}

/// An error or a warning, with the lines that lead to it and its notes.
#[derive(Default)]
struct Diagnostic<'a> {
    heading: &'a str,
    lines: Vec<&'a str>,
}

fn split(log: &str) -> Vec<Diagnostic<'_>> {
    let mut diagnostics: Vec<Diagnostic> = Vec::new();
    let mut include_stack = Vec::new();
    for line in log.split_inclusive('\n').filter(|line| !line.contains(" generated when compiling for ")) {
        // Colour codes may come first, and quoted source is indented.
        let text = line.trim_start_matches("\x1b[0m");
        if text.starts_with("In file included from ") {
            include_stack.push(line);
            continue;
        }
        let is_heading = !text.starts_with(' ') && (text.contains("error: ") || text.contains("warning: "));
        if is_heading || diagnostics.is_empty() {
            diagnostics.push(Diagnostic { heading: text, ..Diagnostic::default() });
        }
        if let Some(current) = diagnostics.last_mut() {
            current.lines.extend(include_stack.drain(..).chain([line]));
        }
    }
    diagnostics
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_diagnostic_is_kept_once_with_its_context() {
        let shared =
            "In file included from a.cu:1:\nb.h:2:1: error: bad\n    2 | puts(\"error: x\");\nb.h:1:1: note: here\n";
        let device = format!("{shared}1 error generated when compiling for sm_80.\n");
        let host = format!("a.cu:9:1: warning: odd\n{shared}1 error generated when compiling for host.\n");
        assert_eq!(merge([&device, &host]), format!("{shared}a.cu:9:1: warning: odd\n"));
    }

    #[test]
    fn a_missing_library_is_named() {
        let advised = with_advice("a.cu:1:10: fatal error: 'cusparse.h' file not found\n".to_owned());
        assert!(advised.contains("\nnote: Warploom does not provide cuSPARSE; build without"));
        let advised = with_advice("a.cu:1:10: error: use of undeclared identifier 'cufftXtSetCallback'\n".to_owned());
        assert!(advised.contains("\nnote: Warploom has only the common parts of cuFFT"));
        let advised = with_advice("a.cpp:1:10: fatal error: thrust/sort.h: No such file or directory\n".to_owned());
        assert!(advised.ends_with("\nnote: Thrust comes from the system: sudo apt install libthrust-dev\n"));
        let unrelated = "a.cu:1:10: fatal error: 'mine.h' file not found\n";
        assert_eq!(with_advice(unrelated.to_owned()), unrelated);
    }
}
