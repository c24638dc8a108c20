//! The text that kernels have printed and the host has not yet shown.

use std::collections::VecDeque;

use parking_lot::Mutex;

/// When it is full, new messages push out the oldest, as in CUDA.
pub struct Output {
    limit: usize,
    queue: Mutex<Queue>,
}

#[derive(Default)]
struct Queue {
    text: VecDeque<u8>,
    lengths: VecDeque<usize>,
    lost: usize,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Printed {
    pub text: Vec<u8>,
    /// How many messages were pushed out.
    pub lost: usize,
}

impl Output {
    pub fn new(limit_bytes: usize) -> Output {
        Output { limit: limit_bytes, queue: Mutex::default() }
    }

    pub fn push(&self, message: Vec<u8>) {
        if message.is_empty() {
            return;
        }
        let mut queue = self.queue.lock();
        while queue.text.len() + message.len() > self.limit
            && let Some(length) = queue.lengths.pop_front()
        {
            queue.text.drain(..length);
            queue.lost += 1;
        }
        queue.lengths.push_back(message.len());
        queue.text.extend(message);
    }

    pub fn take(&self) -> Printed {
        let Queue { text, lost, .. } = std::mem::take(&mut *self.queue.lock());
        Printed { text: text.into(), lost }
    }
}
