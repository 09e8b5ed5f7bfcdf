//! What a rewind or an undo would do, file by file, before it is done.

use crossterm::event::{KeyCode, KeyEvent, MouseEvent, MouseEventKind};
use ratatui::layout::Rect;

use super::draw::framed;
use super::files::{choosable, ending};
use super::pane::{Look, Pane};
use super::rewind;
use crate::conversation::Level;
use crate::jobs::review::Subject;
use crate::jobs::review::changes::{Compare, Since};
use crate::jobs::review::rewind::{Preview, Reach, Rewind, Step, describe, uncovered};
use crate::text::{self, Ink, Row};
use crate::ui::App;
use crate::ui::layer::{Layer, Outcome};
use crate::ui::transcript::{dotted, line_totals};
use crate::ui::widgets::{Canvas, Hints, Sheet, cells, choice_rows, is_cancel, is_ctrl, is_plain};
use crate::workspace::{Action, LastRewind, PlannedFile, RewindPlan, Sides};

const REACHES: [(Reach, &str); 3] =
    [(Reach::Both, "Files and conversation"), (Reach::Files, "Files only"), (Reach::Conversation, "Conversation only")];
/// Any more of what cannot be restored is listed on request.
const MOST_WARNINGS: usize = 3;
const WHEEL_ROWS: isize = 3;

pub struct PreviewScreen {
    subject: Subject,
    title: Row,
    work: Work,
    warnings: Vec<String>,
    chosen: usize,
    /// The diff of the file at an index.
    pane: Option<(usize, Pane)>,
    /// It stays on the screen meanwhile, so that no message is sent into a thread that is being rewound.
    is_working: bool,
}

enum Work {
    /// With the index of the chosen reach.
    Rewind(Preview, usize),
    Undo(RewindPlan),
}

impl PreviewScreen {
    pub fn of_rewind(subject: Subject, preview: Preview) -> Self {
        let first = &preview.prompts[0];
        let title = titled(&format!("Rewind to before turn {}", first.number), &first.title());
        let warnings = preview.not_restorable.iter().map(|what| format!("Cannot be restored: {what}"));
        let warnings = preview.finality().map(str::to_owned).into_iter().chain(warnings).collect();
        Self::new(subject, title, Work::Rewind(preview, 0), warnings)
    }

    pub fn of_undo(subject: Subject, last: &LastRewind<Rewind>, plan: RewindPlan) -> Self {
        let warnings = uncovered(&plan).map(|what| format!("Cannot be restored: {what}")).collect();
        Self::new(subject, titled("Undo the last rewind", &last.extent()), Work::Undo(plan), warnings)
    }

    fn new(subject: Subject, title: Row, work: Work, warnings: Vec<String>) -> Self {
        Self { subject, title, work, warnings, chosen: 0, pane: None, is_working: false }
    }

    pub fn open(mut self, app: &mut App) {
        self.choose(app, 0);
        app.open(self);
    }

    fn files(&self) -> &[PlannedFile] {
        match &self.work {
            Work::Rewind(Preview { plan, .. }, _) | Work::Undo(plan) => &plan.files,
        }
    }

    fn reach(&self) -> Reach {
        if let Work::Rewind(_, reach) = self.work { REACHES[reach].0 } else { Reach::Both }
    }

    fn choose(&mut self, app: &mut App, index: usize) {
        let Some(file) = self.files().get(index) else { return };
        let sides = Sides { old: file.current.clone(), new: file.restored.clone() };
        app.job(Compare(file.path.clone(), sides), move |app, compared| {
            app.with_layer(|screen: &mut Self, _| {
                if screen.chosen == index {
                    let mut pane = Pane::new(compared, Since::Untouched);
                    pane.has_cursor = false;
                    screen.pane = Some((index, pane));
                }
            });
        });
        self.chosen = index;
    }

    fn toggle(&mut self, app: &mut App) {
        let Work::Rewind(preview, _) = &mut self.work else { return };
        match preview.plan.files.get_mut(self.chosen) {
            Some(PlannedFile { action: Action::Conflict(_), .. }) => {
                app.flash(Level::Info, "A file that conflicts is always left alone.");
            }
            Some(file) => file.included ^= true,
            None => {}
        }
    }

