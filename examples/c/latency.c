/* The time of a message of 8 bytes between the first and the last rank, as half a round trip.
 *
 *     scivia cc examples/c/latency.c -o latency
 *     scivia run examples/ring.yaml --set topology.ring=2 -- ./latency
 */
#include <mpi.h> /* only for its clock, which VIPL lacks */

#include "example.h"

enum { ROUNDS = 50 };

static struct {
    VIP_DESCRIPTOR send, receives[2];
    long out, in;
} m ALIGNED;

int main(void) {
    if (RANK != 0 && RANK != RANKS - 1) return 0;
    open_nic();
    VIP_MEM_HANDLE handle = register_memory(&m, sizeof m, VIP_FALSE);
    VIP_VI_HANDLE vi = create_vi();
    m.send = message(segment(&m.out, sizeof m.out, handle));
    /* With a spare receive, the answer need not wait until the used one is posted again. */
    for (int i = 0; i < 2; i++) {
        m.receives[i] = message(segment(&m.in, sizeof m.in, handle));
        CHECK(VipPostRecv(vi, &m.receives[i], handle));
    }
    connect_vi(vi, "latency");

    VIP_DESCRIPTOR *sent, *received = NULL;
    double start = 0;
    for (int ball = -2; ball < 2 * ROUNDS; ball++) {
        if (ball == 0) start = MPI_Wtime();
        if ((ball % 2 == 0) == (RANK == 0)) {
            CHECK(VipPostSend(vi, &m.send, handle));
            if (received) CHECK(VipPostRecv(vi, received, handle));
            CHECK(VipSendWait(vi, VIP_INFINITE, &sent));
        } else {
            CHECK(VipRecvWait(vi, VIP_INFINITE, &received));
        }
    }
    double seconds = (MPI_Wtime() - start) / (2 * ROUNDS);
    if (RANK == 0) printf("%.0f ns, or %.1f cycles\n", seconds * 1e9, seconds / MPI_Wtick());
    CHECK(VipCloseNic(nic));
    return 0;
}
