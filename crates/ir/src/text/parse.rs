//! Reads the text form. A value has to be defined above its uses; all other rules are left to [`crate::verify`].

use std::str::FromStr;

use rustc_hash::FxHashMap;

use super::op::{self, entity};
use crate::*;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct ParseError {
    pub line: usize,
    pub message: String,
}

type Parsed<T = ()> = Result<T, ParseError>;

impl FromStr for Module {
    type Err = ParseError;

    fn from_str(text: &str) -> Parsed<Module> {
        let mut module = Module::default();
        let mut lines =
            text.lines().zip(1..).map(|(text, number)| Line { rest: text, number }).filter(|it| !it.is_done());
        while let Some(mut line) = lines.next() {
            if line.eat("file") {
                module.files.push(line.string()?);
            } else if line.eat("kernel") {
                module.kernels.push(line.kernel()?);
            } else if line.eat("address_taken") {
                module.address_taken.push(line.entity("fn")?);
            } else if line.peek().starts_with("var") {
                line.definition_of(module.variables.next_key())?;
                module.variables.push(line.variable()?);
            } else {
                line.definition_of(module.functions.next_key())?;
                module.functions.push(Reader::function(&mut line, &mut lines)?);
            }
            line.finish()?;
        }
        Ok(module)
    }
}

struct Line<'t> {
    rest: &'t str,
    number: usize,
}

impl<'t> Line<'t> {
    /// The next word, string or mark; empty at the end of the line.
    fn peek(&self) -> &'t str {
        let rest = self.rest.trim_start();
        let length = match rest.strip_prefix('"') {
            Some(string) => string.find('"').map_or(rest.len(), |end| end + 2),
            None if rest.starts_with(';') => 0,
            None => {
                rest.find(|c: char| c.is_whitespace() || "(),:={}@;".contains(c)).map_or(rest.len(), |end| end.max(1))
            }
        };
        &rest[..length]
    }

    fn is_done(&self) -> bool {
        self.peek().is_empty()
    }

    fn expected<T>(&self, what: &str) -> Parsed<T> {
        Err(ParseError { line: self.number, message: format!("expected {what}, found `{}`", self.peek()) })
    }

    fn take<T>(&mut self, what: &str, read: impl FnOnce(&'t str) -> Option<T>) -> Parsed<T> {
        let token = self.peek();
        let Some(value) = read(token) else { return self.expected(what) };
        self.rest = &self.rest.trim_start()[token.len()..];
        Ok(value)
    }

    fn expect(&mut self, text: &str) -> Parsed {
        self.take(&format!("`{text}`"), |token| (token == text).then_some(()))
    }

    fn eat(&mut self, text: &str) -> bool {
        self.peek() == text && self.expect(text).is_ok()
    }

    fn finish(&self) -> Parsed {
        if self.is_done() { Ok(()) } else { self.expected("the end of the line") }
    }

    fn number<T: FromStr>(&mut self) -> Parsed<T> {
        self.take("a number", |token| token.parse().ok())
    }

    fn number_after<T: FromStr>(&mut self, word: &str) -> Parsed<T> {
        self.expect(word)?;
        self.number()
    }

    fn entity<E: EntityRef>(&mut self, prefix: &str) -> Parsed<E> {
        self.take(&format!("`{prefix}` and a number"), |token| entity(prefix, token))
    }

    fn definition_of(&mut self, id: impl ToString) -> Parsed {
        self.expect(&id.to_string())?;
        self.expect("=")
    }

    fn ty(&mut self) -> Parsed<Type> {
        self.take("a type", Type::from_name)
    }

    fn string(&mut self) -> Parsed<String> {
        self.take("a string", |token| {
            let mut parts = token.strip_prefix('"')?.strip_suffix('"')?.split('%');
            let mut bytes = parts.next()?.as_bytes().to_vec();
            for part in parts {
                let (escape, plain) = part.split_at_checked(2)?;
                bytes.extend(hex_bytes(escape)?.into_iter().chain(plain.bytes()));
            }
            String::from_utf8(bytes).ok()
        })
    }

    fn location(&mut self) -> Parsed<Location> {
        if self.eat("@") {
            Ok(Location { file: self.number()?, line: self.number_after(":")? })
        } else {
            Ok(Location::default())
        }
    }

    /// Any number of items with commas between them.
    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while if items.is_empty() { !matches!(self.peek(), "" | ")" | "@") } else { self.eat(",") } {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// A list in parentheses, which may be left out if it is empty.
    fn parenthesised<T>(&mut self, item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        if !self.eat("(") {
            return Ok(Vec::new());
        }
        let items = self.list(item)?;
        self.expect(")").map(|()| items)
    }

    fn typed_name(&mut self) -> Parsed<(&'t str, Type)> {
        let name = self.take("a value", |token| entity::<Value>("v", token).map(|_| token))?;
        self.expect(":")?;
        Ok((name, self.ty()?))
    }

    fn variable(&mut self) -> Parsed<Variable> {
        let mut variable = Variable {
            space: self.take("a space", Space::from_name)?,
            name: self.string()?,
            bytes: self.number_after("bytes")?,
            align: self.number_after("align")?,
            is_extern: self.eat("extern"),
            initial: if self.eat("initial") { self.take("hex digits", hex_bytes)? } else { Vec::new() },
            relocations: Vec::new(),
        };
        while self.eat("relocation") {
            let relocation = Relocation { offset: self.number()?, target: self.entity("var")?, addend: self.number()? };
            variable.relocations.push(relocation);
        }
        Ok(variable)
    }

    fn kernel(&mut self) -> Parsed<Kernel> {
        let (function, mut params) = (self.entity("fn")?, Vec::new());
        while self.eat("param") {
            params.push(KernelParam { offset: self.number()?, bytes: self.number()?, is_pointer: self.eat("pointer") });
        }
        let max_threads = self.eat("max_threads").then(|| self.number()).transpose()?;
        let required_block =
            if self.eat("required_block") { Some([self.number()?, self.number()?, self.number()?]) } else { None };
        Ok(Kernel { function, params, max_threads, required_block })
    }
}

fn hex_bytes(digits: &str) -> Option<Vec<u8>> {
    (0..digits.len()).step_by(2).map(|start| u8::from_str_radix(digits.get(start..start + 2)?, 16).ok()).collect()
}

fn constant(token: &str) -> Option<(Type, u64)> {
    let (number, ty) = token.split_once('_')?;
    let bits = match number.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok()?,
        None => number.parse::<i64>().ok()? as u64,
    };
    Some((Type::from_name(ty)?, bits))
}

