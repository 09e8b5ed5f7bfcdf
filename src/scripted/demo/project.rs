//! The demo's project. It needs nothing but `sh` and git.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;
use std::{env, io};

const CART: &str = r#"# Prices are in cents.

# total DISCOUNT_PERCENT [PRICE...]
total() {
    percent=$1
    shift
    sum=0
    for price in "$@"; do
        sum=$((sum + price))
    done
    echo $((sum - sum / 100 * percent))
}
"#;

const TEST: &str = r#"#!/bin/sh
. ./cart.sh
failed=0

check() {
    name=$1 expected=$2
    shift 2
    actual=$(total "$@")
    if [ "$actual" = "$expected" ]; then
        printf '\033[32mok\033[0m    %s\n' "$name"
    else
        printf '\033[31mFAIL\033[0m  %s: expected %s, got %s\n' "$name" "$expected" "$actual"
        failed=$((failed + 1))
    fi
}

check "an empty cart" 0 10
check "no discount" 1750 0 1250 500
check "10% off 19.99" 1799 10 1999
check "half off 0.80" 40 50 80
echo "$((4 - failed)) passed, $failed failed"
[ "$failed" -eq 0 ]
"#;

pub(super) const FIX: &str = r#"*** Update File: cart.sh
@@
     done
-    echo $((sum - sum / 100 * percent))
+    # Multiply first, then round to the nearest cent.
+    echo $((sum - (sum * percent + 50) / 100))
 }
"#;

pub(super) const INSTALL_HOOK: &str = "cp test.sh .git/hooks/pre-commit";

pub(super) fn create(project: &Path) -> io::Result<()> {
    fs::create_dir(project)?;
    fs::write(project.join("README.md"), "# Shop\n\nCart totals, in `cart.sh`. Run the tests with `sh test.sh`.\n")?;
    fs::write(project.join("cart.sh"), CART)?;
    fs::write(project.join("test.sh"), TEST)?;
    fs::set_permissions(project.join("test.sh"), Permissions::from_mode(0o755))?;
    git(project, &["-c", "init.defaultBranch=main", "init"])?;
    fs::create_dir_all(project.join(".git/hooks"))?;
    git(project, &["add", "."])?;
    git(project, &["-c", "user.name=Demo", "-c", "user.email=demo@example.invalid", "commit", "-m", "Add the cart"])
}

pub(super) fn is_fixed(project: &Path) -> bool {
    fs::read_to_string(project.join("cart.sh")).is_ok_and(|cart| cart != CART)
}

pub(super) fn has_hook(project: &Path) -> bool {
    project.join(".git/hooks/pre-commit").exists()
}

/// Runs with none of the user's settings, which could sign, run hooks or name another repository.
fn git(project: &Path, arguments: &[&str]) -> io::Result<()> {
    let output = Command::new("git")
        .args(arguments)
        .current_dir(project)
        .env_clear()
        .envs(env::var_os("PATH").map(|path| ("PATH", path)))
        .env("GIT_CONFIG_NOSYSTEM", "1")
        .output()
        .map_err(|error| io::Error::new(error.kind(), format!("the demo needs git: {error}")))?;
    if output.status.success() {
        return Ok(());
    }
    Err(io::Error::other(format!("git failed: {}", String::from_utf8_lossy(&output.stderr).trim())))
}
