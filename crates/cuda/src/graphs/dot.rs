//! A graph as text for Graphviz.

use warploom_runtime::display_name;

use super::{Graph, Operation};

impl Graph {
    pub fn to_dot(&self) -> String {
        format!("digraph dot {{\n{}}}\n", self.statements())
    }

    /// Inner graphs are clusters.
    fn statements(&self) -> String {
        let mut text = String::new();
        for (node, operation) in self.operations() {
            text += &format!("n{} [label={:?}];\n", node.0, label(&operation));
            for child in operation.children() {
                let (number, inner) = (child.handle().0, child.graph.statements());
                text += &format!("subgraph cluster_{number} {{\nlabel=\"in n{}\";\n{inner}}}\n", node.0);
            }
        }
        text.extend(self.edges().iter().map(|(from, to)| format!("n{} -> n{};\n", from.0, to.0)));
        text
    }
}

fn label(operation: &Operation) -> String {
    match operation.kernel_call() {
        Some(call) => display_name(&call.launch.kernel.info().name),
        None => operation.kind_and_name().1.to_owned(),
    }
}