    fn go_ahead(&mut self, app: &mut App) {
        let step = match &self.work {
            Work::Rewind(preview, _) => Step::Apply(preview.clone(), self.reach()),
            Work::Undo(_) => Step::Undo,
        };
        self.is_working = true;
        rewind::take(app, self.subject.clone(), step);
    }

    fn summary(&self) -> Row {
        let Work::Rewind(preview, _) = &self.work else { return Row::new() };
        let written = self.files().iter().filter(|file| self.is_written(file)).count();
        let turns = if self.reach() == Reach::Files { 0 } else { preview.prompts.len() };
        dotted([(turns, "turn"), (written, "file")].map(|(count, noun)| Row::of(text::count(count, noun), Ink::Muted)))
    }

    fn is_written(&self, file: &PlannedFile) -> bool {
        file.is_written() && self.reach() != Reach::Conversation
    }

    fn file_rows(&self, height: usize, width: usize) -> Vec<Row> {
        let top = self.chosen.saturating_sub(height / 2).min(self.files().len().saturating_sub(height));
        let visible = || self.files().iter().enumerate().skip(top).take(height);
        let longest = visible().map(|(_, file)| text::width(&file.path.to_string_lossy())).max().unwrap_or(0);
        let column = longest.min(width / 3);
        let row = |(index, file): (usize, &PlannedFile)| {
            let (action, reason) = describe(file);
            let (mark, action, ink) = match file.action {
                Action::Conflict(_) => (" ! ", action, Ink::Warning),
                _ if self.is_written(file) => ("[✓]", action, Ink::Text),
                _ => ("[ ]", "keep", Ink::Muted),
            };
            let path = Row::of(
                ending(&file.path.to_string_lossy(), column),
                if index == self.chosen { Ink::Accent.bold() } else { ink.into() },
            );
            let is_wary = file.caution.is_some() || ink == Ink::Warning;
            let mut row = path.padded(column + 2).prefixed(Row::of(format!("{mark} {action:8} "), ink));
            if matches!(self.work, Work::Rewind(..)) || is_wary {
                row.push(reason, if is_wary { Ink::Warning } else { Ink::Muted });
            }
            choosable(row, Row::new(), index == self.chosen, width)
        };
        let mut rows: Vec<Row> = visible().map(row).collect();
        rows.extend(rows.is_empty().then(|| Row::of("  No file to restore.", Ink::Muted)));
        rows
    }

    fn warning_rows(&self, width: usize) -> Vec<Row> {
        let more = self.warnings.len().saturating_sub(MOST_WARNINGS);
        let more = (more > 0).then(|| format!("… and {more} more, which ! lists"));
        let rows = self.warnings.iter().take(MOST_WARNINGS).chain(&more).map(|it| Row::of(it, Ink::Warning));
        rows.flat_map(|row| row.wrapped(width.saturating_sub(3)))
            .map(|row| row.prefixed(Row::new().padded(2)))
            .collect()
    }

    fn draw_diff(&mut self, area: Rect, canvas: &mut Canvas, app: &mut App) {
        let Some((index, pane)) = &self.pane else { return };
        let Some(file) = self.files().get(*index) else { return };
        let what = match file.action {
            Action::Conflict(_) => " · now → before the turns",
            _ => " · now → afterwards",
        };
        let left = Row::of(file.path.to_string_lossy(), Ink::Text.bold()).with(what, Ink::Muted);
        let place = Row::of(format!("{} of {}", index + 1, self.files().len()), Ink::Muted);
        canvas.rule(area, Ink::Border, left, dotted([line_totals(pane.diff.totals()), place]));
        let lines = Rect { y: area.y + 1, height: area.height.saturating_sub(1), ..area };
        self.pane.iter_mut().for_each(|(_, pane)| pane.draw(lines, canvas, &mut app.colours, Look::default()));
    }
}

