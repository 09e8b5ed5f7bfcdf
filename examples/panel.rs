//! Draws a run's state in a small panel: `cargo run --example panel -- "Explain this project."`

use std::error::Error;
use std::time::Duration;

use quire::{Entry, EntryStatus, Run, State};
use ratatui::crossterm::event;
use ratatui::style::Stylize;
use ratatui::text::Line;
use ratatui::widgets::{Block, Padding, Paragraph};
use ratatui::{DefaultTerminal, Frame, TerminalOptions, Viewport};

const PANEL_ROWS: u16 = 12;
const FRAME_TIME: Duration = Duration::from_millis(50);

fn main() -> Result<(), Box<dyn Error>> {
    let prompt = std::env::args().nth(1).ok_or("give a prompt")?;
    let mut run = Run::new(prompt).tail_lines(4).start()?;
    let mut terminal = ratatui::try_init_with_options(TerminalOptions { viewport: Viewport::Inline(PANEL_ROWS) })?;
    let shown = show(&mut terminal, &mut run);
    ratatui::crossterm::terminal::disable_raw_mode()?;
    println!();
    shown?;
    run.wait()?;
    Ok(())
}

fn show(terminal: &mut DefaultTerminal, run: &mut quire::Handle) -> std::io::Result<()> {
    loop {
        let state = run.state();
        terminal.draw(|frame| draw(frame, &state))?;
        if state.status.has_ended() {
            return Ok(());
        }
        if event::poll(FRAME_TIME)? && event::read()?.is_key_press() {
            run.cancel();
        }
    }
}

fn draw(frame: &mut Frame, state: &State) {
    let hint = if state.status.has_ended() { "" } else { " any key cancels " };
    let block = Block::bordered()
        .title(format!(" {} · {} ", state.status, state.model.as_deref().unwrap_or("starting")).bold())
        .title(Line::from(format!(" {} tokens ", state.tokens.total)).right_aligned())
        .title_bottom(Line::from(hint).right_aligned())
        .padding(Padding::horizontal(1));
    let mut lines: Vec<Line> = state.tail.iter().flat_map(lines_of).collect();
    lines.drain(..lines.len().saturating_sub(block.inner(frame.area()).height.into()));
    let area = frame.area();
    frame.render_widget(Paragraph::new(lines).block(block), area);
    frame.set_cursor_position((0, area.bottom() - 1));
}

fn lines_of(entry: &Entry) -> Vec<Line<'_>> {
    if entry.title.is_empty() {
        return entry.text.lines().map(Line::from).collect();
    }
    let mark = match entry.status {
        EntryStatus::Running => "● ".cyan(),
        EntryStatus::Done => "✓ ".green(),
        EntryStatus::Failed | EntryStatus::Rejected | EntryStatus::Interrupted => "✗ ".red(),
    };
    let output = entry.text.lines().map(|line| Line::from(format!("  {line}")).dim());
    [Line::from(vec![mark, entry.title.as_str().into()])].into_iter().chain(output).collect()
}
