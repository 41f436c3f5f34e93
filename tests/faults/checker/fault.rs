//! What breaks.

use freshet_testkit::Engine;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    Flushed,
    ScriptsFlushed,
    Paused,
    CutOffFromOne,
    SilentToOne,
    Stuttering,
    Evicting,
    Full,
    RestartedFromSnapshot,
    FailedOver,
    FailedOverAndBack,
    InstancePaused,
    InstanceKilled,
    FillsDelayed,
    DatabaseRestarted,
    SwitchedOver,
    OnLaggingReplica,
    ConnectionsSilent,
    RowLocked,
    DatabaseCopied,
    StopSpanned,
    StreamsCut,
    CommitsDelayed,
}

impl Fault {
    pub const ALL: [Self; 20] = [
        Self::Flushed,
        Self::ScriptsFlushed,
        Self::Paused,
        Self::CutOffFromOne,
        Self::SilentToOne,
        Self::Stuttering,
        Self::Evicting,
        Self::Full,
        Self::RestartedFromSnapshot,
        Self::FailedOver,
        Self::FailedOverAndBack,
        Self::InstancePaused,
        Self::InstanceKilled,
        Self::FillsDelayed,
        Self::DatabaseRestarted,
        Self::SwitchedOver,
        Self::OnLaggingReplica,
        Self::ConnectionsSilent,
        Self::RowLocked,
        Self::DatabaseCopied,
    ];

    /// Those that only `--tables` has.
    pub fn of_following(engine: Engine) -> &'static [Self] {
        match engine {
            Engine::Mysql => &[Self::StopSpanned, Self::StreamsCut, Self::CommitsDelayed],
            _ => &[Self::StopSpanned],
        }
    }

    /// Whether its outcome turns on the database's locks, transactions or recovery.
    pub fn involves_the_database(self) -> bool {
        use Fault::*;
        self.needs_a_database_server()
            || matches!(
                self,
                RestartedFromSnapshot | InstancePaused | InstanceKilled | DatabaseCopied
            )
    }

    pub fn needs_a_database_server(self) -> bool {
        use Fault::*;
        matches!(
            self,
            DatabaseRestarted | SwitchedOver | OnLaggingReplica | ConnectionsSilent | RowLocked
        )
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Flushed => "Redis flushed",
            Self::ScriptsFlushed => "Redis's scripts flushed",
            Self::Paused => "Redis paused",
            Self::CutOffFromOne => "Redis cut off from one instance",
            Self::SilentToOne => "Redis silent to one instance",
            Self::Stuttering => "Redis slow to one instance after another",
            Self::Evicting => "Redis evicting under allkeys-lru",
            Self::Full => "Redis full under noeviction",
            Self::RestartedFromSnapshot => "Redis dead, then restarted from an old snapshot",
            Self::FailedOver => "Redis failed over to a replica that lags",
            Self::FailedOverAndBack => "Redis demoted, resynced and promoted, sockets open",
            Self::InstancePaused => "an instance stopped and resumed",
            Self::InstanceKilled => "an instance killed between commit and clear",
            Self::DatabaseRestarted => "the database crashed and restarted",
            Self::FillsDelayed => "Redis flushed, and one instance's fills delayed",
            Self::SwitchedOver => "the database switched over, its old primary still answering",
            Self::OnLaggingReplica => "an instance on a replica that lags",
            Self::ConnectionsSilent => "the database's open connections silent for good",
            Self::RowLocked => "a row locked by an outside transaction",
            Self::DatabaseCopied => "a copy of the database served from the same Redis",
            Self::StopSpanned => "a transaction open from while no instance ran",
            Self::StreamsCut => "the streams of the binary log cut",
            Self::CommitsDelayed => "commits in the binary log before they show",
        }
    }
}
