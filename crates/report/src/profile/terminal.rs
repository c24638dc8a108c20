//! The short summary for people.

use anstyle::{AnsiColor, Style};

use super::advice::{Advice, ratio};
use super::h100::{self, Limit, Occupancy};
use super::table::{columns, short};
use super::{Kernel, Report};
use crate::{Ranks, Sources, counted, names_kernel, printable};

const MOST_KERNELS: usize = 20;
const MOST_ADVICE: usize = 8;
const MOST_NAME_CHARACTERS: usize = 40;
const MOST_QUOTED_CHARACTERS: usize = 110;

const HEADINGS: [&str; 7] = ["kernel", "launches", "cost", "sectors/req", "wavefronts/req", "lanes", "occupancy"];

impl Report {
    pub fn text(&self, sources: &mut Sources, colour: bool) -> String {
        let style = |style| if colour { style } else { Style::new() };
        let (bold, accent) = (style(Style::new().bold()), style(AnsiColor::Yellow.on_default().bold()));
        if self.kernels.is_empty() {
            return self.idle_patterns() + "warploom profile: no kernel was profiled\n";
        }
        let (kernels, advice) = (self.ranked_kernels(), self.advice());
        let table = columns(HEADINGS, &kernels.iter().take(MOST_KERNELS).map(|it| it.row()).collect::<Vec<_>>());
        let mut text = format!("{bold}{}{bold:#}\n{}\n{}\n", table[0], table[1..].join("\n"), self.footnotes());
        text += &self.balance_text();
        for advice in advice.iter().take(MOST_ADVICE) {
            text += &advice.text(sources, bold, accent);
        }
        let found = match advice.len() {
            0 => "no advice".into(),
            count if count > MOST_ADVICE => {
                format!("{count} pieces of advice, the first {MOST_ADVICE} shown (--html has all)")
            }
            count => counted(count as u64, "piece") + " of advice",
        };
        let mut ranks = Ranks::default();
        self.launches.iter().for_each(|launch| ranks.add(launch.rank));
        let kernels = counted(kernels.len() as u64, "kernel") + &ranks.between(" in ", "");
        text + &self.idle_patterns() + &format!("warploom profile: {kernels} counted as on an H100; {found}\n")
    }

    fn footnotes(&self) -> String {
        let any = |test: fn(&Kernel) -> bool| self.kernels.iter().any(test);
        let is_by_registers = any(|kernel| Occupancy::of(&kernel.shape).limited_by == Some(Limit::Registers));
        let notes = [
            (self.kernels.len() > MOST_KERNELS, "Only the costliest kernels are listed; --html and --json have all.\n"),
            (
                any(|kernel| kernel.is_sampled),
                "~ marks kernels whose figures are scaled up from a sample of the blocks.\n",
            ),
            (any(|kernel| kernel.has_failed), "! marks kernels whose figures end where a launch failed.\n"),
            (is_by_registers && self.registers.is_none(), "Register counts are estimates; --registers sets them.\n"),
        ];
        notes.into_iter().filter_map(|(applies, note)| applies.then_some(note)).collect()
    }

    fn idle_patterns(&self) -> String {
        let others: Vec<_> =
            self.passed_over.iter().take(MOST_KERNELS).map(|name| format!("`{}`", brief(name))).collect();
        let others =
            if others.is_empty() { String::new() } else { format!("; others that ran: {}", others.join(", ")) };
        let is_idle = |pattern: &&String| !self.kernels.iter().any(|kernel| names_kernel(pattern, &kernel.name));
        let idle = self.options.kernels.iter().filter(is_idle);
        idle.map(|pattern| format!("warploom profile: no kernel matches `{pattern}`{others}\n")).collect()
    }
}

impl Kernel {
    fn row(&self) -> [String; 7] {
        let (counters, occupancy) = (&self.counters, Occupancy::of(&self.shape));
        let average =
            |total, requests| if requests == 0 { String::new() } else { format!("{:.1}", ratio(total, requests)) };
        let marks = [(self.has_failed, "!"), (self.is_sampled, "~")];
        let marks: String = marks.into_iter().filter_map(|(applies, mark)| applies.then_some(mark)).collect();
        let limit = occupancy.limited_by.map_or(String::new(), |limit| match limit {
            Limit::Registers => format!(" ({} registers)", self.shape.registers_per_thread),
            _ => format!(" ({})", limit.name()),
        });
        [
            brief(&self.name),
            self.launches.to_string(),
            marks + &short(self.cost()),
            average(counters.global_sectors(), counters.global_requests()),
            average(counters.shared_wavefronts(), counters.shared_requests()),
            format!("{:.0}%", 100.0 * h100::lane_use(counters)),
            format!("{:.0}%{limit}", occupancy.percent.round()),
        ]
    }
}

impl Advice<'_> {
    fn text(&self, sources: &mut Sources, bold: Style, accent: Style) -> String {
        let kernel = brief(self.kernel);
        let heading = self.place.map_or(kernel.clone(), |place| format!("{}:{}", printable(&place.file), place.line));
        let quote = self.place.and_then(|place| {
            let code = sources.text(&place.file)?.lines().nth(place.line as usize - 1)?.trim().replace('\t', " ");
            Some(format!("    | {}\n", clipped(&code, MOST_QUOTED_CHARACTERS)))
        });
        let (problem, remedy, quote) = (printable(&self.point.problem), &self.point.remedy, quote.unwrap_or_default());
        format!(
            "{accent}{heading}:{accent:#} {bold}{problem}{bold:#}\n{quote}    = {remedy}\n    = wastes {:.0}% of the cost of `{kernel}`\n\n",
            100.0 * self.share
        )
    }
}

/// A kernel's name, fit for a table.
pub fn brief(name: &str) -> String {
    clipped(name, MOST_NAME_CHARACTERS)
}

fn clipped(text: &str, most: usize) -> String {
    let text = printable(text);
    if text.chars().count() <= most { text } else { text.chars().take(most - 3).chain("...".chars()).collect() }
}
