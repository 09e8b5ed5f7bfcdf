use super::enter;
use crate::support::*;

const DARK_ACCENT: Color = Color::Rgb(0x82, 0xb4, 0xff);

/// The composer's mark, which is the last of its kind on the screen, has the theme's accent.
fn accent(screen: &Screen) -> Option<Color> {
    Some(screen.style_at(screen.find("› Ask Codex")?).foreground)
}

#[test]
fn the_first_frame_does_not_wait_for_the_background_and_a_late_answer_is_followed() {
    let scene = Scene::new();
    let terminal = scene.quire_in(&[], TerminalOptions::default().light().silent());
    assert_eq!(accent(&terminal.expect("% left")), Some(DARK_ACCENT));
    terminal.answer_queries().expect_that(|screen| accent(screen).is_some_and(|accent| accent != DARK_ACCENT));
}

#[test]
fn moving_previews_escape_goes_back_and_enter_saves() {
    let scene = Scene::builder().quire_config("# mine\n").build();
    let terminal = scene.open(&[]);
    terminal.expect("GPT-6-Sol");
    terminal.submit("/theme").expect("❯ auto ✓").snapshot("theme_picker");
    terminal.type_text("ember").expect_that(|screen| accent(screen).is_some_and(|accent| accent != DARK_ACCENT));
    terminal.press(Key::ESC).expect_that(|screen| accent(screen) == Some(DARK_ACCENT) && !screen.contains("ember"));
    assert_eq!(scene.read(&scene.quire_config), "# mine\n");

    terminal.submit("/theme").type_text("ember").expect("❯ ember");
    enter(&terminal);
    eventually("the theme is saved", || scene.read(&scene.quire_config) == "# mine\ntheme = \"ember\"\n");
    assert_ne!(accent(&scene.open(&[]).screen()), Some(DARK_ACCENT));
}

#[test]
fn the_users_theme_loads_as_people_save_it_and_a_broken_one_is_not_saved() {
    let scene = Scene::new();
    let folder = scene.quire_config.with_file_name("themes");
    scene.write(folder.join("Mine.TOML"), "\u{feff}[Ink]\r\nAccent = \"#ff0080\"\r\n");
    scene.write(folder.join("bad.toml"), "[ink]\nacent = \"red\"\n");
    let terminal = scene.quire_sized(&[], 160, 45);
    terminal.expect("% left");
    terminal.submit("/theme mine").expect_that(|screen| accent(screen) == Some(Color::Rgb(0xff, 0, 0x80)));
    let screen = terminal.submit("/theme bad").expect("bad.toml:2:");
    assert!(screen.contains("Did you mean \"accent\"?"));
    assert_eq!(accent(&screen), Some(Color::Rgb(0xff, 0, 0x80)));
    assert_eq!(scene.read(&scene.quire_config), "theme = \"Mine\"\n");
}

#[test]
fn a_terminal_is_sent_only_the_colours_that_it_has() {
    for (name, value, forbidden) in [
        ("TERM", "xterm-256color", r"[34]8;2;"),
        ("TERM", "xterm", r"[34]8;(2;|5;(1[6-9]|[2-9]\d|\d{3})\D)"),
        ("NO_COLOR", "1", r"[34]8;[25];|\[(3|4|9|10)[0-7]m"),
    ] {
        let scene = Scene::builder().env("COLORTERM", "").env(name, value).build();
        let terminal = scene.open(&[]);
        terminal.submit("/theme").expect("unwrap_or(0)");
        let written = String::from_utf8_lossy(&terminal.raw()).into_owned();
        assert_eq!(regex::Regex::new(forbidden).unwrap().find(&written), None, "{name}={value}");
    }
}
