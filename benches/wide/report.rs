//! One row for each step, with its figures on the input and on ten times that.

pub struct Figures {
    pub done_ms: f64,
    /// The longest key in milliseconds and Quire's megabytes, for a step on the screen.
    pub on_screen: Option<(f64, f64)>,
}

#[derive(Default)]
pub struct Report {
    steps: Vec<(String, Vec<Figures>)>,
}

impl Report {
    pub const HEADING: &str = "| Input | Step | Done, ms | Longest key, ms | Quire, MB |\n|---|---|--:|--:|--:|";

    pub fn add(&mut self, step: &str, figures: Figures) {
        match self.steps.iter_mut().find(|(name, _)| name == step) {
            Some((_, both)) => both.push(figures),
            None => self.steps.push((step.to_owned(), vec![figures])),
        }
    }

    pub fn print(&self, input: &str) {
        for (step, both) in &self.steps {
            let cell = |figure: fn(&Figures) -> Option<f64>| {
                both.iter().filter_map(figure).map(|value| format!("{value:.0}")).collect::<Vec<_>>().join(" / ")
            };
            let (done, key) = (cell(|it| Some(it.done_ms)), cell(|it| Some(it.on_screen?.0)));
            println!("| {input} | {step} | {done} | {key} | {} |", cell(|it| Some(it.on_screen?.1)));
        }
    }
}
