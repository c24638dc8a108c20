//! A graph's nodes and edges.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::{Condition, Operation};
use crate::error::*;
use crate::handles::{Handle, Handles};

pub static GRAPHS: Handles<Graph> = Handles::new();
/// The graph of each node.
static OWNERS: Handles<Weak<Graph>> = Handles::new();

#[derive(Default)]
pub struct Graph {
    /// Handles ascend, so they are in the order of their making.
    nodes: Mutex<BTreeMap<Handle, Node>>,
    pub conditions: Mutex<Vec<Condition>>,
}

#[derive(Clone)]
struct Node {
    operation: Operation,
    after: Vec<Handle>,
    /// The node that this one is a clone of.
    original: Handle,
}

/// A node's own copy of another graph. Its handle lives as long as a node has it.
#[derive(Clone)]
pub struct Child {
    pub graph: Arc<Graph>,
    handle: Arc<ChildHandle>,
}

struct ChildHandle(Handle);

impl Child {
    pub fn copy_of(graph: &Graph) -> Result<Self> {
        let handle = graph.duplicate()?;
        Ok(Self { graph: Graph::get(handle)?, handle: Arc::new(ChildHandle(handle)) })
    }

    pub fn handle(&self) -> Handle {
        self.handle.0
    }
}

impl Drop for ChildHandle {
    fn drop(&mut self) {
        drop(GRAPHS.remove(self.0));
    }
}

impl Graph {
    pub fn get(handle: Handle) -> Result<Arc<Self>> {
        GRAPHS.get(handle).or(Err(cudaErrorInvalidValue))
    }

    pub fn of(node: Handle) -> Result<Arc<Self>> {
        OWNERS.get(node).ok().and_then(|owner| owner.upgrade()).ok_or(cudaErrorInvalidValue)
    }

    pub fn add(self: &Arc<Self>, operation: Operation, after: &[Handle]) -> Result<Handle> {
        let mut nodes = self.nodes.lock();
        let distinct: BTreeSet<_> = after.iter().filter(|node| nodes.contains_key(node)).collect();
        require(distinct.len() == after.len())?;
        let node = OWNERS.insert(Arc::downgrade(self));
        nodes.insert(node, Node { operation, after: after.to_vec(), original: Handle::NULL });
        Ok(node)
    }

    pub fn remove(&self, node: Handle) -> Result {
        let mut nodes = self.nodes.lock();
        nodes.remove(&node).ok_or(cudaErrorInvalidValue)?;
        nodes.values_mut().for_each(|other| other.after.retain(|&earlier| earlier != node));
        OWNERS.remove(node).map(drop)
    }

    fn with_node<T>(&self, node: Handle, action: impl FnOnce(&mut Node) -> Result<T>) -> Result<T> {
        action(self.nodes.lock().get_mut(&node).ok_or(cudaErrorInvalidValue)?)
    }

    pub fn operation(&self, node: Handle) -> Result<Operation> {
        self.with_node(node, |node| Ok(node.operation.clone()))
    }

    pub fn operations(&self) -> Vec<(Handle, Operation)> {
        self.nodes.lock().iter().map(|(&handle, node)| (handle, node.operation.clone())).collect()
    }

    /// Its own, and those of the graphs inside it.
    pub fn all_conditions(&self) -> Vec<Condition> {
        let mut all = self.conditions.lock().clone();
        for (_, operation) in self.operations() {
            all.extend(operation.children().iter().flat_map(|child| child.graph.all_conditions()));
        }
        all
    }

    pub fn replace(&self, node: Handle, operation: Operation) -> Result {
        self.with_node(node, |node| node.operation.replace(operation))
    }

    pub fn connect(&self, from: Handle, to: Handle) -> Result {
        self.with_node(from, |_| require(from != to))?;
        self.with_node(to, |node| require(!node.after.contains(&from)).map(|()| node.after.push(from)))
    }

    pub fn disconnect(&self, from: Handle, to: Handle) -> Result {
        self.with_node(to, |node| {
            require(node.after.contains(&from)).map(|()| node.after.retain(|&other| other != from))
        })
    }

    pub fn nodes(&self) -> Vec<Handle> {
        self.nodes.lock().keys().copied().collect()
    }

    pub fn has(&self, node: Handle) -> bool {
        self.nodes.lock().contains_key(&node)
    }

    pub fn dependencies(&self, node: Handle) -> Result<Vec<Handle>> {
        self.with_node(node, |node| Ok(node.after.clone()))
    }

    /// From the earlier node to the later.
    pub fn edges(&self) -> Vec<(Handle, Handle)> {
        self.nodes.lock().iter().flat_map(|(&to, node)| node.after.iter().map(move |&from| (from, to))).collect()
    }

    /// Each node after all that it depends on. Fails if there is a cycle.
    pub fn in_order(&self) -> Result<Vec<(Handle, Operation)>> {
        let nodes = self.nodes.lock();
        let mut awaited: BTreeMap<_, _> = nodes.iter().map(|(&handle, node)| (handle, node.after.len())).collect();
        let mut followers: BTreeMap<Handle, Vec<Handle>> = BTreeMap::new();
        for (&handle, node) in nodes.iter() {
            node.after.iter().for_each(|&earlier| followers.entry(earlier).or_default().push(handle));
        }
        let mut ready: BTreeSet<_> = awaited.iter().filter(|(_, count)| **count == 0).map(|(&node, _)| node).collect();
        let mut order = Vec::new();
        while let Some(node) = ready.pop_first() {
            order.push((node, nodes[&node].operation.clone()));
            for follower in followers.remove(&node).unwrap_or_default() {
                if *awaited.entry(follower).and_modify(|count| *count -= 1).or_default() == 0 {
                    ready.insert(follower);
                }
            }
        }
        require(order.len() == nodes.len()).map(|()| order)
    }

    pub fn duplicate(&self) -> Result<Handle> {
        let (handle, nodes) = (GRAPHS.insert(Self::default()), self.nodes.lock().clone());
        let copy = Self::get(handle)?;
        *copy.conditions.lock() = self.conditions.lock().clone();
        let twins: BTreeMap<_, _> = nodes.keys().map(|&node| (node, OWNERS.insert(Arc::downgrade(&copy)))).collect();
        for (original, node) in nodes {
            let after = node.after.iter().map(|earlier| twins[earlier]).collect();
            copy.nodes.lock().insert(twins[&original], Node { operation: node.operation.snapshot()?, after, original });
        }
        Ok(handle)
    }

    pub fn clone_of(&self, original: Handle) -> Result<Handle> {
        let twin = self.nodes.lock().iter().find(|(_, node)| node.original == original).map(|(&twin, _)| twin);
        twin.filter(|_| original != Handle::NULL).ok_or(cudaErrorInvalidValue)
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        self.nodes.get_mut().keys().for_each(|&node| drop(OWNERS.remove(node)));
    }
}
