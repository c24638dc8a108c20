//! Lets a checker learn of the program's failed calls, and of why they failed. Without one, all of it costs nothing.
//!
//! Code that refuses a call notes the cause with [`explain`]. The API's one wrapper then passes it on in [`failed`].

use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::sync::{Arc, OnceLock};

use crate::activity::Busy;
use crate::{Address, Error, Fault};

pub trait CallWatcher: Send + Sync {
    /// Comes on the program's thread, inside the call.
    fn failed(&self, failure: Failure);

    /// The API's rules forbid host code to touch the allocation at `address`.
    fn forbidden_to_host(&self, address: Address);
}

pub struct Failure<'a> {
    pub call: &'a str,
    /// Such as `cudaErrorInvalidValue`.
    pub status: &'a str,
    /// The kernel that the call was to launch.
    pub kernel: Option<String>,
    pub cause: Cause,
}

#[derive(Default)]
pub struct Cause {
    /// In the user's terms.
    pub text: String,
    pub remedy: Option<&'static str>,
    /// The pointer that is to blame.
    pub address: Option<Address>,
    /// The call only passes on what happened to a kernel.
    pub fault: Option<Arc<Fault>>,
}

impl Cause {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn with_remedy(self, remedy: &'static str) -> Self {
        Self { remedy: Some(remedy), ..self }
    }

    pub fn about(self, address: Address) -> Self {
        Self { address: Some(address), ..self }
    }
}

impl From<&Error> for Cause {
    fn from(error: &Error) -> Self {
        let fault = if let Error::Fault(fault) = error { Some(fault.clone()) } else { None };
        let remedy = if let Error::InvalidLaunch(launch) = error { launch.remedy() } else { None };
        Self { fault, remedy, ..Self::new(error.to_string()) }
    }
}

/// What is known of the call in progress.
#[derive(Default)]
struct Notes {
    kernel: Option<String>,
    cause: Option<Cause>,
    is_answer: bool,
}

static WATCHER: OnceLock<Arc<dyn CallWatcher>> = OnceLock::new();

thread_local! {
    /// Never dropped, so that it serves exit handlers too.
    static NOTES: ManuallyDrop<RefCell<Notes>> = ManuallyDrop::default();
}

/// The first watcher stays for the life of the process.
pub fn watch(watcher: Arc<dyn CallWatcher>) {
    WATCHER.get_or_init(|| watcher);
}

pub fn watcher() -> Option<&'static dyn CallWatcher> {
    WATCHER.get().map(Arc::as_ref)
}

fn note(change: impl FnOnce(&mut Notes)) {
    if watcher().is_some() {
        NOTES.with(|notes| change(&mut notes.borrow_mut()));
    }
}

/// A call starts, and lasts until the result is dropped.
#[must_use]
pub fn begin() -> Busy {
    note(|notes| *notes = Notes::default());
    Busy::in_call()
}

/// Why the call in progress will fail. The last word counts.
pub fn explain(cause: impl FnOnce() -> Cause) {
    let cause = watcher().map(|_| cause());
    note(|notes| notes.cause = cause);
}

/// The error that the call in progress will give is the usual way to learn that the device lacks something.
pub fn answer_no() {
    note(|notes| notes.is_answer = true);
}

/// The call in progress will fail to launch `kernel`. Gives whether anyone will hear of it this way.
pub fn refuse_launch(kernel: &str, cause: Cause) -> bool {
    note(|notes| (notes.kernel, notes.cause) = (Some(kernel.into()), Some(cause)));
    watcher().is_some()
}

/// The call in progress has failed. `describe` gives its name, its status's name, and what that means in general.
pub fn failed(describe: impl FnOnce() -> [&'static str; 3]) {
    if let Some(watcher) = watcher()
        && let Notes { kernel, cause, is_answer: false } = NOTES.with(|notes| notes.take())
    {
        let [call, status, meaning] = describe();
        watcher.failed(Failure { call, status, kernel, cause: cause.unwrap_or_else(|| Cause::new(meaning)) });
    }
}
