//! Files, skills and images.

use super::*;

fn with_skill() -> Scene {
    let scene = Scene::new();
    let skill = "---\nname: tidyup\ndescription: Tidies the code\n---\nRemove every crumb.\n";
    scene.write(".agents/skills/tidyup/SKILL.md", skill);
    scene
}

#[test]
fn files_are_found_but_not_those_of_git_or_ignored() {
    let scene = Scene::new();
    scene.commit(&[("src/cart.rs", ""), ("my chart.md", ""), (".gitignore", "target\n"), ("target/cart.o", "")]);
    let terminal = opened(&scene, &[]);
    terminal.type_text("see @cart").expect_that(|screen| screen.contains("1 of 2")).snapshot("composer_files");
    expect_composer(terminal.press(Key::DOWN).press(Key::ENTER), "› see \"my chart.md\"");
    terminal.submit("@HEAD");
    expect_said(&scene, &["see \"my chart.md\" @HEAD"]);
}

#[test]
fn a_tab_that_comes_before_the_files_completes_and_does_not_send() {
    let scene = Scene::new();
    (0..3000).for_each(|number| scene.write(format!("d{}/f{number}", number % 50), ""));
    scene.write("src/cart.rs", "");
    expect_composer(opened(&scene, &[]).type_text("see @cart\t"), "› see src/cart.rs");
}

#[test]
fn a_skill_is_found_inside_a_message_and_reaches_the_model() {
    let scene = with_skill();
    let terminal = opened(&scene, &[]);
    terminal.type_text("/tidyu").expect("Tidies the code");
    terminal.press(Key::ctrl('u')).type_text("please $tidyu");
    expect_composer(&terminal, "› please $tidyu").snapshot("composer_skills");
    expect_composer(terminal.press(Key::TAB), "› please $tidyup");
    terminal.submit("now");
    scene.model.wait_for_request(|request| request.mentions("Remove every crumb"));
}

#[test]
fn a_skill_that_begins_a_line_is_no_shell_command() {
    let scene = with_skill();
    let terminal = opened(&scene, &[]);
    terminal.type_text("/tidyu").expect("Tidies the code");
    terminal.press(Key::ctrl('u')).type_text("$tidyu").press(Key::TAB).expect("─ Skill ─");
    terminal.press(Key::ENTER);
    scene.model.wait_for_request(|request| request.mentions("Remove every crumb"));
}

#[test]
fn images_attach_by_path_by_drop_and_by_mention() {
    let scene = Scene::new();
    let [_, spaced, other, _] = ["a.png", "b c.png", "d.png", "photo.png"].map(|name| write_png(&scene, name));
    let terminal = opened(&scene, &[]);
    terminal.submit("/image a.png").paste(&format!("'{spaced}' file://{other} "));
    terminal.type_text("@photo\t");
    expect_composer(&terminal, "[a.png] [b c.png] [d.png] [photo.png]\n› photo.png").snapshot("composer_images");
    terminal.press(Key::ENTER).expect("[4 images]");
    scene.model.wait_for_request(|request| images_in(request) == 4);
}

#[test]
fn what_is_no_dropped_image_stays_text() {
    let scene = Scene::new();
    write_png(&scene, "a.png");
    scene.write("fake.png", "words");
    let terminal = opened(&scene, &[]);
    terminal.submit("/image fake.png").expect("Not attached");
    terminal.press(Key::ctrl('v')).expect("clipboard");
    expect_composer(terminal.paste("a.png").type_text(" ").paste("/no/such.png"), "› a.png /no/such.png");
}
