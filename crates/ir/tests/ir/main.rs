mod files;
mod promotion;
mod text;
mod verifier;

use warploom_ir::{EntityRef, FuncId, Module, verify};

fn parse(text: &str) -> Module {
    let module = text.parse().unwrap_or_else(|error| panic!("{error}\n{text}"));
    verify(&module).unwrap_or_else(|error| panic!("{error}\n{text}"));
    module
}

fn first() -> FuncId {
    FuncId::new(0)
}
