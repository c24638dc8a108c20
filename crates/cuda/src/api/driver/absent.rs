//! Functions that programs load along with the others. Calling one is an error that names it.

use warploom_runtime::report;

use super::at_any_time;
use crate::api::prelude::*;

fn refuse(function: &str, feature: &str) -> Result {
    report(format_args!("{function} failed: Warploom does not provide {feature}"));
    Err(cudaErrorNotSupported)
}

macro_rules! absent {
    ($($feature:literal: $($name:ident)*;)*) => {$($(
        #[apply(at_any_time)]
        fn $name() -> Result {
            refuse(stringify!($name), $feature)
        }
    )*)*};
}

absent! {
    "graphics interoperation":
        cuGLCtxCreate cuGraphicsGLRegisterBuffer cuGraphicsGLRegisterImage cuGraphicsUnregisterResource
        cuGraphicsMapResources cuGraphicsUnmapResources cuGraphicsResourceSetMapFlags
        cuGraphicsResourceGetMappedPointer cuGraphicsResourceGetMappedPointer_v2 cuGraphicsSubResourceGetMappedArray;
    "NVIDIA's profiler; use `warploom profile`": cuProfilerInitialize;
}
