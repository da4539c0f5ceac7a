/* What only scivia has: its protocols, cache and counts, and cancelling a send. Ranks 0 and 1 act. */
#include <sys/mman.h>

#include "suite.h"

enum { ROOM = 3 << 12 };
static unsigned char buffers[3][ROOM] __attribute__((aligned(4096)));

/* How much a count has grown since it was last asked for. */
static long grown(const char *name) {
    static struct {
        const char *name;
        MPI_Count seen;
    } known[16];
    MPI_Count now, before;
    int i = 0;
    while (known[i].name && strcmp(known[i].name, name)) i++;
    MPIX_Scivia_count(name, &now);
    before = known[i].seen, known[i].name = name, known[i].seen = now;
    return now - before;
}

/* Sends from rank 0 to rank 1, and checks which protocol ran. */
static void goes_by(const char *protocol, unsigned char *buffer, int length) {
    static int seed;
    grown(protocol);
    fill(buffer, length, rank == 0 ? ++seed : seed++);
    if (rank == 0) MPI_Send(buffer, length, MPI_BYTE, 1, 0, WORLD);
    if (rank == 1) MPI_Recv(buffer, length, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE);
    if (rank < 2) EQUAL(intact(buffer, length, seed), length);
    EQUAL(grown(protocol), rank == 0);
}

static void peers_connect_on_first_use(void) {
    int cancelled;
    MPI_Request request;
    MPI_Status status;
    MPI_Irecv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, 9, WORLD, &request);
    MPI_Cancel(&request), MPI_Wait(&request, &status), MPI_Test_cancelled(&status, &cancelled);
    EXPECT(cancelled && grown("connections") == 0);
    goes_by("eager", buffers[0], 4);
    EQUAL(grown("connections"), rank < 2);
    /* The others would otherwise connect for the barrier, before those two have looked. */
    if (rank == 1) cue(0);
    for (int other = 1; other < size && rank == 0; other++) (other == 1 ? await : cue)(other);
    if (rank > 1) await(0);
}

static void thresholds_choose_the_protocol(void) {
    MPIX_Scivia_set("eager_limit", "100"), MPIX_Scivia_set("rdma_threshold", "1KiB");
    goes_by("eager", buffers[0], 100), goes_by("r3", buffers[0], 101);
    goes_by("r3", buffers[0], 1023), goes_by("rput", buffers[0], 1024);
    MPIX_Scivia_set("protocol", "rget"), goes_by("rget", buffers[0] + 1, 5000);
    MPIX_Scivia_set("protocol", "r3"), goes_by("r3", buffers[0], 5000);
}

