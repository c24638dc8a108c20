//! The vectoriser, which turns a kernel into LLVM IR.
