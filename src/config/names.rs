//! Matching the names that people type: forgiving about case and separators, and helpful about the rest.

/// The share of letters that a name must have right to be suggested.
const LIKENESS: f64 = 0.6;

/// `Read_Only`, `read only` and `readonly` are all `read-only`.
pub(super) fn same(one: &str, other: &str) -> bool {
    letters(one).eq(letters(other))
}

pub(super) fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|letter| !matches!(letter, '-' | '_' | ' ')).flat_map(char::to_lowercase)
}

pub(super) fn closest<'a>(given: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let given: String = letters(given).collect();
    names
        .into_iter()
        .map(|name| (strsim::normalized_damerau_levenshtein(&given, &letters(name).collect::<String>()), name))
        .filter(|(likeness, _)| *likeness >= LIKENESS)
        .max_by(|one, other| one.0.total_cmp(&other.0))
        .map(|(_, name)| name)
}

/// Finds `given` among named choices. The error is a message about an unknown `what`, with a suggestion.
pub(super) fn choose<T: Copy>(what: &str, given: &str, choices: &[(&str, T)]) -> Result<T, String> {
    if let Some((_, choice)) = choices.iter().find(|(name, _)| same(name, given)) {
        return Ok(*choice);
    }
    let names: Vec<&str> = choices.iter().map(|(name, _)| *name).collect();
    Err(match closest(given, names.iter().copied()) {
        Some(name) => format!("unknown {what} {given:?}. Did you mean {name:?}?"),
        None => format!("unknown {what} {given:?}. Choose from: {}.", names.join(", ")),
    })
}

/// [`choose`] where the choices are the names themselves.
pub(super) fn choose_name<'a>(what: &str, given: &str, names: &'a [impl AsRef<str>]) -> Result<&'a str, String> {
    choose(what, given, &names.iter().map(|name| (name.as_ref(), name.as_ref())).collect::<Vec<_>>())
}
