//! Which device a call is for. The lowest bit of each name tells.

use super::{
    Call, CqId, ExportId, ImportId, MailboxId, NicId, Port, Queue, Region, RequestId, ViId,
};

impl Port {
    /// The name of this device's object with a serial number.
    pub(crate) fn name(self, serial: u64) -> u64 {
        serial << 1 | self as u64
    }
}

impl Call {
    /// Whether it is refused while its device has failed.
    pub(crate) fn needs_device(&self) -> bool {
        !matches!(
            self,
            Self::Sleep { .. } | Self::StandBy { .. } | Self::Wake { .. } | Self::TakeErrors { .. }
        )
    }

    pub(crate) fn port(&self) -> Port {
        let name = match *self {
            Self::OpenNic { port } => return port,
            Self::CloseNic { nic: NicId(name) }
            | Self::CreateTag { nic: NicId(name) }
            | Self::DestroyTag { nic: NicId(name), .. }
            | Self::Register { nic: NicId(name), .. }
            | Self::Deregister { region: Region { nic: NicId(name), .. } }
            | Self::SetMemory { region: Region { nic: NicId(name), .. }, .. }
            | Self::QueryMemory { region: Region { nic: NicId(name), .. } }
            | Self::CreateVi { nic: NicId(name), .. }
            | Self::DestroyVi { vi: ViId(name) }
            | Self::SetVi { vi: ViId(name), .. }
            | Self::QueryVi { vi: ViId(name) }
            | Self::GrantVi { vi: ViId(name), .. }
            | Self::AttachVi { nic: NicId(name), .. }
            | Self::ConnectWait { nic: NicId(name), .. }
            | Self::ConnectAccept { request: RequestId(name), .. }
            | Self::ConnectReject { request: RequestId(name) }
            | Self::ConnectRequest { vi: ViId(name), .. }
            | Self::PeerRequest { vi: ViId(name), .. }
            | Self::PeerResult { vi: ViId(name), .. }
            | Self::Disconnect { vi: ViId(name) }
            | Self::CreateCq { nic: NicId(name), .. }
            | Self::ResizeCq { cq: CqId(name), .. }
            | Self::DestroyCq { cq: CqId(name) }
            | Self::Arm { queue: Queue::Send(ViId(name)) | Queue::Receive(ViId(name)) }
            | Self::Arm { queue: Queue::Completions(CqId(name)) }
            | Self::Sleep { nic: NicId(name), .. }
            | Self::StandBy { nic: NicId(name), .. }
            | Self::Wake { nic: NicId(name) }
            | Self::TakeErrors { nic: NicId(name) }
            | Self::ListLost { nic: NicId(name) }
            | Self::Probe { nic: NicId(name), .. }
            | Self::Export { region: Region { nic: NicId(name), .. }, .. }
            | Self::Revoke { export: ExportId(name) }
            | Self::Import { nic: NicId(name), .. }
            | Self::OpenMailbox { ring: Region { nic: NicId(name), .. }, .. }
            | Self::SetSenders { mailbox: MailboxId(name), .. }
            | Self::CloseMailbox { mailbox: MailboxId(name) }
            | Self::Unimport { import: ImportId(name) } => name,
        };
        if name & 1 == Port::Nic as u64 { Port::Nic } else { Port::Loopback }
    }
}