static void either_side_falls_back_when_it_cannot_register(void) {
    for (int round = 0; round < 4; round++) {
        MPIX_Scivia_set("protocol", round < 2 ? "rput" : "rget");
        MPIX_Scivia_set("pin_limit", rank == round % 2 ? "0" : "1MiB");
        grown("fallbacks");
        goes_by("r3", buffers[1 + round % 2], 1024);
        EQUAL(grown("fallbacks"), rank == round % 2);
        /* Nothing that this round has registered may serve the next. */
        mmap(buffers[1], 2 * ROOM, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    }
}

static void the_cache_drops_the_least_recently_used_and_the_stale(void) {
    unsigned char *pages = mmap(NULL, ROOM, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const int page[] = {0, 1, 0, 2, 0, 1}, hits[] = {0, 0, 1, 0, 1, 0};
    MPIX_Scivia_set("pin_limit", "8KiB");
    for (int i = 0; i < COUNT(page); i++) {
        grown("cache_hits"), grown("cache_evictions");
        goes_by("rget", pages + 4096 * page[i], 1024);
        EQUAL(grown("cache_hits"), rank < 2 && hits[i]);
    }
    EQUAL(grown("cache_evictions"), rank < 2);
    mmap(pages, ROOM, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    grown("cache_stale");
    goes_by("rget", pages, 1024);
    EQUAL(grown("cache_stale"), rank < 2);
    MPIX_Scivia_set("pin_limit", "1MiB");
}

static int is_cancelled(MPI_Request *request) {
    MPI_Status status;
    int flag;
    MPI_Cancel(request), MPI_Wait(request, &status), MPI_Test_cancelled(&status, &flag);
    return flag;
}

typedef int Starting(const void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request *);

static void a_send_is_cancelled_unless_it_has_been_matched(void) {
    static Starting *const modes[] = {MPI_Isend, MPI_Issend, MPI_Ibsend};
    static char attached[2000 + MPI_BSEND_OVERHEAD];
    MPI_Request request;
    int flag;
    MPI_Buffer_attach(attached, sizeof attached);
    for (int round = 0; round < 18 && rank < 2; round++) {
        int length = (int[]){8, 500, 2000}[round % 3], is_matched = round / 9;
        MPIX_Scivia_set("protocol", round % 2 ? "rput" : "rget");
        fill(buffers[0], length, round + rank);
        if (rank == 0) {
            await(1);
            modes[round / 3 % 3](buffers[0], length, MPI_BYTE, 1, 1, WORLD, &request);
            EQUAL(is_cancelled(&request), !is_matched);
            cue(1);
            continue;
        }
        if (is_matched) MPI_Irecv(buffers[0], length, MPI_BYTE, 0, 1, WORLD, &request);
        cue(0), await(0);
        if (is_matched) MPI_Wait(&request, MPI_STATUS_IGNORE);
        if (is_matched) EQUAL(intact(buffers[0], length, round), length);
        MPI_Iprobe(0, 1, WORLD, &flag, MPI_STATUS_IGNORE);
        EQUAL(flag, 0);
    }
    MPI_Isend(&flag, 1, MPI_INT, 0, 0, MPI_COMM_SELF, &request);
    EXPECT(is_cancelled(&request));
}

static void a_send_that_waits_for_a_credit_is_cancelled_on_the_spot(void) {
    MPI_Request requests[40];
    int values[COUNT(requests)];
    if (rank == 1) {
        /* It takes no packet meanwhile. */
        cue(0);
        for (double until = MPI_Wtime() + 40e-6; MPI_Wtime() < until;) continue;
        for (int i = 0; i < COUNT(values) - 1; i++) {
            MPI_Recv(&values[i], 1, MPI_INT, 0, 2, WORLD, MPI_STATUS_IGNORE);
            EQUAL(values[i], i + (i >= 30));
        }
    } else if (rank == 0) {
        await(1), grown("credit_stalls");
        for (int i = 0; i < COUNT(values); i++)
            values[i] = i, MPI_Isend(&values[i], 1, MPI_INT, 1, 2, WORLD, &requests[i]);
        EXPECT(is_cancelled(&requests[30]) && grown("credit_stalls") > 0);
        MPI_Waitall(COUNT(requests), requests, MPI_STATUSES_IGNORE);
    }
}

static void a_stale_handle_is_refused(void) {
    MPI_Datatype type, copy;
    MPI_Request request, old;
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Type_contiguous(2, MPI_INT, &type);
    copy = type, MPI_Type_free(&type), MPI_Type_contiguous(2, MPI_INT, &type);
    EQUAL(MPI_Type_commit(&copy), MPI_ERR_TYPE);
    EQUAL(MPI_Barrier((MPI_Comm)type), MPI_ERR_COMM);
    MPI_Irecv(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, WORLD, &request);
    EQUAL(MPI_Start(&request), MPI_ERR_REQUEST);
    old = request, MPI_Wait(&request, MPI_STATUS_IGNORE);
    EQUAL(MPI_Wait(&old, MPI_STATUS_IGNORE), MPI_ERR_REQUEST);
    EQUAL(MPIX_Scivia_set("protocol", "r4"), MPI_ERR_ARG);
}

int main(void) {
    RUN(peers_connect_on_first_use, thresholds_choose_the_protocol,
        either_side_falls_back_when_it_cannot_register,
        the_cache_drops_the_least_recently_used_and_the_stale,
        a_send_is_cancelled_unless_it_has_been_matched,
        a_send_that_waits_for_a_credit_is_cancelled_on_the_spot, a_stale_handle_is_refused);
}
