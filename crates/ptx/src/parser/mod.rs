//! From text to [`crate::ast`]. The grammar knows no opcode, so that any instruction parses.

mod declaration;
mod function;
mod operand;

use logos::{Lexer, Logos};

use crate::ast::Module;
use crate::error::Flaw;
use crate::lexer::{self, Token};

/// How deep scopes, lists and expressions may nest.
const MAX_DEPTH: u32 = 128;

type Parsed<T = ()> = Result<T, Flaw>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bodies {
    Keep,
    /// Each body is left empty.
    Skip,
}

pub fn parse(text: &str, bodies: Bodies) -> Parsed<Module<'_>> {
    let mut parser = Parser { lexer: Token::lexer(text), token: Token::End, text: "", at: 0, depth: 0, bodies };
    parser.advance();
    parser.module()
}

struct Parser<'a> {
    lexer: Lexer<'a, Token>,
    /// The next token, with its text and place.
    token: Token,
    text: &'a str,
    at: usize,
    depth: u32,
    bodies: Bodies,
}

impl<'a> Parser<'a> {
    fn module(&mut self) -> Parsed<Module<'a>> {
        self.expect(".version")?;
        self.expect_token(Token::Decimal, "a version")?;
        let mut module = Module::default();
        while self.token != Token::End {
            if self.eat(".target") {
                self.separated(Self::name)?;
            } else if self.eat(".address_size") {
                self.expect("64")?;
            } else if self.eat(".file") {
                module.files.push(self.file()?);
            } else if self.eat(".section") {
                self.advance();
                self.skip_braces()?;
            } else if self.eat(".alias") {
                module.aliases.push(self.alias()?);
            } else if !self.skip_pragma()? && !self.eat(";") {
                self.definition(&mut module)?;
            }
        }
        Ok(module)
    }

    fn definition(&mut self, module: &mut Module<'a>) -> Parsed {
        let linkage = self.linkage();
        if matches!(self.text, ".entry" | ".func") {
            module.functions.push(self.function(linkage == Some(".weak"))?);
        } else {
            module.variables.extend(self.declarations(linkage == Some(".extern"))?);
        }
        Ok(())
    }

    fn linkage(&mut self) -> Option<&'a str> {
        matches!(self.text, ".visible" | ".extern" | ".weak" | ".common").then(|| self.advance())
    }

    fn file(&mut self) -> Parsed<(u32, String)> {
        let number = self.number()?;
        let mut path = lexer::string_value(self.expect_token(Token::String, "a file name")?);
        if self.token == Token::String {
            path = format!("{path}/{}", lexer::string_value(self.advance()));
        }
        while self.eat(",") {
            self.number::<u64>()?;
        }
        Ok((number, path))
    }

    fn alias(&mut self) -> Parsed<(&'a str, &'a str)> {
        let alias = self.name()?;
        self.expect(",")?;
        let target = self.name()?;
        self.expect(";")?;
        Ok((alias, target))
    }

    fn skip_pragma(&mut self) -> Parsed<bool> {
        let found = self.eat(".pragma");
        if found {
            self.separated(|parser| parser.expect_token(Token::String, "a string"))?;
            self.expect(";")?;
        }
        Ok(found)
    }

    fn skip_braces(&mut self) -> Parsed {
        self.expect("{")?;
        let mut open = 1usize;
        while open > 0 {
            if self.token == Token::End {
                return self.expected("`}`");
            }
            match self.advance() {
                "{" => open += 1,
                "}" => open -= 1,
                _ => {}
            }
        }
        Ok(())
    }

    /// Moves past the next token, and gives its text.
    fn advance(&mut self) -> &'a str {
        self.token = self.lexer.next().map_or(Token::End, |token| token.unwrap_or(Token::Stray));
        self.at = self.lexer.span().start;
        std::mem::replace(&mut self.text, self.lexer.slice())
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.text == text;
        if found {
            self.advance();
        }
        found
    }

    fn expect(&mut self, text: &str) -> Parsed {
        if self.eat(text) { Ok(()) } else { self.expected(&format!("`{text}`")) }
    }

    fn expect_token(&mut self, token: Token, what: &str) -> Parsed<&'a str> {
        if self.token == token { Ok(self.advance()) } else { self.expected(what) }
    }

    fn expected<T>(&self, what: &str) -> Parsed<T> {
        let found = match self.token {
            Token::End => "the end of the text".to_owned(),
            _ => format!("`{}`", self.text.chars().take(40).collect::<String>().escape_debug()),
        };
        Err(Flaw::new(self.at, format!("expected {what}, found {found}")))
    }

    fn name(&mut self) -> Parsed<&'a str> {
        self.expect_token(Token::Word, "a name")
    }

    fn number<T: TryFrom<u64>>(&mut self) -> Parsed<T> {
        let at = self.at;
        let value = lexer::integer_value(self.expect_token(Token::Integer, "a number")?);
        value.and_then(|value| value.try_into().ok()).ok_or_else(|| Flaw::new(at, "the number is out of range"))
    }

    /// One or more items with commas between them.
    fn separated<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        loop {
            items.push(item(self)?);
            if !self.eat(",") {
                return Ok(items);
            }
        }
    }

    /// Any number of items, and then `end`.
    fn list<T>(&mut self, end: &str, item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let items = if self.text == end { Vec::new() } else { self.separated(item)? };
        self.expect(end)?;
        Ok(items)
    }

    fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_DEPTH {
            return Err(Flaw::new(self.at, format!("nesting is deeper than the limit of {MAX_DEPTH}")));
        }
        self.depth += 1;
        let result = inner(self);
        self.depth -= 1;
        result
    }
}
