//! Choosing a theme with the whole screen as its preview, and following the terminal's background.

use super::settings;
use crate::config::{Background, Theme};
use crate::conversation::Level;
use crate::jobs::extras::settings::{ListThemes, LoadTheme};
use crate::text::{Diff, Document, Ink, Row};
use crate::ui::App;
use crate::ui::layer::Outcome;
use crate::ui::widgets::{Item, Picker};

/// Syntax and a diff, which the transcript may not have in view.
const SAMPLE: &str = r#"@@ -7,4 +7,4 @@
 // An empty cart costs nothing.
 pub fn label(cart: &Cart) -> String {
-    format!("{} cents", cart.total().unwrap())
+    format!("{} cents", cart.total().unwrap_or(0))
 }
"#;

pub fn theme(app: &mut App, name: &str) {
    if !name.is_empty() {
        return keep(app, name.to_owned());
    }
    app.job(ListThemes, |app, names| {
        let before = app.setup.theme.name().to_owned();
        let item = |name: &String| Item::new(name.clone(), name).detail(description(name)).current(*name == before);
        let sample = Diff::from_hunks("cart.rs", SAMPLE);
        let picker = Picker::new("Theme", names.iter().map(item).collect(), keep)
            .on_move(|picker, app| picker.list.chosen().into_iter().for_each(|name| show(app, name.clone())))
            .preview(sample.pieces() + 1, move |_, app, width| {
                let code = (0..sample.pieces()).flat_map(|piece| sample.rows(piece, width, &mut app.colours));
                code.chain([states()]).collect()
            })
            .action("esc", "keep the old one", move |_, app| {
                show(app, before.clone());
                Outcome::Close
            });
        app.open(picker);
    });
}

pub fn background_changed(app: &mut App, background: Background) {
    if std::mem::replace(&mut app.setup.background, background) != background {
        show(app, app.setup.theme.name().to_owned());
    }
}

pub fn show(app: &mut App, name: String) {
    load(app, name, |_| {});
}

fn keep(app: &mut App, name: String) {
    // A theme that does not load must not leave the one before it in the list on the screen.
    show(app, app.setup.settings.theme.clone());
    load(app, name, |app| settings::save(app, "theme", Some(app.setup.theme.name().into())));
}

fn load(app: &mut App, name: String, then: fn(&mut App)) {
    let job = LoadTheme { name, background: app.setup.background, depth: app.setup.depth };
    app.job(job, move |app, theme| match theme {
        Ok(theme) => {
            (app.setup.theme, app.flash) = (theme, None);
            then(app);
        }
        Err(problem) => app.flash(Level::Error, problem.to_string()),
    });
}

fn description(name: &str) -> &'static str {
    match name {
        Theme::AUTO => "Dark or light, to suit the terminal",
        "dark" => "Cool greys and one blue",
        "ember" => "Warm greys and amber",
        "high-contrast" => "Stronger colours, and solid marks",
        "colour-blind" => "Blue against orange, not green against red",
        "terminal" => "The terminal's own 16 colours",
        "monochrome" => "No colour",
        "light" => "Cool greys and one blue, on a light terminal",
        "ember-light" | "high-contrast-light" | "colour-blind-light" | "terminal-light" => {
            "Its twin for a light terminal"
        }
        _ => "Your own",
    }
}

fn states() -> Row {
    Row::of("✓ done  ", Ink::Success)
        .with("● running  ", Ink::Accent)
        .with("⊘ rejected  ", Ink::Warning)
        .with("✗ failed  ", Ink::Error)
        .with("quiet detail", Ink::Muted)
}
