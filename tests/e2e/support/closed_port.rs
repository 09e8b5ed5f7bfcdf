//! An address at which nothing answers.

use std::net::Ipv4Addr;

use tokio::net::TcpSocket;

/// It stays bound without listening. A port that was merely vacated could go to another test's model.
pub struct ClosedPort(TcpSocket);

impl ClosedPort {
    pub fn reserve() -> Self {
        let socket = TcpSocket::new_v4().unwrap();
        socket.bind((Ipv4Addr::LOCALHOST, 0).into()).unwrap();
        Self(socket)
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.0.local_addr().unwrap())
    }
}
