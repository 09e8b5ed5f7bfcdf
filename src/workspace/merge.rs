//! Three-way merges that either keep both sides whole or give up.

use similar::TextMerge;

use super::content::{Content, FileKind};
use super::edits::Conflict;

/// A file before and after one change.
pub(super) type Change = (Option<Content>, Option<Content>);

/// Takes `changes`, oldest first, out of `current`, and keeps every edit made between or after them.
pub(super) fn take_back(current: Option<&Content>, changes: &[Change]) -> Result<Option<Content>, Conflict> {
    let mut result = current.cloned();
    let mut remaining = changes;
    while let Some(((before, after), earlier)) = remaining.split_last() {
        remaining = earlier;
        match merge(after.as_ref(), result.as_ref(), before.as_ref()) {
            Ok(merged) => result = merged,
            // The file may be back where an earlier change found it, as after a rewind of the files alone.
            Err(conflict) => {
                remaining = &earlier[..earlier.iter().rposition(|(before, _)| *before == result).ok_or(conflict)?];
            }
        }
    }
    Ok(result)
}

/// Makes in `ours` the change that leads from `base` to `theirs`.
pub(super) fn merge(
    base: Option<&Content>,
    ours: Option<&Content>,
    theirs: Option<&Content>,
) -> Result<Option<Content>, Conflict> {
    if let Some(settled) = changed_side(base, ours, theirs) {
        return Ok(settled.cloned());
    }
    let (Some(base), Some(ours), Some(theirs)) = (base, ours, theirs) else { return Err(Conflict::Edited) };
    if [base, ours, theirs].iter().any(|side| side.kind == FileKind::Symlink) {
        return Err(Conflict::Edited);
    }
    let kind = changed_side(base.kind, ours.kind, theirs.kind).ok_or(Conflict::Edited)?;
    let bytes = match changed_side(&base.bytes, &ours.bytes, &theirs.bytes) {
        Some(bytes) => bytes.clone(),
        None => merge_lines(&base.bytes, &ours.bytes, &theirs.bytes).ok_or(Conflict::Edited)?,
    };
    Ok(Some(Content { kind, bytes, permissions: ours.permissions }))
}

/// The result where only one side changed, or both alike.
fn changed_side<T: PartialEq>(base: T, ours: T, theirs: T) -> Option<T> {
    if theirs == base || theirs == ours { Some(ours) } else { (ours == base).then_some(theirs) }
}

fn merge_lines(base: &[u8], ours: &[u8], theirs: &[u8]) -> Option<Vec<u8>> {
    if [base, ours, theirs].iter().any(|side| side.contains(&0)) {
        return None;
    }
    let merge = TextMerge::from_lines(base, ours, theirs);
    let mut merged = Vec::with_capacity(ours.len());
    (!merge.is_conflicted() && merge.to_writer(&mut merged).is_ok()).then_some(merged)
}
