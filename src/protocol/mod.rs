//! The wire types of `codex app-server`: only what Quire uses, tolerant of unknown fields and variants.

pub mod account;
mod catalog;
pub mod extras;
mod item;
pub mod management;
mod message;
mod notification;
mod request;
pub mod review;
mod settings;
mod thread;
mod turn;

pub use catalog::*;
pub use item::*;
pub use message::*;
pub use notification::*;
pub use request::*;
pub use settings::*;
pub use thread::*;
pub use turn::*;

/// A method's name, and the schemas of its parameters and its response as Quire has them.
pub type Described = (&'static str, fn() -> schemars::Schema, fn() -> schemars::Schema);

/// Every method that Quire calls, for the test that holds them to Codex's own schema.
pub const ALL_METHODS: [&[Described]; 9] = [
    account::METHODS,
    catalog::METHODS,
    extras::METHODS,
    management::METHODS,
    message::METHODS,
    review::METHODS,
    settings::METHODS,
    thread::METHODS,
    turn::METHODS,
];

/// Ties parameter types to their method's name and response: `Params => "name" -> Response;`.
macro_rules! methods {
    ($($params:ty => $name:literal -> $response:ty;)*) => {
        $(impl $crate::protocol::Method for $params {
            const NAME: &'static str = $name;
            type Response = $response;
        })*

        pub(super) const METHODS: &[$crate::protocol::Described] =
            &[$(($name, || schemars::schema_for!($params), || schemars::schema_for!($response))),*];
    };
}
pub(crate) use methods;
