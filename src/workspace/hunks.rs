//! Applies the hunks of one of Codex's patches, forwards or backwards, at exactly the lines that they name.

/// The text after the hunks, if `old` is what they were made from.
pub(super) fn apply(hunks: &str, old: &[u8]) -> Option<Vec<u8>> {
    transform(hunks, old, '-', '+')
}

/// The text before the hunks, if `new` is what they led to.
pub(super) fn reverse(hunks: &str, new: &[u8]) -> Option<Vec<u8>> {
    transform(hunks, new, '+', '-')
}

fn transform(hunks: &str, source: &[u8], taken: char, given: char) -> Option<Vec<u8>> {
    let mut source = source.split_inclusive(|&byte| byte == b'\n');
    let mut position = 0;
    let mut result = Vec::with_capacity(hunks.len());
    let mut lines = hunks.split_inclusive('\n').peekable();
    // An empty line ends the hunks: a move's new name follows it.
    while let Some(line) = lines.next().filter(|line| *line != "\n") {
        if let Some(header) = line.strip_prefix("@@ ") {
            let range = header.split(' ').find_map(|range| range.strip_prefix(taken))?;
            let (start, count) = range.split_once(',').unwrap_or((range, "1"));
            let start = start.parse::<usize>().ok()?.checked_sub(usize::from(count != "0"))?;
            for _ in 0..start.checked_sub(position)? {
                result.extend_from_slice(source.next()?);
            }
            position = start;
            continue;
        }
        let sign = line.chars().next().filter(|sign| matches!(sign, ' ' | '+' | '-'))?;
        let lacks_newline = lines.next_if(|next| next.starts_with('\\')).is_some();
        let text = if lacks_newline { line[1..].strip_suffix('\n')? } else { &line[1..] }.as_bytes();
        if sign != given {
            source.next().filter(|line| *line == text)?;
            position += 1;
        }
        if sign != taken {
            result.extend_from_slice(text);
        }
    }
    result.extend(source.flatten());
    Some(result)
}
