//! The man page and the shells' completions, made from the definition of the command line.

use anyhow::Result;
use clap::Command;
use clap_complete::Shell;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};

/// The sections that the command line cannot tell, each as terms with their meanings.
const SECTIONS: [(&str, &[(&str, &str)]); 3] = [
    (
        "ENVIRONMENT",
        &[
            (
                "WARPLOOM_DEVICE, WARPLOOM_CPU_DEVICES, WARPLOOM_TIMEOUT, WARPLOOM_MEMORY, WARPLOOM_CAPABILITY",
                "As the options of the same names. They also govern executables from cc, and the OpenCL driver.",
            ),
            ("WARPLOOM_THREADS", "The threads that run kernels."),
            ("WARPLOOM_CLANG", "The clang to use, in place of a search."),
        ],
    ),
    (
        "EXIT STATUS",
        &[
            ("1", "check, diff or profile has found something."),
            ("2", "Warploom could not do its part."),
            ("otherwise", "The program's, or 128 + N after signal N."),
        ],
    ),
    (
        "FILES",
        &[
            ("$XDG_CACHE_HOME/warploom", "Built programs and kernels. It is safe to delete."),
            ("$XDG_DATA_HOME/warploom", "The library and the headers."),
        ],
    ),
];

pub fn print_completions(shell: Shell, mut command: Command) -> Result<()> {
    let (name, mut script) = (command.get_name().to_owned(), Vec::new());
    clap_complete::generate(shell, &mut command, name, &mut script);
    crate::print(&script)
}

/// One page, with a section for each subcommand.
pub fn print_page(command: Command) -> Result<()> {
    let (whole, mut page) = (Man::new(command.clone()), Vec::new());
    whole.render_title(&mut page)?;
    whole.render_name_section(&mut page)?;
    whole.render_synopsis_section(&mut page)?;
    for part in command.get_subcommands() {
        let title = format!("{} {}", command.get_name(), part.get_name());
        let help = part.clone().bin_name(&title).render_long_help().to_string();
        let mut roff = Roff::new();
        roff.control("SH", [title.to_uppercase().as_str()]).control("nf", []).text([roman(help)]).control("fi", []);
        roff.to_writer(&mut page)?;
    }
    for (title, terms) in SECTIONS {
        let mut roff = Roff::new();
        roff.control("SH", [title]);
        terms.iter().for_each(|&(term, meaning)| _ = roff.control("TP", []).text([roman(term)]).text([roman(meaning)]));
        roff.to_writer(&mut page)?;
    }
    crate::print(&page)
}
