//! Mailboxes.

use std::{slice, sync::Arc};

use scivia_vipl::{MailAddress, MailFailure, MailboxOptions, raw::Mailbox};

use crate::{
    arguments::{Pointer, Timeout, answer},
    handles::{Handle, Kind},
    nic::Nic,
    types::{Return, SciviaMailAddress, Ulong},
};

pub const ANY_MAILBOX: u16 = u16::MAX;
pub const ANY_SENDER: Ulong = 0xffff_ffff;

/// A number that is too large stays so.
fn number(number: u16) -> u8 {
    number.try_into().unwrap_or(u8::MAX)
}

impl From<MailAddress> for SciviaMailAddress {
    fn from(MailAddress { node, mailbox, key }: MailAddress) -> Self {
        Self { Node: node, Mailbox: mailbox.into(), Key: key }
    }
}

fn listed(senders: Pointer<u16>, count: Ulong) -> Result<Option<Vec<u16>>, Return> {
    match (count, u16::try_from(count)) {
        (ANY_SENDER, _) => Ok(None),
        (0, _) => Ok(Some(Vec::new())),
        (_, Ok(count)) => {
            // SAFETY: the C caller's promise.
            Ok(Some(unsafe { slice::from_raw_parts(senders.require()?, count.into()) }.into()))
        }
        _ => Err(Return::InvalidParameter),
    }
}

#[unsafe(no_mangle)]
extern "C" fn SciviaOpenMailbox(
    nic: Handle,
    tag: Handle,
    wanted: u16,
    key: u32,
    cells: Ulong,
    senders: Pointer<u16>,
    count: Ulong,
    mailbox: Pointer<Handle>,
    address: Pointer<SciviaMailAddress>,
) -> Return {
    mailbox.fill(|| {
        let nic = nic.get::<Nic>()?;
        let mut options = MailboxOptions::new(key).with_cells(cells.try_into().unwrap_or(u32::MAX));
        options.number = (wanted != ANY_MAILBOX).then(|| number(wanted));
        options.senders = listed(senders, count)?;
        let mailbox = Mailbox::open(&nic.raw, nic.tag(tag)?, options)?;
        address.offer(mailbox.address().into());
        Ok(Handle::new(Kind::Mailbox, mailbox.id().0).hold(nic.id(), Arc::new(mailbox)))
    })
}

#[unsafe(no_mangle)]
extern "C" fn SciviaSetSenders(mailbox: Handle, senders: Pointer<u16>, count: Ulong) -> Return {
    answer(|| Ok(mailbox.get::<Mailbox>()?.set_senders(listed(senders, count)?.as_deref())?))
}

#[unsafe(no_mangle)]
extern "C" fn SciviaCloseMailbox(mailbox: Handle) -> Return {
    answer(|| Ok(mailbox.get::<Mailbox>()?.close().map(|()| mailbox.release())?))
}

#[unsafe(no_mangle)]
extern "C" fn SciviaSendMail(
    mailbox: Handle,
    to: SciviaMailAddress,
    bytes: Pointer<u8>,
    length: Ulong,
    timeout: Timeout,
) -> Return {
    answer(|| {
        let to = MailAddress { node: to.Node, mailbox: number(to.Mailbox), key: to.Key };
        let bytes = match usize::try_from(length) {
            Ok(0) => &[],
            // SAFETY: the C caller's promise.
            Ok(length @ ..=scivia_vipl::MAIL_BYTES) => unsafe {
                slice::from_raw_parts(bytes.require()?, length)
            },
            _ => return Err(Return::InvalidParameter),
        };
        Ok(mailbox.get::<Mailbox>()?.send(to, bytes, timeout.get())?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn SciviaReceiveMail(
    mailbox: Handle,
    timeout: Timeout,
    bytes: Pointer<u8>,
    length: Pointer<Ulong>,
    from: Pointer<SciviaMailAddress>,
) -> Return {
    answer(|| {
        let (mailbox, room) = (mailbox.get::<Mailbox>()?, bytes.require()?);
        let mail = mailbox.receive(timeout.get())?;
        // SAFETY: the C caller's promise.
        unsafe { room.copy_from_nonoverlapping(mail.bytes().as_ptr(), mail.bytes().len()) };
        length.offer(mail.bytes().len() as Ulong);
        if let Ok(from) = from.require() {
            // SAFETY: as above.
            unsafe { ((*from).Node, (*from).Mailbox) = (mail.node, mail.mailbox.into()) };
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn SciviaFlushMail(
    mailbox: Handle,
    timeout: Timeout,
    failed: Pointer<SciviaMailAddress>,
) -> Return {
    answer(|| {
        let mailbox = mailbox.get::<Mailbox>()?;
        let flushed = mailbox.flush(timeout.get());
        if let (Err(_), Some(awaited)) = (&flushed, mailbox.awaited()) {
            failed.offer(awaited.into());
            return Ok(flushed.map(drop)?);
        }
        flushed?.map_err(|undelivered| {
            failed.offer(undelivered.to.into());
            match undelivered.why {
                MailFailure::Refused => Return::NoMatch,
                MailFailure::RingRefused => Return::Reject,
                _ => Return::NotReachable,
            }
        })
    })
}
