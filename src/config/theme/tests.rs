use std::fs;

use tempfile::TempDir;

use super::Background::{Dark, Light};
use super::ColourDepth::{Basic16, Indexed256, True};
use super::colour::{BASIC, Rgb, contrast};
use super::library::BUILT_IN;
use super::*;
use crate::text::TerminalColour;

/// Common backgrounds, from the purest to the least favourable.
const DARK_BACKGROUNDS: [u32; 4] = [0x000000, 0x1e1e1e, 0x002b36, 0x282c34];
const LIGHT_BACKGROUNDS: [u32; 3] = [0xffffff, 0xfdf6e3, 0xeff1f5];
const VGA: [u32; 16] = [
    0x000000, 0xaa0000, 0x00aa00, 0xaa5500, 0x0000aa, 0xaa00aa, 0x00aaaa, 0xaaaaaa, 0x555555, 0xff5555, 0x55ff55,
    0xffff55, 0x5555ff, 0xff55ff, 0x55ffff, 0xffffff,
];
const XTERM: [u32; 16] = [
    0x000000, 0xcd0000, 0x00cd00, 0xcdcd00, 0x0000ee, 0xcd00cd, 0x00cdcd, 0xe5e5e5, 0x7f7f7f, 0xff0000, 0x00ff00,
    0xffff00, 0x5c5cff, 0xff00ff, 0x00ffff, 0xffffff,
];

fn home_with(themes: &[(&str, &str)]) -> (TempDir, Folders) {
    let root = tempfile::tempdir().unwrap();
    let folders = Folders::under(root.path());
    fs::create_dir_all(folders.config.join("themes")).unwrap();
    for (file, text) in themes {
        fs::write(folders.config.join("themes").join(file), text).unwrap();
    }
    (root, folders)
}

fn builtin(name: &str, background: Background, depth: ColourDepth) -> Theme {
    Theme::new(name, &Library::builtin(name, background), depth)
}

fn background_of(name: &str) -> Background {
    if name.ends_with("light") { Light } else { Dark }
}

fn rgb(hex: u32) -> Rgb {
    [16, 8, 0].map(|shift| (hex >> shift) as u8)
}

/// The contrast of a style in a terminal with this background and palette. Dim text is taken as 60% strong.
fn shown_contrast(style: Style, background: u32, palette: &[u32; 16]) -> f32 {
    let [red, green, blue] = rgb(background);
    let foreground = if Background::of_rgb(red, green, blue) == Dark { 0xffffff } else { 0x000000 };
    let resolve = |colour: Option<Color>, default| match colour.unwrap_or_default() {
        Color::Reset => rgb(default),
        Color::Rgb(red, green, blue) => [red, green, blue],
        Color::Indexed(index) => Colour::Indexed(index).rgb().unwrap(),
        basic => rgb(palette[BASIC.iter().position(|(_, known)| *known == basic).unwrap()]),
    };
    let (mut ink, paper) = (resolve(style.fg, foreground), resolve(style.bg, background));
    if style.add_modifier.contains(Modifier::DIM) {
        ink = array::from_fn(|at| (f32::from(ink[at]) * 0.6 + f32::from(paper[at]) * 0.4) as u8);
    }
    contrast(ink, paper)
}

fn faint_pairs(theme: &Theme, minimum: f32, background: u32, palette: &[u32; 16]) -> Vec<String> {
    let pairs = PAPERS.iter().flat_map(|paper| INKS.iter().map(move |ink| (ink, paper)));
    pairs
        .filter_map(|((ink_name, ink), (paper_name, paper))| {
            let ratio = shown_contrast(theme.style(ink.on(*paper)), background, palette);
            let place = format!("{} {:?} #{background:06x}", theme.name(), theme.depth);
            (ratio < if *ink == Ink::Border { BORDER_CONTRAST } else { minimum })
                .then(|| format!("{place}: {ink_name} on {paper_name} is {ratio:.2}"))
        })
        .collect()
}

#[test]
fn contrast_is_wcags() {
    assert!((contrast(rgb(0x000000), rgb(0xffffff)) - 21.0).abs() < 0.01);
    assert!((contrast(rgb(0xffffff), rgb(0x767676)) - 4.54).abs() < 0.01);
}

