//! Every rank mails numbers to rank 0, whose small mailbox slows them down, and gets their sum back.
//!
//!     cargo build -p scivia-examples
//!     scivia run examples/ring.yaml -n 4 -- target/debug/mailbox

use std::collections::BTreeSet;

use scivia_examples::{Result, open_nic, rank};
use scivia_vipl::{MailAddress, Mailbox, MailboxOptions};

const KEY: u32 = 0x5c1a;
const SERVER: MailAddress = MailAddress { node: 0, mailbox: 0, key: KEY };
const NUMBERS: u64 = 20;

fn serve(mailbox: &Mailbox, clients: u64) -> Result {
    let (mut sum, mut senders) = (0, BTreeSet::new());
    for _ in 0..clients * NUMBERS {
        let mail = mailbox.receive(None)?;
        sum += u64::from_le_bytes(mail.bytes().try_into()?);
        senders.insert(mail.sender(KEY));
    }
    for sender in senders {
        mailbox.send(sender, &sum.to_le_bytes(), None)?;
    }
    println!("the sum is {sum}");
    Ok(mailbox.flush(None)??)
}

fn ask(mailbox: &Mailbox, clients: u64) -> Result {
    // The first is refused for as long as the server has not opened its mailbox.
    loop {
        mailbox.send(SERVER, &1_u64.to_le_bytes(), None)?;
        if mailbox.flush(None)?.is_ok() {
            break;
        }
    }
    for number in 2..=NUMBERS {
        mailbox.send(SERVER, &number.to_le_bytes(), None)?;
    }
    let sum = clients * NUMBERS * (NUMBERS + 1) / 2;
    assert_eq!(mailbox.receive(None)?.bytes(), sum.to_le_bytes());
    Ok(())
}

pub fn main() -> Result {
    let (nic, (rank, ranks)) = (open_nic()?, rank()?);
    // Ranks that share a node take its mailboxes in turn.
    let number = (rank / usize::from(nic.info().nodes)).try_into()?;
    let options = MailboxOptions::new(KEY).with_number(number).with_cells(4);
    let mailbox = nic.create_tag()?.open_mailbox(options)?;
    (if rank == 0 { serve } else { ask })(&mailbox, ranks as u64 - 1)
}
