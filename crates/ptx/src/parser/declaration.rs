//! Declarations of registers, variables and parameters.

use smallvec::SmallVec;

use super::{Parsed, Parser};
use crate::ast::{Declaration, Storage};
use crate::error::Flaw;
use crate::scalar::Scalar;

const MAX_ALIGNMENT: u32 = 1 << 24;
const MAX_DIMENSIONS: usize = 32;
const OPAQUE_TYPES: [&str; 4] = ["b128", "texref", "samplerref", "surfref"];

impl<'a> Parser<'a> {
    /// One statement, which may declare several names.
    pub(super) fn declarations(&mut self, is_extern: bool) -> Parsed<Vec<Declaration<'a>>> {
        let head = Declaration { is_extern, ..self.head()? };
        let declarations = self.separated(|parser| {
            let declaration = parser.declarator(head.clone())?;
            let initialiser = parser.eat("=").then(|| parser.operand()).transpose()?;
            Ok(Declaration { initialiser, ..declaration })
        })?;
        self.expect(";")?;
        Ok(declarations)
    }

    pub(super) fn parameter(&mut self) -> Parsed<Declaration<'a>> {
        if !matches!(self.text, ".param" | ".reg") {
            return self.expected("`.param` or `.reg`");
        }
        let head = self.head()?;
        self.declarator(head)
    }

    /// All that comes before the name.
    fn head(&mut self) -> Parsed<Declaration<'a>> {
        self.skip_attributes()?;
        let mut head = Declaration {
            at: self.at,
            name: "",
            storage: self.storage()?,
            type_name: "",
            components: 1,
            align: None,
            is_extern: false,
            is_pointer: false,
            count: None,
            dimensions: SmallVec::new(),
            initialiser: None,
        };
        loop {
            self.skip_attributes()?;
            let Some(word) = self.text.strip_prefix('.') else { break };
            match word {
                "align" => {
                    // After `.ptr` it describes what the parameter points at.
                    let align = self.alignment()?;
                    head.align = if head.is_pointer { head.align } else { Some(align) };
                    continue;
                }
                "v2" => head.components = 2,
                "v4" => head.components = 4,
                "ptr" => head.is_pointer = true,
                "global" | "const" | "shared" | "local" if head.is_pointer => {}
                _ if Scalar::from_name(word).is_some() || OPAQUE_TYPES.contains(&word) => head.type_name = word,
                _ => return self.expected("a type"),
            }
            self.advance();
        }
        if head.type_name.is_empty() { self.expected("a type") } else { Ok(head) }
    }

    fn storage(&mut self) -> Parsed<Storage> {
        let storage = match self.text {
            ".reg" => Storage::Register,
            ".global" => Storage::Global,
            ".const" => Storage::Const,
            ".shared" | ".shared::cta" => Storage::Shared,
            ".local" => Storage::Local,
            ".param" => Storage::Param,
            _ => return self.expected("a declaration"),
        };
        self.advance();
        Ok(storage)
    }

    fn alignment(&mut self) -> Parsed<u32> {
        self.advance();
        let (at, align) = (self.at, self.number::<u32>()?);
        if align.is_power_of_two() && align <= MAX_ALIGNMENT {
            return Ok(align);
        }
        Err(Flaw::new(at, format!("an alignment must be a power of two up to {MAX_ALIGNMENT}")))
    }

    pub(super) fn skip_attributes(&mut self) -> Parsed {
        if self.eat(".attribute") {
            self.expect("(")?;
            self.list(")", |parser| {
                parser.advance();
                parser.eat("(").then(|| parser.list(")", Self::operand)).transpose()
            })?;
        }
        Ok(())
    }

    fn declarator(&mut self, mut declaration: Declaration<'a>) -> Parsed<Declaration<'a>> {
        (declaration.at, declaration.name) = (self.at, self.name()?);
        if self.eat("<") {
            declaration.count = Some(self.number()?);
            self.expect(">")?;
        }
        while declaration.dimensions.len() < MAX_DIMENSIONS && self.eat("[") {
            declaration.dimensions.push(if self.text == "]" { 0 } else { self.integer()? as u64 });
            self.expect("]")?;
        }
        Ok(declaration)
    }
}
