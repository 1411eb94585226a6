//! Whose program is at the other end of a connection. An edit is made with our rights, so it must come from us.

use std::fs;
use std::net::SocketAddr;
use std::sync::atomic::{AtomicBool, Ordering};

const ROOT: &str = "0";

/// A list that changes while it is read can lack a line.
const LOOKS: usize = 3;

pub struct Peer {
    our_port: u16,
    address: SocketAddr,
    /// Reading the list takes some milliseconds, which each keystroke should not pay.
    is_known: AtomicBool,
}

impl Peer {
    pub fn new(our_port: u16, address: SocketAddr) -> Self {
        Self { our_port, address, is_known: AtomicBool::new(false) }
    }

    /// Only Linux lists who owns each socket, so elsewhere nobody is a stranger.
    pub fn is_stranger(&self) -> bool {
        let read = |name| fs::read_to_string(name).unwrap_or_default();
        let look = |_| !self.is_stranger_in(&(read("/proc/net/tcp") + &read("/proc/net/tcp6")));
        let is_known = self.is_known.load(Ordering::Relaxed) || (0..LOOKS).any(look);
        self.is_known.store(is_known, Ordering::Relaxed);
        !is_known
    }

    fn is_stranger_in(&self, list: &str) -> bool {
        let SocketAddr::V4(theirs) = self.address else { return true };
        let spell = |ip, port| format!("{:08X}:{port:04X}", u32::from_ne_bytes(ip));
        let (ours, theirs) =
            (spell([127, 0, 0, 1], self.our_port), spell(theirs.ip().octets(), theirs.port()));
        let sockets: Vec<_> = list.lines().filter_map(Socket::read).collect();
        let us = sockets.iter().find(|it| it.local == ours).map(|it| it.owner);
        let them = sockets.iter().find(|it| it.local == theirs && it.remote == ours).map(|it| it.owner);
        // Root could write the files anyway, and is who forwards a port out of WSL.
        !sockets.is_empty() && !them.is_some_and(|them| them == ROOT || Some(them) == us)
    }
}

struct Socket<'a> {
    local: &'a str,
    remote: &'a str,
    owner: &'a str,
}

impl<'a> Socket<'a> {
    fn read(line: &'a str) -> Option<Self> {
        let fields: Vec<_> = line.split_whitespace().collect();
        let [_, local, remote, _, _, _, _, owner, _, inode, ..] = fields[..] else { return None };
        // An IPv6 socket reaches us under an address that holds the IPv4 one.
        let plain = |address: &'a str| address.strip_prefix("0000000000000000FFFF0000").unwrap_or(address);
        // A socket that has been closed has no inode, and is listed as root's whoever had it.
        (inode.parse::<u64>().ok()? != 0).then(|| Self { local: plain(local), remote: plain(remote), owner })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HEADING: &str =
        "sl local_address rem_address st tx_queue rx_queue tr tm->when retrnsmt uid timeout inode\n";

    fn line(local: &str, remote: &str, owner: u32, inode: u32) -> String {
        format!("0: {local} {remote} 01 00000000:00000000 00:00000000 00000000 {owner} 0 {inode} 1\n")
    }

    #[test]
    fn only_our_own_user_and_root_may_edit() {
        let peer = Peer::new(7420, "127.0.0.1:40000".parse().unwrap());
        let (ours, theirs, mapped) = ("0100007F:1CFC", "0100007F:9C40", "0000000000000000FFFF0000");
        let listening = HEADING.to_owned() + &line(ours, "00000000:0000", 1000, 7);
        let is_stranger = |line: String| peer.is_stranger_in(&(listening.clone() + &line));

        assert!(!is_stranger(line(theirs, ours, 1000, 8)));
        assert!(!is_stranger(line(theirs, ours, 0, 8)));
        assert!(!is_stranger(line(&format!("{mapped}{theirs}"), &format!("{mapped}{ours}"), 1000, 8)));
        assert!(is_stranger(line(theirs, ours, 1001, 8)));
        assert!(is_stranger(line(theirs, ours, 0, 0)), "it has closed its socket");
        assert!(is_stranger(line(theirs, "0100007F:0050", 1000, 8)), "that is another connection");
        assert!(!peer.is_stranger_in(HEADING) && !peer.is_stranger_in(""), "the system does not tell");
    }
}
