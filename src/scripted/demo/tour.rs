//! What the demo's model says. It looks at the project before it claims a result.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::json;

use super::project::{self, FIX, INSTALL_HOOK};
use crate::scripted::{COMPACTION, Model, Request, Step, call, computed, patch, pause, plan, run, say, think};

pub(super) const PROMPT: &str = "The discount tests fail. Find out why and fix it.";

pub(super) const CONFIG: &str = "model_auto_compact_token_limit = 200000\n[tools.update_plan]\nenabled = true";
/// Past the limit in [`CONFIG`].
const FULL_CONTEXT: u64 = 212_000;

/// About 300 characters a second: plainly a stream, yet no wait.
const CHUNK: usize = 6;
const CHUNK_PAUSE: Duration = Duration::from_millis(20);
/// Time to read one step before the next begins.
const STEP_PAUSE: Duration = Duration::from_millis(500);

const TASKS: &[&str] = &["Reproduce the failure", "Fix the discount", "Rerun the tests", "Guard against a relapse"];

const EXPLANATION: &str = "\
The tests pass. The discount was computed with **integer division first**, so the last two digits of the sum never \
earned any:

```sh
echo $((sum - (sum * percent + 50) / 100))
```

| Cart | Discount | Before | Now |
|---|--:|--:|--:|
| 19.99 | 10% | 18.09 | 17.99 |
| 0.80 | 50% | 0.80 | 0.40 |

- `total` in `cart.sh` now multiplies first, and rounds to the nearest cent.
";

const THINGS_TO_TRY: &str = "Try `/diff` to review the changes, `/model` to see the models, `$ ls` to run a \
                             command yourself, or `/compact`.";

pub(super) fn teach(model: &Model, project: &Path) {
    model.on(PROMPT, tour(project).into_iter().map(unhurried));
    model.on(COMPACTION, [pause(Duration::from_millis(1200)).and(say("The discount in cart.sh was the bug."))]);
    let project = project.to_owned();
    model.on("", [computed(move |request| unhurried(off_script(request, &project)))]);
}

fn tour(project: &Path) -> Vec<Step> {
    let ask_for_hook = json!({
        "cmd": INSTALL_HOOK,
        "sandbox_permissions": "require_escalated",
        "justification": "Run the tests before every commit? The sandbox does not let me write to .git.",
    });
    let guard = say("All four pass. A pre-commit hook would keep it that way.")
        .and(plan(TASKS, 3))
        .and(call("exec_command", ask_for_hook))
        .tokens(9_400);
    let opening = think("**Reproducing the failure**\n\nThe tests should show which totals are off, and by how much.")
        .and(plan(TASKS, 0))
        .and(run("sh test.sh"))
        .tokens(8_200);
    let diagnosis = "**Tracing the arithmetic**\n\n`1999 / 100` is 19 in the shell, so 99 cents are lost before the \
                     percentage applies.";
    vec![
        looking_at(project, move |project| if project::is_fixed(project) { already_fixed() } else { opening.clone() }),
        say("Both failures give too small a discount. I'll read how it is computed.")
            .and(run("cat cart.sh"))
            .tokens(41_000),
        think(diagnosis).and(plan(TASKS, 1)).and(patch(FIX)).tokens(96_000),
        plan(TASKS, 2).and(run("sh test.sh")).tokens(FULL_CONTEXT),
        looking_at(project, move |project| if project::is_fixed(project) { guard.clone() } else { not_fixed() }),
        looking_at(project, |project| if project::has_hook(project) { plan(TASKS, 4) } else { ending(project) }),
        looking_at(project, ending),
    ]
}

fn ending(project: &Path) -> Step {
    let hook = if project::has_hook(project) {
        "The tests now run before every commit."
    } else {
        "The hook is not installed, so run `sh test.sh` before you commit."
    };
    say(format!("{EXPLANATION}- {hook}\n\nThat was the tour. {THINGS_TO_TRY}")).tokens(10_100)
}

fn already_fixed() -> Step {
    say(format!("That is already fixed. {THINGS_TO_TRY}"))
}

fn not_fixed() -> Step {
    say(format!("The patch was not applied, so the tests still fail. {THINGS_TO_TRY}"))
}

/// A message in answer to the approval, or after stopping there, still gets the end of the tour.
fn off_script(request: &Request, project: &Path) -> Step {
    let note = "This demo's model is scripted, so it cannot act on that. Codex, its sandbox and the files are real.";
    if request.mentions(INSTALL_HOOK) && !request.mentions(EXPLANATION) {
        return say(note).and(ending(project));
    }
    say(format!("{note} {THINGS_TO_TRY}")).tokens(10_400)
}

fn looking_at(project: &Path, step: impl Fn(&Path) -> Step + Send + Sync + 'static) -> Step {
    let project = PathBuf::from(project);
    computed(move |_| step(&project).paced(CHUNK, CHUNK_PAUSE))
}

fn unhurried(step: Step) -> Step {
    pause(STEP_PAUSE).and(step.paced(CHUNK, CHUNK_PAUSE))
}
