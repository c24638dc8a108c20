//! How users name kernels and files.

/// Whether `pattern` names a kernel. Its namespaces and its template arguments may be left out.
pub fn names_kernel(pattern: &str, kernel: &str) -> bool {
    let compact = |text: &str| text.split_whitespace().collect::<String>();
    let (pattern, kernel) = (compact(pattern), compact(kernel));
    let bare = kernel.split('<').next().unwrap_or_default();
    let starts = [0].into_iter().chain(bare.match_indices("::").map(|(at, _)| at + 2));
    starts.flat_map(|start| [&kernel[start..], &bare[start..]]).any(|name| matches(&pattern, name))
}

/// Whether `pattern` names a file. Its first folders may be left out.
pub fn names_file(pattern: &str, file: &str) -> bool {
    let pattern = pattern.strip_prefix("./").unwrap_or(pattern);
    let starts = [0].into_iter().chain(file.match_indices('/').map(|(at, _)| at + 1));
    starts.into_iter().any(|start| matches(pattern, &file[start..]))
}

/// `*` stands for any text.
fn matches(pattern: &str, text: &str) -> bool {
    let Some((first, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, last) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inner = text.strip_prefix(first).and_then(|text| text.strip_suffix(last));
    inner.and_then(|inner| middle.split('*').try_fold(inner, |left, part| Some(left.split_once(part)?.1))).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kernel_has_several_names() {
        let kernel = "lab::reduce<thrust::plus, 256>";
        for pattern in [kernel, "reduce", "lab::reduce", "reduce<thrust::plus,256>", "red*", "*du*256>", "*"] {
            assert!(names_kernel(pattern, kernel), "{pattern}");
        }
        for pattern in ["red", "lab", "plus", "reduce<int>", "r*x*e", "reduce*reduce"] {
            assert!(!names_kernel(pattern, kernel), "{pattern}");
        }
    }

    #[test]
    fn a_file_is_named_by_whole_parts() {
        let named =
            ["main.cu", "./src/main.cu", "src/*", "*.cu", "ain.cu", "src"].map(|it| names_file(it, "a/src/main.cu"));
        assert_eq!(named, [true, true, true, true, false, false]);
    }
}
