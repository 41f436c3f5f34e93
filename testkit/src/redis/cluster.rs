//! A cluster of three primaries, each with a replica.

use std::collections::BTreeSet;

use super::node::{Redis, Role};
use super::security::Security;
use crate::os::Port;
use crate::wait::eventually;

const SLOT_RANGES: [[&str; 2]; 3] = [["0", "5460"], ["5461", "10922"], ["10923", "16383"]];

/// A Redis Cluster.
#[derive(Debug)]
pub struct Cluster {
    nodes: Vec<Redis>,
    bus_ports: Vec<Port>,
    security: Security,
}

impl Cluster {
    /// Starts all six nodes, and waits until each knows the whole layout.
    pub async fn start(security: &Security) -> Self {
        let bus_ports: Vec<_> = (0..6).map(|_| Port::reserve()).collect();
        let mut nodes = Vec::new();
        for bus_port in &bus_ports {
            let lines = format!(
                "cluster-enabled yes
                 cluster-port {bus_port}
                 cluster-node-timeout 3000
                 cluster-replica-validity-factor 0
                 cluster-allow-replica-migration no
                 repl-ping-replica-period 1\n"
            );
            nodes.push(Redis::launch(Role::Store, security, &lines).await);
        }
        let cluster = Self { nodes, bus_ports, security: security.clone() };
        cluster.introduce_nodes().await;
        cluster.attach_replicas().await;
        cluster.settled().await;
        cluster
    }

    /// Its address, in the form `redis+cluster://host:port,host:port,host:port`.
    pub fn url(&self) -> String {
        let addresses: Vec<_> = self.nodes[..3].iter().map(Redis::address).collect();
        self.security.url("+cluster", &addresses)
    }

    /// The running nodes that are now primaries.
    pub async fn primaries(&self) -> Vec<&Redis> {
        let mut primaries = Vec::new();
        for node in &self.nodes {
            if node.is_primary().await {
                primaries.push(node);
            }
        }
        primaries
    }

    /// Moves every slot that holds a key from one primary to another, as resharding does, and
    /// returns how many it moved.
    pub async fn migrate_slots(&self, from: &Redis, to: &Redis) -> usize {
        let mut slots = BTreeSet::new();
        for key in from.command::<Vec<Vec<u8>>>(&["KEYS", "*"]).await {
            let slot = from.query(redis::cmd("CLUSTER").arg("KEYSLOT").arg(key)).await;
            slots.insert(slot.expect("a key's slot"));
        }
        for &slot in &slots {
            self.migrate_slot(slot, from, to).await;
        }
        slots.len()
    }

    /// Kills `primary`, and waits until its replica has taken over.
    pub async fn fail_over(&self, primary: &Redis) {
        primary.kill();
        eventually("the cluster promotes a replica", || async {
            self.primaries().await.len() == SLOT_RANGES.len()
        })
        .await;
        for node in self.nodes.iter().filter(|node| node.is_running()) {
            eventually("the cluster is whole again", || serves_every_slot(node)).await;
        }
    }

    async fn introduce_nodes(&self) {
        for (node, [first, last]) in self.nodes.iter().zip(SLOT_RANGES) {
            node.command::<()>(&["CLUSTER", "ADDSLOTSRANGE", first, last]).await;
        }
        for (index, node) in self.nodes.iter().enumerate() {
            let epoch = (index + 1).to_string();
            node.command::<()>(&["CLUSTER", "SET-CONFIG-EPOCH", &epoch]).await;
            // Each meets all before it, which is quicker than waiting for gossip.
            for (other, bus_port) in self.nodes.iter().zip(&self.bus_ports).take(index) {
                let (port, bus_port) = (other.port(), bus_port.to_string());
                node.command::<()>(&["CLUSTER", "MEET", "127.0.0.1", &port, &bus_port]).await;
            }
        }
    }

    async fn attach_replicas(&self) {
        let (primaries, replicas) = self.nodes.split_at(SLOT_RANGES.len());
        for (primary, replica) in primaries.iter().zip(replicas) {
            let mut replicate = redis::cmd("CLUSTER");
            replicate.arg("REPLICATE").arg(id(primary).await);
            eventually("a replica has met its primary", || async {
                replica.query::<()>(&replicate).await.is_ok()
            })
            .await;
        }
        for replica in replicas {
            replica.synchronised().await;
        }
    }

    /// A primary votes only for a node that it knows to be a replica.
    async fn settled(&self) {
        for node in &self.nodes {
            eventually("every node knows the layout", || async {
                let layout: String = node.command(&["CLUSTER", "NODES"]).await;
                layout.matches("slave").count() == SLOT_RANGES.len()
                    && serves_every_slot(node).await
            })
            .await;
        }
    }

    async fn migrate_slot(&self, slot: u16, from: &Redis, to: &Redis) {
        let slot = &slot.to_string();
        let (from_id, to_id) = (&id(from).await, &id(to).await);
        to.command::<()>(&["CLUSTER", "SETSLOT", slot, "IMPORTING", from_id]).await;
        from.command::<()>(&["CLUSTER", "SETSLOT", slot, "MIGRATING", to_id]).await;
        loop {
            let keys: Vec<Vec<u8>> = from.command(&["CLUSTER", "GETKEYSINSLOT", slot, "10"]).await;
            if keys.is_empty() {
                break;
            }
            let mut migrate = redis::cmd("MIGRATE");
            migrate.arg(&["127.0.0.1", &to.port(), "", "0", "30000"]);
            if let Some(password) = self.security.password {
                migrate.arg("AUTH").arg(password);
            }
            let moved = from.query::<()>(migrate.arg("KEYS").arg(keys)).await;
            moved.expect("the keys migrate");
        }
        for node in [to, from] {
            node.command::<()>(&["CLUSTER", "SETSLOT", slot, "NODE", to_id]).await;
        }
    }
}

async fn id(node: &Redis) -> String {
    node.command(&["CLUSTER", "MYID"]).await
}

async fn serves_every_slot(node: &Redis) -> bool {
    node.command::<String>(&["CLUSTER", "INFO"]).await.contains("cluster_state:ok")
}
