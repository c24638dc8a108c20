//! Runs clang, and holds the disk cache, the headers and the device library.