struct Reader<'t> {
    func: Function,
    block: Block,
    /// The first block that is named is the entry.
    blocks: FxHashMap<Block, Block>,
    values: FxHashMap<&'t str, Value>,
}

impl<'t> Reader<'t> {
    fn function(header: &mut Line<'t>, lines: &mut impl Iterator<Item = Line<'t>>) -> Parsed<Function> {
        header.expect("function")?;
        let mut func = Function::new(header.string()?);
        header.expect("->")?;
        func.returns = header.parenthesised(Line::ty)?;
        header.expect("{")?;
        let mut reader =
            Reader { func, block: Function::ENTRY, blocks: FxHashMap::default(), values: FxHashMap::default() };
        for mut line in lines {
            if line.eat("}") {
                return line.finish().map(|()| reader.func);
            }
            reader.line(&mut line)?;
            line.finish()?;
        }
        Err(ParseError { line: header.number, message: "the function has no end".to_owned() })
    }

    fn line(&mut self, line: &mut Line<'t>) -> Parsed {
        if line.eat("refusal") {
            self.func.refusal = Some(Refusal { what: line.string()?, location: line.location()? });
        } else if entity::<Slot>("slot", line.peek()).is_some() {
            line.definition_of(self.func.slots.next_key())?;
            self.func.slots.push(SlotData { bytes: line.number_after("bytes")?, align: line.number_after("align")? });
        } else if entity::<Block>("block", line.peek()).is_some() {
            self.block = self.block(line)?;
            for (name, ty) in line.parenthesised(Line::typed_name)? {
                self.values.insert(name, self.func.add_param(self.block, ty));
            }
            line.expect(":")?;
        } else if let Some(terminator) = self.terminator(line)? {
            let data = &mut self.func.blocks[self.block];
            (data.terminator, data.location) = (terminator, line.location()?);
        } else {
            self.inst(line)?;
        }
        Ok(())
    }

    fn inst(&mut self, line: &mut Line<'t>) -> Parsed {
        let has_results = entity::<Value>("v", line.peek()).is_some();
        let results = if has_results { line.list(Line::typed_name)? } else { Vec::new() };
        if has_results {
            line.expect("=")?;
        }
        let (names, types): (Vec<_>, Vec<_>) = results.into_iter().unzip();
        let (op, args) = (line.take("an operation", op::from_name)?, line.list(|line| self.value(line))?);
        let mut builder = Builder { func: &mut self.func, block: self.block, location: line.location()? };
        self.values.extend(names.into_iter().zip(builder.inst(op, &args, &types)));
        Ok(())
    }

    fn terminator(&mut self, line: &mut Line<'t>) -> Parsed<Option<Terminator>> {
        Ok(Some(if line.eat("jump") {
            Terminator::Jump(self.edge(line)?)
        } else if line.eat("branch") {
            let condition = self.value(line)?;
            let mut next_edge = || line.expect(",").and_then(|()| self.edge(line));
            Terminator::Branch(condition, [next_edge()?, next_edge()?])
        } else if line.eat("return") {
            Terminator::Return(line.list(|line| self.value(line))?.into())
        } else if line.eat("exit") {
            Terminator::Exit
        } else {
            return Ok(line.eat("trap").then_some(Terminator::Trap));
        }))
    }

    fn edge(&mut self, line: &mut Line<'t>) -> Parsed<Edge> {
        Ok(Edge { target: self.block(line)?, args: line.parenthesised(|line| self.value(line))?.into() })
    }

    fn block(&mut self, line: &mut Line<'t>) -> Parsed<Block> {
        let is_first = self.blocks.is_empty();
        let entry = self.blocks.entry(line.entity("block")?);
        Ok(*entry.or_insert_with(|| if is_first { Function::ENTRY } else { self.func.add_block() }))
    }

    fn value(&mut self, line: &mut Line<'t>) -> Parsed<Value> {
        line.take("a constant or a value that is defined above", |token| match constant(token) {
            Some((ty, bits)) => Some(self.func.constant(ty, bits)),
            None => self.values.get(token).copied(),
        })
    }
}
