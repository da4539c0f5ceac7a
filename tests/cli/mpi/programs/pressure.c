/* What has broken MPIs on VIA: floods, spent credits, and memory that changes under a registration. */
#define _GNU_SOURCE
#include <malloc.h>
#include <sys/mman.h>

#include "suite.h"

static void a_flood_of_unexpected_messages_waits_in_order(void) {
    enum { EACH = 150 };
    static MPI_Request requests[EACH];
    static int values[EACH];
    for (int i = 0; i < EACH && rank > 0; i++) {
        values[i] = 1000 * rank + i;
        MPI_Isend(&values[i], 1, MPI_INT, 0, i % 2, WORLD, &requests[i]);
    }
    if (rank > 0) cue(0), MPI_Waitall(EACH, requests, MPI_STATUSES_IGNORE);
    for (int from = 1; from < size && rank == 0; from++) await(from);
    for (int from = last; from > 0 && rank == 0; from--) {
        for (int tag = 1; tag >= 0; tag--) {
            for (int i = tag, got; i < EACH; i += 2) {
                MPI_Recv(&got, 1, MPI_INT, from, tag, WORLD, MPI_STATUS_IGNORE);
                EQUAL(got, 1000 * from + i);
            }
        }
    }
}

static void two_ranks_spend_all_their_credits_on_each_other(void) {
    enum { EACH = 60, LONGEST = 9000 };
    static unsigned char out[LONGEST], in[LONGEST];
    MPI_Request requests[EACH];
    if (rank != 0 && rank != last) return;
    fill(out, LONGEST, rank);
    for (int i = 0; i < EACH; i++)
        MPI_Isend(out, i % 20 == 19 ? LONGEST : i, MPI_BYTE, last - rank, i, WORLD, &requests[i]);
    for (int i = EACH - 1; i >= 0; i--) {
        memset(in, 0, LONGEST);
        MPI_Recv(in, LONGEST, MPI_BYTE, last - rank, i, WORLD, MPI_STATUS_IGNORE);
        EQUAL(intact(in, LONGEST, last - rank), i % 20 == 19 ? LONGEST : i);
    }
    MPI_Waitall(EACH, requests, MPI_STATUSES_IGNORE);
}

enum { BYTES = 20000 };

static void pass(unsigned char *buffer, int seed) {
    if (rank == 0) {
        fill(buffer, BYTES, seed);
        MPI_Send(buffer, BYTES, MPI_BYTE, last, 0, WORLD);
    } else {
        MPI_Recv(buffer, BYTES, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE);
        EQUAL(intact(buffer, BYTES, seed), BYTES);
    }
}

static void a_buffer_is_freed_and_allocated_again_at_its_address(void) {
    unsigned long before = 0, again = 0;
    if (rank != 0 && rank != last) return;
    /* So large a block is a mapping of its own, which `free` unmaps. */
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
    for (int round = 0; round < 3; round++) {
        unsigned char *buffer = malloc(64 << 20);
        again += (unsigned long)buffer == before;
        before = (unsigned long)buffer;
        pass(buffer, round);
        free(buffer);
    }
    EXPECT(again > 0);
}

static void one_page_of_a_buffer_is_replaced(void) {
    if (rank != 0 && rank != last) return;
    for (int shared = 0; shared < 2; shared++) {
        int flags = MAP_ANONYMOUS | (shared ? MAP_SHARED : MAP_PRIVATE), rights = PROT_READ | PROT_WRITE;
        unsigned char *buffer = mmap(NULL, BYTES, rights, flags, -1, 0);
        pass(buffer, 3);
        mmap(buffer + 8192, 4096, rights, flags | MAP_FIXED, -1, 0);
        pass(buffer, 4);
        munmap(buffer, BYTES);
    }
}

/* jemalloc's `calloc` counts on this. */
static void a_discarded_buffer_holds_zeros(void) {
    if (rank != 0 && rank != last) return;
    unsigned char *buffer = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_ANONYMOUS | MAP_PRIVATE, -1, 0);
    pass(buffer, 5);
    EQUAL(madvise(buffer + 4096, BYTES - 4096, MADV_DONTNEED), 0);
    EQUAL(intact(buffer, 4096, 5), 4096);
    for (int i = 4096; i < BYTES; i++) EQUAL(buffer[i], 0);
    pass(buffer, 6);
    munmap(buffer, BYTES);
}

int main(void) {
    RUN(a_flood_of_unexpected_messages_waits_in_order, two_ranks_spend_all_their_credits_on_each_other,
        a_buffer_is_freed_and_allocated_again_at_its_address, one_page_of_a_buffer_is_replaced,
        a_discarded_buffer_holds_zeros);
}
