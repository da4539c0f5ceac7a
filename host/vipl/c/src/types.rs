//! The types and codes of the headers. A test holds those to them.

use std::ffi::{c_int, c_ulong, c_void};

use scivia_vipl::{Error, ErrorCode, ViState};

use crate::handles::Handle;

pub type Boolean = c_int;
pub type Ulong = c_ulong;

pub const AUTODISCOVERY: Ulong = 1;

/// Declares enums whose variants are the header's constants, in camel case after a prefix.
macro_rules! codes {
    ($($name:ident $prefix:literal { $($variant:ident $(= $value:literal)?),+ $(,)? })+) => {
        $(
            #[repr(C)]
            #[derive(Clone, Copy, Debug, PartialEq, Eq)]
            #[allow(dead_code, reason = "VIPL has codes that this library never gives")]
            pub enum $name { $($variant $(= $value)?),+ }
        )+

        #[cfg(test)]
        pub const CODES: &[(&str, &str, u64)] =
            &[$($(($prefix, stringify!($variant), $name::$variant as u64),)+)+];
    };
}

codes! {
    Return "VIP" {
        Success, NotDone, InvalidParameter, ErrorResource, Timeout, Reject, InvalidReliabilityLevel,
        InvalidMtu, InvalidQos, InvalidPtag, InvalidRdmaread, DescriptorError, InvalidState,
        ErrorNameservice, NoMatch, NotReachable, ErrorNotSupported,
    }
    State "VIP_STATE" { Idle, Connected, ConnectPending, Error }
    Level "VIP_SERVICE" { Unreliable = 1, ReliableDelivery = 2, ReliableReception = 4 }
    Cause "VIP_ERROR" {
        PostDesc, ConnLost, RecvqEmpty, ViOverrun, RdmawProt, RdmawData, RdmawAbort, RdmarProt,
        CompProt, RdmaTransport, Catastrophic,
    }
    Befell "VIP_RESOURCE" { Nic, Vi, Cq, Descriptor }
}

macro_rules! structs {
    ($($name:ident $c:literal { $($field:ident: $type:ty,)+ })+) => {
        $(
            #[repr(C)]
            #[derive(Clone, Copy)]
            pub struct $name { $(pub $field: $type),+ }
        )+

        /// Each struct's name and size, and its fields' names, offsets and sizes.
        #[cfg(test)]
        #[allow(clippy::type_complexity)]
        pub const STRUCTS: &[(&str, usize, &[(&str, usize, usize)])] = &[$((
            $c,
            size_of::<$name>(),
            &[$((stringify!($field), std::mem::offset_of!($name, $field), size_of::<$type>())),+],
        )),+];
    };
}

structs! {
    NetAddress "VIP_NET_ADDRESS" {
        HostAddressLen: u16,
        DiscriminatorLen: u16,
        HostAddress: [u8; 1],
    }
    ViAttributes "VIP_VI_ATTRIBUTES" {
        ReliabilityLevel: u16,
        MaxTransferSize: Ulong,
        QoS: usize,
        Ptag: Handle,
        EnableRdmaWrite: Boolean,
        EnableRdmaRead: Boolean,
    }
    SciviaMailAddress "SCIVIA_MAIL_ADDRESS" {
        Node: u16,
        Mailbox: u16,
        Key: u32,
    }
    MemAttributes "VIP_MEM_ATTRIBUTES" {
        Ptag: Handle,
        EnableRdmaWrite: Boolean,
        EnableRdmaRead: Boolean,
    }
    NicAttributes "VIP_NIC_ATTRIBUTES" {
        Name: [u8; 64],
        HardwareVersion: Ulong,
        ProviderVersion: Ulong,
        NicAddressLen: u16,
        LocalNicAddress: *const u8,
        ThreadSafe: Boolean,
        MaxDiscriminatorLen: u16,
        MaxRegisterBytes: Ulong,
        MaxRegisterRegions: Ulong,
        MaxRegisterBlockBytes: Ulong,
        MaxVI: Ulong,
        MaxDescriptorsPerQueue: Ulong,
        MaxSegmentsPerDesc: Ulong,
        MaxCQ: Ulong,
        MaxCQEntries: Ulong,
        MaxTransferSize: Ulong,
        NativeMTU: Ulong,
        MaxPtags: Ulong,
        ReliabilityLevelSupport: u16,
        RDMAReadSupport: u16,
    }
    ErrorDescriptor "VIP_ERROR_DESCRIPTOR" {
        NicHandle: Handle,
        ViHandle: Handle,
        CQHandle: Handle,
        DescriptorPtr: *mut c_void,
        OpCode: Ulong,
        ResourceCode: Befell,
        ErrorCode: Cause,
    }
    AutodiscoveryList "VIP_AUTODISCOVERY_LIST" {
        NumberOfHops: Ulong,
        ADAddrArray: *const usize,
        NumAdAddrs: Ulong,
    }
}

impl From<Error> for Return {
    fn from(error: Error) -> Self {
        match error {
            Error::NotDone => Self::NotDone,
            Error::InvalidParameter(_) => Self::InvalidParameter,
            Error::Timeout => Self::Timeout,
            Error::Rejected => Self::Reject,
            Error::InvalidReliability => Self::InvalidReliabilityLevel,
            Error::InvalidMtu => Self::InvalidMtu,
            Error::InvalidTag => Self::InvalidPtag,
            Error::InvalidRdmaRead => Self::InvalidRdmaread,
            Error::InvalidState => Self::InvalidState,
            Error::NoMatch => Self::NoMatch,
            Error::NotReachable => Self::NotReachable,
            _ => Self::ErrorResource,
        }
    }
}

impl From<ViState> for State {
    fn from(state: ViState) -> Self {
        match state {
            ViState::Idle => Self::Idle,
            ViState::Connected => Self::Connected,
            ViState::ConnectPending => Self::ConnectPending,
            ViState::Error => Self::Error,
        }
    }
}

impl From<ErrorCode> for Cause {
    fn from(code: ErrorCode) -> Self {
        match code {
            ErrorCode::PostDescriptor => Self::PostDesc,
            ErrorCode::ConnectionLost => Self::ConnLost,
            ErrorCode::ReceiveQueueEmpty => Self::RecvqEmpty,
            ErrorCode::ViOverrun => Self::ViOverrun,
            ErrorCode::RdmaWriteProtection => Self::RdmawProt,
            ErrorCode::RdmaReadProtection => Self::RdmarProt,
            ErrorCode::CompletionProtection => Self::CompProt,
            _ => Self::Catastrophic,
        }
    }
}
