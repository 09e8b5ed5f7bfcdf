use super::*;

fn code(comment: &str, call: &str) -> String {
    let notes: String = (1..=8).map(|number| format!("   note {number}\n")).collect();
    let helpers: String = (1..=12).map(|number| format!("const N{number}: u32 = {number};\n")).collect();
    format!("/* Carts.\n{notes}   {comment}\n*/\n{helpers}fn total() -> u32 {{\n    items.{call}(add)\n}}\n")
}

fn with_every_kind_of_change(scene: &Scene) -> Terminal {
    let cart = code("let it be", "reduce");
    scene.commit(&[("src/cart.rs", &cart), ("src/old.py", "print(1)\n"), ("run.sh", "echo\n"), ("gone.txt", "bye\n")]);
    let edits = "*** Update File: src/cart.rs\n@@\n-   let it be\n+   let it go\n@@\n-    items.reduce(add)\n+    items.sum(add)";
    let commands = r"mv src/old.py src/new.py; chmod +x run.sh; rm gone.txt; printf 'a\0b' > logo.png
        (echo first; seq 9000 | tr -d '\n'; echo) > min.js";
    let terminal = scene.open(&[]);
    take_turn(scene, &terminal, "fix the cart", [patch(edits), run(commands)]);
    terminal.submit("/diff").expect("- bye");
    terminal
}

#[test]
fn a_diff_has_colours_stressed_words_and_two_layouts() {
    let scene = Scene::new();
    let terminal = with_every_kind_of_change(&scene);
    terminal.press(Key::SHIFT_TAB).press(Key::SHIFT_TAB);
    // The hunk starts inside a comment, so its `let` is no keyword.
    let is_coloured = |screen: &Screen| {
        let ink = |text| screen.style(text).foreground;
        screen.contains("fn total")
            && ink("fn total") != ink("items")
            && ink("sum") != ink("items.sum")
            && ink("let it be") != ink("items")
    };
    let screen = terminal.expect_that(is_coloured);
    assert_eq!(screen.style("let it go").foreground, screen.style("note 8").foreground);
    assert_ne!(screen.style("let it go").foreground, screen.style("fn total").foreground);
    assert_ne!(screen.style("sum").background, screen.style("items.sum").background);
    screen.styled_snapshot("review_unified");

    let is_split = |screen: &Screen| screen.rows().iter().any(|row| row.contains("reduce") && row.contains("sum"));
    terminal.resize(160, 45).expect_that(is_split).snapshot("review_split");
    terminal.type_text("t").expect_that(|screen| screen.contains("sum") && !is_split(screen));
    for (columns, rows) in [(7, 2), (1, 1), (70, 3), (681, 180)] {
        terminal.resize(columns, rows).press(Key::DOWN);
    }
    terminal.resize(80, 24).expect("items.sum");
}

#[test]
fn renames_binary_files_modes_and_huge_lines_show_sensibly() {
    let scene = Scene::new();
    let terminal = with_every_kind_of_change(&scene);
    terminal.expect("deleted");
    terminal.press(Key::TAB).expect("Binary file: nothing → 3 bytes");
    terminal.press(Key::TAB).expect("more rows").snapshot("review_huge_line");
    terminal.press(Key::DOWN).expect_gone("more rows");
    eventually("the end of the line shows", || terminal.press(Key::PAGE_DOWN).screen().contains("bytes"));
    terminal.press(Key::TAB).expect("mode changed: plain file → executable");
    let screen = terminal.expect("new.py");
    terminal.press(Key::click(screen.position("new.py"))).expect("renamed from src/old.py");
}

#[test]
fn keys_move_by_hunk_expand_search_mark_and_open_the_editor() {
    let mut scene = Scene::new();
    let editor = scene.install_script("editor", r#"echo "$@" > "$HOME/opened"; echo mine >> "$2""#);
    scene.set_env("EDITOR", editor);
    scene.commit(&[("a.txt", &numbered(&[])), ("b.txt", &numbered(&[]))]);
    let terminal = scene.open(&[]);
    take_turn(
        &scene,
        &terminal,
        "go",
        [edit("a.txt", &[(5, "five"), (30, "Needle")]), edit("b.txt", &[(20, "needle")])],
    );
    terminal.submit("/diff");
    assert!(!expect_cursor(&terminal, "- line 5").contains("line 12"));
    terminal.type_text("]");
    expect_cursor(&terminal, "- line 30");
    terminal.type_text("]");
    expect_cursor(&terminal, "- line 20");
    confirm(&terminal).expect("line 25");

    terminal.type_text("[/").expect("Search the changes");
    terminal.submit("needle").expect("1 of 2");
    expect_cursor(&terminal, "+ Needle");
    terminal.type_text("n");
    let screen = expect_cursor(&terminal, "+ needle");
    assert_ne!(screen.style("needle").background, screen.style("+ needle").background);

    terminal.type_text("e").expect("edited since");
    assert_eq!(scene.read(scene.home.join("opened")), format!("+20 {}\n", scene.project.join("b.txt").display()));
    terminal.type_text(" ").expect("✓ b.txt");
    expect_cursor(&terminal, "- line 5");
    terminal.type_text("q").expect("Ask Codex");
    terminal.submit("/diff").expect("✓ b.txt");
    terminal.type_text("q").expect("Ask Codex");
    terminal.submit("/diff uncommitted").expect("M b.txt");
}

#[test]
fn each_scope_shows_its_own_changes() {
    let scene = Scene::new();
    scene.git(&["switch", "--create", "feature"]);
    let thread = two_turns(&scene);
    scene.write("mine.txt", "mine\n");
    let terminal = scene.open(&["resume", &thread]);
    assert!(!terminal.submit("/diff").expect("+ thirty").contains("five"));
    terminal.type_text("s").expect("against main").mask("just now|  \\dm ago").snapshot("review_scopes");
    for (query, title, totals) in [
        ("alpha", "Turn 1 · alpha", "1 file +1 −1"),
        ("whole", "Whole thread · 2 turns", "2 files +3 −2"),
        ("uncommitted", "Uncommitted changes", "3 files +4 −2"),
        ("branch", "Branch · against main", "3 files +42 −0"),
    ] {
        terminal.submit(query).expect_that(|screen| [title, totals].iter().all(|it| screen.rows()[0].contains(it)));
        terminal.type_text("s").expect("Show the changes of");
    }
    terminal.press(Key::ESC).type_text("q").expect("Ask Codex");
    terminal.submit("/diff 7").expect("there is no turn 7: the thread has 2 turns");
}

#[test]
fn it_stays_current_while_the_agent_works() {
    let (scene, first, second) = (Scene::new(), Gate::new(), Gate::new());
    scene.commit(&[("a.txt", &numbered(&[]))]);
    let steps =
        [hold(&first).and(edit("a.txt", &[(5, "five")])), run("echo made > b.txt"), hold(&second).and(say("End."))];
    scene.model.on("go", steps);
    let terminal = scene.open(&[]);
    terminal.submit("go");
    scene.model.wait_for_request(|request| request.prompt() == "go");
    terminal.submit("/diff").expect("No file changed.");
    first.open();
    terminal.expect_that(|screen| ["+ five", "A b.txt", "● working"].iter().all(|text| screen.contains(text)));
    second.open();
    terminal.expect_gone("● working");
}
