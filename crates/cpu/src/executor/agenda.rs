//! What is queued, and what may run next. No threads or locks appear here.

use std::collections::VecDeque;

use warploom_runtime::Event;

use super::Task;

/// A number in the one order of all submissions. Never zero.
pub type Ticket = u64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StreamId {
    pub device: u64,
    pub number: u64,
    pub role: Role,
}

/// A stream's part in the ordering of CUDA's legacy default stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Default,
    Blocking,
    Independent,
}

impl StreamId {
    fn is_ordered_with(self, other: Self) -> bool {
        self.device == other.device
            && matches!((self.role, other.role), (Role::Default, Role::Blocking) | (Role::Blocking, Role::Default))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// For a default stream, this takes in the blocking streams too.
    Stream(StreamId),
    Device(u64),
}

/// Met when all commands in the scope, up to the ticket, have ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Goal {
    pub scope: Scope,
    pub ticket: Ticket,
}

impl Goal {
    pub fn needs(self, stream: StreamId, ticket: Ticket) -> bool {
        ticket <= self.ticket
            && match self.scope {
                Scope::Stream(own) => own == stream || (own.role == Role::Default && own.is_ordered_with(stream)),
                Scope::Device(device) => device == stream.device,
            }
    }
}

/// A command that a thread has taken.
pub struct Started {
    pub stream: StreamId,
    pub ticket: Ticket,
    pub task: Task,
}

/// The streams that have commands. An idle stream costs nothing.
#[derive(Default)]
pub struct Agenda {
    queues: Vec<Queue>,
    last_ticket: Ticket,
}

struct Queue {
    stream: StreamId,
    running: Option<(Ticket, Option<Event>)>,
    waiting: VecDeque<(Ticket, Task)>,
}

impl Queue {
    fn next(&self) -> Ticket {
        self.waiting.front().map_or(Ticket::MAX, |&(ticket, _)| ticket)
    }

    fn oldest(&self) -> Ticket {
        self.running.as_ref().map_or_else(|| self.next(), |&(ticket, _)| ticket)
    }
}

impl Agenda {
    pub fn last_ticket(&self) -> Ticket {
        self.last_ticket
    }

    pub fn new_ticket(&mut self) -> Ticket {
        self.last_ticket += 1;
        self.last_ticket
    }

    pub fn busy_streams(&self) -> usize {
        self.queues.len()
    }

    /// Returns how many commands now wait in the stream.
    pub fn push(&mut self, stream: StreamId, ticket: Ticket, task: Task) -> usize {
        let index = self.position(stream).unwrap_or_else(|| {
            self.queues.push(Queue { stream, running: None, waiting: VecDeque::with_capacity(1) });
            self.queues.len() - 1
        });
        let waiting = &mut self.queues[index].waiting;
        waiting.push_back((ticket, task));
        waiting.len()
    }

    /// The oldest command that can start, among those that `wanted` accepts.
    pub fn ready(&self, wanted: impl Fn(StreamId, Ticket) -> bool) -> Option<(StreamId, Ticket)> {
        let mut best = None;
        for queue in self.queues.iter().filter(|queue| queue.running.is_none()) {
            let ticket = queue.next();
            if best.is_none_or(|(_, best)| ticket < best) && wanted(queue.stream, ticket) && self.can_start(queue) {
                best = Some((queue.stream, ticket));
            }
        }
        best
    }

    fn can_start(&self, queue: &Queue) -> bool {
        let goes_first = |other: &Queue| queue.stream.is_ordered_with(other.stream) && other.oldest() < queue.next();
        queue.waiting.front().is_some_and(|(_, task)| task.after.iter().all(Event::has_ended))
            && (queue.stream.role == Role::Independent || !self.queues.iter().any(goes_first))
    }

    /// Takes the command that [`ready`](Self::ready) finds.
    pub fn start(&mut self, wanted: impl Fn(StreamId, Ticket) -> bool) -> Option<Started> {
        let (stream, _) = self.ready(wanted)?;
        let index = self.position(stream)?;
        let queue = &mut self.queues[index];
        let (ticket, task) = queue.waiting.pop_front()?;
        queue.running = Some((ticket, task.event.clone()));
        Some(Started { stream, ticket, task })
    }

    pub fn finish(&mut self, stream: StreamId) {
        if let Some(index) = self.position(stream) {
            self.queues[index].running = None;
            if self.queues[index].waiting.is_empty() {
                self.queues.swap_remove(index);
            }
        }
    }

    /// Forgets the commands that are running, and returns their events.
    pub fn abandon_running(&mut self) -> Vec<Event> {
        let events = self.queues.iter_mut().filter_map(|queue| queue.running.take()?.1).collect();
        self.queues.retain(|queue| !queue.waiting.is_empty());
        events
    }

    pub fn is_met(&self, goal: Goal) -> bool {
        !self.queues.iter().any(|queue| goal.needs(queue.stream, queue.oldest()))
    }

    /// As [`is_met`](Self::is_met), but a command counts as ended while its event's callbacks still run.
    pub fn looks_met(&self, goal: Goal) -> bool {
        !self.queues.iter().any(|queue| match &queue.running {
            Some((_, Some(event))) if event.has_ended() => goal.needs(queue.stream, queue.next()),
            _ => goal.needs(queue.stream, queue.oldest()),
        })
    }

    fn position(&self, stream: StreamId) -> Option<usize> {
        self.queues.iter().position(|queue| queue.stream == stream)
    }
}
