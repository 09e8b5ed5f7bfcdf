use std::fs;

use super::*;

#[test]
fn hunks_and_files_are_reverted_around_later_edits_and_undone() {
    let scene = Scene::new();
    scene.commit(&[("a.txt", &numbered(&[]))]);
    let thread =
        run_turn(&scene, None, "go", [edit("a.txt", &[(5, "five"), (30, "thirty")]), run("echo made > b.txt")]);
    let edited = numbered(&[(5, "five"), (18, "mine"), (30, "thirty")]);
    scene.write("a.txt", &edited);
    let terminal = scene.open(&["resume", &thread]);
    terminal.submit("/diff").expect("edited since");
    terminal.type_text("]x").expect("partly reverted").snapshot("review_reverted_hunk");
    assert_eq!(scene.read("a.txt"), numbered(&[(5, "five"), (18, "mine")]));
    terminal.type_text("jx").expect("that change is no longer in a.txt");
    terminal.type_text("X").expect("Reverted a.txt");
    assert_eq!(scene.read("a.txt"), numbered(&[(18, "mine")]));
    terminal.press(Key::TAB).type_text("X").expect("Reverted b.txt");
    assert!(!scene.exists("b.txt"));
    terminal.type_text("uuuu").expect("there is nothing to undo");
    assert_eq!((scene.read("a.txt"), scene.read("b.txt")), (edited, "made\n".into()));

    scene.write("a.txt", numbered(&[(5, "my five")]));
    terminal.press(Key::TAB).type_text("x").expect("a.txt has later edits that do not merge");
    assert_eq!(scene.read("a.txt"), numbered(&[(5, "my five")]));
}

#[test]
fn a_hunk_of_a_file_in_another_encoding_comes_back_byte_for_byte() {
    let scene = Scene::new();
    let file = |first: &[u8], last: &[u8]| [first, numbered(&[]).replace('\n', "\r\n").as_bytes(), last].concat();
    scene.write("old.txt", file(b"caf\xe9\r\n", b"fin \xff"));
    scene.commit(&[]);
    scene.write("old.txt", file(b"caf\xe8\r\n", b"end \xfe"));
    let terminal = scene.open(&[]);
    terminal.submit("/diff").expect(r"+ caf\xe8");
    terminal.type_text("x").expect("1 file +1 −1");
    assert_eq!(fs::read(scene.project.join("old.txt")).unwrap(), file(b"caf\xe9\r\n", b"end \xfe"));
}
