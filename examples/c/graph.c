/* A breadth-first search, with a mailbox message for each edge that leads to another rank.
 * MPI only hands the addresses round, and adds the answer up.
 *
 *     scivia cc examples/c/graph.c -o graph
 *     scivia run examples/ring.yaml -n 4 -- ./graph
 */
#include <mpi.h>
#include <scivia_mailbox.h>

#include "example.h"

enum { VERTICES = 500, DEGREE = 3, KEY = 0x5c1a, MOST_RANKS = 64, UNSEEN = -1 };

/* "This vertex is at this depth", or with UNSEEN: "I have sent all of this depth, and had `expanded`
 * vertices to expand". A mailbox keeps each sender's order, so that comes last. */
typedef struct {
    int vertex, depth, expanded;
} note;

static int rank, ranks, depths[VERTICES], finished[VERTICES + 2], expanded[VERTICES + 2];
static SCIVIA_MAILBOX_HANDLE mailbox;
static SCIVIA_MAIL_ADDRESS addresses[MOST_RANKS];

static int neighbour(int vertex, int edge) {
    return (vertex * vertex * (edge + 1) + 31 * vertex + 97 * edge + 1) % VERTICES;
}

static void heed(note n) {
    if (n.vertex == UNSEEN) {
        finished[n.depth]++;
        expanded[n.depth] += n.expanded;
    } else if (depths[n.vertex] == UNSEEN || depths[n.vertex] > n.depth) {
        depths[n.vertex] = n.depth;
    }
}

static void take(VIP_ULONG timeout) {
    union {
        note n;
        char room[SCIVIA_MAIL_BYTES];
    } mail;
    VIP_RETURN result = SciviaReceiveMail(mailbox, timeout, &mail, NULL, NULL);
    if (result == VIP_TIMEOUT) return;
    CHECK(result);
    heed(mail.n);
}

/* Two ranks that only waited for a slot could each wait for the other's full mailbox. */
static void tell(int owner, note n) {
    VIP_RETURN result;
    if (owner == rank) return heed(n);
    while ((result = SciviaSendMail(mailbox, addresses[owner], &n, sizeof n, 0)) == VIP_TIMEOUT) take(0);
    CHECK(result);
}

/* Returns how many vertices of the last depth all ranks had. */
static int search(int depth) {
    int count = 0;
    for (int vertex = rank; vertex < VERTICES; vertex += ranks) {
        if (depths[vertex] != depth - 1) continue;
        count++;
        for (int edge = 0; edge < DEGREE; edge++) {
            int next = neighbour(vertex, edge);
            tell(next % ranks, (note){next, depth, 0});
        }
    }
    for (int other = 0; other < ranks; other++) tell(other, (note){UNSEEN, depth, count});
    while (finished[depth] < ranks) take(VIP_INFINITE);
    return expanded[depth];
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    EXPECT(ranks <= MOST_RANKS);
    open_nic();
    SCIVIA_MAIL_ADDRESS own;
    CHECK(SciviaOpenMailbox(nic, ptag, SCIVIA_ANY_MAILBOX, KEY, 64, NULL, SCIVIA_ANY_SENDER,
                            &mailbox, &own));
    MPI_Allgather(&own, sizeof own, MPI_BYTE, addresses, sizeof own, MPI_BYTE, MPI_COMM_WORLD);

    for (int vertex = 1; vertex < VERTICES; vertex++) depths[vertex] = UNSEEN;
    int depth = 1, sums[2] = {0, 0}, totals[2];
    while (search(depth) > 0) depth++;
    CHECK(SciviaFlushMail(mailbox, VIP_INFINITE, NULL));

    for (int vertex = rank; vertex < VERTICES; vertex += ranks) {
        if (depths[vertex] != UNSEEN) sums[0]++, sums[1] += depths[vertex];
    }
    MPI_Reduce(sums, totals, 2, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0) {
        printf("%d vertices reached, %d edges deep at most and %d in all\n", totals[0], depth - 2,
               totals[1]);
    }
    CHECK(VipCloseNic(nic));
    MPI_Finalize();
    return 0;
}
