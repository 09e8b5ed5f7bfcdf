//! Which step answers a request. The request's own history tells, so threads, forks and retries need no bookkeeping.

use std::collections::{BTreeMap, HashMap};

use super::request::{COMPACTION_PROMPT, SUMMARY_PREFIX, user_text};
use super::{Request, Step, say};

/// The trigger for the request that compacts a thread. Without a script, it gets a short summary.
pub const COMPACTION: &str = COMPACTION_PROMPT;
/// The trigger for the request of Codex's approval reviewer, which expects `{"outcome":"allow"}` or `"deny"`.
pub const APPROVAL_REVIEW: &str = ">>> APPROVAL REQUEST START";

#[derive(Default)]
pub(super) struct Scripts {
    by_trigger: BTreeMap<String, Vec<Step>>,
    /// Compaction drops the calls from the history, so each thread's position is kept across it.
    position_at_compaction: HashMap<String, usize>,
}

impl Scripts {
    pub fn insert(&mut self, trigger: &str, steps: Vec<Step>) {
        self.by_trigger.insert(trigger.into(), steps);
    }

    /// The step, and its position in its script.
    pub fn step_for(&mut self, request: &Request) -> (usize, Step) {
        let thread = request.body["prompt_cache_key"].to_string();
        let position = self.position(request, &thread);
        if request.is_compaction() {
            self.position_at_compaction.insert(thread, position);
            let step = self.by_trigger.get(COMPACTION).and_then(|steps| steps.first());
            return (0, step.cloned().unwrap_or_else(|| say("A summary of the thread so far.")));
        }
        let prompt = request.prompt();
        // The reviewer is shown the transcript, and with it the triggers of other scripts.
        let prompt = if prompt.contains(APPROVAL_REVIEW) { APPROVAL_REVIEW } else { &prompt };
        let matching = self.by_trigger.iter().filter(|(trigger, _)| prompt.contains(*trigger));
        let step = matching.max_by_key(|(trigger, _)| trigger.len()).and_then(|(_, steps)| steps.get(position));
        (position, step.cloned().unwrap_or_else(|| say("Okay.")))
    }

    /// One past the step that made the newest call since the user spoke.
    fn position(&self, request: &Request, thread: &str) -> usize {
        for item in request.input().iter().rev() {
            if let Some(position) = item["call_id"].as_str().and_then(position_of_call) {
                return position + 1;
            }
            match user_text(item) {
                Some(text) if text.starts_with(SUMMARY_PREFIX) => {
                    return self.position_at_compaction.get(thread).copied().unwrap_or(0);
                }
                Some(text) if !text.starts_with(COMPACTION_PROMPT) => break,
                _ => {}
            }
        }
        0
    }
}

/// A call's id holds the position of the step that made it.
pub(super) fn call_id(position: usize, unique: &str) -> String {
    format!("call_{position}_{unique}")
}

fn position_of_call(id: &str) -> Option<usize> {
    id.strip_prefix("call_")?.split_once('_')?.0.parse().ok()
}
