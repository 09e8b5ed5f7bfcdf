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

/// Ties parameter types to their method's name and response: `Params => "name" -> Response;`.
macro_rules! methods {
    ($($params:ty => $name:literal -> $response:ty;)*) => {
        $(impl $crate::protocol::Method for $params {
            const NAME: &'static str = $name;
            type Response = $response;
        })*
    };
}
pub(crate) use methods;
