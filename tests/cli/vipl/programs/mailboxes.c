/* Mailboxes: what they take, whom they refuse, and what a full or a closed one does. */
#include <scivia_mailbox.h>

#include "harness.h"

enum { KEY = 0xabcdef, CELLS = 4, SLOTS = 4, MAILBOXES = 8 };

static SCIVIA_MAILBOX_HANDLE mailbox;
static SCIVIA_MAIL_ADDRESS own, other;

static VIP_RETURN open_as(VIP_UINT16 number, VIP_UINT32 key, VIP_ULONG cells, SCIVIA_MAILBOX_HANDLE *m) {
    return SciviaOpenMailbox(nic, ptag, number, key, cells, NULL, SCIVIA_ANY_SENDER, m, NULL);
}

static VIP_RETURN deliver(SCIVIA_MAIL_ADDRESS to) {
    SCIVIA_MAIL_ADDRESS failed = {0, 0, 0};
    OK(SciviaSendMail(mailbox, to, NULL, 0, VIP_INFINITE));
    VIP_RETURN result = SciviaFlushMail(mailbox, VIP_INFINITE, &failed);
    TRUE(result == VIP_SUCCESS || !memcmp(&failed, &to, sizeof to));
    return result;
}

static void expect(const void *bytes, VIP_ULONG length, SCIVIA_MAIL_ADDRESS sender) {
    unsigned char room[SCIVIA_MAIL_BYTES];
    SCIVIA_MAIL_ADDRESS from = {.Key = KEY};
    VIP_ULONG found;
    OK(SciviaReceiveMail(mailbox, VIP_INFINITE, room, &found, &from));
    IS(found, length);
    TRUE(!memcmp(room, bytes, length) && !memcmp(&from, &sender, sizeof from));
}

static void bad_arguments(void) {
    SCIVIA_MAILBOX_HANDLE more[MAILBOXES];
    VIP_NIC_HANDLE loopback;
    VIP_UINT16 absent = 2;
    IS(open_as(own.Mailbox, KEY, CELLS, more), VIP_ERROR_RESOURCE);
    IS(open_as(MAILBOXES, KEY, CELLS, more), VIP_INVALID_PARAMETER);
    IS(open_as(0, 1 << 24, CELLS, more), VIP_INVALID_PARAMETER);
    VIP_ULONG cells[] = {0, 2, 6, 8192, 1UL << 40};
    for (int i = 0; i < 5; i++) IS(open_as(0, KEY, cells[i], more), VIP_INVALID_PARAMETER);
    IS(SciviaSetSenders(mailbox, &absent, 1), VIP_INVALID_PARAMETER);
    IS(SciviaSetSenders(mailbox, NULL, 3), VIP_INVALID_PARAMETER);
    IS(SciviaSendMail(mailbox, other, arena.bytes, 97, 0), VIP_INVALID_PARAMETER);
    IS(SciviaSendMail(mailbox, (SCIVIA_MAIL_ADDRESS){0, 256, KEY}, "", 0, 0), VIP_INVALID_PARAMETER);
    IS(SciviaSendMail(nic, other, "", 0, 0), VIP_INVALID_PARAMETER);
    IS(SciviaReceiveMail(mailbox, 0, arena.bytes, NULL, NULL), VIP_TIMEOUT);

    for (int i = 1; i < MAILBOXES; i++) OK(open_as(SCIVIA_ANY_MAILBOX, KEY, CELLS, &more[i]));
    IS(open_as(SCIVIA_ANY_MAILBOX, KEY, CELLS, more), VIP_ERROR_RESOURCE);
    for (int i = 1; i < MAILBOXES; i++) OK(SciviaCloseMailbox(more[i]));
    IS(SciviaCloseMailbox(more[1]), VIP_INVALID_PARAMETER);
    OK(VipOpenNic("loopback", &loopback));
    IS(SciviaOpenMailbox(loopback, NULL, 0, KEY, CELLS, NULL, 0, more, NULL), VIP_ERROR_RESOURCE);
    OK(VipCloseNic(loopback));
}

