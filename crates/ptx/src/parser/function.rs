//! Functions and their statements.

use super::{Bodies, Parsed, Parser};
use crate::ast::{Declaration, Function, Instruction, Operand, Statement};
use crate::lexer::Token;

/// An instruction's modifiers are ticked off in a mask of this many bits.
const MAX_MODIFIERS: usize = u32::BITS as usize;

impl<'a> Parser<'a> {
    pub(super) fn function(&mut self, is_weak: bool) -> Parsed<Function<'a>> {
        let mut function = Function { is_kernel: self.advance() == ".entry", is_weak, ..Function::default() };
        self.skip_attributes()?;
        if !function.is_kernel {
            function.returns = self.parameters()?;
        }
        (function.at, function.name) = (self.at, self.name()?);
        function.params = self.parameters()?;
        self.tuning_directives(&mut function)?;
        if !self.eat(";") {
            function.body = Some(match self.bodies {
                Bodies::Keep => self.scope()?,
                Bodies::Skip => self.skip_braces().map(|()| Vec::new())?,
            });
        }
        Ok(function)
    }

    fn parameters(&mut self) -> Parsed<Vec<Declaration<'a>>> {
        if self.eat("(") { self.list(")", Self::parameter) } else { Ok(Vec::new()) }
    }

    fn tuning_directives(&mut self, function: &mut Function) -> Parsed {
        while self.token == Token::Dotted {
            if self.skip_pragma()? {
                continue;
            }
            let directive = self.advance();
            let numbers = if self.token == Token::Integer { self.separated(Self::number)? } else { Vec::new() };
            let shape = Some(std::array::from_fn(|axis| numbers.get(axis).copied().unwrap_or(1)));
            match directive {
                ".maxntid" => function.max_threads = shape,
                ".reqntid" => function.required_block = shape,
                _ => {}
            }
        }
        Ok(())
    }

    fn scope(&mut self) -> Parsed<Vec<Statement<'a>>> {
        self.expect("{")?;
        let mut statements = Vec::new();
        while !self.eat("}") {
            if self.text == "{" {
                statements.push(Statement::Scope(self.nested(Self::scope)?));
            } else if self.eat(".loc") {
                statements.push(self.location()?);
            } else if self.skip_pragma()? || self.eat(";") {
                continue;
            } else if self.token == Token::Dotted {
                let is_extern = self.linkage() == Some(".extern");
                statements.extend(self.declarations(is_extern)?.into_iter().map(Box::new).map(Statement::Declaration));
            } else {
                statements.extend(self.label_or_instruction()?);
            }
        }
        Ok(statements)
    }

    fn location(&mut self) -> Parsed<Statement<'a>> {
        let (file, line) = (self.number()?, self.number()?);
        self.number::<u32>()?;
        while self.eat(",") {
            match self.name()? {
                "inlined_at" => (0..3).try_for_each(|_| self.number::<u32>().map(drop))?,
                _ if self.eat(".debug_str") && self.text != "+" => {}
                _ => drop(self.operand()?),
            }
        }
        Ok(Statement::Location { file, line })
    }

    fn label_or_instruction(&mut self) -> Parsed<Option<Statement<'a>>> {
        let guard = self.eat("@").then(|| self.guard()).transpose()?;
        let (at, word) = (self.at, self.expect_token(Token::Word, "an instruction")?);
        if guard.is_none() && self.eat(":") {
            return self.labelled(at, word);
        }
        let mut modifiers = Vec::new();
        while self.token == Token::Dotted && modifiers.len() < MAX_MODIFIERS {
            modifiers.push(&self.advance()[1..]);
        }
        let operands = self.list(";", Self::operand)?;
        Ok(Some(Statement::Instruction(Instruction { at, guard, opcode: word, modifiers, operands })))
    }

    fn guard(&mut self) -> Parsed<Operand<'a>> {
        let inverted = self.eat("!");
        let predicate = Operand::Name(self.name()?);
        Ok(if inverted { Operand::Not(Box::new(predicate)) } else { predicate })
    }

    /// What follows `name:`. The hints for indirect calls are dropped, as a call's operands give its signature.
    fn labelled(&mut self, at: usize, name: &'a str) -> Parsed<Option<Statement<'a>>> {
        Ok(match self.text {
            ".callprototype" => self.function(false).map(|_| None)?,
            ".calltargets" | ".branchtargets" => {
                let is_branch = self.advance() == ".branchtargets";
                let labels = self.list(";", Self::name)?;
                is_branch.then_some(Statement::BranchTargets { name, labels })
            }
            _ => Some(Statement::Label { at, name }),
        })
    }
}
