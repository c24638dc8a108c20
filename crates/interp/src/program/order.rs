//! Orders blocks so that running the earliest lanes first makes them meet again.
//!
//! Each cycle is contiguous, and so is left by all lanes before any goes further. It ends in a single latch, where
//! lanes that start the next round early wait for the rest. A cycle with several entries is treated like any other.

use warploom_ir::cfg::Cfg;
use warploom_ir::{Block, Function, SecondaryMap};

#[derive(Clone, Copy)]
pub enum Item {
    Block(Block),
    /// The end of the cycle that this block heads.
    Latch(Block),
}

pub fn arrange(cfg: &Cfg) -> Vec<Item> {
    let mut members = cycles(cfg);
    let mut nested: SecondaryMap<Block, bool> = SecondaryMap::new();
    members.values().flatten().flatten().for_each(|&block| nested[block] = true);
    let outermost = cfg.order.iter().rev().filter(|&&block| !nested[block]);
    let mut pending: Vec<_> = outermost.map(|&block| Item::Block(block)).collect();
    let mut items = Vec::new();
    while let Some(item) = pending.pop() {
        items.push(item);
        if let Item::Block(header) = item
            && let Some(mut inner) = members[header].take()
        {
            inner.sort_unstable_by_key(|&block| cfg.position(block));
            pending.push(Item::Latch(header));
            pending.extend(inner.into_iter().rev().map(Item::Block));
        }
    }
    items
}

pub fn closes_cycle(cfg: &Cfg, source: Block, target: Block) -> bool {
    cfg.position(source) >= cfg.position(target)
}

/// For each block that heads a cycle, the other blocks of it. An inner cycle is represented by its header.
fn cycles(cfg: &Cfg) -> SecondaryMap<Block, Option<Vec<Block>>> {
    let mut members = SecondaryMap::new();
    let mut around: SecondaryMap<Block, Option<Block>> = SecondaryMap::new();
    // The blocks with an edge into a cycle from before it.
    let mut entries: SecondaryMap<Block, Vec<Block>> = SecondaryMap::new();
    for &header in cfg.order.iter().rev().filter(|&&block| block != Function::ENTRY) {
        let (mut pending, before): (Vec<_>, Vec<_>) =
            cfg.predecessors(header).partition(|&source| closes_cycle(cfg, source, header));
        entries[header] = before;
        if pending.is_empty() {
            continue;
        }
        let mut inner = Vec::new();
        while let Some(block) = pending.pop() {
            let block = std::iter::successors(Some(block), |&block| around[block]).last().unwrap_or(block);
            if !closes_cycle(cfg, block, header) {
                entries[header].push(block);
            } else if block != header {
                around[block] = Some(header);
                inner.push(block);
                pending.append(&mut entries[block]);
            }
        }
        members[header] = Some(inner);
    }
    members
}
