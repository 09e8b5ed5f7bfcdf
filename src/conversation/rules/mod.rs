//! Which requests need no question.
