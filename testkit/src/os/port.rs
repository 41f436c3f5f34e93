//! Ports for servers that cannot pick their own, or that must get theirs back after a restart.

use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::ops::Range;
use std::{fmt, io};

use tokio::net::TcpSocket;

/// Below the range from which the kernel serves port 0 and outgoing connections.
const RANGE: Range<u16> = 12_000..32_000;

/// A loopback TCP port that no other test, in any process, is given while this value exists.
#[derive(Debug)]
pub(crate) struct Port {
    number: u16,
    /// The UDP port of the same number serves as a lock that dies with its holder.
    _lock: UdpSocket,
}

impl Port {
    pub(crate) fn reserve() -> Self {
        (0..1_000)
            .find_map(|_| Self::try_reserve(rand::random_range(RANGE)).ok())
            .expect("a free loopback port")
    }

    fn try_reserve(number: u16) -> io::Result<Self> {
        let address = SocketAddr::from((Ipv4Addr::LOCALHOST, number));
        let lock = UdpSocket::bind(address)?;
        // The probe never listens: a copy in a child that is being forked would block the server.
        let probe = TcpSocket::new_v4()?;
        probe.set_reuseaddr(true)?;
        probe.bind(address)?;
        Ok(Self { number, _lock: lock })
    }
}

impl fmt::Display for Port {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.number.fmt(f)
    }
}
