//! Inside a real tmux, with a server of the scene's own.

use quire::scripted::say;

use super::*;

fn in_tmux(scene: &Scene, settings: &str) -> Terminal {
    let (config, socket) = (scene.root.join("tmux.conf"), scene.root.join("tmux"));
    scene.write(&config, format!("set -g status off\n{settings}\n"));
    let terminal =
        scene.launch("tmux", &["-S", socket.to_str().unwrap(), "-f", config.to_str().unwrap(), "new", QUIRE]);
    terminal.expect(OPEN);
    terminal
}

#[test]
fn a_copy_passes_through_tmux_as_it_is_set_up_by_default() {
    let (scene, answer) = (Scene::builder().env("SSH_TTY", "/dev/pts/0").build(), "```\n\ta 你好; #{b}\n```");
    scene.model.on("go", [say(answer)]);
    let terminal = in_tmux(&scene, "");
    terminal.submit("go").expect("Done");
    terminal.press(Key::ctrl('o'));
    eventually("the outer terminal has the text", || terminal.clipboard().as_deref() == Some(answer));
}

#[test]
fn shift_enter_starts_a_line_when_tmux_has_extended_keys() {
    let scene = Scene::new();
    let settings =
        "set -s extended-keys on\nset -sq extended-keys-format csi-u\nset -as terminal-features xterm*:extkeys";
    let terminal = in_tmux(&scene, settings);
    expect_composer(terminal.send_bytes("a\x1b[13;2ub\x1b[27;2;13~c"), "› a\nb\nc");
}
