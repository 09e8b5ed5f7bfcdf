//! The real terminal: what its keys mean, lending it to other programs, and giving it back as it was.

mod handing_over;
mod keys;
mod tmux;

use crate::composing::{OPEN, expect_composer, expect_said, opened, working};
use crate::support::*;
