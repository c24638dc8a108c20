//! How many threads may be awake: one for each core, the program's waiting threads included.

#[derive(Clone, Copy)]
pub enum Work {
    Command,
    /// A share of a running command.
    Job,
}

#[derive(Default)]
pub struct Seats {
    pub cores: u32,
    /// Workers that work or search. One that is inside a host function has left its seat.
    pub awake: u32,
    /// Of those, the ones that have no work yet.
    pub searching: u32,
    /// The program's threads that work or spin in a wait.
    pub waiters: u32,
    /// One seat is kept for a thread that is likely to wait soon, until it is clear that none will use it.
    pub last_seat_released: bool,
    /// Seats beyond the cores, for commands that long ones in other streams would starve.
    pub extra: u32,
}

impl Seats {
    pub fn new(cores: u32) -> Self {
        Self { cores, ..Self::default() }
    }

    /// How many workers may be awake for this kind of work.
    pub fn for_workers(&self, work: Work) -> u32 {
        let all = match work {
            Work::Command => self.cores + self.extra,
            Work::Job => self.cores,
        };
        all.saturating_sub(self.waiters.max((!self.last_seat_released).into()))
    }

    /// Whether a worker that is awake may go on to this kind of work.
    pub fn keeps_worker(&self, work: Work) -> bool {
        self.awake <= self.for_workers(work)
    }

    /// Whether each waiter has a core, if workers that only search give way.
    pub fn keeps_waiter(&self) -> bool {
        self.awake - self.searching + self.waiters <= self.cores
    }
}