impl Layer for PreviewScreen {
    fn key(&mut self, key: KeyEvent, app: &mut App) -> Outcome {
        match (key.code, &mut self.work) {
            _ if self.is_working && !is_ctrl(key, 'c') => {}
            _ if is_cancel(key) => return Outcome::Close,
            (KeyCode::Left | KeyCode::BackTab, Work::Rewind(_, reach)) => {
                *reach = (*reach + REACHES.len() - 1) % REACHES.len()
            }
            (KeyCode::Right | KeyCode::Tab, Work::Rewind(_, reach)) => *reach = (*reach + 1) % REACHES.len(),
            (KeyCode::Up, _) => self.choose(app, self.chosen.wrapping_sub(1)),
            (KeyCode::Down, _) => self.choose(app, self.chosen + 1),
            (KeyCode::PageUp, _) => self.pane.iter_mut().for_each(|(_, pane)| pane.page(-1)),
            (KeyCode::PageDown, _) => self.pane.iter_mut().for_each(|(_, pane)| pane.page(1)),
            (KeyCode::Char(' '), _) => self.toggle(app),
            (KeyCode::Char('!'), _) if !self.warnings.is_empty() => {
                let lines: Vec<_> = self.warnings.iter().map(|it| (String::new(), Row::of(it, Ink::Text))).collect();
                app.open(Sheet::new("What stays as it is", move |_| lines.clone()));
            }
            _ if is_plain(key, KeyCode::Enter) && !app.keyboard.is_repeat() => self.go_ahead(app),
            _ => {}
        }
        Outcome::Stay
    }

    fn mouse(&mut self, mouse: MouseEvent, _: &mut App) -> Outcome {
        match (mouse.kind, &mut self.pane) {
            (MouseEventKind::ScrollUp, Some((_, pane))) => pane.scroll(-WHEEL_ROWS),
            (MouseEventKind::ScrollDown, Some((_, pane))) => pane.scroll(WHEEL_ROWS),
            _ => {}
        }
        Outcome::Stay
    }

    fn draw(&mut self, area: Rect, canvas: &mut Canvas, app: &mut App) -> u16 {
        let width = usize::from(area.width);
        let rule = Row::of("─".repeat(width), Ink::Border);
        let mut above = vec![framed(self.title.clone(), self.summary(), area.width), rule.clone()];
        above.extend(self.file_rows(usize::from(area.height / 3).max(1), width));
        above.extend(self.warning_rows(width));
        let choices = match &self.work {
            _ if self.is_working => vec![Row::of("● Working…", Ink::Accent)],
            Work::Rewind(_, reach) => {
                choice_rows(REACHES.iter().map(|(_, label)| *label), *reach, width.saturating_sub(1))
            }
            Work::Undo(_) => choice_rows(["Undo the rewind"].into_iter(), 0, width),
        };
        let below: Vec<Row> =
            [rule].into_iter().chain(choices.into_iter().map(|row| row.prefixed(Row::new().padded(1)))).collect();
        let end = area.height.saturating_sub(cells(below.len()));
        let start = cells(above.len()).min(end);
        canvas.rows(Rect { height: start, ..area }, &above);
        self.draw_diff(Rect { y: area.y + start, height: end - start, ..area }, canvas, app);
        canvas.rows(Rect { y: area.y + end, height: area.height - end, ..area }, &below);
        area.height
    }

    fn hints(&self, _: &App) -> Hints {
        let hints = match self.work {
            _ if self.is_working => return Hints::new(),
            Work::Rewind(..) => {
                Hints::new().with("Enter", "rewind").with("←→", "choose").with("Space", "file in or out")
            }
            Work::Undo(_) => Hints::new().with("Enter", "undo"),
        };
        hints.with("↑↓", "file").with("Esc", "cancel").with("PgDn", "scroll")
    }

    fn is_full_screen(&self) -> bool {
        true
    }
}

fn titled(title: &str, about: &str) -> Row {
    dotted([Row::of(title, Ink::Text.bold()), Row::of(about, Ink::Muted)])
}
