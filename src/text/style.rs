//! Styles as roles. The theme turns them into colours when a row is painted.

/// How a span looks, whatever the theme.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Style {
    pub ink: Ink,
    pub paper: Paper,
    pub bold: bool,
    pub italic: bool,
    pub underline: bool,
    pub strike: bool,
}

/// The role of a foreground colour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Ink {
    #[default]
    Text,
    /// Secondary text that must still be read: details, hints, line numbers.
    Muted,
    /// Lines and gutters.
    Border,
    Accent,
    Success,
    Warning,
    Error,
    Heading,
    Link,
    InlineCode,
    Added,
    Removed,
    Comment,
    Keyword,
    String,
    Constant,
    Type,
    Function,
    Attribute,
    Operator,
    /// A colour that a command asked for.
    Terminal(TerminalColour),
}

/// The role of a background colour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Paper {
    /// The terminal's own background.
    #[default]
    None,
    /// Slightly set off from the background: the user's prompts, the pinned prompt.
    Surface,
    /// The chosen row of a list, and selected text.
    Selected,
    /// A search hit.
    Match,
    Added,
    AddedWord,
    Removed,
    RemovedWord,
    /// A colour that a command asked for.
    Terminal(TerminalColour),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TerminalColour {
    Indexed(u8),
    Rgb(u8, u8, u8),
}

impl Style {
    pub fn on(self, paper: Paper) -> Self {
        Self { paper, ..self }
    }
}

impl Ink {
    pub fn bold(self) -> Style {
        Style { bold: true, ..self.into() }
    }

    pub fn italic(self) -> Style {
        Style { italic: true, ..self.into() }
    }

    pub fn on(self, paper: Paper) -> Style {
        Style::from(self).on(paper)
    }
}

impl From<Ink> for Style {
    fn from(ink: Ink) -> Self {
        Self { ink, ..Self::default() }
    }
}
