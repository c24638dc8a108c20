//! Completes the phi nodes, drops what is dead, and prints the module.

use std::fmt::{self, Display, Write};

use super::{Code, Definition, Element, Label, ModuleText, Ty};

/// The weights of a branch that nearly always goes the first way.
const METADATA: &str = "!0 = !{!\"branch_weights\", i32 1000, i32 1}\n";

impl Display for ModuleText {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.functions)?;
        for (number, entries) in self.tables.iter().enumerate() {
            let listed: Vec<String> = entries.iter().map(|entry| format!("i64 {entry}")).collect();
            writeln!(f, "@table{number} = private constant [{} x i64] [{}]", entries.len(), listed.join(", "))?;
        }
        self.declarations.iter().try_for_each(|declaration| writeln!(f, "declare {declaration}"))?;
        f.write_str(METADATA)
    }
}

impl Code {
    /// `signature` is what stands between `define` and the body.
    pub fn finish(mut self, signature: &str) -> ModuleText {
        let predecessors = self.drop_unreachable_blocks();
        while let Some((block, var, phi)) = self.open_phis.pop() {
            let inputs =
                predecessors[block.0 as usize].iter().map(|&source| (source, self.value_in(source, var))).collect();
            self.definitions[phi as usize].1 = Definition::Phi(inputs);
        }
        self.remove_trivial_phis();
        let live = self.find_live();

        let mut text = format!("define {signature} {{\n");
        for (position, label) in self.layout.iter().enumerate() {
            _ = writeln!(text, "b{}:", label.0);
            self.allocas.iter().filter(|_| position == 0).for_each(|alloca| _ = writeln!(text, "  {alloca}"));
            let block = &self.blocks[label.0 as usize];
            let ids = block.phis.iter().chain(block.instructions.iter().map(|(id, _)| id));
            ids.filter(|&&id| live[id as usize]).for_each(|&id| self.print(&mut text, id));
        }
        self.module.functions += &text;
        self.module.functions += "}\n";
        self.module
    }

    /// Returns each block's predecessors, once for each edge.
    fn drop_unreachable_blocks(&mut self) -> Vec<Vec<Label>> {
        let mut predecessors = vec![Vec::new(); self.blocks.len()];
        let mut pending = vec![Label(0)];
        while let Some(block) = pending.pop() {
            for &successor in &self.blocks[block.0 as usize].successors {
                let sources = &mut predecessors[successor.0 as usize];
                pending.extend(sources.is_empty().then_some(successor));
                sources.push(block);
            }
        }
        self.layout.retain(|label| label.0 == 0 || !predecessors[label.0 as usize].is_empty());
        predecessors
    }

    fn resolve(&self, mut id: u32) -> u32 {
        while let Definition::Alias(target) = self.definitions[id as usize].1 {
            id = target;
        }
        id
    }

    fn remove_trivial_phis(&mut self) {
        let phis: Vec<u32> =
            self.layout.iter().flat_map(|label| &self.blocks[label.0 as usize].phis).copied().collect();
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &phi in &phis {
                let Definition::Phi(inputs) = &self.definitions[phi as usize].1 else { continue };
                let mut others = inputs.iter().map(|&(_, input)| self.resolve(input)).filter(|&input| input != phi);
                let replacement = match others.next() {
                    None => Definition::Literal("undef".into()),
                    Some(first) if others.all(|other| self.are_same(first, other)) => Definition::Alias(first),
                    Some(_) => continue,
                };
                self.definitions[phi as usize].1 = replacement;
                changed = true;
            }
        }
    }

    fn are_same(&self, a: u32, b: u32) -> bool {
        match (&self.definitions[a as usize].1, &self.definitions[b as usize].1) {
            (Definition::Integer(a), Definition::Integer(b)) => a == b,
            (Definition::Literal(a), Definition::Literal(b)) => a == b,
            _ => a == b,
        }
    }

    fn find_live(&self) -> Vec<bool> {
        let instructions = self.layout.iter().flat_map(|label| &self.blocks[label.0 as usize].instructions);
        let mut pending: Vec<u32> = instructions.filter(|(_, has_effect)| *has_effect).map(|&(id, _)| id).collect();
        let mut live = vec![false; self.definitions.len()];
        while let Some(id) = pending.pop().map(|id| self.resolve(id)) {
            if !std::mem::replace(&mut live[id as usize], true) {
                match &self.definitions[id as usize].1 {
                    Definition::Instruction(text) => pending.extend(pieces(text).filter_map(|(_, operand)| operand)),
                    Definition::Phi(inputs) => pending.extend(inputs.iter().map(|&(_, input)| input)),
                    _ => {}
                }
            }
        }
        live
    }

    fn print(&self, out: &mut String, id: u32) {
        match &self.definitions[id as usize] {
            (ty, Definition::Instruction(text)) => {
                _ = if ty.is_some() { write!(out, "  %v{id} = ") } else { write!(out, "  ") };
                for (piece, operand) in pieces(text) {
                    out.push_str(piece);
                    operand.into_iter().for_each(|operand| self.print_operand(out, operand));
                }
            }
            (Some(ty), Definition::Phi(inputs)) => {
                _ = write!(out, "  %v{id} = phi {ty}");
                for (index, (source, input)) in inputs.iter().enumerate() {
                    out.push_str(if index == 0 { " [" } else { ", [" });
                    self.print_operand(out, *input);
                    _ = write!(out, ", %b{}]", source.0);
                }
            }
            _ => return,
        }
        out.push('\n');
    }

    fn print_operand(&self, out: &mut String, id: u32) {
        let id = self.resolve(id);
        _ = match &self.definitions[id as usize] {
            (_, Definition::Literal(text)) => write!(out, "{text}"),
            (Some(ty), Definition::Integer(bits)) if ty.lanes > 1 => {
                write!(out, "splat ({} {})", ty.scalar(), scalar_constant(*ty, *bits))
            }
            (Some(ty), Definition::Integer(bits)) => write!(out, "{}", scalar_constant(*ty, *bits)),
            (Some(ty), Definition::Integers(lanes)) => {
                let listed: Vec<String> = lanes.iter().map(|lane| format!("{} {lane}", ty.scalar())).collect();
                write!(out, "<{}>", listed.join(", "))
            }
            _ => write!(out, "%v{id}"),
        };
    }
}

fn scalar_constant(ty: Ty, bits: i64) -> String {
    match ty.element {
        Element::Float(width) => format!("bitcast (i{width} {bits} to {})", ty.scalar()),
        _ => bits.to_string(),
    }
}

/// Splits an instruction into stretches of text, each followed by the id of an operand if there is one.
fn pieces(mut text: &str) -> impl Iterator<Item = (&str, Option<u32>)> {
    std::iter::from_fn(move || {
        let is_operand = |&(at, _): &(usize, &str)| text.as_bytes().get(at + 1).is_some_and(u8::is_ascii_digit);
        let Some((at, _)) = text.match_indices("%").find(is_operand) else {
            return Some((std::mem::take(&mut text), None)).filter(|(rest, _)| !rest.is_empty());
        };
        let (before, rest) = (&text[..at], &text[at + 1..]);
        let (digits, after) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len()));
        text = after;
        Some((before, digits.parse().ok()))
    })
}
