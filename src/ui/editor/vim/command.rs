//! The grammar of normal mode: from the keys typed so far to a command.

use std::iter::Peekable;
use std::str::Chars;

/// A larger count is a slip, and would only keep the next key waiting.
const MAX_COUNT: usize = 9_999;

#[derive(Clone, Copy)]
pub struct Command {
    pub count: Option<usize>,
    pub action: Action,
}

#[derive(Clone, Copy)]
pub enum Action {
    Move(Motion),
    Operate(Operator, Target),
    Insert(Place),
    Replace(char),
    PutBefore,
    PutAfter,
    Join,
    SwitchCase,
    Undo,
    Repeat,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Delete,
    Change,
    Yank,
}

#[derive(Clone, Copy)]
pub enum Target {
    Motion(Motion),
    Lines,
    Object { object: Object, around: bool },
}

#[derive(Clone, Copy)]
pub enum Place {
    Before,
    After,
    LineStart,
    LineEnd,
    LineAbove,
    LineBelow,
}

#[derive(Clone, Copy)]
pub enum Motion {
    Left,
    Right,
    Up,
    Down,
    NextWord(Word),
    PreviousWord(Word),
    WordEnd(Word),
    PreviousWordEnd(Word),
    LineStart,
    FirstNonBlank,
    LineEnd,
    FirstLine,
    LastLine,
    NextParagraph,
    PreviousParagraph,
    MatchingBracket,
    Find(Find),
    FindAgain { reversed: bool },
}

#[derive(Clone, Copy)]
pub enum Word {
    /// Letters and digits, or a run of punctuation.
    Small,
    /// Anything between white space.
    Big,
}

#[derive(Clone, Copy)]
pub struct Find {
    pub character: char,
    pub forward: bool,
    pub stops_short: bool,
}

#[derive(Clone, Copy)]
pub enum Object {
    Word(Word),
    Quotes(char),
    Brackets(char, char),
    Paragraph,
}

pub enum NoCommand {
    Unfinished,
    Unknown,
}

type Keys<'a> = Peekable<Chars<'a>>;

impl Command {
    pub fn parse(keys: &str) -> Result<Self, NoCommand> {
        let keys = &mut keys.chars().peekable();
        let mut count = parse_count(keys);
        let over = |operator, motion| Action::Operate(operator, Target::Motion(motion));
        let action = match next(keys)? {
            key @ ('d' | 'c' | 'y') => {
                if let Some(inner) = parse_count(keys) {
                    count = Some((count.unwrap_or(1) * inner).min(MAX_COUNT));
                }
                let operator = match key {
                    'd' => Operator::Delete,
                    'c' => Operator::Change,
                    _ => Operator::Yank,
                };
                Action::Operate(operator, parse_target(key, keys)?)
            }
            'x' => over(Operator::Delete, Motion::Right),
            'X' => over(Operator::Delete, Motion::Left),
            'D' => over(Operator::Delete, Motion::LineEnd),
            's' => over(Operator::Change, Motion::Right),
            'C' => over(Operator::Change, Motion::LineEnd),
            'S' => Action::Operate(Operator::Change, Target::Lines),
            'Y' => Action::Operate(Operator::Yank, Target::Lines),
            'i' => Action::Insert(Place::Before),
            'a' => Action::Insert(Place::After),
            'I' => Action::Insert(Place::LineStart),
            'A' => Action::Insert(Place::LineEnd),
            'O' => Action::Insert(Place::LineAbove),
            'o' => Action::Insert(Place::LineBelow),
            'r' => Action::Replace(next(keys)?),
            'P' => Action::PutBefore,
            'p' => Action::PutAfter,
            'J' => Action::Join,
            '~' => Action::SwitchCase,
            'u' => Action::Undo,
            '.' => Action::Repeat,
            key => Action::Move(parse_motion(key, keys)?),
        };
        Ok(Self { count, action })
    }
}

fn next(keys: &mut Keys) -> Result<char, NoCommand> {
    keys.next().ok_or(NoCommand::Unfinished)
}

fn parse_count(keys: &mut Keys) -> Option<usize> {
    let mut count = None;
    while let Some(digit) = keys.next_if(|&key| key.is_ascii_digit() && (key != '0' || count.is_some())) {
        count = Some((count.unwrap_or(0) * 10 + (digit as usize - '0' as usize)).min(MAX_COUNT));
    }
    count
}

fn parse_target(operator: char, keys: &mut Keys) -> Result<Target, NoCommand> {
    Ok(match next(keys)? {
        key if key == operator => Target::Lines,
        key @ ('i' | 'a') => Target::Object { object: parse_object(next(keys)?)?, around: key == 'a' },
        key => Target::Motion(parse_motion(key, keys)?),
    })
}

fn parse_object(key: char) -> Result<Object, NoCommand> {
    Ok(match key {
        'w' | 'W' => Object::Word(word(key)),
        '"' | '\'' | '`' => Object::Quotes(key),
        '(' | ')' | 'b' => Object::Brackets('(', ')'),
        '{' | '}' | 'B' => Object::Brackets('{', '}'),
        '[' | ']' => Object::Brackets('[', ']'),
        '<' | '>' => Object::Brackets('<', '>'),
        'p' => Object::Paragraph,
        _ => return Err(NoCommand::Unknown),
    })
}

fn parse_motion(key: char, keys: &mut Keys) -> Result<Motion, NoCommand> {
    Ok(match key {
        'h' => Motion::Left,
        'l' | ' ' => Motion::Right,
        'k' => Motion::Up,
        'j' => Motion::Down,
        'w' | 'W' => Motion::NextWord(word(key)),
        'b' | 'B' => Motion::PreviousWord(word(key)),
        'e' | 'E' => Motion::WordEnd(word(key)),
        '0' => Motion::LineStart,
        '^' => Motion::FirstNonBlank,
        '$' => Motion::LineEnd,
        'G' => Motion::LastLine,
        '}' => Motion::NextParagraph,
        '{' => Motion::PreviousParagraph,
        '%' => Motion::MatchingBracket,
        ';' | ',' => Motion::FindAgain { reversed: key == ',' },
        'f' | 'F' | 't' | 'T' => Motion::Find(Find {
            character: next(keys)?,
            forward: key.is_lowercase(),
            stops_short: matches!(key, 't' | 'T'),
        }),
        'g' => match next(keys)? {
            'g' => Motion::FirstLine,
            key @ ('e' | 'E') => Motion::PreviousWordEnd(word(key)),
            _ => return Err(NoCommand::Unknown),
        },
        _ => return Err(NoCommand::Unknown),
    })
}

fn word(key: char) -> Word {
    if key.is_uppercase() { Word::Big } else { Word::Small }
}