#[test]
fn every_ink_is_readable_on_every_paper_with_exact_colours_or_none() {
    let mut faint = Vec::new();
    for (name, _) in BUILT_IN.iter().filter(|(name, _)| !name.starts_with("terminal")) {
        let background = background_of(name);
        for depth in [True, Indexed256, ColourDepth::None] {
            let theme = builtin(name, background, depth);
            let minimum = if name.starts_with("high-contrast") && depth != ColourDepth::None { 7.0 } else { 4.5 };
            for terminal in if background == Dark { &DARK_BACKGROUNDS[..] } else { &LIGHT_BACKGROUNDS } {
                faint.extend(faint_pairs(&theme, minimum, *terminal, &XTERM));
            }
        }
    }
    assert!(faint.is_empty(), "{faint:#?}");
}

#[test]
fn every_ink_is_readable_on_every_paper_in_the_terminals_own_colours() {
    let mut faint = Vec::new();
    for (name, _) in BUILT_IN {
        let depths = if name.starts_with("terminal") { &[Basic16, Indexed256, True][..] } else { &[Basic16] };
        for depth in depths {
            let theme = builtin(name, background_of(name), *depth);
            faint.extend(match background_of(name) {
                Dark => [VGA, XTERM].iter().flat_map(|palette| faint_pairs(&theme, 4.0, 0x000000, palette)).collect(),
                Light => faint_pairs(&theme, 3.0, 0xffffff, &VGA),
            });
        }
    }
    assert!(faint.is_empty(), "{faint:#?}");
}

#[test]
fn marks_stay_distinct_and_colours_stay_within_the_depth() {
    use Paper::{Added, AddedWord, Match, Removed, RemovedWord, Selected};
    let asked = [TerminalColour::Indexed(1), TerminalColour::Indexed(200), TerminalColour::Rgb(1, 200, 3)];
    for (name, _) in BUILT_IN {
        for depth in [True, Indexed256, Basic16, ColourDepth::None] {
            let theme = builtin(name, background_of(name), depth);
            let on = |paper| theme.style(Ink::Text.on(paper));
            for (one, other) in [
                (Selected, Paper::None),
                (Match, Paper::None),
                (Match, Selected),
                (AddedWord, Added),
                (RemovedWord, Removed),
            ] {
                assert_ne!(on(one), on(other), "{name} {depth:?} {one:?}");
            }
            if depth != ColourDepth::None && *name != "monochrome" {
                assert_ne!(on(Added), on(Removed), "{name} {depth:?}");
            }
            for paper in PAPERS.map(|(_, paper)| paper).into_iter().chain(asked.map(Paper::Terminal)) {
                for ink in INKS.map(|(_, ink)| ink).into_iter().chain(asked.map(Ink::Terminal)) {
                    let style = theme.style(ink.on(paper));
                    for colour in [style.fg, style.bg].into_iter().flatten() {
                        let needs = match colour {
                            Color::Reset => ColourDepth::None,
                            Color::Indexed(_) => Indexed256,
                            Color::Rgb(..) => True,
                            _ => Basic16,
                        };
                        assert!(needs <= depth, "{name} {depth:?} {ink:?} {paper:?}");
                    }
                }
            }
        }
    }
}

