/* Mailboxes: messages of up to 96 bytes from any node, with no connection and no system call.
 *
 * Handles and threads are as in vipl.h. Every wait polls; with a timeout of 0 it looks once, and
 * gives VIP_TIMEOUT. The manual is docs/mailbox.md.
 */
#ifndef SCIVIA_MAILBOX_H
#define SCIVIA_MAILBOX_H

#include "vipl.h"

#ifdef __cplusplus
extern "C" {
#endif

#define SCIVIA_MAIL_BYTES 96
#define SCIVIA_ANY_MAILBOX 0xffff
#define SCIVIA_ANY_SENDER 0xffffffff

typedef VIP_PVOID SCIVIA_MAILBOX_HANDLE;

typedef struct {
    VIP_UINT16 Node;
    VIP_UINT16 Mailbox; /* its number on that node */
    VIP_UINT32 Key;     /* 24 bits that its owner chooses, and a message must show */
} SCIVIA_MAIL_ADDRESS;

/* Opens the mailbox with that number, or SCIVIA_ANY_MAILBOX, with a ring of `cells`: a power of two
 * from 4 to 4,096. Three quarters of them and one more can always fill. Only the `count` nodes at
 * `senders` may send to it, or all if `count` is SCIVIA_ANY_SENDER. `address` may be NULL. */
VIP_RETURN SciviaOpenMailbox(VIP_NIC_HANDLE nic, VIP_PROTECTION_HANDLE ptag, VIP_UINT16 number,
                             VIP_UINT32 key, VIP_ULONG cells, const VIP_UINT16 *senders,
                             VIP_ULONG count, SCIVIA_MAILBOX_HANDLE *mailbox,
                             SCIVIA_MAIL_ADDRESS *address);

/* Replaces the nodes that may send. */
VIP_RETURN SciviaSetSenders(SCIVIA_MAILBOX_HANDLE mailbox, const VIP_UINT16 *senders,
                            VIP_ULONG count);

/* Flush first: the card goes on delivering only until the mailbox's number is needed. */
VIP_RETURN SciviaCloseMailbox(SCIVIA_MAILBOX_HANDLE mailbox);

/* Gives the card a message, once one of the mailbox's four slots is free. The bytes may lie in any
 * memory. Only SciviaFlushMail tells of a failure on the way. */
VIP_RETURN SciviaSendMail(SCIVIA_MAILBOX_HANDLE mailbox, SCIVIA_MAIL_ADDRESS to, const void *bytes,
                          VIP_ULONG length, VIP_ULONG timeout);

/* Takes the oldest message into `bytes`, which has room for SCIVIA_MAIL_BYTES. `from` gets the sender's
 * Node and Mailbox, and keeps its Key, which no message tells. `length` and `from` may be NULL. */
VIP_RETURN SciviaReceiveMail(SCIVIA_MAILBOX_HANDLE mailbox, VIP_ULONG timeout, void *bytes,
                             VIP_ULONG *length, SCIVIA_MAIL_ADDRESS *from);

/* Waits until every message is in its ring or given up. Each call then tells of one addressee whose
 * messages failed, until it succeeds. It fills `failed`, unless that is NULL, and gives:
 *   VIP_TIMEOUT        a message to it still waits, and holds back the later ones
 *   VIP_NO_MATCH       the mailbox is not open, has another key, or takes nothing from this node
 *   VIP_REJECT         the far card may not write that mailbox's ring
 *   VIP_NOT_REACHABLE  the node is absent, or did not answer */
VIP_RETURN SciviaFlushMail(SCIVIA_MAILBOX_HANDLE mailbox, VIP_ULONG timeout,
                           SCIVIA_MAIL_ADDRESS *failed);

#ifdef __cplusplus
}
#endif

#endif
