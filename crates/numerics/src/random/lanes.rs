//! Subsequences that take turns, as the threads of cuRAND's kernels do.

use std::sync::Mutex;

use super::distribution::{Output, Sampler, Source};
use crate::Workers;

/// The lanes that one thread takes at a time.
const GROUP: usize = 256;

pub trait Lane: Source + Copy + Send {
    const COUNT: usize;

    /// The first subsequence, after some steps.
    fn seeded(seed: u64, steps: u64) -> Self;

    fn in_next_subsequence(self) -> Self;
}

pub struct Lanes<L>(Vec<Mutex<[L; GROUP]>>);

impl<L: Lane> Lanes<L> {
    /// After `position` turns of one step each.
    pub fn new(seed: u64, position: u64) -> Self {
        let (mut next, mut ahead) = (L::seeded(seed, position / L::COUNT as u64), position % L::COUNT as u64);
        let mut lane = |_| {
            let mut lane = next;
            next = lane.in_next_subsequence();
            if ahead > 0 {
                ahead -= 1;
                lane.bits();
            }
            lane
        };
        Self((0..L::COUNT / GROUP).map(|_| std::array::from_fn(&mut lane).into()).collect())
    }

    pub fn fill(&self, position: u64, sampler: &Sampler, output: &Output, workers: Workers) {
        let first = (position % L::COUNT as u64) as usize;
        let turns = first..first + output.count / sampler.width();
        workers.for_each(self.0.len(), 8 * turns.len() / self.0.len(), &|group| {
            let mut lanes = self.0[group].lock().expect("drawing does not panic");
            for start in (group * GROUP..turns.end).step_by(L::COUNT) {
                for (lane, turn) in lanes.iter_mut().zip(start..turns.end).filter(|&(_, turn)| turn >= first) {
                    sampler.draw(lane, (turn - first) * sampler.width(), output);
                }
            }
        });
    }
}