static void every_length(void) {
    for (int i = 0; i < 200; i++) arena.bytes[i] = 7 * i + 1;
    for (int length = 0; length <= SCIVIA_MAIL_BYTES; length++) {
        if (server) expect(arena.bytes + length, length, other);
        else OK(SciviaSendMail(mailbox, other, arena.bytes + length, length, VIP_INFINITE));
    }
    OK(SciviaFlushMail(mailbox, VIP_INFINITE, NULL));
}

static void refusals(void) {
    IS(deliver((SCIVIA_MAIL_ADDRESS){other.Node, other.Mailbox, KEY ^ 1}), VIP_NO_MATCH);
    IS(deliver((SCIVIA_MAIL_ADDRESS){other.Node, 0, KEY}), VIP_NO_MATCH);
    IS(deliver((SCIVIA_MAIL_ADDRESS){2, other.Mailbox, KEY}), VIP_NOT_REACHABLE);
    OK(SciviaSetSenders(mailbox, &own.Node, 1));
    meet();
    IS(deliver(other), VIP_NO_MATCH);
    OK(deliver(own));
    expect("", 0, own);
    meet();
    OK(SciviaSetSenders(mailbox, NULL, 0));
    IS(deliver(own), VIP_NO_MATCH);
    OK(SciviaSetSenders(mailbox, NULL, SCIVIA_ANY_SENDER));
}

static void each_failed_addressee_is_told_once(void) {
    SCIVIA_MAIL_ADDRESS failed;
    for (int i = 0; i < 6; i++) {
        OK(SciviaSendMail(mailbox, (SCIVIA_MAIL_ADDRESS){other.Node, i % 2, KEY}, "", 0, VIP_INFINITE));
    }
    for (int i = 0; i < 2; i++) {
        IS(SciviaFlushMail(mailbox, VIP_INFINITE, &failed), VIP_NO_MATCH);
        IS(failed.Mailbox, i);
    }
    OK(SciviaFlushMail(mailbox, VIP_INFINITE, NULL));
}

/* Opening a number again waits for the messages that can leave, and drops those that cannot. */
static void reopening(void) {
    SCIVIA_MAILBOX_HANDLE spare;
    SCIVIA_MAIL_ADDRESS sender = {own.Node, 0, KEY};
    for (int count = CELLS; count <= CELLS + SLOTS; count += SLOTS) {
        OK(open_as(0, KEY, CELLS, &spare));
        for (int i = 0; i < count; i++) OK(SciviaSendMail(spare, own, &i, 4, VIP_INFINITE));
        OK(SciviaCloseMailbox(spare));
        OK(open_as(0, KEY, CELLS, &spare));
        for (int i = 0; i < CELLS; i++) expect(&i, 4, sender);
        OK(SciviaSendMail(spare, own, "new", 3, VIP_INFINITE));
        expect("new", 3, sender);
        OK(SciviaCloseMailbox(spare));
    }
}

/* The client fills the server's ring and its own slots, and closes. A VI works all the while. */
static void full_ring(void) {
    int count = 0;
    if (!server) {
        for (; count < CELLS + SLOTS; count++) OK(SciviaSendMail(mailbox, other, &count, 4, VIP_INFINITE));
        IS(SciviaSendMail(mailbox, other, &count, 4, 0), VIP_TIMEOUT);
        SCIVIA_MAIL_ADDRESS awaited = own;
        IS(SciviaFlushMail(mailbox, 0, &awaited), VIP_TIMEOUT);
        TRUE(!memcmp(&awaited, &other, sizeof other));
        OK(SciviaCloseMailbox(mailbox));
    }
    meet();
    for (; count < CELLS + SLOTS; count++) expect(&count, 4, other);
}

int main(void) {
    start();
    OK(SciviaOpenMailbox(nic, ptag, 3 + server, KEY, CELLS, NULL, SCIVIA_ANY_SENDER, &mailbox, &own));
    other = own;
    exchange(&other, sizeof other);
    void (*tests[])(void) = {
        bad_arguments, every_length, refusals, each_failed_addressee_is_told_once, reopening, full_ring,
    };
    for (int i = 0; i < 6; i++) {
        tests[i]();
        meet();
    }
    return finish();
}
