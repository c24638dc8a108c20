//! Access to a program's OpenGL objects.
//!
//! A thread of the driver's own holds a second OpenGL context, which shares objects with the program's. So the
//! program's bindings and errors stay as they are, and any thread can ask for a copy. No library of OpenGL is loaded
//! before a program names one of its contexts.

mod egl;
mod formats;
mod functions;
mod glx;
mod objects;

use std::ffi::{CStr, c_void};
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::thread::{self, JoinHandle};

use functions::Gl;
pub use objects::{Contents, Object, Target};

/// The program's context and display. They are addresses, because they only pass from thread to thread.
#[derive(Clone, Copy)]
pub struct Handles {
    pub system: System,
    pub display: usize,
    pub context: usize,
}

#[derive(Clone, Copy)]
pub enum System {
    Egl,
    Glx,
}

#[derive(Debug, thiserror::Error)]
pub enum JoinError {
    #[error("CL_GL_CONTEXT_KHR is not an OpenGL context of that display")]
    NoSuchContext,
    #[error("{0} failed to give an OpenGL 3.2 context that shares the program's objects")]
    Refused(&'static str),
    #[error("{0}")]
    Library(#[from] libloading::Error),
    #[error("OpenGL has no function {0}")]
    Missing(&'static str),
    #[error("no thread can be started: {0}")]
    Thread(#[from] std::io::Error),
}

/// The driver's own context in EGL or GLX.
trait Window: Send + Sync {
    fn address_of(&self, function: &CStr) -> *const c_void;
    /// Whether the calling thread has any context of this system.
    fn is_any_current(&self) -> bool;
    /// Whether the calling thread, which is not the driver's, can tell that the display is still open.
    fn is_display_open(&self) -> bool;
    /// Runs on the driver's thread.
    fn destroy(&self);
}

type Job = Box<dyn FnOnce() + Send>;

pub struct ShareGroup {
    gl: Gl,
    window: Arc<dyn Window>,
    /// Taken at the end.
    worker: Option<(Sender<Job>, JoinHandle<()>)>,
}

impl ShareGroup {
    /// # Safety
    /// A display of GLX is open, and no other thread uses it during the call.
    pub unsafe fn join(handles: Handles) -> Result<Self, JoinError> {
        let (jobs, inbox) = mpsc::channel::<Job>();
        let thread =
            thread::Builder::new().name("warploom-gl".into()).spawn(|| inbox.into_iter().for_each(|job| job()))?;
        let (window, gl) = ask(&jobs, move || {
            let window: Arc<dyn Window> = match handles.system {
                System::Egl => Arc::new(egl::Context::sharing(handles)?),
                // SAFETY: the caller's promise; it waits for this.
                System::Glx => Arc::new(unsafe { glx::Context::sharing(handles) }?),
            };
            let gl = Gl::bind(|name| window.address_of(name)).inspect_err(|_| window.destroy())?;
            gl.pack_tightly();
            Ok::<_, JoinError>((window, gl))
        })?;
        Ok(Self { gl, window, worker: Some((jobs, thread)) })
    }

    /// Runs `job` in the driver's context, and waits for it.
    pub fn run<T: Send + 'static>(&self, job: impl FnOnce(&Gl) -> T + Send + 'static) -> T {
        let (gl, (jobs, _)) = (self.gl, self.worker.as_ref().expect("the worker lives as long as the group"));
        ask(jobs, move || job(&gl))
    }

    /// Whether the calling thread draws with OpenGL.
    pub fn is_caller_drawing(&self) -> bool {
        self.window.is_any_current()
    }

    /// Waits for the calling thread's own OpenGL commands, which another context would not see before.
    pub fn finish_callers_commands(&self) {
        if self.is_caller_drawing() {
            self.gl.finish();
        }
    }
}

fn ask<T: Send + 'static>(jobs: &Sender<Job>, job: impl FnOnce() -> T + Send + 'static) -> T {
    let (answer, answered) = mpsc::sync_channel(1);
    let sent = jobs.send(Box::new(move || drop(answer.send(job()))));
    sent.ok().and_then(|()| answered.recv().ok()).expect("the worker answers every job")
}

impl Drop for ShareGroup {
    /// A context whose display may have been closed is left alone.
    fn drop(&mut self) {
        if self.window.is_display_open() {
            let window = self.window.clone();
            self.run(move |_| window.destroy());
        }
        if let Some((jobs, thread)) = self.worker.take() {
            drop(jobs);
            _ = thread.join();
        }
    }
}