#[test]
fn the_tables_of_roles_agree_and_each_theme_that_stands_alone_names_them_all() {
    assert_eq!(INKS.map(|(_, ink)| roles::ink_index(ink)), array::from_fn(|index| index));
    assert_eq!(PAPERS.map(|(_, paper)| roles::paper_index(paper)), array::from_fn(|index| index));
    for (name, text) in BUILT_IN.iter().filter(|(_, text)| !text.contains("\nextends")) {
        let file: toml::Table = text.parse().unwrap();
        let count = |table: &str| file[table].as_table().unwrap().len();
        assert_eq!((count("ink"), count("paper")), (INKS.len(), PAPERS.len() - 1), "{name}");
    }
    assert_eq!(fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/themes")).unwrap().count(), BUILT_IN.len());
}

#[test]
fn a_commands_colours_are_rounded_and_give_way_to_a_selection() {
    let orange = Ink::Terminal(TerminalColour::Rgb(250, 100, 0));
    let shown =
        [True, Indexed256, Basic16, ColourDepth::None].map(|depth| Theme::builtin(Dark, depth).style(orange).fg);
    assert_eq!(shown, [Color::Rgb(250, 100, 0), Color::Indexed(202), Color::Red, Color::Reset].map(Some));

    let theme = Theme::builtin(Dark, Basic16);
    assert_eq!(theme.style(Ink::Terminal(TerminalColour::Rgb(30, 30, 30))).fg, Some(Color::Reset));
    assert_eq!(theme.style(orange.on(Paper::Terminal(TerminalColour::Rgb(90, 0, 0)))), theme.style(Ink::Text));
    assert_eq!(theme.style(orange.on(Paper::Selected)), theme.style(Ink::Text.on(Paper::Selected)));
    assert!(theme.style(orange.bold()).add_modifier.contains(Modifier::BOLD));
}

#[test]
fn a_name_follows_a_light_background_where_it_has_a_twin() {
    let (_root, folders) = home_with(&[]);
    for (asked, background, expected) in [
        ("auto", Dark, "dark"),
        ("AUTO", Light, "light"),
        ("High_Contrast", Light, "high-contrast-light"),
        ("light", Dark, "light"),
        ("dark", Light, "dark"),
    ] {
        let theme = Theme::load(asked, &folders, background, True).unwrap();
        assert_eq!(theme.styles, builtin(expected, Dark, True).styles, "{asked}");
        assert_eq!(theme.name(), asked.to_lowercase().replace('_', "-"));
    }
}

#[test]
fn a_users_theme_changes_only_what_it_names() {
    let (_root, folders) = home_with(&[
        ("Mine.TOML", "\u{feff}Extends = 'Light'\r\n[INK]\r\nInline_Code = ['Bold #F00', 160, 'bright red']\r\n"),
        ("light.toml", "extends = 'light'\nink.accent = 21"),
        ("bare.toml", ""),
        ("._bare.toml", ""),
        ("notes.txt", ""),
    ]);
    assert_eq!(Theme::names(&folders)[1 + BUILT_IN.len()..], ["Mine", "bare"]);
    let mine = |depth| Theme::load("mine", &folders, Dark, depth).unwrap();
    assert_eq!(mine(True).style(Ink::InlineCode), Style::new().fg(Color::Rgb(255, 0, 0)).bold());
    assert_eq!(mine(Indexed256).style(Ink::InlineCode).fg, Some(Color::Indexed(160)));
    assert_eq!(mine(Basic16).style(Ink::InlineCode).fg, Some(Color::LightRed));
    assert_eq!(mine(True).style(Ink::Accent).fg, Some(Color::Indexed(21)));
    assert_eq!(mine(True).style(Ink::Error), Theme::builtin(Light, True).style(Ink::Error));
    assert_eq!(Theme::load("bare", &folders, Light, True).unwrap().styles, Theme::builtin(Light, True).styles);
}

#[test]
fn a_mistake_in_a_theme_gets_its_line_and_a_suggestion() {
    for (text, message) in [
        ("[ink]\nacent = 'red'", r#"2: unknown ink "acent". Did you mean "accent"?"#),
        ("[ink]\naccent = 'magneta'", r#"2: unknown colour "magneta". Did you mean "magenta"?"#),
        ("[ink]\naccent = 'red itallic'", r#"2: unknown attribute "itallic". Did you mean "italic"?"#),
        ("[ink]\naccent = '#12345'", r##"2: "#12345" is not a colour."##),
        ("[ink]\naccent = 256", r#"2: "256" is not a colour."#),
        ("[ink]\naccent = 'red on blue'", "2: an ink has one colour."),
        ("[ink]\naccent = #ff0000", "2: not valid TOML"),
        ("[papers]", r#"1: unknown theme setting "papers". Did you mean "paper"?"#),
        ("min-contrast = 0", r#"1: "min-contrast" should be a number from 1 to 21."#),
        ("extends = 'drak'", r#"1: unknown theme to extend "drak". Did you mean "dark"?"#),
        ("extends = 'mine'", r#"1: unknown theme to extend "mine"."#),
    ] {
        let (_root, folders) = home_with(&[("mine.toml", text)]);
        let problem = Theme::load("mine", &folders, Dark, True).unwrap_err().to_string();
        assert!(problem.contains(&format!("themes/mine.toml:{message}")), "{problem}");
    }
}
