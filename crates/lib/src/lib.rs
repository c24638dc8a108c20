//! The one shared library, which exports every API.
