//! Writes the text form.

use std::fmt::{self, Display, Formatter};

use rustc_hash::FxHashMap;

use crate::*;

/// In quotes, with `%` and two hex digits for each byte that is not plain ASCII.
fn quoted(text: &str) -> impl Display {
    fmt::from_fn(move |f| {
        f.write_str("\"")?;
        text.bytes().try_for_each(|byte| match byte {
            b' '..=b'~' if byte != b'"' && byte != b'%' => write!(f, "{}", char::from(byte)),
            _ => write!(f, "%{byte:02x}"),
        })?;
        f.write_str("\"")
    })
}

fn listed<T: Display>(items: impl Iterator<Item = T>) -> String {
    items.map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

fn end_line(f: &mut Formatter, Location { file, line }: Location) -> fmt::Result {
    if line == 0 { writeln!(f) } else { writeln!(f, " @{file}:{line}") }
}

impl Display for Module {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.files.iter().try_for_each(|file| writeln!(f, "file {}", quoted(file)))?;
        self.variables.iter().try_for_each(|(id, variable)| write_variable(f, id, variable))?;
        self.kernels.iter().try_for_each(|kernel| write_kernel(f, kernel))?;
        self.address_taken.iter().try_for_each(|id| writeln!(f, "address_taken {id}"))?;
        self.functions.iter().try_for_each(|(id, func)| write!(f, "\n{id} = ").and_then(|()| func.fmt(f)))
    }
}

fn write_variable(f: &mut Formatter, id: VariableId, variable: &Variable) -> fmt::Result {
    let Variable { name, space, bytes, align, is_extern, initial, relocations } = variable;
    write!(f, "{id} = {} {} bytes {bytes} align {align}", space.name(), quoted(name))?;
    if *is_extern {
        f.write_str(" extern")?;
    }
    if !initial.is_empty() {
        f.write_str(" initial ")?;
        initial.iter().try_for_each(|byte| write!(f, "{byte:02x}"))?;
    }
    relocations.iter().try_for_each(|it| write!(f, " relocation {} {} {}", it.offset, it.target, it.addend))?;
    writeln!(f)
}

fn write_kernel(f: &mut Formatter, kernel: &Kernel) -> fmt::Result {
    write!(f, "kernel {}", kernel.function)?;
    for KernelParam { offset, bytes, is_pointer } in &kernel.params {
        write!(f, " param {offset} {bytes}{}", if *is_pointer { " pointer" } else { "" })?;
    }
    kernel.max_threads.iter().try_for_each(|threads| write!(f, " max_threads {threads}"))?;
    kernel.required_block.iter().try_for_each(|[x, y, z]| write!(f, " required_block {x} {y} {z}"))?;
    writeln!(f)
}

impl Display for Function {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, "function {} -> ({}) {{", quoted(&self.name), listed(self.returns.iter().map(|ty| ty.name())))?;
        if let Some(refusal) = &self.refusal {
            write!(f, "    refusal {}", quoted(&refusal.what))?;
            end_line(f, refusal.location)?;
        }
        for (slot, SlotData { bytes, align }) in &self.slots {
            writeln!(f, "    {slot} = bytes {bytes} align {align}")?;
        }
        let order = cfg::reverse_postorder(self);
        let printer = Printer::new(self, if f.alternate() { &order } else { &[] });
        order.iter().try_for_each(|&block| printer.write_block(f, block))?;
        writeln!(f, "}}")
    }
}

/// Whatever has no new number keeps its own.
struct Printer<'f> {
    func: &'f Function,
    blocks: FxHashMap<Block, Block>,
    values: FxHashMap<Value, Value>,
}

impl Printer<'_> {
    fn new<'f>(func: &'f Function, renumbered: &[Block]) -> Printer<'f> {
        let defined = renumbered
            .iter()
            .map(|&block| &func.blocks[block])
            .flat_map(|data| data.params.iter().chain(data.insts.iter().flat_map(|&inst| &func.insts[inst].results)));
        Printer {
            func,
            blocks: renumbered.iter().copied().zip((0..).map(Block::new)).collect(),
            values: defined.copied().zip((0..).map(Value::new)).collect(),
        }
    }

    fn value(&self, value: Value) -> String {
        let Some(bits) = self.func.as_constant(value) else {
            return self.values.get(&value).unwrap_or(&value).to_string();
        };
        let ty = self.func.ty(value);
        match if ty == Type::I1 { bits as i64 } else { ty.sign_extend(bits) } {
            small @ -0xffff..=0xffff => format!("{small}_{}", ty.name()),
            _ => format!("{bits:#x}_{}", ty.name()),
        }
    }

    fn uses(&self, values: &[Value]) -> String {
        listed(values.iter().map(|&value| self.value(value)))
    }

    fn definitions(&self, values: &[Value]) -> String {
        listed(values.iter().map(|&value| format!("{}: {}", self.value(value), self.func.ty(value).name())))
    }

    fn label(&self, block: Block, values: String) -> String {
        let block = self.blocks.get(&block).unwrap_or(&block);
        if values.is_empty() { block.to_string() } else { format!("{block}({values})") }
    }

    fn write_block(&self, f: &mut Formatter, block: Block) -> fmt::Result {
        let data = &self.func.blocks[block];
        writeln!(f, "{}:", self.label(block, self.definitions(&data.params)))?;
        for inst in data.insts.iter().map(|&inst| &self.func.insts[inst]) {
            let equals = if inst.results.is_empty() { "" } else { " = " };
            let line = format!("{}{equals}{} {}", self.definitions(&inst.results), inst.op, self.uses(&inst.args));
            write!(f, "    {}", line.trim_end())?;
            end_line(f, inst.location)?;
        }
        let edges = listed(data.terminator.edges().iter().map(|edge| self.label(edge.target, self.uses(&edge.args))));
        let line = match &data.terminator {
            Terminator::Jump(_) => format!("jump {edges}"),
            Terminator::Branch(condition, _) => format!("branch {}, {edges}", self.value(*condition)),
            Terminator::Return(values) => format!("return {}", self.uses(values)),
            Terminator::Exit => "exit".to_owned(),
            Terminator::Trap => "trap".to_owned(),
        };
        write!(f, "    {}", line.trim_end())?;
        end_line(f, data.location)
    }
}
