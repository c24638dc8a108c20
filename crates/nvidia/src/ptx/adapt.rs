//! Gives PTX what the driver has no option for. No line moves, so the driver's complaints keep their places.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::time::Duration;

use warploom_runtime::{Address, Capability, ModuleSource};

use super::scan::{Function, Ptx, Statement};

/// Ends a thread that has spent longer than `limit` in one call of a function.
#[derive(Clone, Copy)]
pub struct Watchdog {
    pub limit: Duration,
    /// Set before the trap, to tell it from the program's own.
    pub flag: Address,
}

/// Bytes of the text, and what replaces them.
pub(super) type Edit = (Range<usize>, String);

type Storage<'a> = HashMap<&'a str, Address>;

impl Ptx<'_> {
    /// The text for a GPU of `capability`, with the variables that `source` has storage for moved there.
    pub fn adapted(&self, source: &ModuleSource, watchdog: Option<Watchdog>, capability: Capability) -> String {
        let storage: Storage = source.storage.iter().map(|(name, address)| (name.as_str(), *address)).collect();
        let mut edits = Vec::from_iter(self.lower_target(capability));
        if source.is_opencl {
            edits.extend(self.opencl_edits());
        }
        for function in &self.functions {
            if let Some(watchdog) = watchdog {
                self.watch_loops(function, watchdog, &mut edits);
            }
            self.redirect_uses(function, &storage, &mut edits);
        }
        self.edited(edits)
    }

    pub(super) fn edited(&self, mut edits: Vec<Edit>) -> String {
        edits.sort_by_key(|(bytes, _)| (bytes.start, bytes.end));
        let (mut text, mut copied) = (String::with_capacity(self.text.len()), 0);
        for (bytes, replacement) in edits {
            text.extend([self.text.get(copied..bytes.start).unwrap_or_default(), &replacement]);
            copied = bytes.end;
        }
        text + &self.text[copied..]
    }

    pub(super) fn replace(&self, tokens: Range<usize>, text: String) -> Edit {
        (self.tokens[tokens.start].start..self.tokens[tokens.end - 1].end(), text)
    }

    pub(super) fn before(&self, token: usize, text: String) -> Edit {
        (self.tokens[token].start..self.tokens[token].start, text)
    }

    pub(super) fn after(&self, token: usize, text: String) -> Edit {
        (self.tokens[token].end()..self.tokens[token].end(), text)
    }

    /// An older GPU refuses a newer target, though it can run most kernels.
    fn lower_target(&self, capability: Capability) -> Option<Edit> {
        let at = self.tokens.iter().position(|token| token.text == ".target")? + 1;
        let (target, own): (u32, _) =
            (self.word(at).strip_prefix("sm_")?.parse().ok()?, capability.major * 10 + capability.minor);
        (own < target).then(|| self.replace(at..at + 1, format!("sm_{own}")))
    }

    /// An instruction cannot hold a global address as a number, so each use gets a register in a scope of its own.
    fn redirect_uses(&self, function: &Function, storage: &Storage, edits: &mut Vec<Edit>) {
        for tokens in function.instructions() {
            let Some((at, &base)) = tokens.clone().find_map(|at| Some((at, storage.get(self.word(at))?))) else {
                continue;
            };
            let offset: Option<u64> = (self.word(at + 1) == "+").then(|| self.word(at + 2).parse().ok()).flatten();
            let address = base.wrapping_add(offset.unwrap_or(0));
            edits
                .push(self.before(tokens.start, format!("{{ .reg .b64 %wl_address; mov.b64 %wl_address, {address}; ")));
            edits.push(self.replace(at..at + if offset.is_some() { 3 } else { 1 }, "%wl_address".into()));
            edits.push(self.after(tokens.end - 1, " }".into()));
        }
    }

    /// Reads the clock before every branch that goes back.
    fn watch_loops(&self, function: &Function, Watchdog { limit, flag }: Watchdog, edits: &mut Vec<Edit>) {
        let limit = limit.as_nanos().min(i64::MAX as u128);
        let start = format!(
            " .reg .b64 %wl_deadline; mov.u64 %wl_deadline, %globaltimer; add.u64 %wl_deadline, %wl_deadline, {limit};"
        );
        let check = format!(
            "{{ .reg .b64 %wl_word; .reg .pred %wl_late; mov.u64 %wl_word, %globaltimer; \
             setp.gt.u64 %wl_late, %wl_word, %wl_deadline; mov.u64 %wl_word, {flag}; \
             @%wl_late st.volatile.global.u32 [%wl_word], 1; @%wl_late membar.sys; @%wl_late trap; }} "
        );
        edits.push(self.after(function.opening_brace, start));
        let mut labels = HashSet::new();
        for statement in &function.statements {
            match statement {
                Statement::Label(label) => _ = labels.insert(self.word(*label)),
                Statement::Instruction(tokens) => {
                    let is_branch = |at| matches!(self.word(at), "bra" | "bra.uni");
                    if tokens.clone().any(|at| is_branch(at) && labels.contains(self.word(at + 1))) {
                        edits.push(self.before(tokens.start, check.clone()));
                    }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const AMPERE: Capability = Capability { major: 8, minor: 0 };
    const WATCHDOG: Watchdog = Watchdog { limit: Duration::from_secs(1), flag: 64 };
    const MODULE: &str = "\
.target sm_80
.global .u32 count = 5;
.entry kernel() {
    .loc 1 2 3
    @%p0 bra done; // bra again;
again: ld.global.v2.u32 {%r0, %r1}, [count+8];
    .loc 1 3 3
    { mov.u64 %rd0, count; mov.u64 %rd1, counter; }
    @!%p1 bra again;
done: ret;
}
";

    fn with_storage() -> ModuleSource {
        ModuleSource { storage: vec![("count".into(), 1000)], ..ModuleSource::default() }
    }

    fn changed_lines(adapted: &str) -> Vec<&str> {
        assert_eq!(adapted.lines().count(), MODULE.lines().count());
        adapted.lines().zip(MODULE.lines()).filter(|(new, old)| new != old).map(|(new, _)| new.trim()).collect()
    }

    #[test]
    fn the_target_is_only_ever_lowered() {
        let for_gpu =
            |major, minor| Ptx::scan(MODULE).adapted(&ModuleSource::default(), None, Capability { major, minor });
        assert_eq!(for_gpu(9, 0), MODULE);
        assert_eq!(changed_lines(&for_gpu(7, 5)), [".target sm_75"]);
    }

    #[test]
    fn uses_of_a_variable_go_to_its_storage() {
        let adapted = Ptx::scan(MODULE).adapted(&with_storage(), None, AMPERE);
        let expected = [
            "again: { .reg .b64 %wl_address; mov.b64 %wl_address, 1008; ld.global.v2.u32 {%r0, %r1}, [%wl_address]; }",
            "{ { .reg .b64 %wl_address; mov.b64 %wl_address, 1000; mov.u64 %rd0, %wl_address; } mov.u64 %rd1, counter; }",
        ];
        assert_eq!(changed_lines(&adapted), expected);
    }

    #[test]
    fn only_branches_back_are_watched() {
        let adapted = Ptx::scan(MODULE).adapted(&ModuleSource::default(), Some(WATCHDOG), AMPERE);
        let [entry, branch] = changed_lines(&adapted)[..] else { panic!("{adapted}") };
        assert!(entry.starts_with(".entry kernel() { .reg") && entry.ends_with("1000000000;"), "{entry}");
        assert!(branch.ends_with("trap; } @!%p1 bra again;"), "{branch}");
    }

    #[test]
    fn damaged_text_is_passed_on_without_a_panic() {
        for (start, end) in
            (0..MODULE.len()).flat_map(|start| (start..=MODULE.len()).step_by(7).map(move |end| (start, end)))
        {
            let damaged = [&MODULE[..start], &MODULE[end..]].concat();
            let ptx = Ptx::scan(&damaged);
            let adapted = ptx.adapted(&with_storage(), Some(WATCHDOG), AMPERE);
            assert_eq!(adapted.contains("ret;"), damaged.contains("ret;"));
        }
    }
}
