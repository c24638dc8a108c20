//! A folder that is laid out as a CUDA toolkit, for build tools that look for one. It holds links and scripts.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use warploom_toolchain::{Context, Key, Result, Store};

/// Under this name, the command is `warploom cc`.
pub const COMPILER_NAME: &str = "nvcc";
/// Warploom's one library stands for these. A program that uses one that it lacks is stopped at the header.
#[rustfmt::skip]
pub const LIBRARIES: &[&str] = &[
    "cuda", "cudart", "cudadevrt", "culibos", "cublas", "cublasLt", "curand", "cufft", "cusparse", "cusolver", "cudnn",
    "nvrtc", "nvToolsExt", "nvjpeg", "nvJitLink", "nppc", "nppial", "nppicc", "nppidei", "nppif", "nppig", "nppim",
    "nppist", "nppisu", "nppitc", "npps", "nvidia-ml",
];
/// CUDA 12 keeps these folders beside its other headers, and CUDA 13 under `cccl`. They come from the system.
const SYSTEM_HEADERS: [&str; 4] = ["cub", "cuda", "nv", "thrust"];
/// The one architecture that device code is compiled for.
pub const ARCHITECTURE: u32 = 80;

pub struct Toolkit {
    pub root: PathBuf,
}

impl Toolkit {
    pub fn around(library: &Path) -> Result<Self> {
        let (store, executable) = (Store::open(), std::env::current_exe().context("find Warploom's own executable")?);
        // Asking for the headers keeps them in the store. The library holds them too, so its path changes with them.
        let headers = store.device_folder("cuda")?;
        let root = store.item("toolkit", Key::new("toolkit").with_all([&*executable, library]), |root| {
            Self { root: root.to_owned() }.fill(&executable, &headers, library).on_path("write to", root)
        })?;
        Ok(Self { root })
    }

    pub fn commands(&self) -> PathBuf {
        self.root.join("bin")
    }

    pub fn headers(&self) -> PathBuf {
        self.root.join("include")
    }

    pub fn libraries(&self) -> PathBuf {
        self.root.join("lib64")
    }

    fn fill(&self, executable: &Path, headers: &Path, library: &Path) -> io::Result<()> {
        use std::os::unix::fs::{PermissionsExt, symlink};
        [self.commands(), self.libraries(), self.headers().join("cccl"), self.root.join("nvvm/libdevice")]
            .iter()
            .try_for_each(fs::create_dir_all)?;
        symlink(executable, self.commands().join(COMPILER_NAME))?;
        let query = self.commands().join("__nvcc_device_query");
        fs::write(&query, format!("#!/bin/sh\nprintf {ARCHITECTURE}\n"))?;
        fs::set_permissions(query, fs::Permissions::from_mode(0o755))?;
        for entry in fs::read_dir(headers)? {
            let name = entry?.file_name();
            symlink(headers.join(&name), self.headers().join(name))?;
        }
        for name in SYSTEM_HEADERS {
            for folder in [self.headers(), self.headers().join("cccl")] {
                symlink(Path::new("/usr/include").join(name), folder.join(name))?;
            }
        }
        symlink("lib64", self.root.join("lib"))?;
        symlink(".", self.libraries().join("stubs"))?;
        // A process must have one runtime, so each static library is a linker script that names the shared one.
        let script = [b"INPUT(\"", library.as_os_str().as_bytes(), b"\")\n"].concat();
        let file = |name: &str| self.libraries().join(name);
        for name in LIBRARIES {
            symlink(library, file(&format!("lib{name}.so")))?;
            fs::write(file(&format!("lib{name}.a")), &script)?;
            fs::write(file(&format!("lib{name}_static.a")), &script)?;
        }
        symlink(library, file(warploom_toolchain::store::LIBRARY_FILE))
    }

    /// What `nvcc -v` prints, as far as CMake reads it: the folders, the architecture and a link command.
    pub fn describe(&self, linker: &Path) -> String {
        let [root, headers, libraries, linker] =
            [&self.root, &self.headers(), &self.libraries(), linker].map(|path| path.display().to_string());
        format!(
            "#$ TOP={root}\n#$ NVVMIR_LIBRARY_DIR={root}/nvvm/libdevice\n#$ INCLUDES=\"-I{headers}\"\n\
             #$ LIBRARIES= \"-L{libraries}\"\n#$ device code: -arch compute_{ARCHITECTURE}\n\
             #$ {linker} a.o -o a.out \"-L{libraries}\" -lcudadevrt -lcudart_static\n"
        )
    }
}
