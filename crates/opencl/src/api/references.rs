//! `clRetain*` and `clRelease*`, which are alike for all types.

use std::sync::Arc;

use crate::error::Result;
use crate::objects::handle::{self, Object};

pub fn retain<T: Object>(object: Arc<T>) -> Result {
    handle::retain(object);
    Ok(())
}

pub fn release<T: Object>(object: Arc<T>) -> Result {
    handle::release(&object)
}
