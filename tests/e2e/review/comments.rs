use super::*;

#[test]
fn comments_survive_a_kill_and_go_as_one_message_that_quotes_each_place() {
    let scene = Scene::new();
    let thread = two_turns(&scene);
    let mut terminal = scene.open(&["resume", &thread]);
    // Typed ahead of the screen, the words still reach the comment and are taken for no keys.
    terminal.submit("/diff").type_text("kvjjcwhy the next one?").expect("Comment on a.txt:29-30");
    confirm(&terminal).expect("You · lines 29–30");
    terminal.press(Key::TAB).type_text("cdrop").expect("Comment on b.txt:1");
    confirm(&terminal).expect("2 comments");
    terminal.signal(Signal::KILL);
    terminal.wait_exit();

    let mut terminal = scene.open(&["resume", &thread]);
    terminal.submit("/diff").expect("why the next one?").snapshot("review_comment");
    terminal.type_text("}}").expect("drop");
    terminal.type_text("c").submit(" this file").expect_that(|it| it.contains("▌ drop this file"));
    scene.model.on("Two things", [say("On it.")]);
    terminal.type_text("S").expect("Send 2 comments");
    terminal.submit("Two things.").expect_idle("On it.");
    let expected = "Two things.\n\na.txt:29-30\n```diff\n line 29\n-line 30\n+thirty\n```\nwhy the next one?\n\n\
        b.txt:1\n```diff\n+made\n```\ndrop this file";
    assert_eq!(scene.model.requests().pop().unwrap().prompt(), expected);
    terminal.quit();
    assert!(!scene.open(&["resume", &thread]).submit("/diff 2").expect("+ thirty").contains("You"));
}

#[test]
fn a_comment_follows_its_line_and_is_deleted_only_on_purpose() {
    let scene = Scene::new();
    scene.commit(&[("a.txt", &numbered(&[]))]);
    scene.write("a.txt", numbered(&[(20, "twenty")]));
    let terminal = scene.open(&[]);
    terminal.submit("/diff").type_text("jc").submit("hm").expect("1 comment");
    scene.write("a.txt", numbered(&[(1, "a\nb\nc"), (20, "twenty")]));
    let screen = terminal.type_text("r").expect("22 + twenty");
    assert_eq!(screen.position("You").row, screen.position("+ twenty").row + 1);
    scene.write("a.txt", numbered(&[]));
    terminal.type_text("r").expect("not changed in this scope");
    terminal.type_text("}d").choose("Delete it");
    terminal.expect("No file changed.");
}
