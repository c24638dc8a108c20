//! Text in columns.

/// The first column is flush left, and the others flush right. A column with nothing under its heading is left out.
pub fn columns<const N: usize>(headings: [&str; N], rows: &[[String; N]]) -> Vec<String> {
    let widths: [_; N] = std::array::from_fn(|column| {
        let widest = rows.iter().map(|row| row[column].chars().count()).max().filter(|&width| width > 0)?;
        Some(widest.max(headings[column].len()))
    });
    let line = |cells: [&str; N]| {
        let cells = cells.into_iter().zip(widths).filter_map(|(cell, width)| Some((cell, width?))).enumerate();
        let cells =
            cells.map(|(at, (cell, width))| if at == 0 { format!("{cell:width$}") } else { format!("{cell:>width$}") });
        cells.collect::<Vec<_>>().join("  ").trim_end().to_owned()
    };
    [headings].into_iter().chain(rows.iter().map(|row| row.each_ref().map(String::as_str))).map(line).collect()
}

/// Three digits at most, such as 512, 4.10k and 16.8M.
pub fn short(number: f64) -> String {
    let (mut scaled, mut units) = (number, ["k", "M", "G", "T", "P", "E"].into_iter());
    let mut unit = "";
    while scaled >= 999.5
        && let Some(next) = units.next()
    {
        (scaled, unit) = (scaled / 1000.0, next);
    }
    let decimals = if unit.is_empty() || scaled >= 99.95 { 0 } else { 1 + usize::from(scaled < 9.995) };
    format!("{scaled:.decimals$}{unit}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_three_digits() {
        let shown = [0.0, 999.0, 999.7, 4096.0, 9999.0, 16_777_216.0, 999_999.0].map(short);
        assert_eq!(shown, ["0", "999", "1.00k", "4.10k", "10.0k", "16.8M", "1.00M"]);
    }
}
