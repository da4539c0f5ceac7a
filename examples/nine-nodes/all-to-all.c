/* Every rank trades numbered records with every other, round after round, as the nodes of a
 * database trade their logs. It checks every word, and it has no code for a broken cable.
 *
 *     scivia cc examples/nine-nodes/all-to-all.c -o all-to-all
 *     scivia run examples/torus.yaml --cut x0@50000 --mend x0@65000 -- ./all-to-all
 */
#include "../c/example.h"

enum { WORDS = 128, DEFAULT_ROUNDS = 12 };

/* A peer can be one round ahead, so two receives wait for it. */
typedef struct {
    VIP_DESCRIPTOR send, receive[2];
    unsigned long out[WORDS], in[2][WORDS];
    VIP_VI_HANDLE vi;
} ALIGNED channel;

static channel *channels;
static VIP_MEM_HANDLE handle;
static int rank, ranks;

static unsigned long word(int from, int to, int round, int index) {
    return (((round * (unsigned long)ranks + from) * ranks + to) * WORDS + index) * 2654435761UL;
}

static void post_receive(channel *c, int slot) {
    c->receive[slot] = message(segment(c->in[slot], sizeof c->in[slot], handle));
    CHECK(VipPostRecv(c->vi, &c->receive[slot], handle));
}

/* Ranks are dealt in turn to the nodes that SCIVIA_HOSTS lists. */
static int node_of(int peer) {
    const char *hosts = getenv("SCIVIA_HOSTS"), *entry = hosts;
    for (; peer > 0; peer--) entry = strchr(entry, ',') ? strchr(entry, ',') + 1 : hosts;
    return atoi(entry);
}

/* The lower rank listens, and the higher asks until it does. */
static void connect_to(int peer) {
    char host[16], service[32];
    snprintf(host, sizeof host, "node%d", node_of(peer));
    snprintf(service, sizeof service, "%d+%d", rank < peer ? rank : peer, rank < peer ? peer : rank);
    address local = address_of("localhost", service), remote = address_of(host, service);
    VIP_VI_ATTRIBUTES theirs;
    VIP_CONN_HANDLE request;
    VIP_RETURN result;
    if (rank < peer) {
        CHECK(VipConnectWait(nic, &local.net, VIP_INFINITE, &remote.net, &theirs, &request));
        CHECK(VipConnectAccept(request, channels[peer].vi));
        return;
    }
    do {
        result = VipConnectRequest(channels[peer].vi, &local.net, &remote.net, VIP_INFINITE, &theirs);
    } while (result == VIP_NO_MATCH);
    CHECK(result);
}

static void send_record(int peer, int round) {
    channel *c = &channels[peer];
    for (int i = 0; i < WORDS; i++) c->out[i] = word(rank, peer, round, i);
    c->send = message(segment(c->out, sizeof c->out, handle));
    CHECK(VipPostSend(c->vi, &c->send, handle));
}

static void finish_round(int peer, int round) {
    channel *c = &channels[peer];
    VIP_DESCRIPTOR *done;
    CHECK(VipRecvWait(c->vi, VIP_INFINITE, &done));
    EXPECT(done == &c->receive[round % 2] && done->CS.Length == sizeof c->out);
    for (int i = 0; i < WORDS; i++) EXPECT(c->in[round % 2][i] == word(peer, rank, round, i));
    post_receive(c, round % 2);
    CHECK(VipSendWait(c->vi, VIP_INFINITE, &done));
}

int main(int argc, char **argv) {
    int rounds = argc > 1 ? atoi(argv[1]) : DEFAULT_ROUNDS;
    open_nic();
    rank = RANK, ranks = RANKS;
    channels = aligned_alloc(VIP_DESCRIPTOR_ALIGNMENT, ranks * sizeof *channels);
    EXPECT(channels != NULL);
    handle = register_memory(channels, ranks * sizeof *channels, VIP_FALSE);

    /* In each turn the ranks pair off, so that many connect at once. */
    for (int turn = 0; turn < ranks; turn++) {
        int peer = (turn + ranks - rank) % ranks;
        if (peer == rank) continue;
        channels[peer].vi = create_vi();
        for (int slot = 0; slot < 2; slot++) post_receive(&channels[peer], slot);
        connect_to(peer);
    }
    for (int round = 0; round < rounds; round++) {
        for (int step = 1; step < ranks; step++) send_record((rank + step) % ranks, round);
        for (int step = 1; step < ranks; step++) finish_round((rank + step) % ranks, round);
    }
    printf("rank %d checked %d records\n", rank, rounds * (ranks - 1));
    CHECK(VipCloseNic(nic));
    return 0;
}
