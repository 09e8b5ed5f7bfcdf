//! The server: one thread for each connection.

use std::collections::HashMap;
use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::path::Path;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread;

use super::scripts::Scripts;
use super::{PATIENCE, Request, Response, Step, config, http, lock, stream};

const MODEL_PATH: &str = "/v1/responses";

/// A scripted model, listening on loopback until it is dropped.
pub struct Model {
    address: SocketAddr,
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    scripts: Mutex<Scripts>,
    routes: Mutex<HashMap<(String, String), Handler>>,
    requests: Mutex<Vec<Arc<Request>>>,
    request_arrived: Condvar,
}

type Handler = Arc<dyn Fn(&Request) -> Response + Send + Sync>;

impl Model {
    pub fn start() -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let model = Self { address: listener.local_addr()?, shared: Arc::default() };
        // Tells Codex at once to use plain requests, where it would try a WebSocket first.
        model.route("GET", MODEL_PATH, |_| Response::new(426, ""));
        let shared = Arc::downgrade(&model.shared);
        thread::Builder::new().name("scripted model".into()).spawn(move || {
            for connection in listener.incoming().flatten() {
                let Some(shared) = shared.upgrade() else { break };
                // An error means that Codex hung up, as it does on every interrupt.
                thread::spawn(move || serve(connection, shared));
            }
        })?;
        Ok(model)
    }

    /// The server's root, such as `http://127.0.0.1:4321`. The model is under `/v1`.
    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// Plays `steps` when `trigger` occurs in the newest user message. The longest trigger wins, and `""` matches any
    /// message. With no script, or past its end, the model says "Okay."
    pub fn on(&self, trigger: &str, steps: impl IntoIterator<Item = Step>) -> &Self {
        lock(&self.shared.scripts).insert(trigger, steps.into_iter().collect());
        self
    }

    /// Serves another address, given without its query. What has no route gets 404.
    pub fn route(&self, method: &str, path: &str, handler: impl Fn(&Request) -> Response + Send + Sync + 'static) {
        lock(&self.shared.routes).insert((method.into(), path.into()), Arc::new(handler));
    }

    /// Writes a `config.toml` that points Codex at this model and switches off whatever else would go online.
    /// `extra_toml` is merged over it, table by table.
    pub fn write_config(&self, codex_home: &Path, trusted: Option<&Path>, extra_toml: &str) -> io::Result<()> {
        config::write(codex_home, &self.url(), trusted, extra_toml)
    }

    /// The model requests so far, oldest first.
    pub fn requests(&self) -> Vec<Arc<Request>> {
        lock(&self.shared.requests).clone()
    }

    /// Returns the oldest model request that `wanted` accepts, and panics if none comes in time.
    #[track_caller]
    pub fn wait_for_request(&self, wanted: impl Fn(&Request) -> bool) -> Arc<Request> {
        let find = |requests: &[Arc<Request>]| requests.iter().find(|request| wanted(request)).cloned();
        let (requests, _) = (self.shared.request_arrived)
            .wait_timeout_while(lock(&self.shared.requests), PATIENCE, |requests| find(requests).is_none())
            .unwrap_or_else(PoisonError::into_inner);
        let Some(request) = find(&requests) else {
            let seen: Vec<_> = requests.iter().map(|request| request.user_texts()).collect();
            panic!("the model never got the expected request. The user messages of those that it got: {seen:#?}");
        };
        request
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        // The listening thread wakes up, finds the state gone, and ends.
        drop(std::mem::take(&mut self.shared));
        let _ = TcpStream::connect(self.address);
    }
}

fn serve(mut connection: TcpStream, shared: Arc<Shared>) -> io::Result<()> {
    connection.set_nodelay(true)?;
    let request = Arc::new(http::read_request(&connection)?);
    if request.method != "POST" || request.path != MODEL_PATH {
        let handler = lock(&shared.routes).get(&(request.method.clone(), request.path.clone())).cloned();
        let response = handler.map_or_else(|| Response::new(404, ""), |handler| handler(&request));
        return response.write(&mut connection);
    }
    let (position, step) = lock(&shared.scripts).step_for(&request);
    let step = step.resolve(&request);
    lock(&shared.requests).push(request);
    shared.request_arrived.notify_all();
    // A stream can be held for long, and must not keep the server alive.
    drop(shared);
    stream::play(&step, position, &mut connection)
}
